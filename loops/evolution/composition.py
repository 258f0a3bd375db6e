"""Compose the next round within its budget (after LoopTool): failures, expansions and borderline cases."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from loops.evolution.probing import Mastery, ProbeResult
from loops.settings.evolution import EvolveSettings
from synth.drafts import with_provenance
from synth.sampling_weights import Seed
from synth.tasks.expansion import seed_from_failure
from toolchat.records import Action, Case, Dialogue, Origin, Record


class Focus(Record):
    """The faults to inject again into a dialogue's negatives, and into those of its expansions."""

    dialogue_id: str
    faults: tuple[str, ...]


class FailedCase(NamedTuple):
    dialogue: Dialogue
    case: Case
    faults: tuple[str, ...]


@dataclass(frozen=True)
class Composition:
    """What the next round starts from: dialogues carried over as they are, and seeds to expand."""

    carried: list[Dialogue]
    seeds: tuple[Seed, ...]
    expansions: int
    focus: list[Focus]


def compose_next_round(
    probes: Sequence[ProbeResult],
    dialogues: Mapping[str, Dialogue],
    repaired: Sequence[Dialogue],
    budget: int,
    settings: EvolveSettings,
    rng: Random,
) -> Composition:
    """Choose the failed and borderline dialogues to carry over, and the failures to expand.

    Fresh dialogues take whatever share of the budget these do not fill.
    """
    failures = [(dialogue, dialogue.cases()[-1]) for dialogue in repaired] + _cases_in_state(
        "failed", probes, dialogues, rng
    )
    failing = {dialogue.id for dialogue, _ in failures}
    borderline = [
        dialogue
        for dialogue, _ in _cases_in_state("borderline", probes, dialogues, rng)
        if dialogue.id not in failing
    ]
    mix = settings.mix

    def carried(candidates: Sequence[Dialogue], origin: Origin, share: float) -> list[Dialogue]:
        """Return as many candidates as their share of the budget allows, marked with their origin."""
        return [with_provenance(dialogue, origin=origin) for dialogue in candidates[: int(share * budget)]]

    pair_count = _expansion_pairs(len(failures), budget, settings)
    faults: dict[str, dict[str, None]] = defaultdict(dict)
    for probe in (probe for probe in probes if probe.state in ("failed", "borderline")):
        faults[probe.case.dialogue_id] |= dict.fromkeys(probe.faults[:1])
    return Composition(
        carried=[
            *carried([dialogue for dialogue, _ in failures], "seeds", mix.seeds),
            *carried(borderline, "borderline", mix.borderline),
        ],
        seeds=tuple(seed_from_failure(*failure) for failure in failures[:pair_count]),
        expansions=2 * pair_count,
        focus=[
            Focus(dialogue_id=dialogue_id, faults=tuple(own_faults))
            for dialogue_id, own_faults in faults.items()
            if own_faults
        ],
    )


def add_reviewed_failures(
    mix: Composition,
    failures: Sequence[FailedCase],
    invalid: Container[str],
    budget: int,
    settings: EvolveSettings,
) -> Composition:
    """Return the composition with failures that reviewers confirmed first, and `invalid` dialogues removed.

    The shares of the budget stay the same.
    """
    confirmed = {failure.dialogue.id: failure for failure in failures}

    def is_kept(dialogue_id: str) -> bool:
        return dialogue_id not in invalid and dialogue_id not in confirmed

    carried = [with_provenance(failure.dialogue, origin="seeds") for failure in failures]
    carried += [dialogue for dialogue in mix.carried if is_kept(dialogue.id)]
    repeated = [dialogue for dialogue in carried if dialogue.provenance.origin == "seeds"]
    borderline = [dialogue for dialogue in carried if dialogue.provenance.origin == "borderline"]
    seeds = [seed_from_failure(failure.dialogue, failure.case) for failure in failures]
    seeds += [seed for seed in mix.seeds if is_kept(seed.dialogue_id)]
    pair_count = _expansion_pairs(len(seeds), budget, settings)
    focus = [
        Focus(dialogue_id=dialogue_id, faults=failure.faults) for dialogue_id, failure in confirmed.items()
    ]
    return Composition(
        carried=[*repeated[: int(settings.mix.seeds * budget)], *borderline],
        seeds=tuple(seeds[:pair_count]),
        expansions=2 * pair_count,
        focus=[*focus, *(earlier for earlier in mix.focus if is_kept(earlier.dialogue_id))],
    )


def _expansion_pairs(failures: int, budget: int, settings: EvolveSettings) -> int:
    """Return how many pairs of expansions to plan. They come in pairs so that each can have its twin."""
    return min(int(settings.mix.expansions * budget), settings.per_failure * failures) // 2


def _cases_in_state(
    state: Mastery, probes: Iterable[ProbeResult], dialogues: Mapping[str, Dialogue], rng: Random
) -> list[tuple[Dialogue, Case]]:
    """Return one case of each dialogue that has one in this state, newest dialogues first.

    Call and no-call cases alternate, or calls would crowd out the rest.
    """
    cases = {probe.case.dialogue_id: probe.case for probe in reversed(list(probes)) if probe.state == state}
    by_action: dict[Action, list[tuple[Dialogue, Case]]] = defaultdict(list)
    # Dialogues that were already carried over go last, so that unlearnable ones do not stay for ever.
    for dialogue_id in sorted(
        cases, key=lambda dialogue_id: (-dialogues[dialogue_id].provenance.round, rng.random())
    ):
        by_action[cases[dialogue_id].action].append((dialogues[dialogue_id], cases[dialogue_id]))
    calls = by_action.pop("call", [])
    return _round_robin([calls, _round_robin(by_action.values())])


def _round_robin(groups: Iterable[Sequence[tuple[Dialogue, Case]]]) -> list[tuple[Dialogue, Case]]:
    """Return the groups' items interleaved: the first of each, then the second of each, and so on."""
    return list(filter(None, chain.from_iterable(zip_longest(*groups))))
