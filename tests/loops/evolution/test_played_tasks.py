"""What follows from the student's episodes: groups of failures, the next round, and the order of training."""

from collections import Counter
from random import Random
from statistics import fmean
from types import SimpleNamespace

import pytest

from loops.evolution.composition import compose_next_round
from loops.evolution.curriculum import order_for_training
from loops.evolution.failure_groups import group_failures
from loops.evolution.ledger import sampling_weights_of, update_ledger
from loops.evolution.on_policy import on_policy_dialogues
from loops.evolution.played_tasks import dialogue_ids_by_task, played_tasks_of
from loops.settings.evolution import EvolveSettings, LabelCheckSettings
from synth.drafts import with_messages, with_provenance
from synth.sampling_weights import SamplingWeights
from synth.task import Task
from synth.tasks.traits import LOOKED_UP, traits_of_request, traits_of_task
from toolchat.records import SOLUTION, LabelledEpisode, Takeover


@pytest.fixture(scope="module")
def play(plans, dialogues):
    """Played tasks, from a function that gives each task's rewards and the causes of its failures."""
    ids = dialogue_ids_by_task(dialogues.values())
    tasks = {task.id: task for task in plans if task.id in ids}

    def play(rewards_of, causes_of=lambda task: [f"tool: {task.targets[0].name}"], solves=lambda _: True):
        def episode(task, author, number, reward):
            dialogue = dialogues[ids[task.id]]
            failure = {"wrong_turn": 2, "mistake": "wrong", "causes": causes_of(task)}
            return LabelledEpisode(
                id=f"{task.id}-{author}{number}",
                task_id=task.id,
                split=task.split,
                author=author,
                tools=dialogue.tools,
                messages=[message.model_copy(update={"weight": None}) for message in dialogue.messages],
                reward=reward,
                **({"wrong_turn": None, "mistake": None} if reward else failure),
            )

        episodes = [
            episode(task, "m", *each) for task in tasks.values() for each in enumerate(rewards_of(task))
        ]
        episodes += [episode(task, SOLUTION, 0, float(solves(task))) for task in tasks.values()]
        return played_tasks_of(episodes, tasks, ids)

    return play


@pytest.fixture(scope="module")
def weak(plans):
    return Counter(task.targets[0].name for task in plans if task.solution).most_common(1)[0][0]


@pytest.fixture(scope="module")
def played(play, weak):
    return play(lambda task: (0, task.number % 2) if task.targets[0].name == weak else (1, 1))


def test_a_task_counts_only_if_something_has_solved_it(play):
    played = play(lambda task: (task.number % 3 > 1, task.number % 3 > 0), solves=lambda _: False)
    assert {each.state for each in played} == {"borderline", "mastered"}


def test_the_largest_group_is_the_cause_and_the_ledger_weighs_it_most(played, weak, dialogues):
    first, second, *_ = group_failures(played)
    assert (first.cause, first.failed, second.failed) == (
        f"tool: {weak}",
        sum(len(p.failures) for p in played),
        0,
    )
    assert first.failed < first.played and first.example in [e.id for each in played for e in each.failures]
    tools = sampling_weights_of(update_ledger([], [], dialogues, 3, played)).tools
    assert max(tools, key=tools.get) == weak


def test_failed_tasks_are_carried_over_and_mastered_ones_retired(played, dialogues, make_probe):
    doubted = [make_probe(each.cases()[0], "failed", None, "reward_model") for each in dialogues.values()]
    mix = compose_next_round(doubted, dialogues, [], 1000, EvolveSettings(), Random(0), played)
    origins = {"failed": "seeds", "borderline": "borderline"}
    assert {each.id: each.provenance.origin for each in mix.carried} == {
        each.dialogue_id: origins[each.state] for each in played if each.failures
    }


def test_an_expansion_keeps_a_failing_tool_and_changes_its_records(
    played, dialogues, index, planner_for, weak
):
    mix = compose_next_round([], dialogues, [], 1000, EvolveSettings(), Random(0), played)
    planner = planner_for(index, SamplingWeights(seeds=mix.seeds, expansions=mix.expansions))
    parents = {each.dialogue_id: each.task for each in played}
    for task in (planner.plan(0, 2, number) for number in range(0, mix.expansions, 2)):
        assert task.targets[0].name == weak
        assert task.needs[0].goals[0].result != parents[task.parent].needs[0].goals[0].result


def test_an_expansion_keeps_a_failing_kind_of_value_with_other_tools(
    play, dialogues, index, planner_for, tools
):
    def looks_up(task):
        return LOOKED_UP in traits_of_request(task.needs[0], tools)

    played = play(lambda task: (not looks_up(task),) * 2, lambda _: [LOOKED_UP])
    mix = compose_next_round([], dialogues, [], 1000, EvolveSettings(), Random(0), played)
    planner = planner_for(index, SamplingWeights(seeds=mix.seeds, expansions=mix.expansions))
    planned = [(seed, planner.plan(0, 2, 2 * at)) for at, seed in enumerate(mix.seeds)]
    planned = [(seed, task) for seed, task in planned if isinstance(task, Task)]
    assert fmean(LOOKED_UP in traits_of_task(task) for _, task in planned) > 0.9
    assert fmean(task.targets[0].name != seed.tool for seed, task in planned) > 0.5


@pytest.mark.parametrize("seed", range(3))
def test_training_starts_with_failures_and_keeps_its_replay_and_its_balance(play, dialogues, seed):
    def call_share(rows):
        return fmean(
            bool(c.reference.calls) for row in rows for c in row.cases() if c.prompt[-1].role == "user"
        )

    played = play(lambda task: (task.number // 2 % 2,))
    failed = {each.dialogue_id for each in played if each.failures}
    order = [row.id for row in order_for_training(dialogues.values(), [], played, 0.25, Random(seed))]
    assert sorted(order) == sorted(dialogues)
    assert sum(name in failed for name in order[:40]) == 30
    first = [dialogues[name] for name in order[:40]]
    assert call_share(first) == pytest.approx(call_share(dialogues.values()), abs=0.04)


def test_a_takeover_comes_before_its_tasks_planned_dialogue(played, dialogues):
    planned = dialogues[next(each for each in played if each.failures).dialogue_id]
    own = with_provenance(planned.model_copy(update={"id": "own"}), parent=planned.id)
    order = [row.id for row in order_for_training([planned], [own], played, 0, Random(0))]
    assert order == ["own", planned.id]


def test_of_a_tasks_takeovers_the_one_that_corrects_the_student_soonest_is_first(played, dialogues):
    planned = dialogues[next(each for each in played if each.failures and each.task.solution).dialogue_id]
    prompt = with_provenance(planned.model_copy(update={"id": "prompt"}), parent=planned.id)
    masked = [each.model_copy(update={"weight": 0}) if each.calls else each for each in planned.messages]
    late = prompt.model_copy(update={"id": "late", "messages": masked})
    for seed in range(5):
        order = order_for_training([planned], [late, prompt], played, 0, Random(seed))
        assert order[0].id == "prompt"


def test_the_reward_model_ranks_passing_episodes_and_filters_the_students_words(play, dialogues):
    [each] = [each for each in play(lambda _: (0, 1, 1, 1)) if each.task.action == "ask"][:1]
    for at, episode in enumerate(each.episodes):
        said = episode.messages[2].model_copy(update={"content": f"Question {at}?"})
        messages = (*episode.messages[:2], said, *episode.messages[3:])
        each.episodes[at] = episode.model_copy(update={"messages": messages, "wrong_turn": None if at else 4})
    failure, planned = each.episodes[0], dialogues[each.dialogue_id]
    takeover = Takeover(
        episode_id=failure.id, turn=4, is_recovery=False, dialogue=with_messages(planned, failure.messages)
    )

    def kept(*scores):
        by_id = {
            episode.id: SimpleNamespace(score=whole, turns=[SimpleNamespace(turn=2, score=words)])
            for episode, (whole, words) in zip(each.episodes, scores, strict=True)
        }
        found = on_policy_dialogues([each], [takeover], by_id, LabelCheckSettings(), 1)
        assert {dialogue.provenance.parent for dialogue in found} == {each.dialogue_id}
        return [dialogue.messages[2].content for dialogue in found]

    assert kept((0, 1), (1, 1), (2, 1), (3, -4)) == ["Question 0?", "Question 2?"]
    assert kept((0, -4), (2, 1), (1, 1), (3, 1)) == ["Question 3?"]
