"""The work stops early if all replies are cut off, whatever the backend, and only then."""

from itertools import takewhile

import pytest

from loops.evaluation.models import as_trained
from loops.settings.student import StudentSettings
from toolchat.errors import WorkError
from toolchat.models import client
from toolchat.models.chat import Completion, ModelSettings, Request
from toolchat.models.client import ModelClient, complete_all
from toolchat.models.spending import Budget, Usage
from toolchat.records import Message

LIMIT = ModelSettings(model="m").cut_off_limit


def numbered(numbers, **fields):
    return [Request(messages=(Message(role="user", content=str(number)),), **fields) for number in numbers]


@pytest.fixture
def backend(monkeypatch):
    """An in-process model with two rows in flight. It starts no more once it has been told not to."""

    class Rambler:
        whole, asked = set(), []

        def __init__(self, settings):
            self.settings = settings

        def complete(self, requests, may_start):
            running = []
            for position in takewhile(may_start, range(len(requests))):
                running.append(position)
                if len(running) == 2:
                    yield self.finish(running.pop(0), requests)
            yield from (self.finish(position, requests) for position in running)

        def finish(self, position, requests):
            self.asked.append(number := int(requests[position].messages[0].content))
            reply = Message(role="assistant", content="And then")
            return position, Completion(
                message=reply, cut_off=number not in self.whole, usage=Usage(requests=1)
            )

        def close(self):
            pass

    monkeypatch.setattr(client, "_open_backend", Rambler)
    return Rambler


def test_a_thinking_model_that_never_finishes_is_stopped_early_and_not_paid_again(serve, tmp_path):
    choice = {"message": {"content": None}, "finish_reason": "length"}
    server = serve(lambda _: (200, {"choices": [choice]}))
    settings = ModelSettings(model="m", base_url=server.url, concurrency=2)
    for _ in range(2):
        with (
            ModelClient.resuming(Budget(), tmp_path / "cache"),
            pytest.raises(
                WorkError, match="Raise its max_tokens from 256, since it spends them on reasoning"
            ),
        ):
            complete_all(settings, numbered(range(200)), None)
        assert len(server.requests) == LIMIT + 1


def test_cut_offs_add_up_over_small_batches_in_process(backend):
    with ModelClient(), pytest.raises(WorkError, match=r"max_tokens from 256\. .*cut_off_limit"):
        for number in range(200):
            complete_all(ModelSettings(model="m"), numbered([number]), None)
    assert len(backend.asked) == LIMIT


@pytest.mark.parametrize("whole", [0, LIMIT], ids=["the first", "one still in flight"])
def test_one_whole_reply_lets_a_model_that_rambles_go_on(backend, whole):
    backend.whole.add(whole)
    results = complete_all(ModelSettings(model="m"), numbered(range(50)), None)
    assert (sum(result.cut_off for result in results), sorted(backend.asked)) == (49, list(range(50)))


def test_a_whole_reply_in_the_cache_counts(backend, tmp_path):
    backend.whole.add(0)
    for count in (1, 50):
        assert (
            len(complete_all(ModelSettings(model="m"), numbered(range(count)), tmp_path / "cache")) == count
        )


def test_choices_a_trained_student_and_a_model_with_no_limit_are_never_stopped(backend, tmp_path):
    complete_all(ModelSettings(model="m"), numbered(range(20), choices=("yes", "no")), None)
    complete_all(as_trained(tmp_path, StudentSettings()), numbered(range(20)), None)
    complete_all(ModelSettings(model="m", cut_off_limit=None), numbered(range(20)), None)
    assert len(backend.asked) == 60


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        (
            {"base_url": "http://127.0.0.1/v1", "extra_body": {"max_tokens": 9}},
            "extra_body.max_tokens from 9",
        ),
        ({"distilabel": {"llm": "OpenAILLM"}}, "distilabel.generate.max_new_tokens"),
    ],
)
def test_the_setting_that_is_named_is_the_one_in_force(backend, options, setting):
    with pytest.raises(WorkError, match=setting):
        complete_all(ModelSettings(model="m", **options), numbered(range(20)), None)


@pytest.mark.slow
def test_a_distilabel_llms_own_default_limit_shows_a_cut(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    choice = {"message": {"content": "And then"}, "finish_reason": "length"}
    body = {"choices": [choice], "usage": {"prompt_tokens": 5, "completion_tokens": 128}}
    server = serve(lambda _: (200, body, {"Content-Type": "application/json"}))
    llm = {"llm": "OpenAILLM", "init": {"model": "m", "base_url": server.url}}
    with pytest.raises(WorkError, match="max_new_tokens"):
        complete_all(ModelSettings(model="m", distilabel=llm), numbered(range(50)), None)
    assert len(server.requests) == 16, "one batch"
