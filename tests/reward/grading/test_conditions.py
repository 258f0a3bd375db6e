"""Conditions on state are graded from the conversation alone, with no world."""

import pytest

from reward.grading.policy import breaches
from tests.synth.world.samples import IN_ALL, PENDING, RECENT, with_policy
from toolchat.records import Message

TOOLS = with_policy(RECENT, PENDING, IN_ALL)
SYSTEM = Message(role="system", content="Today is 2026-03-31.")
CANCEL = ("cancel_repair", {"repair_id": "R-1"})


def shown(key="R-1", **fields):
    return "get_repair", {"repair_id": key}, {"id": key} | fields


def refund(amount, *result):
    return "create_refund", {"repair_id": "R-1", "amount": amount}, *result


def listing(*statuses):
    rows = [{"id": f"R-{number}", "status": status} for number, status in enumerate(statuses)]
    return "list_repairs", {}, {"items": rows}


@pytest.mark.parametrize(
    ("turns", "broken"),
    [
        ([shown(created_at="2026-03-01"), refund(5)], None),
        ([shown(created_at="2026-02-28"), refund(5)], RECENT),
        ([shown("R-2", created_at="2020-01-01"), refund(5)], None),
        ([shown(created_at="long ago"), refund(5)], None),
        ([refund(5)], None),
        ([shown(status="pending"), CANCEL], None),
        ([shown(status="in_progress"), CANCEL], PENDING),
        ([shown(status="pending"), shown(status="completed"), CANCEL], PENDING),
        ([listing("completed", "pending", "completed"), CANCEL], None),
        ([listing("pending", "completed", "pending"), CANCEL], PENDING),
        (
            [shown(status="pending"), refund(5, {"id": "F-1", "repair_id": "R-1", "status": "paid"}), CANCEL],
            None,
        ),
        (
            [
                shown(status="pending"),
                refund(5, {"refund_id": "F-1", "repair_id": "R-1", "status": "paid"}),
                CANCEL,
            ],
            None,
        ),
        (
            [("list_repairs", {}, [{"bike_id": "B-1", "repair_id": "R-1", "status": "completed"}]), CANCEL],
            PENDING,
        ),
        ([refund(60, {"id": "F-1"}), refund(40)], None),
        ([refund(60, {"id": "F-1"}), refund(41)], IN_ALL),
        ([refund(60, {"error": "declined"}), refund(41)], None),
    ],
)
def test_a_condition_is_unmet_only_where_the_conversation_shows_it(talk, turns, broken):
    *prompt, reply = talk("Please help.", *turns)
    found = [(breach.fault, breach.rule.says) for breach in breaches(TOOLS, [SYSTEM, *prompt], reply)]
    assert found == ([("unmet_condition", broken["says"])] if broken else [])


def test_of_two_calls_in_one_turn_the_one_that_passes_the_sum_is_at_fault(talk):
    request, first, second = talk("Refund both.", refund(70), refund(70))
    reply = Message(role="assistant", calls=first.calls + second.calls)
    assert [(breach.fault, breach.call) for breach in breaches(TOOLS, [request], reply)] == [
        ("unmet_condition", 1)
    ]
