import pytest

from reward.grading.comparison import same_value
from reward.grading.faults import FAULTS, inject_faults
from reward.grading.rules import grade
from synth.phrasing.assistant import AssistantLines
from toolchat.formats.replies import parse_reply
from toolchat.records import Call, Case, Grade, Message, Turn, Ungraded


def calling(*calls):
    return Message(role="assistant", calls=tuple(Call(name=name, arguments=args) for name, args in calls))


@pytest.fixture
def case_of(tools):
    def make(wanted, action="call", request="", withheld=None):
        return Case(
            id="c",
            dialogue_id="d",
            split="train",
            tools=tuple(tools.values()),
            prompt=(Message(role="user", content=request),),
            reference=wanted if action == "call" else Message(role="assistant", content="Reference."),
            turn=Turn(action=action, wanted=wanted.calls, withheld=withheld),
        )

    return make


def test_a_reference_is_correct_in_any_call_order(cases):
    assert any(len(case.reference.calls) > 1 for case in cases)
    for case in cases:
        backwards = case.reference.model_copy(update={"calls": case.reference.calls[::-1]})
        assert grade(case, backwards) == Grade(score=1.0)


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault.actions], ids=lambda fault: fault.name)
def test_every_injected_fault_scores_lower_and_is_detected_as_itself(cases, fault):
    injected = [
        (case, reply) for case in cases for _, reply in inject_faults(case, AssistantLines(), 0, [fault])
    ]
    assert injected
    for case, reply in injected:
        verdict = grade(case, reply)
        assert fault.name in verdict.faults, reply
        assert verdict.score < 1


@pytest.mark.parametrize(
    ("left", "right", "equal"),
    [(1, True, False), (1, 1.0, True), (1, "1", False), ([1, 2], [2, 1], False), (" Oslo", "oslo", True)],
)
def test_values_compare_by_type_and_order(left, right, equal):
    assert same_value({"a": left}, {"a": right}) == equal


def test_a_default_may_be_spelled_out_or_left_out(case_of):
    short, full = calling(("list_tickets", {})), calling(("list_tickets", {"limit": 20}))
    assert grade(case_of(short), full) == grade(case_of(full), short) == Grade(score=1.0)
    assert grade(case_of(calling(("list_tickets", {"limit": 5}))), short).faults == ("wrong_value",)


def test_calls_are_matched_one_to_one(case_of):
    a, b = ("get_order", {"order_id": "ORD-1"}), ("get_order", {"order_id": "ORD-2"})
    assert not grade(case_of(calling(a, a, b)), calling(a, b, b)).correct


def test_a_value_that_breaks_its_enum_never_gets_full_marks(case_of):
    verdict = grade(
        case_of(calling(("list_tickets", {"status": "open"}))), calling(("list_tickets", {"status": "Open"}))
    )
    assert (verdict.correct, verdict.score) == (False, 0.5)


@pytest.mark.parametrize(
    ("action", "text", "faults"),
    [
        ("refuse", "Sorry, I cannot do that.", ()),
        ("refuse", '<tool_call>{"name": "get_order", "argu', ("needless_call", "malformed")),
        ("ask", "What is the order ID?", ()),
        ("ask", "", ("empty_reply",)),
        ("confirm", "Are you sure?", ()),
        ("call", "It has been cancelled.", ("missed_call",)),
    ],
)
def test_prose_is_graded_by_what_it_does(case_of, action, text, faults):
    case = case_of(calling(("cancel_order", {"order_id": "ORD-1"})), action, withheld="order_id")
    assert grade(case, parse_reply(text)).faults == faults


def test_what_rules_cannot_settle_is_ungraded(case_of):
    case = case_of(calling(("cancel_order", {"order_id": "ORD-1"})), "confirm", "Cancel ORD-1")
    assert isinstance(grade(case, calling(("get_order", {"order_id": "ORD-1"}))), Ungraded)
    assert isinstance(grade(case, parse_reply("Orders are interesting.")), Ungraded)
    assert grade(case, calling(("get_order", {"order_id": "ORD-9"}))).faults == ("unconfirmed_call",)
