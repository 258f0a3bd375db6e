import json
import re
import threading
import time
from email.utils import formatdate

import pytest

from toolchat.errors import InputError, WorkError
from toolchat.models import transport
from toolchat.models.availability import check_chat_model
from toolchat.models.chat import Completion, ModelSettings, Request, RequestFailure
from toolchat.models.client import ModelClient, complete_all
from toolchat.models.response_cache import usage_in
from toolchat.models.spending import Budget, Meter, Price, Usage
from toolchat.records import Call, Message


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(transport, "FIRST_BACKOFF_SECONDS", 0)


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
    assert [type(outcome) for outcome in outcomes] == [Completion, *[RequestFailure] * 4, Completion]
    assert outcomes[-1].message.content == "last"


def test_a_passing_fault_is_retried(serve):
    replies = iter([(429, {}), (503, {}), "at last"])
    [outcome] = complete_all(at(serve(lambda _: next(replies))), asking("hello"), None)
    assert outcome.message.content == "at last"


def test_a_restart_repeats_only_what_the_cache_lacks(serve, tmp_path):
    server, cache = serve(said), tmp_path / "journal"
    complete_all(at(server, concurrency=1), asking("a", "b"), cache)
    cache.write_bytes(cache.read_bytes()[:-9])
    for _ in range(2):
        outcomes = complete_all(at(server, concurrency=1), asking("a", "b", "c"), cache)
    assert [outcome.message.content for outcome in outcomes] == ["a", "b", "c"]
    assert [said(request) for request in server.requests] == ["a", "b", "b", "c"]


def test_a_server_that_goes_away_stops_the_work_rather_than_costing_every_row(serve):
    server = serve(said)
    server.stop()
    with pytest.raises(WorkError, match="cannot be reached"):
        complete_all(at(server), asking("a", "b"), None)


def test_the_environments_proxy_is_used_unless_the_host_is_exempt(serve, monkeypatch):
    proxy, server = serve(lambda _: "by proxy"), serve(lambda _: "directly")
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    for exempt, expected in (("example.com", "by proxy"), ("127.0.0.1", "directly")):
        monkeypatch.setenv("no_proxy", exempt)
        assert complete_all(at(server), asking("a"), None)[0].message.content == expected
    monkeypatch.setenv("no_proxy", "example.com")
    monkeypatch.setenv("http_proxy", f"socks5://127.0.0.1:{proxy.server_port}")
    with pytest.raises(InputError, match="not an HTTP proxy"):
        complete_all(at(server), asking("a"), None)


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


def reply(text, finish_reason="stop", **usage):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish_reason}], "usage": usage}


def numbered(count):
    return asking(*map(str, range(count)))


def test_a_slow_request_holds_up_no_other(serve):
    last_is_in = threading.Event()

    def script(request):
        if said(request) == "19":
            last_is_in.set()
        return "waited" if said(request) != "0" or last_is_in.wait(20) else "stuck"

    outcomes = complete_all(at(serve(script), concurrency=2), numbered(20), None)
    assert outcomes[0].message.content == "waited"


def test_the_set_number_of_requests_is_in_flight(serve):
    together, inside, counts = threading.Barrier(5, timeout=20), [], []

    def script(_):
        inside.append(1)
        counts.append(len(inside))
        together.wait()
        inside.pop()
        return "ok"

    complete_all(at(serve(script), concurrency=5), numbered(20), None)
    assert max(counts) == 5


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(serve, as_date):
    times = []

    def script(_):
        times.append(time.time())
        wait = formatdate(times[0] + 1.5, usegmt=True) if as_date else "0.5"
        return (429, {}, {"Retry-After": wait}) if len(times) == 1 else "ok"

    complete_all(at(serve(script)), numbered(1), None)
    assert times[1] - times[0] >= 0.5


def test_servers_share_the_work_and_a_dead_one_costs_no_row(serve):
    servers = [serve(said) for _ in range(3)]
    servers[0].stop()
    settings = ModelSettings(model="m", base_url=[each.url for each in servers], retries=0)
    outcomes = complete_all(settings, numbered(40), None)
    assert [outcome.message.content for outcome in outcomes] == [*map(str, range(40))]
    assert all(each.requests for each in servers[1:])
    with pytest.raises(InputError, match=f"{servers[0].url} cannot be reached"):
        check_chat_model(settings, "writer")


@pytest.mark.parametrize("refused", [(401, {}), (429, {"error": {"code": "insufficient_quota"}})])
def test_a_key_that_stops_working_stops_the_work_at_once(serve, tmp_path, refused):
    server = serve(lambda request: "ok" if said(request) == "0" else refused)
    with pytest.raises(WorkError, match=r"refused the key|out of credit"):
        complete_all(at(server, concurrency=1), numbered(100), tmp_path / "journal")
    assert (len(server.requests), usage_in(tmp_path / "journal")["m"].requests) == (2, 1)


def test_a_reply_that_reaches_the_limit_is_cut_off(serve):
    script = {
        "0": reply("a", "length"),
        "1": reply("b", completion_tokens=8),
        "2": reply("c", completion_tokens=7),
    }
    outcomes = complete_all(at(serve(lambda request: script[said(request)]), max_tokens=8), numbered(3), None)
    assert [outcome.cut_off for outcome in outcomes] == [True, True, False]


def test_a_limit_in_extra_body_is_the_one_that_counts(serve):
    server = serve(lambda _: reply("a", completion_tokens=300))
    [outcome] = complete_all(at(server, extra_body={"max_completion_tokens": 4000}), numbered(1), None)
    assert not outcome.cut_off


def refusal(message):
    return 400, {"error": {"message": message}}


def test_a_reasoning_model_of_openais_is_asked_in_its_own_terms(serve, tools):
    def script(request):
        if "max_tokens" in request:
            return refusal("Unsupported parameter: 'max_tokens' is not supported with this model.")
        if "temperature" in request:
            return refusal("Unsupported value: 'temperature' does not support 0.7 with this model.")
        if request["max_completion_tokens"] < 256 or said(request) == "long":
            return refusal(
                "Could not finish the message because max_tokens or model output limit was reached."
            )
        return request["tools"][0]["function"]["name"]

    settings = at(serve(script))
    check_chat_model(settings, "writer")
    short, long = complete_all(settings, asking("short", "long", tools=(tools["get_order"],)), None)
    assert (short.message.content, short.cut_off, long.cut_off) == ("get_order", False, True)


@pytest.mark.parametrize(
    ("field", "refused"),
    [
        ("seed", (422, {"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"]}]})),
        ("seed", refusal('Invalid JSON payload received. Unknown name "seed": Cannot find field.')),
        ("reasoning_content", refusal("'messages.0' : property 'reasoning_content' is unsupported")),
    ],
)
def test_a_field_that_a_server_refuses_is_sent_once(serve, tools, field, refused):
    server = serve(lambda request: refused if f'"{field}"' in json.dumps(request) else "ok")
    thought = Message(role="assistant", content="Yes?", reasoning="They greet me.")
    requests = [
        Request(messages=(thought, *each.messages), tools=(tools["get_order"],)) for each in numbered(3)
    ]
    outcomes = complete_all(at(server, concurrency=1), requests, None)
    assert [outcome.message.content for outcome in outcomes] == ["ok"] * 3
    assert sum(f'"{field}"' in json.dumps(each) for each in server.requests) == 1


def test_a_refusal_that_no_concession_ends_costs_one_row(serve):
    server = serve(lambda _: refusal("Unsupported parameter: 'max_tokens'"))
    [outcome] = complete_all(at(server), numbered(1), None)
    assert (type(outcome), len(server.requests)) == (RequestFailure, 2)


def test_a_logged_call_is_sent_under_an_id_that_mistral_takes(serve, tools):
    call = Message(role="assistant", calls=(Call(name="get_order", arguments={}),), call_ids=("toolu_01",))
    request = Request(messages=(call, Message(role="tool", answers=0)), tools=(tools["get_order"],))
    complete_all(at(server := serve(lambda _: "ok")), [request], None)
    asked, answered = server.requests[-1]["messages"]
    assert asked["tool_calls"][0]["id"] == answered["tool_call_id"]
    assert re.fullmatch(r"[A-Za-z0-9]{9}", answered["tool_call_id"])


@pytest.mark.parametrize("key", ["tool_calls", "function_call"])
def test_a_call_that_the_server_left_in_the_text_stands_beside_those_that_it_found(serve, key):
    found = {"name": "first", "arguments": "{}"}
    message = {
        "content": '<tool_call>{"name": "second", "arguments": {}}</tool_call>',
        key: [{"function": found}] if key == "tool_calls" else found,
    }
    [outcome] = complete_all(
        at(serve(lambda _: (200, {"choices": [{"message": message}]}))), numbered(1), None
    )
    assert [call.name for call in outcome.message.calls] == ["first", "second"]


def test_a_models_refusal_is_its_reply(serve):
    server = serve(lambda _: (200, {"choices": [{"message": {"content": None, "refusal": "I cannot."}}]}))
    assert complete_all(at(server), numbered(1), None)[0].message.content == "I cannot."


def test_a_budget_stops_the_work_and_nothing_is_paid_for_twice(serve, tmp_path):
    server, cache = (
        serve(lambda _: reply("ok", prompt_tokens=1000, completion_tokens=100)),
        tmp_path / "journal",
    )
    settings = at(server, concurrency=4, price=Price(input=100, output=1000))
    with ModelClient(Meter(Budget(cost=1.9), Usage())), pytest.raises(WorkError, match=r"budget\.cost"):
        complete_all(settings, numbered(30), cache)
    assert len(server.requests) == 10
    complete_all(settings, numbered(30), cache)
    used = usage_in(cache)["m"]
    assert (len(server.requests), used.requests, used.tokens, used.cost) == (30, 30, 33_000, pytest.approx(6))


def test_a_model_that_may_not_give_log_probabilities_is_asked_for_them_once(serve):
    def script(request):
        if request.get("logprobs"):
            return 403, {"error": {"message": "You are not allowed to request logprobs from this model"}}
        return 200, {"choices": [{"message": {"content": "ab"}}]}

    server = serve(script)
    requests = [each.model_copy(update={"wants_log_prob": True}) for each in numbered(3)]
    outcomes = complete_all(at(server, concurrency=1), requests, None)
    assert [each.message.content for each in outcomes] == ["ab"] * 3
    assert len(server.requests) == 3 + 1


def test_log_probabilities_are_read_where_a_server_gives_them_and_done_without_elsewhere(serve):
    def script(request):
        if said(request) == "refuses" and request.get("logprobs"):
            return 422, {}
        tokens = [{"token": "a", "logprob": -1.0}, {"token": "b", "logprob": -0.5}, {"logprob": -9999.0}]
        given = {"content": tokens} if said(request) == "gives" and request.get("logprobs") else None
        return 200, {"choices": [{"message": {"content": "ab"}, "logprobs": given}]}

    requests = [
        each.model_copy(update={"wants_log_prob": True}) for each in asking("gives", "ignores", "refuses")
    ]
    assert [each.log_prob for each in complete_all(at(serve(script)), requests, None)] == [-0.75, None, None]
