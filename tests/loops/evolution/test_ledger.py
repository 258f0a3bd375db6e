from collections import Counter
from random import Random

import pytest

from loops.evolution.composition import compose_next_round
from loops.evolution.ledger import ledger_lines, perturbations_affecting, sampling_weights_of, update_ledger
from loops.evolution.probing import mark_borderline
from loops.settings.evolution import EvolveSettings
from toolchat.records import ACTIONS, Call, Message


def heaviest(weights):
    return max(weights, key=weights.get)


def test_the_least_sure_of_the_right_replies_are_borderline_among_calls_and_among_words(cases, make_probe):
    call, words = (next(case for case in cases if case.action == action) for action in ("call", "ask"))
    probes = [make_probe(call, "mastered", confidence=chance) for chance in (0.9, 0.8, 0.95, 0.97)]
    probes += [make_probe(words, "mastered", confidence=chance) for chance in (0.3, 0.2, 0.4, None)]
    probes += [
        make_probe(call, "failed", confidence=0.1),
        make_probe(call, "mastered", None, "reward_model", (), 0.999),
    ]
    marked = mark_borderline(probes, 0.25)
    assert [probe.confidence for probe in marked if probe.state == "borderline"] == [0.8, 0.2]


def test_a_failing_tool_edge_fault_and_perturbation_each_weigh_most(cases, dialogues, make_probe):
    def steered(fails, **failure):
        probes = [
            make_probe(case, "failed", **failure) if fails(case) else make_probe(case, "mastered")
            for case in cases
        ]
        return sampling_weights_of(update_ledger([], probes, dialogues, 3))

    case = next(case for case in cases if case.action == "call" and not case.tools[0].disguises)
    weak = case.reference.calls[0].name
    rival = next(tool.name for tool in case.tools if tool.name not in [c.name for c in case.turn.wanted])
    mistake = Message(role="assistant", calls=(Call(name=rival, arguments={}),))
    steering = steered(lambda case: weak in [call.name for call in case.turn.wanted], message=mistake)
    assert (heaviest(steering.tools), heaviest(steering.edges)) == (weak, f"{weak} ~ {rival}")

    def is_flaky(each):
        return "flaky" in [one.name for one in perturbations_affecting(each, dialogues[each.dialogue_id])]

    assert heaviest(steered(is_flaky).perturbations) == "flaky"
    assert heaviest(steered(lambda case: case.action == "refuse").actions) == "refuse"
    assert " > " in heaviest(steered(lambda case: case.prompt[-1].role == "tool").edges)

    shown = [
        make_probe(case, state, None, "reward_model", (fault,))
        for fault, state in [("a", "mastered"), ("b", "failed")]
    ]
    assert heaviest(sampling_weights_of(update_ledger([], shown, dialogues, 3)).faults) == "b"


@pytest.mark.parametrize("state", ["mastered", "failed"])
def test_a_model_that_fails_nothing_or_everything_favours_no_tool(cases, dialogues, make_probe, state):
    steering = sampling_weights_of(
        update_ledger([], [make_probe(case, state) for case in cases], dialogues, 3)
    )
    assert {*steering.tools.values(), *steering.actions.values()} == {1.0}


def test_old_failures_fade_and_people_can_read_them(cases, dialogues, make_probe):
    first = update_ledger([], [make_probe(cases[0], "failed")], dialogues, 3)
    ledger = update_ledger(first, [make_probe(cases[0], "mastered")], dialogues, 3)
    lines = list(ledger_lines(ledger, 2))
    assert f"1.00 0.5 0.0 1.0 {cases[0].action}".split() in [line.split() for line in lines]
    assert "\nStudent, by tool" in lines


def test_held_out_data_cannot_feed_the_ledger(cases, dialogues, make_probe):
    with pytest.raises(AssertionError, match="held-out"):
        update_ledger([], [make_probe(cases[0].model_copy(update={"split": "test"}), "failed")], dialogues, 3)


@pytest.mark.parametrize("budget", [1, 7, 100, 1000])
@pytest.mark.parametrize("failure_rate", [0, 0.01, 0.3])
def test_the_mix_keeps_to_its_shares_of_any_budget(cases, dialogues, make_probe, budget, failure_rate):
    rng = Random(budget)
    states = rng.choices(["failed", "borderline", "mastered"], [failure_rate, 0.2, 0.5], k=len(cases))
    probes = list(map(make_probe, cases, states))
    failing = {probe.case.dialogue_id for probe in probes if probe.state == "failed"}
    mix = compose_next_round(probes, dialogues, [], budget, EvolveSettings(), rng)
    origins = Counter(dialogue.provenance.origin for dialogue in mix.carried)
    assert origins["seeds"] == min(budget // 10, len(failing))
    assert origins["borderline"] <= 0.23 * budget
    assert mix.expansions == min(int(0.36 * budget) // 2 * 2, 4 * len(failing))
    assert all(
        (dialogue.id in failing) == (dialogue.provenance.origin == "seeds") for dialogue in mix.carried
    )
    assert {seed.dialogue_id for seed in mix.seeds} <= failing
    assert len({dialogue.id for dialogue in mix.carried}) == len(mix.carried)


def test_failures_where_no_call_is_due_get_their_turn(dialogues, make_probe):
    probes = [make_probe(dialogue.cases()[0], "failed") for dialogue in dialogues.values()]
    mix = compose_next_round(probes, dialogues, [], 50, EvolveSettings(), Random(0))
    assert {seed.action for seed in mix.seeds} == set(ACTIONS)
