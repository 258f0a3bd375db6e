import json

import pytest

from toolchat.errors import InputError, WorkError
from toolchat.models import server as server_module
from toolchat.models.availability import check_chat_model
from toolchat.models.chat import Completion, Failure, ModelSettings, Request
from toolchat.models.journal import complete_all
from toolchat.records import Call, Message


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(server_module, "FIRST_BACKOFF_SECONDS", 0)


def asking(*texts, tools=()):
    return [Request(messages=(Message(role="user", content=text),), tools=tools) for text in texts]


def at(server, **options):
    return ModelSettings(model="m", base_url=server.url, **options)


def said(request):
    return request["messages"][-1]["content"]


def test_one_bad_request_costs_one_row(serve):
    script = {
        "refused": (400, {}),
        "crashed": (500, {}),
        "garbled": (200, b"{"),
        "empty": (200, {"choices": []}),
    }
    server = serve(lambda request: script.get(said(request), said(request)))
    outcomes = complete_all(at(server), asking("first", *script, "last"), None)
    assert [type(outcome) for outcome in outcomes] == [Completion, *[Failure] * 4, Completion]
    assert outcomes[-1].message.content == "last"


def test_a_passing_fault_is_retried(serve):
    replies = iter([(429, {}), (503, {}), "at last"])
    [outcome] = complete_all(at(serve(lambda _: next(replies))), asking("hello"), None)
    assert outcome.message.content == "at last"


def test_a_restart_repeats_only_what_the_journal_lacks(serve, tmp_path):
    server, journal = serve(said), tmp_path / "journal"
    complete_all(at(server, concurrency=1), asking("a", "b"), journal)
    journal.write_bytes(journal.read_bytes()[:-9])
    for _ in range(2):
        outcomes = complete_all(at(server, concurrency=1), asking("a", "b", "c"), journal)
    assert [outcome.message.content for outcome in outcomes] == ["a", "b", "c"]
    assert [said(request) for request in server.requests] == ["a", "b", "b", "c"]


def test_a_server_that_goes_away_stops_the_work_rather_than_costing_every_row(serve):
    server = serve(said)
    server.stop()
    with pytest.raises(WorkError, match="cannot be reached"):
        complete_all(at(server), asking("a", "b"), None)


def test_the_key_is_sent_and_never_repeated(serve, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "s3cret")
    server = serve(lambda _: (404, {"error": "no model m for s3cret"}))
    with pytest.raises(InputError, match="no model m for") as caught:
        check_chat_model(at(server, api_key_env="TEAM_KEY"), "writer")
    assert server.keys == {"Bearer s3cret"}
    assert "s3cret" not in str(caught.value)


def test_a_refused_key_names_its_variable(serve):
    with pytest.raises(InputError, match=r"refused the key.*OPENAI_API_KEY"):
        check_chat_model(at(serve(lambda _: (401, {}))), "writer")


@pytest.mark.parametrize("reads_tools", [True, False])
def test_tools_reach_the_model_even_if_the_server_drops_them(serve, tools, reads_tools):
    def script(request):
        prompt = json.dumps([request["messages"], request.get("tools") if reads_tools else None])
        call = {"function": {"name": "get_order", "arguments": json.dumps({"saw": "get_order" in prompt})}}
        return 200, {
            "choices": [{"message": {"tool_calls": [call]}}],
            "usage": {"prompt_tokens": len(prompt)},
        }

    server = serve(script)
    [outcome] = complete_all(at(server), asking("hello", tools=(tools["get_order"],)), None)
    assert outcome.message.calls == (Call(name="get_order", arguments={"saw": True}),)
    assert ("tools" in server.requests[-1]) == reads_tools
