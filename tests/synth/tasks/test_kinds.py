"""The tasks that a planner makes by walking a world."""

from datetime import date
from typing import get_args

import pytest

from reward.grading.policy import breaches_in
from synth.sampling_weights import SamplingWeights
from synth.settings import PerturbSettings, PlanSettings
from synth.task import Task, TaskKind
from synth.tasks.planning import Planner
from synth.tasks.policy_contrast_pairs import sample_rule_twins
from synth.tasks.scoring import score_episode
from synth.tasks.world_check import check_tasks
from synth.world.spec import Argument, Behaviour
from synth.writers.writing import WriterContext, write_dialogues
from tests.synth.world.samples import (
    IN_ALL,
    PENDING,
    RECENT,
    SHOP,
    start_walk,
    task_of,
    world_of,
    world_under,
)
from toolchat.records import Message, Reject
from toolchat.schemas import leaves


@pytest.fixture(scope="module")
def plan_in(index_of):
    def plan_in(world, count, gradual=None):
        index = index_of(world.tools.values())
        settings, unperturbed = PlanSettings(forward=0, gradual=gradual), PerturbSettings(share=0)
        planner = Planner(
            index, {"train": index.names}, "train", settings, SamplingWeights(), None, unperturbed, world
        )
        return [planner.plan(0, 1, number) for number in range(count)]

    return plan_in


@pytest.fixture(scope="module", params=["shop", "workshop"])
def planned(request, plan_in):
    world = world_of(SHOP) if request.param == "shop" else world_under(RECENT, PENDING)
    results = plan_in(world, 120)
    tasks = [result for result in results if isinstance(result, Task)]
    assert len(tasks) >= 0.95 * len(results), [result for result in results if isinstance(result, Reject)]
    return world, tasks


def test_every_kind_of_task_occurs(plan_in):
    tasks = [task for task in plan_in(world_of(SHOP), 400, gradual=0.5) if isinstance(task, Task)]
    assert {task.kind for task in tasks} == set(get_args(TaskKind))


def test_a_solution_replays_to_its_results_and_its_final_state(planned):
    world, tasks = planned
    for task in tasks:
        state = world.start(task.today, task.state)
        assert [world.call(state, step.call).value for step in task.solution] == [
            step.world_result for step in task.solution
        ]
        assert tuple(state.changes()) == task.checks.changes


def test_a_looked_up_value_is_in_the_earlier_result(planned):
    _, tasks = planned
    linked = set()
    for task in tasks:
        steps = [step for need in task.needs for step in need.steps]
        for step in steps:
            for name, link in step.links.items():
                if link.path and not link.share:
                    shown = {str(leaf) for _, leaf in leaves(steps[link.step].world_result)}
                    assert {str(leaf) for _, leaf in leaves(step.arguments[name])} <= shown
                    linked.add(task.id)
    assert len(linked) > 10


@pytest.mark.slow
def test_the_written_dialogue_earns_one_and_a_bare_claim_does_not(planned):
    world, tasks = planned
    tasks, failures = list({(task.kind, task.checks.ending): task for task in tasks}.values()), []
    for task, draft in zip(tasks, write_dialogues(tasks, WriterContext()), strict=True):
        if not isinstance(draft, Reject) and (
            failure := score_episode(task, world, draft.dialogue.messages).first_failure
        ):
            failures.append((task.kind, failure, draft.dialogue.messages[-1].content))
        assert not score_episode(task, world, [Message(role="assistant", content="Done.")]).has_passed
    assert failures == []


def test_no_refund_is_late_and_some_are_declined_for_being_so(plan_in):
    world = world_under(RECENT)
    tasks = [task for task in plan_in(world, 80) if isinstance(task, Task)]
    ages = {True: [], False: []}
    for task in tasks:
        for need in task.needs:
            for goal in (goal for goal in need.goals if goal.tool == "create_refund" and goal.status == 200):
                repair = world.start(task.today, task.state).get("repair", goal.arguments["repair_id"])
                age = (task.today - date.fromisoformat(repair["created_at"])).days if repair else 0
                ages[bool(need.barred_by)].append(age)
    assert max(ages[False]) <= 30 < min(ages[True])
    for draft in write_dialogues(tasks, WriterContext()):
        assert isinstance(draft, Reject) or not breaches_in(
            [world.tools["create_refund"]], draft.dialogue.messages
        )


@pytest.mark.parametrize("entry", [RECENT, PENDING, IN_ALL], ids=lambda entry: entry["says"])
def test_tasks_fall_on_both_sides_of_a_condition(entry):
    world = world_under(entry)
    tool = world.tools[entry["tool"]]
    twins = sample_rule_twins(tool.rules[0], tool, lambda number: start_walk(world, number))
    for needs, broken, ending in ((twins.bound, tool.rules[0], "declined"), (twins.free, None, "done")):
        task, state = task_of(world, needs), world.start()
        results = [world.call(state, goal.call) for need in needs for goal in need.goals]
        assert (results[-1].broken, task.checks.ending) == (broken, ending)
        assert not any(result.has_failed for result in results[:-1])


@pytest.mark.parametrize("seed", range(4))
def test_a_hand_off_takes_its_id_from_the_conversation_though_the_policy_gives_one(seed):
    world = world_under(RECENT | {"to": "create_ticket", "arguments": {"repair_id": "rep_0"}})
    tool = world.tools["create_refund"]
    [need] = sample_rule_twins(
        tool.rules[0], tool, lambda number: start_walk(world, f"{seed}.{number}")
    ).bound
    assert need.hand_off.arguments["repair_id"] == need.goals[-1].arguments["repair_id"] != "rep_0"
    assert need.solution[-1] == need.hand_off and need.hand_off.status == 200


def test_a_task_that_fails_its_self_test_is_dropped_and_counted(plan_in):
    world = world_under()
    # The id no longer picks the record, so any id deletes the same one.
    arguments = {"repair_id": Argument(role="writes", field="id", names="repair")}
    world.behaviours["delete_repair"] = Behaviour(does="delete", entity="repair", arguments=arguments)
    report = check_tasks(world)
    assert ("delete_repair", "a wrong value passes") in report.failed
    assert sum(report.kinds.values()) == report.tasks - len(report.failed)
    rejects = [result for result in plan_in(world, 60) if isinstance(result, Reject)]
    assert ("failed_self_test", "delete_repair: a wrong value passes") in {
        (row.reason, row.detail) for row in rejects
    }
