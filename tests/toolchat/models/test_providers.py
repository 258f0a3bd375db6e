"""Each provider's demands, in its own words, are met one at a time and all at once."""

import json
import math
import re

import pytest

from toolchat.errors import WorkError
from toolchat.formats.openai import message_rows
from toolchat.identity import content_id
from toolchat.models import transport
from toolchat.models.availability import check_chat_model
from toolchat.models.chat import Completion, ModelSettings, Request, RequestFailure
from toolchat.models.client import ModelClient, complete_all
from toolchat.models.spending import Budget, BudgetReached, Meter, Usage
from toolchat.records import Call, Message, Tool

SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
PLACEHOLDER = {"google": {"thought_signature": "skip_thought_signature_validator"}}
ODD_TOOL = Tool(
    name="orders.list",
    parameters={
        "type": "object",
        "properties": {"page[size]": {"type": "integer"}, "tags": {"type": "array"}},
        "anyOf": [{"required": ["page[size]"]}, {"required": ["tags"]}],
    },
)
ODD_CALL = Call(name="orders.list", arguments={"page[size]": 5})
PLAIN_TOOL = Tool(name="ping_host", parameters={"type": "object", "properties": {}})
QUESTION = Message(role="user", content="List five orders.")
RESULT = Message(role="tool", content="[]", answers=0)


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(transport, "FIRST_BACKOFF_SECONDS", 0)


def functions_in(request):
    return [tool["function"] for tool in request.get("tools", ())]


def calling_turns(request):
    return [row for row in request["messages"] if row.get("tool_calls")]


def limit_of(request):
    return request.get("max_completion_tokens") or request["max_tokens"]


def no_temperature(request):
    return "temperature" in request and "`temperature` is deprecated for this model."


def no_seed(request):
    return "seed" in request and 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'


def no_logprobs(request):
    return "logprobs" in request and "logprobs is not supported with this model."


def no_max_tokens(request):
    return "max_tokens" in request and (
        "Unsupported parameter: 'max_tokens' is not supported with this model. "
        "Use 'max_completion_tokens' instead."
    )


def sixteen_tokens(request):
    return limit_of(request) < 16 and (
        "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got 1 instead."
    )


def no_reasoning_with_tools(request):
    return ("tools" in request and request.get("reasoning_effort") != "none") and (
        "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. "
        "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
    )


def signed_calls(request):
    signatures = [row["tool_calls"][0].get("extra_content") for row in calling_turns(request)]
    return any(signature not in (SIGNATURE, PLACEHOLDER) for signature in signatures) and (
        "Function call is missing a thought_signature in functionCall parts."
    )


def reasoning_passed_back(request):
    return not all(row.get("reasoning_content") for row in calling_turns(request)) and (
        "The `reasoning_content` in the thinking mode must be passed back to the API."
    )


def no_top_level_union(request):
    return any("anyOf" in function["parameters"] for function in functions_in(request)) and (
        "tools.0.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level"
    )


def arrays_have_items(request):
    schemas = [one for tool in functions_in(request) for one in tool["parameters"]["properties"].values()]
    return any(schema.get("type") == "array" and "items" not in schema for schema in schemas) and (
        "Invalid schema for function 'f': In context=('properties', 'tags'), array schema missing items."
    )


def plain_argument_names(request):
    names = [name for function in functions_in(request) for name in function["parameters"]["properties"]]
    return not all(re.fullmatch(r"[\w.-]{1,64}", name) for name in names) and (
        "tools.0.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'"
    )


def plain_tool_names(request):
    called = [call["function"] for row in calling_turns(request) for call in row["tool_calls"]]
    return not all(re.fullmatch(r"[\w-]+", one["name"]) for one in functions_in(request) + called) and (
        "Invalid 'tools[0].function.name': string does not match pattern '^[a-zA-Z0-9_-]+$'."
    )


SCHEMA_RULES = [no_top_level_union, arrays_have_items, plain_argument_names, plain_tool_names]
PARAMETER_RULES = [no_temperature, no_seed, no_logprobs, no_max_tokens, sixteen_tokens]
ALL_RULES = [*PARAMETER_RULES, *SCHEMA_RULES, no_reasoning_with_tools, signed_calls, reasoning_passed_back]


def answer(message, request=None, **fields):
    usage = (
        {"prompt_tokens": len(json.dumps([request["messages"], request.get("tools")])) // 4}
        if request
        else {}
    )
    return 200, {"choices": [{"message": message}], "usage": usage} | fields


def calls_then_reports(request):
    """Calls the first tool with 5 for its first argument, by the names that it was sent."""
    if "tools" not in request or request["messages"][-1]["role"] == "tool":
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
        return answer({"content": [thinking, {"type": "text", "text": "There are no orders."}]}, request)
    tool = functions_in(request)[0]
    arguments = dict.fromkeys(list(tool["parameters"]["properties"])[:1], 5)
    function = {"name": tool["name"], "arguments": json.dumps(arguments)}
    call = {"id": "call_7", "function": function, "extra_content": SIGNATURE}
    return answer({"reasoning_content": "I will look.", "tool_calls": [call]}, request)


@pytest.fixture
def provider(serve):
    """Starts a server that refuses whatever breaks a rule, and keeps the requests that it accepted."""

    def start(*rules, model=calls_then_reports):
        def script(request):
            if complaint := next(filter(None, (rule(request) for rule in rules)), None):
                return 400, {"error": {"message": complaint}}
            server.accepted.append(request)
            return model(request)

        server = serve(script)
        server.accepted = []
        return server

    return start


def at(server, **options):
    return ModelSettings(**{"model": "m", "base_url": server.url, "retries": 0} | options)


def ask(server, *messages, tools=(), cache=None, fields=None, **options):
    request = Request(messages=messages or (QUESTION,), tools=tools, **fields or {})
    return complete_all(at(server, **options), [request], cache)[0]


def refusals_by(server):
    return len(server.requests) - len(server.accepted)


def test_a_server_as_fussy_as_all_providers_gets_native_tools_and_its_replies_count(
    provider, command, save, talk, tmp_path
):
    rows = message_rows(
        talk(QUESTION.content, ("list_orders", ODD_CALL.arguments, []), "There are no orders.")
    )
    tool = {"name": "list_orders", "description": "List orders.", "parameters": ODD_TOOL.parameters}
    save("tools.json", [tool])
    save("test.jsonl", [{"messages": rows, "tools": [tool]}])
    save("toolhone.yaml", "{tools: [tools.json], student: null, grading: {entailment_model: null}}")
    server = provider(*ALL_RULES)

    status, shown, said = command(
        "compare",
        "toolhone.yaml",
        "--on",
        "test.jsonl",
        "--model",
        f"m@{server.url}",
        "--out",
        "out",
        "--json",
    )

    assert status == 0, said
    [result] = json.loads(shown)["results"].values()
    assert (result["refused_steps"], result["no_reply"], result["rates"]["exact_steps"]["count"]) == (0, 0, 2)
    assert [result["rates"][measure]["share"] for measure in ("exact_steps", "tasks_completed")] == [1, 1]
    assert all("tools" in request for request in server.accepted if limit_of(request) > 16)
    assert said.count("m at http") == len(ALL_RULES) - 1, "the tool's name is plain"
    assert not any("c2lnbmVk" in path.read_text() for path in tmp_path.glob("out/*.json*"))


@pytest.mark.parametrize("rule", PARAMETER_RULES)
def test_a_refused_parameter_is_adapted_once_for_all_clients_and_the_user_is_told(provider, rule, capsys):
    server = provider(rule)
    check_chat_model(at(server), "writer")
    for temperature in (0.0, 0.5):
        assert isinstance(ask(server, fields={"wants_log_prob": True}, temperature=temperature), Completion)
    assert (refusals_by(server), capsys.readouterr().err.count("m at http")) == (1, 1)


def test_a_minimum_raises_only_the_limits_that_are_below_it(provider):
    server = provider(sixteen_tokens)
    check_chat_model(at(server), "writer")
    ask(server)
    assert list(map(limit_of, server.accepted)) == [16, 256]


def test_the_value_that_a_server_asks_for_with_tools_is_sent_only_with_tools(provider):
    server = provider(no_reasoning_with_tools)
    assert ask(server, tools=(PLAIN_TOOL,)).message.calls
    ask(server)
    assert [request.get("reasoning_effort") for request in server.accepted[-2:]] == ["none", None]


@pytest.mark.parametrize(
    ("complaint", "name", "value"),
    [
        ("invalid temperature: only 1 is allowed for this model", "temperature", 1),
        ("parameter.enable_thinking must be set to false for non-streaming calls", "enable_thinking", False),
        ("temperature must be greater than or equal to 0.01", "temperature", 0.01),
    ],
)
def test_a_value_that_a_server_names_is_sent(provider, complaint, name, value):
    server = provider(lambda request: request.get(name) != value and complaint)
    assert isinstance(ask(server, temperature=0.0), Completion)


def test_an_error_that_echoes_the_request_costs_only_the_field_that_it_is_about(provider):
    def rule(request):
        return (
            "seed" in request
            and f"{{'type': 'extra_forbidden', 'loc': ('body', 'seed'), 'input': {request}}}"
        )

    ask(server := provider(rule))
    assert server.accepted[0].keys() == {"model", "messages", "temperature", "max_tokens"}


def test_an_adaptation_that_does_not_help_is_forgotten(provider, capsys):
    server = provider(lambda request: len(request["messages"]) > 1 and "This temperature is not allowed.")
    assert type(ask(server, QUESTION, QUESTION)) is RequestFailure
    ask(server)
    assert ("temperature" in server.accepted[0], "left out" in capsys.readouterr().err) == (True, False)


@pytest.mark.parametrize(
    ("rule", "extra_body"),
    [(no_temperature, {"temperature": 1}), (no_reasoning_with_tools, {"reasoning_effort": "high"})],
)
def test_the_users_extra_body_is_never_adapted(provider, rule, extra_body):
    with pytest.raises(WorkError, match=f"refuses the {next(iter(extra_body))} in extra_body"):
        ask(provider(rule), tools=(PLAIN_TOOL,), extra_body=extra_body)


@pytest.mark.parametrize(
    "fault",
    [
        (429, {}),
        (500, {"error": "tools are unavailable"}),
        (503, {}),
        (400, {"error": "Try again."}),
        (200, b"{"),
    ],
    ids=str,
)
def test_a_passing_failure_never_changes_how_tools_are_sent(serve, fault):
    faults = [fault]
    server = serve(lambda request: faults.pop() if faults and "tools" in request else "ok")
    with ModelClient(Meter(Budget(), Usage())):
        assert isinstance(ask(server, tools=(ODD_TOOL,)), Completion)
    assert functions_in(server.requests[-1])[0]["parameters"] == ODD_TOOL.parameters


@pytest.mark.parametrize(
    "complaint",
    [
        "registry.ollama.ai/library/m:latest does not support tools",
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
        "No endpoints found that support tool use.",
    ],
)
def test_a_server_that_refuses_tools_gets_them_as_text_and_the_user_is_told_once(provider, complaint, capsys):
    server = provider(lambda request: "tools" in request and complaint)
    for _ in range(2):
        ask(server, tools=(PLAIN_TOOL,))
    assert "ping_host" in server.accepted[-1]["messages"][-1]["content"]
    assert (refusals_by(server), capsys.readouterr().err.count("written into the prompt")) == (1, 1)


@pytest.mark.parametrize("rule", SCHEMA_RULES)
def test_a_schema_or_name_that_is_refused_is_mapped_there_and_back(provider, rule):
    server = provider(rule)
    reply = ask(server, tools=(ODD_TOOL,)).message
    assert reply.calls == (ODD_CALL,)
    ask(server, QUESTION, reply, RESULT, tools=(ODD_TOOL,))
    [tool], [turn] = functions_in(server.accepted[-1]), calling_turns(server.accepted[-1])
    earlier = turn["tool_calls"][0]["function"]
    assert (earlier["name"], refusals_by(server)) == (tool["name"], 1)
    assert json.loads(earlier["arguments"]).keys() <= tool["parameters"]["properties"].keys()


def test_a_signature_and_reasoning_travel_back_with_their_call_even_after_a_restart(provider, tmp_path):
    server = provider(signed_calls, reasoning_passed_back)
    for _ in range(2):
        reply = ask(server, tools=(PLAIN_TOOL,), cache=tmp_path / "cache").message
        ask(server, QUESTION, reply, RESULT, tools=(PLAIN_TOOL,))
        _, turn, result = server.requests[-1]["messages"]
        assert (turn["reasoning_content"], turn["tool_calls"][0]["extra_content"]) == (
            "I will look.",
            SIGNATURE,
        )
        assert turn["tool_calls"][0]["id"] == result["tool_call_id"] == "call_7"
    assert not refusals_by(server)


@pytest.mark.parametrize(
    "attached",
    [
        {"content": "Done.", "reasoning_details": [{"type": "reasoning.encrypted", "data": "AA=="}]},
        {"content": "Done.", "reasoning": "Easy."},
        {"content": [{"type": "thinking", "thinking": "Easy."}, {"type": "text", "text": "Done."}]},
    ],
)
def test_what_is_attached_to_a_turn_goes_back_as_it_came(provider, attached):
    server = provider(model=lambda request: answer(attached, request))
    ask(server, QUESTION, ask(server).message, QUESTION, tools=(PLAIN_TOOL,))
    assert server.requests[-1]["messages"][1] == {"role": "assistant", **attached}


def test_a_signature_changes_no_id_and_reaches_no_export_and_no_other_model(provider):
    server = provider()
    signed = ask(server, tools=(PLAIN_TOOL,)).message
    plain = Message(role="assistant", calls=signed.calls, reasoning=signed.reasoning)
    assert (signed, content_id(signed), message_rows([signed])) == (
        plain,
        content_id(plain),
        message_rows([plain]),
    )
    assert signed.model_dump_json() == plain.model_dump_json()
    ask(server, QUESTION, signed, RESULT, tools=(PLAIN_TOOL,), model="another")
    assert "c2lnbmVk" not in json.dumps(server.requests[-1])


def test_a_made_up_history_gets_the_placeholders(provider):
    server = provider(signed_calls, reasoning_passed_back)
    made_up = Message(role="assistant", calls=(ODD_CALL, ODD_CALL))
    assert isinstance(ask(server, QUESTION, made_up, RESULT, tools=(ODD_TOOL,)), Completion)
    [turn] = calling_turns(server.accepted[-1])
    assert [call.get("extra_content") for call in turn["tool_calls"]] == [PLACEHOLDER, None]


def test_content_in_thinking_and_text_chunks_is_read(provider):
    reply = ask(provider()).message
    assert (reply.content, reply.reasoning) == ("There are no orders.", "Hm.")


@pytest.mark.parametrize(
    "counts",
    [
        {"completion_tokens": 5, "total_tokens": 215},
        {"completion_tokens": 5, "completion_tokens_details": {"reasoning_tokens": 200}},
        {
            "completion_tokens": 205,
            "total_tokens": 215,
            "completion_tokens_details": {"reasoning_tokens": 200},
        },
    ],
)
def test_hidden_reasoning_counts_against_the_budget(serve, counts):
    server = serve(lambda _: answer({"content": "ok"}, usage={"prompt_tokens": 10, **counts}))
    with ModelClient(Meter(Budget(tokens=200), Usage())):
        assert ask(server).usage.output_tokens == 205
        with pytest.raises(BudgetReached):
            ask(server)


def with_context(tokens):
    """Return a model that, as Ollama does, drops the oldest turns and then cuts what is left by half."""

    def model(request):
        sizes = [len(row["content"].split()) for row in request["messages"]]
        while sum(sizes) > tokens and len(sizes) > 1:
            sizes.pop(0)
        return answer(
            {"content": "ok"}, usage={"prompt_tokens": sum(sizes) if sum(sizes) <= tokens else tokens // 2}
        )

    return model


def turns_of(*sizes):
    return [Message(role="user", content="word " * size) for size in sizes]


@pytest.mark.parametrize("sizes", [[3000], [20, 1000, 1000], [3000, 5]], ids=str)
def test_a_prompt_that_is_silently_cut_gives_an_error_and_no_cached_reply(serve, sizes, tmp_path):
    with pytest.raises(WorkError, match=r"cut a prompt.*OLLAMA_CONTEXT_LENGTH"):
        ask(serve(with_context(2010)), *turns_of(*sizes), cache=tmp_path / "cache")
    assert not (tmp_path / "cache").exists()


def test_a_prompt_with_fewer_bytes_and_more_tokens_is_checked_too(serve):
    server = serve(with_context(2010))
    ask(server, *turns_of(1500))
    with pytest.raises(WorkError, match="cut a prompt"):
        ask(server, Message(role="user", content="7 " * 2500))


def test_only_the_longest_prompt_so_far_is_checked_and_the_check_is_paid_for(serve):
    server = serve(with_context(2010))
    paid = [ask(server, *turns_of(size)).usage.input_tokens for size in (10, 1500, 1400, 1500, 2000)]
    assert paid == [10, 1500 + 1564, 1400, 1500, 2000 + 1005]


def test_a_server_whose_counts_never_change_is_not_taken_to_cut_prompts(serve):
    server = serve(lambda _: answer({"content": "ok"}, usage={"prompt_tokens": 1}))
    assert all(isinstance(ask(server, *turns_of(size)), Completion) for size in (2000, 3000))
    assert len(server.requests) == 2 + 2


def token(text, **top):
    candidates = [{"token": name, "logprob": math.log(chance)} for name, chance in top.items()]
    return {"token": text, "logprob": -0.1, "top_logprobs": candidates}


@pytest.mark.parametrize(
    ("text", "tokens", "expected"),
    [
        ("Yes.", [token("Yes", Yes=0.5, no=0.2, **{" yes": 0.1}), token(".")], (0.75, 0.25, 0)),
        ("**Unclear**", [token("**"), token("Un", Un=0.6, No=0.2), token("clear**")], (0, 0.25, 0.75)),
        (
            "<think>yes</think>no",
            [token("<think>"), token("yes", yes=1), token("</think>"), token("no", no=1)],
            (0, 1, 0),
        ),
        ("Well, yes", [token("Well", Well=0.9, Yes=0.1), token(", yes")], None),
        ("yes", [token("yes")], None),
        ("yes", None, None),
    ],
)
def test_the_chance_of_each_choice_is_read_from_the_first_token_of_the_answer(serve, text, tokens, expected):
    choice = {"message": {"content": text}, "logprobs": {"content": tokens}}
    server = serve(lambda _: (200, {"choices": [choice]}))
    result = ask(server, fields={"choices": ("yes", "no", "unclear")})
    assert result.choice_probabilities == (expected and pytest.approx(expected))
    assert (text.endswith(result.message.content), server.requests[0]["top_logprobs"]) == (True, 5)


def test_a_choice_is_answered_in_words_where_log_probabilities_are_refused(provider):
    server = provider(no_logprobs, model=lambda _: "yes")
    result = ask(server, fields={"choices": ("yes", "no")})
    assert (result.message.content, result.choice_probabilities) == ("yes", None)
    assert "top_logprobs" not in server.accepted[0]
