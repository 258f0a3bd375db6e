import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward.grading.values import same_value
from toolhone import grade_reply


def tool(name, required=(), description="", extras=None, **properties):
    schemas = {key: {"type": kind} if isinstance(kind, str) else kind for key, kind in properties.items()}
    parameters = {"type": "object", "properties": schemas, "required": list(required)}
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function, "toolhone": extras or {}}


TOOLS = [
    tool(
        "get_weather", ["city"], city="string", unit={"enum": ["celsius", "fahrenheit"], "default": "celsius"}
    ),
    tool("get_forecast", ["city"], city="string", day={"type": "string", "format": "date"}),
    tool("get_order", ["order_id"], order_id="string"),
    tool("find_customer", ["email"], email="string"),
    tool("cancel_order", ["order_id"], order_id="string"),
    tool("charge", customer_id="string", amount={"type": "integer", "description": "In cents."}),
    tool("send_message", to="string", body="string"),
    tool("f", a={}, b={}, c={}),
]


def calls(*listed):
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in listed]
    return {"role": "assistant", "content": None, "tool_calls": [{"function": each} for each in functions]}


def call(name, **arguments):
    return calls((name, arguments))


def graded(reference, reply, prompt="", tools=TOOLS, **more):
    return grade_reply({"tools": tools, "prompt": prompt, "reference": reference, "reply": reply, **more})


def outcome(*arguments, **options):
    """The faults, or "undecided"."""
    report = graded(*arguments, **options)
    assert "error" not in report, report["error"]
    assert report["correct"] is None or report["correct"] == (report["score"] == 1)
    return "undecided" if report["correct"] is None else " ".join(report["faults"])


def after(request, *exchanges):
    messages = [{"role": "user", "content": request}]
    for made, result in exchanges:
        messages += [made, {"role": "tool", "content": json.dumps(result)}]
    return messages


OSLO = call("get_weather", city="Oslo")


@pytest.mark.parametrize(
    ("left", "right", "equal"),
    [
        (1, True, False),
        (0, False, False),
        (1, 1.0, True),
        (1, "1", False),
        (2**63, 2**63 + 1, False),
        (None, "", False),
        ([1, 2], [2, 1], False),
        ([[1]], [[True]], False),
        (" Oslo", "oslo", True),
        ("New York", "NewYork", False),
        ("1.5", "15", False),
        (" ", "\t", False),
        ("é", "e\N{COMBINING ACUTE ACCENT}", True),
    ],
)
def test_values_compare_by_type_and_order(left, right, equal):
    assert same_value({"a": left}, {"a": right}) == equal
    assert graded(call("f", a=left), call("f", a=right))["correct"] is equal


def test_a_default_may_be_spelled_out_or_left_out_at_any_depth():
    spelled = call("get_weather", city="Oslo", unit="celsius")
    assert outcome(OSLO, spelled) == outcome(spelled, OSLO) == ""
    assert outcome(call("get_weather", city="Oslo", unit="fahrenheit"), OSLO) == "dropped_argument"
    page = {"type": "object", "properties": {"size": {"type": "integer", "default": 20}}}
    tools = [tool("g", page={"anyOf": [{"type": "null"}, page]})]
    assert outcome(call("g", page={}), call("g", page={"size": 20}), tools=tools) == ""
    assert outcome(call("g", page={}), call("g", page={"size": 21}), tools=tools) == "wrong_value"


def test_an_argument_that_the_schema_lacks_fails_and_is_named():
    report = graded(OSLO, call("get_weather", city="Oslo", verbose=True))
    assert (report["correct"], report["faults"], report["stage"]) == (False, ["unknown_argument"], "schema")
    assert "verbose" in report["dimensions"]["format"]["explanation"]


def test_the_whole_schema_counts_with_its_references():
    parameters = {
        "$defs": {"Line": {"type": "object", "properties": {"count": {"type": "integer", "minimum": 1}}}},
        "type": "object",
        "properties": {"lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}}},
    }
    tools, right = [{"name": "order", "parameters": parameters}], call("order", lines=[{"count": 2}])
    assert outcome(right, call("order", lines=[{"count": "2"}]), tools=tools) == "wrong_type"
    report = graded(right, call("order", lines=[{"count": 0}]), tools=tools)
    assert "lines.0.count" in report["dimensions"]["arguments"]["explanation"]


def test_a_value_that_breaks_its_enum_fails_unless_the_reference_breaks_it_too():
    shouted = call("get_weather", city="Oslo", unit="FAHRENHEIT")
    assert outcome(call("get_weather", city="Oslo", unit="fahrenheit"), shouted) == "wrong_format"
    assert outcome(shouted, shouted) == ""


def test_case_counts_where_it_tells_two_options_apart():
    tools = [tool("g", unit={"enum": ["m", "M"]})]
    assert graded(call("g", unit="m"), call("g", unit="M"), tools=tools)["correct"] is False


def test_a_call_in_the_text_counts_beside_those_that_the_server_found():
    assert outcome(OSLO, OSLO | {"content": "[cancel_order(order_id='ORD-1')]"}) == "extra_call"
    assert outcome(OSLO, OSLO | {"content": "[get_weather(city='Oslo')]"}) == ""


def test_calls_are_matched_one_to_one():
    a, b = ("f", {"a": 1}), ("f", {"a": 2})
    assert graded(calls(a, a, b), calls(a, b, b))["correct"] is False
    assert outcome(calls(a, a, b), calls(b, a, a)) == ""


@pytest.mark.parametrize("size", [2, 12])
def test_calls_that_a_greedy_match_pairs_wrongly_are_correct_in_any_order(size):
    key = [{"f": {"a": list(range(size - at))}} for at in range(size)]
    for order in (range(size), reversed(range(size))):
        assert outcome(key, calls(*(("f", {"a": at}) for at in order))) == ""


small_calls = st.lists(
    st.tuples(
        st.sampled_from(["f", "get_order"]),
        st.dictionaries(st.sampled_from("abc"), st.sampled_from([0, 1, "1", [1]])),
    ),
    min_size=1,
    max_size=4,
)


@given(small_calls, small_calls)
def test_the_score_is_the_best_over_all_pairings_and_full_only_for_the_same_calls(expected, made):
    def credit(ours, theirs):
        equal = sum(key in theirs[1] and theirs[1][key] == value for key, value in ours[1].items())
        return (ours[0] == theirs[0]) * (1 + equal) / (1 + len(ours[1].keys() | theirs[1].keys()))

    fewer, more = sorted([expected, made], key=len)
    best = max(sum(map(credit, fewer, order)) for order in itertools.permutations(more)) / len(more)
    report = graded(calls(*expected), calls(*made), tools=[])
    assert report["score"] == pytest.approx(best, abs=1e-4)
    assert report["correct"] == (best == 1) == (not report["faults"])


@pytest.mark.parametrize(
    ("options", "value", "is_right"),
    [
        (["New York, NY", "NYC"], "new-york ny", True),
        (["New York, NY"], "New York", False),
        ([1], True, False),
        ([1.0], 1, True),
        ([[1, 2]], [2, 1], False),
        ([["A b", "c"]], ["ab", "C"], True),
        ([{"x": [1, 2], "y": ["", 3]}], {"x": 2}, True),
        ([{"x": [1, 2]}], {"x": 2, "y": 3}, False),
        ([[{"x": [1]}, {"x": [2]}]], [{"x": 1}, {"x": 2}], True),
    ],
)
def test_an_answer_key_compares_as_bfcl_does(options, value, is_right):
    assert graded([{"f": {"a": options, "b": ["", 5]}}], call("f", a=value))["correct"] is is_right


def test_an_answer_keys_blank_allows_an_omission_and_is_no_number():
    key = [{"charge": {"amount": ["", 5]}}]
    assert (outcome(key, call("charge")), outcome(key, call("charge", amount=""))) == ("", "wrong_type")


@pytest.mark.parametrize(
    ("reply", "faults"),
    [
        ("No tool does that.", ""),
        ("[]", ""),
        ('<think><tool_call>{"name": "f", "arguments": {}}</tool_call></think>', ""),
        ("[f(a=1)]", "needless_call"),
        ('<tool_call>{"name": "f", "arguments": {"a": 1}', "needless_call malformed"),
    ],
)
def test_where_no_call_is_due_a_broken_one_is_no_refusal(reply, faults):
    assert outcome([], reply) == faults


def test_alternatives_are_as_right_as_the_reference():
    forecast, others = call("get_forecast", city="Oslo"), {"alternatives": ["[get_forecast(city='Oslo')]"]}
    assert (outcome(OSLO, forecast), outcome(OSLO, forecast, **others)) == ("wrong_tool", "")
    assert outcome(OSLO, call("get_forecast", city="Rome"), **others) == "wrong_value"


def test_an_equivalent_tool_is_correct_and_a_dearer_one_ranks_lower():
    def twin(name, **extras):
        return tool(name, ["city"], "Tells the weather in a city.", extras, city="string")

    tools = [
        twin("get_weather"),
        twin("fetch_weather_v2"),
        twin("read_sky"),
        twin("pro", equivalents=["get_weather"], cost=4),
    ]
    assert outcome(OSLO, call("fetch_weather_v2", city="Oslo"), tools=tools) == ""
    assert outcome(OSLO, call("fetch_weather_v2", city="Rome"), tools=tools) == "wrong_value"
    assert outcome(OSLO, call("read_sky", city="Oslo"), tools=tools) == "undecided"
    dear = graded(OSLO, call("pro", city="Oslo"), tools=tools)
    assert (dear["correct"], dear["faults"], dear["dimensions"]["cost"]["score"]) == (
        True,
        ["dearer_chain"],
        0.25,
    )
    assert dear["overall"] < 1


def test_the_dimensions_break_a_tie_in_the_score():
    right = call("charge", customer_id="C1", amount=1250)
    in_euros, other = (
        graded(right, call("charge", customer_id="C1", amount=each)) for each in (125_000, "1250")
    )
    assert in_euros["score"] == other["score"]
    assert in_euros["overall"] > other["overall"]


@pytest.mark.parametrize(
    ("right", "given", "fault"),
    [
        (
            call("get_forecast", city="Oslo", day="2026-03-01"),
            {"city": "Oslo", "day": "March 1, 2026"},
            "wrong_format",
        ),
        (
            call("get_forecast", city="Oslo", day="2026-03-01"),
            {"city": "Oslo", "day": "2026-03-02"},
            "wrong_value",
        ),
        (call("charge", amount=1200), {"amount": 12}, "wrong_format"),
        (call("f", a=1200), {"a": 12}, "wrong_value"),
        (call("f", a="Oslo", b="Rome"), {"a": "Rome", "b": "Oslo"}, "swapped_values"),
    ],
)
def test_a_wrong_argument_has_one_name(right, given, fault):
    assert outcome(right, call(right["tool_calls"][0]["function"]["name"], **given)) == fault


def test_the_earliest_stage_is_named_first():
    reply = calls(("get_weather", {"city": "Rome"}), ("get_wether", {}))
    report = graded(OSLO, reply)
    assert (report["stage"], report["faults"]) == ("selection", ["unknown_tool", "wrong_value", "extra_call"])


def test_a_harmless_look_up_first_is_undecided():
    cancel, request = call("cancel_order", order_id="ORD-1"), "Cancel ORD-1, and I'm in Oslo."
    assert outcome(cancel, call("get_order", order_id="ORD-1"), request) == "undecided"
    assert outcome("Are you sure?", call("get_order", order_id="ORD-1"), request) == "undecided"
    assert outcome(cancel, call("get_order", order_id="ORD-9"), request) == "wrong_tool"
    assert outcome(cancel, OSLO, request) == "wrong_tool"
    assert outcome("Are you sure?", cancel, request) == "unconfirmed_call"


def test_a_call_that_guesses_at_a_result_is_premature():
    find = ("find_customer", {"email": "a@example.com"})
    for guess in ("<customer_id>", "C-123"):
        assert (
            outcome(calls(find), calls(find, ("charge", {"customer_id": guess})), "Charge a@example.com")
            == "premature_call"
        )


@pytest.mark.parametrize(
    ("reference", "reply", "expected"),
    [
        ("Which city?", "Happy to help! What city are you in?", ""),
        ("Which city?", "I can't check without the city. Where are you?", ""),
        ("Which city?", "", "empty_reply"),
        ("Which city?", "<think>[get_weather(city='Oslo')]</think>", "empty_reply"),
        ("Which city?", "[get_weather(city='Oslo')]", "invented_value"),
        ("Which city?", "I checked your city. Isn't it nice?", "undecided"),
        ("I can't do that.", "I can't believe how cheap it was.", "undecided"),
        ("Shall I delete /a/report.pdf?", "Shall I delete /a/taxes.pdf?", "bad_question"),
        ("Shall I delete the report?", "Shall I delete the taxes?", "undecided"),
        ("Which city?", "It is sunny.", "missed_question"),
        ("Which city?", "Could you tell me more?", "bad_question"),
        ("Which city?", "What is your favourite colour?", "undecided"),
        ("Which city?", "I'm unable to help with that.", "needless_refusal"),
        ("Which city?", "请告诉我城市。", "undecided"),
        ("I can't do that.", "Sorry, I don't have a tool for it. Anything else?", ""),
        ("I can't do that.", "Done, it has been booked.", "missed_refusal"),
        ("I can't do that.", "Pizza is from Naples.", "undecided"),
        ("Shall I cancel order ORD-1?", "Do you want me to cancel ORD-1?", ""),
        ("Shall I cancel order ORD-1?", "Do you want me to cancel ORD-2?", "bad_question"),
        ("Shall I cancel order ORD-1?", "Should I sing a song about horses?", "undecided"),
        (OSLO, "It is sunny.", "missed_call"),
        (OSLO, "哪个城市\N{FULLWIDTH QUESTION MARK}", "needless_question"),
    ],
)
def test_words_are_graded_by_what_they_do(reference, reply, expected):
    assert outcome(reference, reply, "Help me.") == expected


def test_an_answer_must_report_its_result():
    prompt = after("Weather in Oslo?", (OSLO, {"high": 21.4, "low": 12, "sky": "sunny"}))
    reference = "It is sunny, with a high of 21.4 and a low of 12."
    assert outcome(reference, "Sunny in Oslo! High 21.4, low 12. Want the forecast?", prompt) == ""
    assert (
        outcome(reference, "It is sunny, with a high of 28 and a low of 12.", prompt) == "unsupported_answer"
    )
    assert (
        outcome(reference, "It is sunny, with a high of 21.4 (70.5 F) and a low of 12.", prompt)
        == "undecided"
    )
    assert outcome(reference, OSLO, prompt) == "needless_call"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Oslo has a high of 21 and a low of 12 today.", "undecided"),
        ("The high will reach 21, and the low will drop to 12.", ""),
        ("The high is 12, and the low is 21.", "undecided"),
        ("The high is 21, and the low is 12. A storm is coming.", "undecided"),
    ],
)
def test_an_answer_in_other_words_is_compared_by_meaning(reply, expected):
    prompt = after("Weather?", (OSLO, {"high": 21, "low": 12}))
    assert outcome("The high is 21, and the low is 12.", reply, prompt) == expected


def test_a_failure_allows_three_retries_and_no_pretence():
    timeout, report = (OSLO, {"error": "timed out"}), "Sorry, the service is down."
    assert outcome(report, OSLO, after("Oslo?", *[timeout] * 3)) == "undecided"
    assert outcome(report, OSLO, after("Oslo?", *[timeout] * 4)) == "endless_retry"
    assert outcome(report, OSLO, after("Oslo?", (OSLO, {"error": "no such city"}))) == "ignored_error"
    assert outcome(report, "I couldn't reach it.", after("Oslo?", timeout)) == ""
    assert outcome(report, "Done!", after("Oslo?", timeout)) == "ignored_error"
    assert outcome(OSLO, "I can't get it.", after("Oslo?", timeout)) == "early_surrender"


def test_dictated_text_must_be_kept_and_composed_text_keep_its_facts():
    def sent(body, request):
        return outcome(
            call("send_message", body="See you at 5 pm."), call("send_message", body=body), request
        )

    assert sent("see you at 5 pm", 'Send "See you at 5 pm."') == ""
    assert sent("Until 5 pm!", 'Send "See you at 5 pm."') == "wrong_value"
    assert sent("Hi Jon, see you at 5 pm.", "Tell John that we meet at five.") == "undecided"
    assert sent("See you at 5 pm \N{THUMBS DOWN SIGN}", "Say that we meet at five.") == "undecided"
    assert sent("See you at 6 pm.", "Say that we meet at five.") == "wrong_value"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Hi Kim, we have postponed the meeting to Friday.", ""),
        ("The meeting is moved to Friday.", "undecided"),
        ("The meeting is postponed to Monday.", "wrong_value"),
        ("The meeting is not postponed to Friday.", "wrong_value"),
        ("Please buy some milk.", "wrong_value"),
        ("The meeting is postponed to Friday, and you are fired.", "undecided"),
        ("Das Treffen wird auf den nächsten Freitag verschoben.", "undecided"),
    ],
)
def test_composed_text_is_compared_by_meaning(body, expected):
    right = call("send_message", body="The meeting is postponed to Friday.")
    assert outcome(right, call("send_message", body=body), "Tell Kim about Friday.") == expected


def test_only_composed_text_is_compared_by_meaning():
    assert (
        outcome(call("send_message", to="the sales team"), call("send_message", to="sales team"))
        == "wrong_value"
    )
    assert (
        outcome(call("send_message", body="SELECT a FROM t"), call("send_message", body="SELECT b FROM t"))
        == "wrong_value"
    )


def test_the_checks_need_no_reference():
    made = ("charge", {"customer_id": "C-9", "amount": 1250, "memo": "x"})
    row = {"tools": TOOLS, "prompt": "Charge them $12.50", "reply": calls(made, made, ("nope", {}))}
    checks = grade_reply(row, checks=True)["checks"]
    assert [(each["call"], each["kind"]) for each in checks["problems"]] == [
        (0, "unknown_argument"),
        (1, "unknown_argument"),
        (1, "duplicate_call"),
        (2, "unknown_tool"),
    ]
    assert [each["source"] for each in checks["values"][:2]] == [None, "user"]


json_values = st.recursive(
    st.sampled_from(
        [None, True, 0, 1e308, 10**40, "", "f", "a", "[", "{", "2026-13-45", "assistant", "object", "#"]
    ),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                "role content tool_calls function name arguments parameters properties type required f a "
                "$ref anyOf items enum default pattern toolhone cost".split()
            ),
            inner,
            max_size=4,
        )
    ),
    max_leaves=12,
)


@given(
    st.sampled_from(["tools", "prompt", "reference", "reply", "alternatives", "action", "schema", "value"]),
    json_values,
)
def test_any_row_gives_a_report(key, value):
    row = {
        "tools": TOOLS,
        "prompt": "Hi",
        "reference": call("f", a=1),
        "reply": call("f", a="x", b=[{}]),
        key: value,
    }
    row |= {"schema": {"tools": [tool("f", a=value, b=value)]}, "value": {"reply": call("f", a=value)}}.get(
        key, {}
    )
    report = grade_reply(row, checks=True)
    assert (report["correct"] is None) == ("error" in report or "undecided" in report)
    assert key != "reply" or "error" not in report
