"""Compose the next round within its budget (after LoopTool): failures, expansions and borderline cases."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, starmap, zip_longest
from random import Random
from typing import NamedTuple, TypeVar

from loops.evolution.failure_groups import failure_rates, group_failures
from loops.evolution.played_tasks import PlayedTask
from loops.evolution.probing import Mastery, ProbeResult
from loops.settings.evolution import EvolveSettings
from synth.drafts import with_provenance
from synth.sampling_weights import Seed
from synth.tasks.expansion import seed_from_episode, seed_from_failure
from toolchat.records import Action, Case, Dialogue, Origin, Record

T = TypeVar("T")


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
    played: Sequence[PlayedTask] = (),
) -> Composition:
    """Choose the failed and borderline dialogues to carry over, and the failures to expand.

    A task that was played is judged by its episodes, and any other dialogue by its turns. The reward model's
    turns count only with no student. Fresh dialogues take whatever share of the budget these do not fill.
    """
    has_student = played or any(probe.learner == "student" for probe in probes)
    judged = {each.dialogue_id for each in played}
    unplayed = [
        probe
        for probe in probes
        if probe.case.dialogue_id not in judged and (probe.learner == "student" or not has_student)
    ]
    tasks = _failing_tasks(played, rng)
    repairs = [(dialogue, dialogue.cases()[-1]) for dialogue in repaired]
    failed_turns = _cases_in_state("failed", unplayed, dialogues, rng)
    failing = {dialogue.id for dialogue, _ in (*repairs, *failed_turns)}
    unsure_turns = _cases_in_state("borderline", unplayed, dialogues, rng)

    def carried(origin: Origin, share: float, *parts: Iterable[Dialogue]) -> list[Dialogue]:
        """Return as many dialogues as their share of the budget allows, marked with their origin."""
        return [with_provenance(each, origin=origin) for each in islice(chain(*parts), int(share * budget))]

    def of_tasks(state: Mastery) -> Iterator[Dialogue]:
        return (dialogues[each.dialogue_id] for each, _ in tasks if each.state == state)

    seeds = chain(
        starmap(seed_from_failure, repairs),
        (seed for _, seed in tasks),
        starmap(seed_from_failure, failed_turns),
    )
    pair_count = _expansion_pairs(len(repairs) + len(tasks) + len(failed_turns), budget, settings)
    failed, unsure = ((dialogue for dialogue, _ in turns) for turns in (failed_turns, unsure_turns))
    return Composition(
        carried=[
            *carried("seeds", settings.mix.seeds, repaired, of_tasks("failed"), failed),
            *carried(
                "borderline",
                settings.mix.borderline,
                of_tasks("borderline"),
                (dialogue for dialogue in unsure if dialogue.id not in failing),
            ),
        ],
        seeds=tuple(islice(seeds, pair_count)),
        expansions=2 * pair_count,
        focus=_focus_of(probes),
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


def _failing_tasks(played: Sequence[PlayedTask], rng: Random) -> list[tuple[PlayedTask, Seed]]:
    """Return each task that the student fails, with a seed. The groups take turns, the worst first.

    A failure belongs to that one of its causes which fails most often. Carried tasks go last."""
    rates = failure_rates(group_failures(played))
    by_cause: dict[str, list[tuple[PlayedTask, Seed]]] = defaultdict(list)
    for each in sorted(played, key=lambda each: (-each.task.round, rng.random())):
        if diagnosed := [episode for episode in each.failures if episode.causes]:
            episode = rng.choice(diagnosed)
            cause = max(episode.causes, key=rates.__getitem__)
            is_the_tools = cause.startswith(("tool:", "rule:"))
            seed = seed_from_episode(
                each.dialogue_id, each.task, episode.request, episode.causes, keeps_tool=is_the_tools
            )
            by_cause[cause].append((each, seed))
    return _round_robin(by_cause[cause] for cause in sorted(by_cause, key=lambda cause: -rates[cause]))


def _focus_of(probes: Iterable[ProbeResult]) -> list[Focus]:
    faults: dict[str, dict[str, None]] = defaultdict(dict)
    for probe in (probe for probe in probes if probe.state in ("failed", "borderline") and probe.faults):
        faults[probe.case.dialogue_id][probe.faults[0]] = None
    return [Focus(dialogue_id=name, faults=tuple(own)) for name, own in faults.items()]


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


def _round_robin(groups: Iterable[Sequence[T]]) -> list[T]:
    """Return the groups' items interleaved: the first of each, then the second of each, and so on."""
    return list(filter(None, chain.from_iterable(zip_longest(*groups))))
