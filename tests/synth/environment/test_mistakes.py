"""The turn that an episode's failure is put down to."""

from dataclasses import dataclass

import pytest

from synth.environment.mistakes import first_mistake
from synth.episodes.rollout import Utterance
from synth.pausing import run_in_step
from toolchat.records import Call, Message

pytestmark = pytest.mark.slow


@dataclass
class Saying:
    """Says these messages, and then the last one for ever."""

    messages: list

    def reply(self, episode):
        yield from ()
        return Utterance(self.messages[min(len(episode.replies), len(self.messages) - 1)])


def calling(name, **arguments):
    return Message(role="assistant", calls=(Call(name=name, arguments=arguments),))


def mistake_in(support, task, messages):
    [episode] = run_in_step([support.play(task, Saying(messages))], list)
    score = support.score(task, episode)
    return score.has_passed, first_mistake(task, support.world, episode, score)


@pytest.fixture
def task(support):
    def is_plain(task):
        [*steps] = task.solution
        return (
            len(task.needs) == 1 and [step.tool for step in steps] == ["get_order"] and task.action == "call"
        )

    offering = (task for task in support.tasks.values() if is_plain(task) and task.checks.facts)
    return next(task for task in offering if not task.is_gradual and task.solution[0].status == 200)


def test_no_solution_has_a_mistake(support):
    for task in list(support.tasks.values())[:25]:
        episode = support.solution(task)
        assert first_mistake(task, support.world, episode, support.score(task, episode)) is None


def test_a_failed_call_is_one_though_the_agent_recovers(support, task):
    has_passed, mistake = mistake_in(support, task, [calling("get_order"), *support.solution(task).replies])
    assert (has_passed, mistake) == (True, (2, "get_order fails"))


def test_looking_up_another_record_is_blamed_and_not_its_report(support, task):
    wanted = task.solution[0].arguments["order_id"]
    other = next(key for key in support.world.tables["order"].rows if key != wanted)
    replies = [calling("get_order", order_id=other), Message(role="assistant", content="Here you are.")]
    assert mistake_in(support, task, replies) == (
        False,
        (2, "get_order has other values than the user wants"),
    )


def test_an_answer_that_leaves_out_the_fact_is_blamed_and_not_the_call(support, task):
    replies = [support.solution(task).replies[0], Message(role="assistant", content="I have had a look.")]
    assert mistake_in(support, task, replies) == (False, (4, "it leaves a question unanswered"))
