"""The ledger of each model's outcomes on training data, and the sampling weights that follow from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from statistics import geometric_mean
from typing import Literal

from loops.evolution.played_tasks import PlayedTask
from loops.evolution.probing import Mastery, ProbeResult
from synth.sampling_weights import SamplingWeights, feed_edge, look_alike_edge
from synth.task import Task
from synth.tasks.expansion import catalogue_name
from synth.tasks.traits import LOOKED_UP
from toolchat.records import ACTIONS, Case, Dialogue, LabelledEpisode, Perturbation, Record

LedgerKind = Literal["tool", "edge", "perturbation", "fault", "action"]

DECAY = 0.5
"""The factor on the previous round's counts, since the model has changed."""
BORDERLINE_AS_FAILURE = 0.25
"""The share of a failure that a borderline outcome counts as."""
PRIOR_TRIES = 3
"""Smoothing: each entry gets this many extra tries, at its kind's overall failure rate."""


MAX_SHOWN = 40
_LEGEND = """\
Outcomes on training data after round {round}. Each earlier round counts half as much as the next.
A weight above 1 makes the next round plan more of it. An edge `a ~ b` is b called where a was wanted,
and `a > b` is a call to b that takes a's result."""


class LedgerEntry(Record):
    model: str
    kind: str
    name: str
    mastered: float
    borderline: float
    failed: float
    weight: float


def update_ledger(
    earlier: Iterable[LedgerEntry],
    probes: Sequence[ProbeResult],
    dialogues: Mapping[str, Dialogue],
    focus: float,
    played: Sequence[PlayedTask] = (),
) -> list[LedgerEntry]:
    """Return the ledger with earlier counts decayed, and these probes and played tasks added.

    Within each model and kind, the entry of highest weight comes first.
    """
    counts: dict[tuple[str, str], dict[str, dict[Mastery, float]]] = defaultdict(
        lambda: defaultdict(lambda: dict.fromkeys(("mastered", "borderline", "failed"), 0.0))
    )
    for entry in earlier:
        for state in (by_state := counts[entry.model, entry.kind][entry.name]):
            by_state[state] += DECAY * getattr(entry, state)
    student_faults = Counter(
        probe.faults[0] for probe in probes if probe.learner == "student" and probe.faults
    )
    for probe in probes:
        assert probe.case.split == "train", "held-out data must never feed the ledger"
        for kind, name, state in _ledger_updates(probe, dialogues[probe.case.dialogue_id], student_faults):
            counts[probe.learner, kind][name][state] += 1
    for each in played:
        for episode in each.episodes:
            for kind, name, has_failed in _episode_updates(each.task, episode):
                counts["student", kind][name]["failed" if has_failed else "mastered"] += 1
    return [
        LedgerEntry(model=model, kind=kind, name=name, weight=weight, **counts[model, kind][name])
        for model, kind in sorted(counts)
        for name, weight in _ranked_weights(counts[model, kind], focus)
    ]


def sampling_weights_of(ledger: Sequence[LedgerEntry]) -> SamplingWeights:
    """Return the next round's sampling weights. Once a student has been probed, it alone steers the tasks.

    A fault's weight is the geometric mean of the two models'."""
    has_student = any(entry.model == "student" for entry in ledger)
    by_kind: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for entry in ledger:
        if entry.model == "student" or entry.kind == "fault" or not has_student:
            by_kind[entry.kind][entry.name].append(entry.weight)

    def weights(kind: LedgerKind) -> dict[str, float]:
        return {name: round(geometric_mean(values), 3) for name, values in by_kind[kind].items()}

    return SamplingWeights(
        tools=weights("tool"),
        actions={action: weights("action")[action] for action in ACTIONS if action in by_kind["action"]},
        edges={name: weight for name, weight in weights("edge").items() if weight > 1},
        perturbations=weights("perturbation"),
        faults=weights("fault"),
    )


def ledger_lines(ledger: Iterable[LedgerEntry], round: int) -> Iterator[str]:
    """Yield the lines of ledger.txt: each model's entries by kind, highest weight first."""
    yield _LEGEND.format(round=round)
    for (model, kind), group in groupby(ledger, lambda entry: (entry.model, entry.kind)):
        entries = list(group)
        yield f"\n{model.replace('_', ' ').capitalize()}, by {kind}"
        yield "  weight  failed  borderline  mastered"
        for shown in entries[:MAX_SHOWN]:
            counts = f"{shown.failed:8.1f}{shown.borderline:12.1f}{shown.mastered:10.1f}"
            yield f"{shown.weight:8.2f}{counts}  {shown.name}"
        if lighter := entries[MAX_SHOWN:]:
            yield f"  and {len(lighter):,} lighter ones"


def perturbations_affecting(case: Case, dialogue: Dialogue) -> list[Perturbation]:
    """Return the dialogue's perturbations that affect this turn. One of a result affects only later turns."""
    perturbations = dialogue.provenance.perturbations
    return [
        perturbation
        for perturbation in perturbations
        if perturbation.site in ("interface", "intent") or has_result(case)
    ]


def has_result(case: Case) -> bool:
    return any(message.role == "tool" for message in case.prompt)


def _ledger_updates(
    probe: ProbeResult, dialogue: Dialogue, student_faults: Iterable[str]
) -> Iterator[tuple[LedgerKind, str, Mastery]]:
    """Yield each action, tool, perturbation, fault and edge that a probe counts for, with its outcome."""
    case, state = probe.case, probe.state
    wanted = list(dict.fromkeys(catalogue_name(case, call.name) for call in case.turn.wanted))
    yield "action", case.action, state
    yield from (("tool", name, state) for name in wanted)
    yield from (("perturbation", change.name, state) for change in perturbations_affecting(case, dialogue))

    # The student could have made any mistake. The reward model was shown just one.
    is_student = probe.learner == "student"
    for fault in student_faults if is_student else probe.faults[:1]:
        yield "fault", fault, state if fault in probe.faults[:1] else "mastered"
    called = {call.name for call in probe.reply.message.calls}
    for other in (tool.name for tool in case.tools if is_student or tool.name in called):
        if wanted and (name := catalogue_name(case, other)) not in wanted:
            yield "edge", look_alike_edge(wanted[0], name), state if other in called else "mastered"

    if case.action == "call" and case.prompt[-1].role == "tool":
        answered = next(message for message in reversed(case.prompt) if message.calls)
        producers = dict.fromkeys(catalogue_name(case, call.name) for call in answered.calls)
        yield from (
            ("edge", feed_edge(producer, wanted[0]), state)
            for producer in producers
            if producer not in wanted
        )


def _episode_updates(task: Task, episode: LabelledEpisode) -> Iterator[tuple[LedgerKind, str, bool]]:
    """Yield each action, tool, perturbation and edge that an episode came to, and whether it failed there."""
    has_failed, wrong = not episode.reward, episode.messages[episode.wrong_turn or 0]
    yield "action", task.action, has_failed and not episode.request
    yield from (
        ("perturbation", change.name, has_failed) for change in task.perturbations if change.site == "intent"
    )
    steps = [step for need in task.needs for step in need.steps]
    for position, request in enumerate(task.needs[: episode.request + 1] if has_failed else task.needs):
        fails_here, own = has_failed and position == episode.request, {step.tool for step in request.calls}
        called = {call.name for call in wrong.calls} if fails_here else set()
        for goal in request.goals if request.solution else ():
            yield "tool", goal.tool, fails_here
            others = (tool.name for tool in task.tools if tool.name not in own)
            yield from (("edge", look_alike_edge(goal.tool, other), other in called) for other in others)
            producers = dict.fromkeys(steps[link.step].tool for link in goal.links.values() if link.path)
            is_unfed = fails_here and LOOKED_UP in episode.causes
            yield from (("edge", feed_edge(producer, goal.tool), is_unfed) for producer in producers)


def _ranked_weights(counts: Mapping[str, Mapping[Mastery, float]], focus: float) -> list[tuple[str, float]]:
    """Return each name with its sampling weight, highest first. The kind's overall failure rate weighs 1."""
    tried = {name: sum(states.values()) for name, states in counts.items()}
    failed = {
        name: states["failed"] + BORDERLINE_AS_FAILURE * states["borderline"]
        for name, states in counts.items()
    }
    overall = sum(failed.values()) / sum(tried.values())
    rates = {name: (failed[name] + PRIOR_TRIES * overall) / (tried[name] + PRIOR_TRIES) for name in counts}
    weights = {name: round((1 + focus * rate) / (1 + focus * overall), 3) for name, rate in rates.items()}
    return sorted(weights.items(), key=lambda entry: (-entry[1], entry[0]))
