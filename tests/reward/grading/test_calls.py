import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward.grading.values import same_value
from tests.reward.grading_rows import OSLO, TOOLS, call, calls, graded, outcome, tool
from toolhone import grade_reply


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
        graded(right, call("charge", customer_id="C1", amount=amount)) for amount in (125_000, "1250")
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


def test_the_checks_need_no_reference():
    made = ("charge", {"customer_id": "C-9", "amount": 1250, "memo": "x"})
    row = {"tools": TOOLS, "prompt": "Charge them $12.50", "reply": calls(made, made, ("nope", {}))}
    checks = grade_reply(row, checks=True)["checks"]
    assert [(problem["call"], problem["kind"]) for problem in checks["problems"]] == [
        (0, "unknown_argument"),
        (1, "unknown_argument"),
        (1, "duplicate_call"),
        (2, "unknown_tool"),
    ]
    assert [traced["source"] for traced in checks["values"][:2]] == [None, "user"]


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
    assert key != "reply" or isinstance(value, dict | list) or "error" not in report


@pytest.mark.parametrize(
    ("name", "text", "is_same"),
    [
        ("city", "Oslo", True),
        ("order_id", "ORD-12", True),
        ("zone", "Europe/Oslo", True),
        ("site", "https://Example.com/", True),
        ("new_password", "Tulip", False),
        ("file", "/srv/Reports", False),
        ("file", "docs/Intro.md", False),
        ("link", "https://example.com/aXb", False),
        ("customer", "cus_aB1", False),
    ],
)
def test_case_counts_where_it_makes_another_value(name, text, is_same):
    assert same_value({name: text}, {name: text.lower()}) is is_same
