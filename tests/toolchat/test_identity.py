"""Ids that stored runs hold never move. The known values were computed by the first release."""

import pytest
from pydantic import Field, create_model

from loops.settings.student import StudentSettings, TrainedStudent
from retrieval.catalogue.policy import Policy
from reward.critic.settings import CriticSettings
from reward.grading.settings import JudgeSettings
from synth.settings import WriterSettings
from toolchat.identity import content_id, seed_from
from toolchat.models.chat import DistilabelSettings, ModelSettings, Request
from toolchat.models.response_cache import cache_keys
from toolchat.records import Call, MalformedCall, Message, Perturbation, Rule, Tool

CALL = Call(name="refund", arguments={"amount": 19.99, "note": None})
TOOL = Tool(name="refund", parameters={"type": "object"}, rules=(Rule(kind="never", tool="refund"),))
MESSAGE = Message(role="assistant", calls=(CALL,), malformed=(MalformedCall(raw="{", reason="cut"),))
HELLO = Request(messages=(Message(role="user", content="Hello"),))
RECORDS = {
    "0adfa94345796826": CALL,
    "1cdc1ef769ae575a": TOOL,
    "10f56f1c00cfaa40": MESSAGE,
    "692a08ad2f4e2c45": Request(messages=(MESSAGE,), tools=(TOOL,)),
    "d33b7b514a5ea9d7": Request(messages=()),
    "4f3e992cbdfc3306": Perturbation(name="typos", site="intent", severity=1),
    "96f355d9ab6b8749": Policy.model_validate({"rules": [{"kind": "never", "tool": "refund"}]}),
    "ad0bd104d129d71f": Policy(),
}
MODELS = {
    "4a1af3c57d72bf81": ModelSettings(model="m"),
    "245c481d1886dab3": ModelSettings(model="m", distilabel=DistilabelSettings(llm="OpenAILLM")),
    "0ed8d4b3a12e2874": JudgeSettings(model="m"),
    "15a5962512da7fb9": WriterSettings(model="HuggingFaceTB/SmolLM2-360M-Instruct"),
    "9f4feb9c29baceb5": CriticSettings(),
    "925a54ca88c47ba6": StudentSettings().model_copy(update={"temperature": 0}),
    "2f8fe6f15ec981db": StudentSettings.model_validate({"train": {}}),
    "db0e614f97803813": TrainedStudent(folder="f", digest="d"),
}


def with_new_fields(record, **values):
    """Return the record as a later version would hold it, whose class has two more fields."""
    fields = {"mood": (str, "calm"), "tags": (list, Field(default_factory=list))}
    return create_model("Later", __base__=type(record), **fields).model_construct(**dict(record), **values)


@pytest.mark.parametrize(("released", "record"), RECORDS.items())
def test_a_new_field_moves_an_id_only_when_it_is_set(released, record):
    assert content_id(record) == content_id(with_new_fields(record)) == released
    assert content_id(with_new_fields(record, mood="calm")) == released
    assert content_id(with_new_fields(record, mood="cross")) != released


@pytest.mark.parametrize(("released", "settings"), MODELS.items())
def test_a_new_setting_moves_a_cache_key_only_when_it_is_set(released, settings):
    assert cache_keys(settings, [HELLO]) == [released]
    assert cache_keys(with_new_fields(settings), [with_new_fields(HELLO)]) == [released]
    assert cache_keys(with_new_fields(settings, tags=["new"]), [HELLO]) != [released]


def test_a_new_field_is_ignored_at_any_depth():
    message = with_new_fields(MESSAGE)
    request = create_model("Later", __base__=Request, messages=(tuple[type(message), ...], ...))
    assert content_id(request(messages=(message,), tools=(TOOL,))) == "692a08ad2f4e2c45"
    assert content_id({2: [message], 10: None}) == "7a0c200fa92978ed"
    assert seed_from(0, with_new_fields(CALL)) == 1251550616
