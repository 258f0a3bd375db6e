"""Under a command's meter, an outage stops the work, a refusal costs a row, and the budget holds."""

import socket
import threading
from collections import Counter
from contextlib import suppress

import pytest

from toolchat.errors import InputError, WorkError
from toolchat.models import transport
from toolchat.models.chat import Completion, ModelSettings, Request, RequestFailure
from toolchat.models.client import ModelClient, complete_all
from toolchat.models.outages import MAX_STREAK, PASSES, Outage
from toolchat.models.response_cache import usage_in
from toolchat.models.spending import Budget, BudgetReached, Meter, Price, Usage
from toolchat.records import Message


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(transport, "FIRST_BACKOFF_SECONDS", 0)


def numbered(count, tools=()):
    return [Request(messages=(Message(role="user", content=str(at)),), tools=tools) for at in range(count)]


def said(request):
    return request["messages"][-1]["content"]


@pytest.fixture
def ask(tmp_path):
    def ask(server, requests, budget=None, **options):
        settings = ModelSettings(model="m", base_url=server.url, **{"retries": 0, "concurrency": 2} | options)
        with ModelClient.resuming(budget or Budget(), tmp_path / "journal"):
            return complete_all(settings, requests, None)

    return ask


@pytest.mark.parametrize(
    "fault", [(503, {}), (500, {}), (429, {}), (404, {}), (400, {}), (403, {}), (200, b"<html>")], ids=str
)
def test_an_outage_stops_the_work_and_the_next_try_pays_only_for_the_rest(ask, serve, fault):
    answered, limit = Counter(), 5

    def script(request):
        if answered.total() >= limit:
            return fault
        answered[said(request)] += 1
        return said(request)

    server = serve(script)
    with pytest.raises(Outage, match="asks again"):
        ask(server, numbered(30), concurrency=1)
    assert len(server.requests) == 5 + MAX_STREAK + PASSES, "a streak of failures, and the control requests"
    limit = 100
    assert [outcome.message.content for outcome in ask(server, numbered(30))] == [*map(str, range(30))]
    assert set(answered.values()) == {1}


@pytest.mark.parametrize(
    "refusal",
    [
        (400, {"error": "This model's maximum context length is 512 tokens"}),
        (413, {}),
        (400, {"error": "Invalid schema"}),
        (500, {"error": "could not parse the call"}),
        (200, {"choices": [{"message": {}, "finish_reason": "content_filter"}]}),
    ],
    ids=["too long", "413", "400", "500", "filtered"],
)
def test_requests_that_are_refused_for_their_content_cost_only_their_rows(ask, serve, refusal):
    refused = {*map(str, range(MAX_STREAK + 2))}
    outcomes = ask(serve(lambda request: refusal if said(request) in refused else "ok"), numbered(14))
    assert list(map(type, outcomes)) == [RequestFailure] * len(refused) + [Completion] * (14 - len(refused))


def test_an_unavailable_server_is_never_blamed_on_the_request(ask, serve):
    with pytest.raises(Outage, match="HTTP 503"):
        ask(serve(lambda request: (503, {}) if said(request) == "1" else "ok"), numbered(3))


def test_a_server_that_answers_nothing_but_the_control_is_down(ask, serve):
    with pytest.raises(Outage):
        ask(serve(lambda request: (500, {}) if said(request).isdecimal() else "ok"), numbered(MAX_STREAK + 1))


def test_a_passing_fault_while_tools_are_probed_does_not_turn_them_into_text(ask, serve, tools):
    faults = [(503, {})]
    server = serve(lambda request: faults.pop() if faults and "tools" in request else "ok")
    ask(server, numbered(1, (tools["get_order"],)))
    assert server.requests[-1]["tools"][0]["function"]["name"] == "get_order"


def test_replies_in_flight_are_kept_when_the_key_stops_working(serve, tmp_path):
    is_refused = threading.Event()

    def script(request):
        if said(request) == "0":
            is_refused.set()
            return 401, {}
        is_refused.wait(5)
        threading.Event().wait(0.1)
        return "late"

    settings = ModelSettings(model="m", base_url=serve(script).url, concurrency=2)
    with pytest.raises(WorkError, match="refused the key"):
        complete_all(settings, numbered(2), tmp_path / "journal")
    assert usage_in(tmp_path / "journal")["m"].requests == 1


@pytest.mark.parametrize("finish_reason", ["stop", "content_filter"])
def test_the_budget_is_passed_by_at_most_one_request_however_many_can_be_in_flight(ask, serve, finish_reason):
    choice = {"message": {"content": "ok"}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 990, "completion_tokens": 10}
    server = serve(lambda _: (200, {"choices": [choice], "usage": usage}))
    for _ in range(2):
        with pytest.raises(BudgetReached, match=r"5,000 tokens.*budget\.tokens"):
            ask(server, numbered(40), Budget(tokens=4500), concurrency=32)
        assert len(server.requests) == 5


def test_a_cost_budget_is_refused_for_a_server_with_no_price(ask, serve):
    server = serve(said)
    with pytest.raises(InputError, match="has no price"):
        ask(server, numbered(1), Budget(cost=1))
    assert not server.requests
    assert ask(server, numbered(1), Budget(cost=1), price=Price(input=0, output=0))


def test_processes_that_share_a_budget_each_leave_room_for_the_others():
    meter = Meter(Budget(tokens=1000), Usage(input_tokens=200), processes=4)
    assert [meter.has_room(Usage(input_tokens=tokens)) for tokens in (199, 200)] == [True, False]


@pytest.mark.parametrize(
    "opening",
    [
        b"HTTP/1.1 200 OK\r\nX-Wait:",
        b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n",
        b"HTTP/1.0 200 OK\r\n\r\n",
    ],
    ids=["headers", "body", "body of no stated length"],
)
def test_the_timeout_ends_a_reply_that_drips(opening):
    def drip():
        with suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(opening)
            for _ in range(200):
                threading.Event().wait(0.02)
                connection.sendall(b" ")
            is_drained.set()

    is_drained = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        settings = ModelSettings(model="m", base_url=url, timeout=0.3, retries=0)
        [outcome] = complete_all(settings, numbered(1), None)
    assert "timed out" in outcome.reason
    assert not is_drained.is_set()
