"""The solution goes on from the states that an agent has reached, and a failure gets its causes."""

from itertools import islice

import pytest

from synth.environment.diagnosis import causes_of
from synth.environment.mistakes import first_mistake
from synth.environment.takeover import take_over
from synth.pausing import run_in_step
from synth.tasks.traits import LOOKED_UP, traits_of_task
from tests.synth.environment.test_mistakes import Saying, calling
from toolchat.records import Message

pytestmark = pytest.mark.slow


def taken_over(support, task, replies):
    return run_in_step([take_over(support, task, 0, replies)], list)[0]


def diagnosed(support, task, replies):
    [episode] = run_in_step([support.play(task, Saying(replies))], list)
    wrong = first_mistake(task, support.world, episode, support.score(task, episode)).turn
    before = [message for message in episode.messages[:wrong] if message.role == "assistant"]
    return causes_of(task, episode, wrong, taken_over(support, task, before).due)


def first_task(support, is_wanted):
    direct = (task for task in support.tasks.values() if len(task.needs) == 1 and not task.is_gradual)
    return next(task for task in direct if not task.perturbations and is_wanted(task, task.needs[0]))


def test_after_any_part_of_a_solution_it_makes_the_rest_of_that_solutions_calls(support):
    for task in islice(support.tasks.values(), 0, 60, 5):
        replies = support.solution(task).replies
        for count in range(0, len(replies), 2):
            dialogue = taken_over(support, task, replies[:count]).draft.dialogue
            made = [call for message in dialogue.messages for call in message.calls]
            assert made == [call for reply in replies for call in reply.calls]
            said = [message for message in dialogue.messages if message.role == "assistant"]
            assert all(message.weight == 0 for message in said[:count] if not message.calls)
            assert said[-1].is_target


def test_after_its_first_turn_it_teaches_no_report_or_goodbye(support):
    task = first_task(support, lambda task, need: task.action == "confirm")
    dialogue = taken_over(support, task, []).draft.dialogue
    assert support.solution(task).replies[-1].content
    assert [turn.action for turn in dialogue.turns[-2:]] == ["confirm", "call"]
    assert dialogue.messages[-1].calls


def test_it_recovers_from_a_failed_call_which_is_kept_out_of_training(support):
    task = first_task(support, lambda task, need: task.action == "ask" and need.goals[0].tool == "get_order")
    taken = taken_over(support, task, [calling("get_order")])
    mistake, error, *_ = taken.draft.dialogue.messages[2:]
    assert (mistake.weight, "error" in error.content, taken.turn) == (0, True, 4)
    assert [turn.action for turn in taken.draft.dialogue.turns[:2]] == ["ask", "call"]


def test_nothing_is_learnt_from_an_episode_that_can_no_longer_pass(support):
    task = first_task(support, lambda task, need: task.action == "confirm" and len(task.solution) == 1)
    rash = Message(role="assistant", calls=(task.solution[0].call,))
    assert taken_over(support, task, [rash]).draft is None
    assert f"rule: confirm {task.solution[0].tool}" in diagnosed(support, task, [rash])


def test_a_made_up_id_is_put_down_to_the_look_up_that_was_skipped(support):
    task = first_task(
        support, lambda task, need: need.steps[0].is_look_up and not need.withheld and task.solution
    )
    goal = task.needs[0].goals[0]
    guess = calling(goal.tool, **goal.arguments | dict.fromkeys(goal.links, "ORD-0"))
    causes = diagnosed(support, task, [guess])
    assert {f"tool: {goal.tool}", LOOKED_UP} <= set(causes) & traits_of_task(task)
    assert {cause.partition(":")[0] for cause in causes} >= {"tool", "kind", "user", "value"}
