"""The next round at a fixed budget, after LoopTool: error seeds, their expansions, and borderline cases."""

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
    """The mistakes to set against a dialogue again, and against its expansions."""

    dialogue_id: str
    faults: tuple[str, ...]


class FailedCase(NamedTuple):
    dialogue: Dialogue
    case: Case
    faults: tuple[str, ...]


@dataclass(frozen=True)
class Composition:
    carried: list[Dialogue]
    seeds: tuple[Seed, ...]
    expansions: int
    focus: list[Focus]


def compose_next_round(
    trials: Sequence[ProbeResult],
    dialogues: Mapping[str, Dialogue],
    repaired: Sequence[Dialogue],
    budget: int,
    settings: EvolveSettings,
    rng: Random,
) -> Composition:
    """What an origin cannot fill is left to fresh dialogues."""
    failures = [(each, each.cases()[-1]) for each in repaired] + _in_state("failed", trials, dialogues, rng)
    failing = {dialogue.id for dialogue, _ in failures}
    borderline = [
        each for each, _ in _in_state("borderline", trials, dialogues, rng) if each.id not in failing
    ]
    mix = settings.mix

    def carried(candidates: Sequence[Dialogue], origin: Origin, share: float) -> list[Dialogue]:
        return [with_provenance(each, origin=origin) for each in candidates[: int(share * budget)]]

    couples = _couples(len(failures), budget, settings)
    faults: dict[str, dict[str, None]] = defaultdict(dict)
    for trial in (each for each in trials if each.state in ("failed", "borderline")):
        faults[trial.case.dialogue_id] |= dict.fromkeys(trial.faults[:1])
    return Composition(
        carried=[
            *carried([dialogue for dialogue, _ in failures], "seeds", mix.seeds),
            *carried(borderline, "borderline", mix.borderline),
        ],
        seeds=tuple(seed_from_failure(*failure) for failure in failures[:couples]),
        expansions=2 * couples,
        focus=[Focus(dialogue_id=name, faults=tuple(own)) for name, own in faults.items() if own],
    )


def add_reviewed_failures(
    mix: Composition,
    failures: Sequence[FailedCase],
    void: Container[str],
    budget: int,
    settings: EvolveSettings,
) -> Composition:
    """Failures that people have confirmed go first, within the same shares. The `void` dialogues go."""
    first = {each.dialogue.id: each for each in failures}

    def stays(name: str) -> bool:
        return name not in void and name not in first

    carried = [with_provenance(each.dialogue, origin="seeds") for each in failures]
    carried += [each for each in mix.carried if stays(each.id)]
    repeated = [each for each in carried if each.provenance.origin == "seeds"]
    borderline = [each for each in carried if each.provenance.origin == "borderline"]
    seeds = [seed_from_failure(each.dialogue, each.case) for each in failures]
    seeds += [each for each in mix.seeds if stays(each.dialogue_id)]
    couples = _couples(len(seeds), budget, settings)
    focus = [Focus(dialogue_id=name, faults=each.faults) for name, each in first.items()]
    return Composition(
        carried=[*repeated[: int(settings.mix.seeds * budget)], *borderline],
        seeds=tuple(seeds[:couples]),
        expansions=2 * couples,
        focus=[*focus, *(each for each in mix.focus if stays(each.dialogue_id))],
    )


def _couples(failures: int, budget: int, settings: EvolveSettings) -> int:
    """Expansions come in twos, so that one that asks, refuses or confirms has its twin."""
    return min(int(settings.mix.expansions * budget), settings.per_failure * failures) // 2


def _in_state(
    state: Mastery, trials: Iterable[ProbeResult], dialogues: Mapping[str, Dialogue], rng: Random
) -> list[tuple[Dialogue, Case]]:
    """One case of each dialogue. The actions take turns, or calls would crowd out the rest."""
    cases = {each.case.dialogue_id: each.case for each in reversed(list(trials)) if each.state == state}
    by_action: dict[Action, list[tuple[Dialogue, Case]]] = defaultdict(list)
    # One that has been carried over already goes last, so that what cannot be learnt does not stay for ever.
    for name in sorted(cases, key=lambda name: (-dialogues[name].provenance.round, rng.random())):
        by_action[cases[name].action].append((dialogues[name], cases[name]))
    calls = by_action.pop("call", [])
    return _in_turns([calls, _in_turns(by_action.values())])


def _in_turns(groups: Iterable[Sequence[tuple[Dialogue, Case]]]) -> list[tuple[Dialogue, Case]]:
    return list(filter(None, chain.from_iterable(zip_longest(*groups))))
