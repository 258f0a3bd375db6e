from statistics import fmean

import pytest

from synth.sampling_weights import SamplingWeights, Seed
from synth.tasks.expansion import difficulty_of, seed_from_failure
from toolchat.records import ACTIONS


@pytest.fixture(scope="module")
def expand(index, planner_for):
    def expand(seeds, count, total=None):
        planner = planner_for(index, SamplingWeights(seeds=tuple(seeds), expansions=count))
        return [planner.plan(0, 2, number) for number in range(total or count)]

    return expand


@pytest.fixture(scope="module")
def families(expand, drafts):
    """As if the last turn of each dialogue had been failed: its seed, and two expansions."""
    seeds = [seed_from_failure(draft.dialogue, draft.dialogue.cases()[-1]) for draft in drafts]
    seeds = [*seeds[:70], *(seed for seed in seeds[70:] if not seed.is_gradual)]
    plans = expand(seeds, 2 * len(seeds))
    return list(zip(seeds, plans[::2], plans[1::2], strict=True))


def test_a_seed_reads_from_the_dialogue_the_difficulty_that_was_planned(plans, drafts):
    planned = {plan.id: plan for plan in plans}
    for dialogue in (draft.dialogue for draft in drafts if not draft.dialogue.provenance.perturbations):
        task = planned[dialogue.provenance.plan]
        seed = seed_from_failure(dialogue, dialogue.cases()[-1])
        assert seed.is_gradual <= task.is_gradual
        if not task.is_gradual:
            action = task.action if len(task.needs) == 1 else "call"
            assert (seed.action, seed.difficulty) == (action, difficulty_of(task.needs))


def test_an_expansion_names_its_parent_keeps_its_action_and_changes_its_tool(families):
    assert {seed.action for seed, *_ in families} == set(ACTIONS)
    for seed, first, second in families:
        assert {(planned.origin, planned.parent) for planned in (first, second)} == {
            ("expansions", seed.dialogue_id)
        }
        assert first.is_gradual == seed.is_gradual
        assert first.is_gradual or first.action == seed.action
        assert first.needs[0].goals[0].tool != seed.tool
        is_worked_out = any(link.share for step in first.needs[0].steps for link in step.links.values())
        has_a_twin = seed.action in ("ask", "refuse", "confirm") and not (seed.is_gradual or is_worked_out)
        assert (second.twin_of == first.id) == has_a_twin


def test_an_expansion_is_far_nearer_to_its_seeds_difficulty_than_a_fresh_plan(families, plans):
    own = fmean(difficulty_of(first.needs).distance(seed.difficulty) for seed, first, _ in families)
    chance = fmean(
        difficulty_of(plan.needs).distance(seed.difficulty) for seed, *_ in families for plan in plans[:40]
    )
    assert own < chance / 4


def test_an_expansion_keeps_its_seeds_perturbations_and_takes_no_others(families):
    assert all(set(first.perturbations) <= set(seed.perturbations) for seed, first, _ in families)
    kept = sum(len(first.perturbations) for _, first, _ in families)
    assert kept > 0.8 * sum(len(seed.perturbations) for seed, *_ in families) > 0


@pytest.mark.parametrize("tool", [None, "not_in_the_catalogue"])
def test_a_refusal_whose_tool_is_unknown_is_expanded_too_and_the_rest_is_fresh(expand, tool):
    plans = expand([Seed(dialogue_id="parent", tool=tool, action="refuse")], 4, total=6)
    assert [plan.origin for plan in plans] == ["expansions"] * 4 + ["fresh"] * 2
    assert [plan.action for plan in plans[:4]] == ["refuse", "call"] * 2
