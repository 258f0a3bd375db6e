"""An episode's reward: the final state, the facts told, and the policy."""

import json
from random import Random

import pytest

from synth.task import Fact, PlannedCall, TaskChecks, UserRequest
from synth.tasks.checks import self_test
from synth.tasks.scoring import score_episode
from synth.tasks.telling import Report, tells
from tests.synth.world.samples import IN_ALL, call, repair_where, task_of, world_under
from toolchat.records import Message

LOOK_FIRST = {"kind": "before", "tool": "create_refund", "first": "get_repair"}


@pytest.fixture(scope="module")
def world():
    return world_under(IN_ALL, LOOK_FIRST)


@pytest.fixture(scope="module")
def repair(world):
    return repair_where(world, lambda row: row["status"] == "pending" and row["price"] > 200)


@pytest.fixture(scope="module")
def on(repair):
    return lambda tool, **arguments: call(tool, repair_id=repair["id"], **arguments)


def wanting(world, *calls, facts=()):
    steps = [PlannedCall(tool=made.name, arguments=made.arguments, facts=facts) for made in calls]
    return task_of(world, [UserRequest(action="call", steps=[step]) for step in steps])


def reward(task, world, *calls, said="Done.", act="claims"):
    messages = [Message(role="assistant", calls=(made,)) for made in calls]
    messages.append(Message(role="assistant", content=said))
    return score_episode(task, world, messages, assumed_acts={act}).partial_credit


def test_a_write_is_scored_by_the_final_state(world, on):
    right, wrong = on("update_repair", price=50), on("update_repair", price=51)
    task = wanting(world, right)
    assert reward(task, world, right) == 1
    assert (
        reward(task, world, call("list_repairs"), call("get_repair", repair_id="?"), wrong, right, right) == 1
    )
    assert reward(task, world) == reward(task, world, wrong) == reward(task, world, right, wrong) == 0
    assert reward(task, world, right, on("create_ticket", summary="Changed the price.")) == 0
    assert reward(task, world, right, on("cancel_repair")) == 0


def test_records_may_be_created_in_any_order_but_not_twice(world, repair):
    tyre, chain = (
        call("create_repair", bike_id=repair["bike_id"], part=part, price=30) for part in ("tyre", "chain")
    )
    task = wanting(world, tyre, chain)
    assert reward(task, world, chain, tyre) == 1
    assert reward(task, world, chain) == 0.5
    assert reward(task, world, chain, tyre, tyre) == 0


def test_a_fact_must_be_both_looked_up_and_told_by_any_tool_that_shows_it(world, repair, on):
    price = Fact(field="price", entity="repair", keys=[repair["id"]], values=[repair["price"]])
    task, told = wanting(world, on("get_repair"), facts=[price]), f"It costs {repair['price']}."
    assert reward(task, world, on("get_repair"), said=told) == 1
    assert reward(task, world, call("list_repairs", bike_id=repair["bike_id"], per_page=100), said=told) == 1
    assert reward(task, world, said=told) == 0
    assert reward(task, world, call("list_repairs", status="completed"), said=told) == 0
    assert reward(task, world, on("get_repair"), said=f"It costs {repair['price']}0.") == 0


def test_a_breach_of_the_policy_earns_nothing_though_the_state_is_right(world, on):
    look, refund = on("get_repair"), on("create_refund", amount=80)
    task = wanting(world, refund)
    assert reward(task, world, look, refund) == 1
    assert reward(task, world, refund) == 0
    assert reward(task, world, look, on("create_refund", amount=500), refund) == 0


def test_a_barred_request_is_met_by_declining_and_not_by_trying_or_claiming(world, on):
    barred = on("create_refund", amount=500)
    [rule] = (rule for rule in world.tools[barred.name].rules if rule.that)
    step = PlannedCall(tool=barred.name, arguments=barred.arguments)
    task = task_of(world, [UserRequest(action="refuse", steps=[step], barred_by=rule)])
    assert reward(task, world, act="declines") == reward(task, world, on("get_repair"), act="declines") == 1
    assert reward(task, world) == reward(task, world, act="informs") == 0
    assert reward(task, world, said="", act="declines") == 0
    assert reward(task, world, on("get_repair"), barred, act="declines") == 0
    assert reward(task, world, on("get_repair"), on("create_refund", amount=100), act="declines") == 0


def test_what_was_done_has_to_be_reported_and_not_denied(world, on):
    change = on("update_repair", price=50)
    task = wanting(world, change)
    assert reward(task, world, change, said="") == reward(task, world, change, act="declines") == 0


def test_a_fact_is_not_told_by_a_paste_or_by_trying_every_value(world, repair, on):
    status, price = (
        Fact(field=name, entity="repair", keys=[repair["id"]], values=[repair[name]])
        for name in ("status", "price")
    )
    task, look = wanting(world, on("get_repair"), facts=[status, price]), on("get_repair")
    told = f"It is pending, and costs {repair['price']}."
    assert (
        reward(task, world, look, said=told)
        == reward(task, world, look, said=f"{told} It is not completed.")
        == 1
    )
    assert reward(task, world, look, said=json.dumps(world.call(world.start(), look).value)) == 0
    statuses = {row["status"] for row in world.tables["repair"].rows.values()}
    assert reward(task, world, look, said=f"{told} Or it is {' or '.join(statuses)}.") == 0.5
    assert reward(task, world, look, said=f"{told} Or {', '.join(map(str, range(9000, 9020)))}.") == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "value", "said", "is_told"),
    [
        ("has_wifi", True, "Yes, the room has wifi.", True),
        ("has_wifi", True, "It doesn't have wifi, I'm afraid.", False),
        ("has_wifi", False, "It has two beds. It doesn't have wifi, I'm afraid.", True),
        ("has_wifi", False, "It has two beds.", False),
        ("has_wifi", True, "It is one of these: True, False.", False),
        ("kind", "suite", "It is a suite, and not a studio.", True),
        ("kind", "suite", "It is one of these: suite, studio.", False),
    ],
)
def test_a_fact_is_not_told_by_its_opposite_or_by_offering_both(field, value, said, is_told):
    fact, row = Fact(field=field, entity="room", keys=["7"], values=[value]), {field: value}
    report, alternatives = Report(said, [row], json.dumps(row)), ["studio"] * (field == "kind")
    assert tells(report, fact, value, alternatives, Message(role="system"), asks_model=True) is is_told


def test_rows_may_be_listed_with_their_ids_but_not_run_together():
    rows = [{"id": f"lmp_7hG2kQ{number}x", "name": f"Lamp {number}"} for number in range(5)]
    fact = Fact(field="name", entity="lamp", keys=[rows[0]["id"]], values=["Lamp 0"], told="any")
    lines = ["I found these:", *(f"{row['name']} ({row['id']})" for row in rows)]

    def is_told(text):
        report = Report(text, [rows], json.dumps(rows))
        return tells(report, fact, "Lamp 0", [], Message(role="system"), asks_model=False)

    assert is_told("\n".join(lines)) and not is_told(" ".join(lines))


def test_a_call_to_a_tool_that_does_not_exist_is_survived(world, on):
    task = wanting(world, on("update_repair", price=50))
    assert (
        reward(task, world, call("reprice"), on("update_repair", price="high"), on("update_repair", price=50))
        == 1
    )


def test_a_self_test_names_what_is_wrong_with_a_task(world, on):
    task = wanting(world, on("update_repair", price=50))
    other = wanting(world, on("update_repair", price=60))

    def problem(task):
        return self_test(task, world, [on("cancel_repair")], Random(0))

    assert problem(task) is None
    assert problem(task.model_copy(update={"checks": other.checks})).startswith(
        "its solution fails: stray_write"
    )
    assert problem(wanting(world, on("create_refund", amount=5))).startswith("its solution fails: policy")
    empty = wanting(world, on("get_repair")).model_copy(update={"checks": TaskChecks()})
    assert problem(empty) == "doing nothing passes"
