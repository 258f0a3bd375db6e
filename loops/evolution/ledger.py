"""The ledger of outcomes on training data, and the weights that follow from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from statistics import geometric_mean
from typing import Literal

from loops.evolution.probing import Mastery, ProbeResult
from synth.sampling_weights import SamplingWeights, feed_edge, look_alike_edge
from synth.tasks.expansion import catalogue_name
from toolchat.records import ACTIONS, Case, Dialogue, Perturbation, Record

LedgerKind = Literal["tool", "edge", "perturbation", "fault", "action"]

MEMORY = 0.5
"""What the previous round's counts are worth. The model has moved on since."""
BORDERLINE = 0.25
"""Of a failure."""
PRIOR_TRIES = 3
"""What has had few tries is judged as if it also had this many at its kind's failure rate."""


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
    trials: Sequence[ProbeResult],
    dialogues: Mapping[str, Dialogue],
    focus: float,
) -> list[LedgerEntry]:
    """The ledger after these trials. Within each model and kind, the heaviest entry comes first."""
    counts: dict[tuple[str, str], dict[str, dict[Mastery, float]]] = defaultdict(
        lambda: defaultdict(lambda: dict.fromkeys(("mastered", "borderline", "failed"), 0.0))
    )
    for entry in earlier:
        for state in (own := counts[entry.model, entry.kind][entry.name]):
            own[state] += MEMORY * getattr(entry, state)
    student_faults = Counter(each.faults[0] for each in trials if each.learner == "student" and each.faults)
    for trial in trials:
        assert trial.case.split == "train", "held-out data must never feed the ledger"
        for kind, name, state in _subjects(trial, dialogues[trial.case.dialogue_id], student_faults):
            counts[trial.learner, kind][name][state] += 1
    return [
        LedgerEntry(model=model, kind=kind, name=name, weight=weight, **counts[model, kind][name])
        for model, kind in sorted(counts)
        for name, weight in _weights(counts[model, kind], focus)
    ]


def sampling_weights_of(ledger: Iterable[LedgerEntry]) -> SamplingWeights:
    """The two models have an equal say."""
    votes: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for entry in ledger:
        votes[entry.kind][entry.name].append(entry.weight)

    def weights(kind: LedgerKind) -> dict[str, float]:
        return {name: round(geometric_mean(each), 3) for name, each in votes[kind].items()}

    return SamplingWeights(
        tools=weights("tool"),
        actions={action: weights("action")[action] for action in ACTIONS if action in votes["action"]},
        edges={name: weight for name, weight in weights("edge").items() if weight > 1},
        perturbations=weights("perturbation"),
        faults=weights("fault"),
    )


def ledger_lines(ledger: Iterable[LedgerEntry], round: int) -> Iterator[str]:
    yield _LEGEND.format(round=round)
    for (model, kind), group in groupby(ledger, lambda entry: (entry.model, entry.kind)):
        entries = list(group)
        yield f"\n{model.replace('_', ' ').capitalize()}, by {kind}"
        yield "  weight  failed  borderline  mastered"
        for each in entries[:MAX_SHOWN]:
            counts = f"{each.failed:8.1f}{each.borderline:12.1f}{each.mastered:10.1f}"
            yield f"{each.weight:8.2f}{counts}  {each.name}"
        if lighter := entries[MAX_SHOWN:]:
            yield f"  and {len(lighter):,} lighter ones"


def perturbations_affecting(case: Case, dialogue: Dialogue) -> list[Perturbation]:
    """What is done to a tool's result plays no part in the turns before it."""
    perturbations = dialogue.provenance.perturbations
    return [each for each in perturbations if each.site in ("interface", "intent") or has_result(case)]


def has_result(case: Case) -> bool:
    return any(message.role == "tool" for message in case.prompt)


def _subjects(
    trial: ProbeResult, dialogue: Dialogue, student_faults: Iterable[str]
) -> Iterator[tuple[LedgerKind, str, Mastery]]:
    case, state = trial.case, trial.state
    wanted = list(dict.fromkeys(catalogue_name(case, call.name) for call in case.turn.wanted))
    yield "action", case.action, state
    yield from (("tool", name, state) for name in wanted)
    yield from (("perturbation", each.name, state) for each in perturbations_affecting(case, dialogue))

    # The student could have made any mistake. The reward model was shown just one.
    is_free = trial.learner == "student"
    for fault in student_faults if is_free else trial.faults[:1]:
        yield "fault", fault, state if fault in trial.faults[:1] else "mastered"
    called = {call.name for call in trial.reply.message.calls}
    for rival in (tool.name for tool in case.tools if is_free or tool.name in called):
        if wanted and (name := catalogue_name(case, rival)) not in wanted:
            yield "edge", look_alike_edge(wanted[0], name), state if rival in called else "mastered"

    if case.action == "call" and case.prompt[-1].role == "tool":
        answered = next(message for message in reversed(case.prompt) if message.calls)
        producers = dict.fromkeys(catalogue_name(case, call.name) for call in answered.calls)
        yield from (("edge", feed_edge(each, wanted[0]), state) for each in producers if each not in wanted)


def _weights(counts: Mapping[str, Mapping[Mastery, float]], focus: float) -> list[tuple[str, float]]:
    """The kind's own failure rate weighs 1, as does anything that has not been tried."""
    tried = {name: sum(own.values()) for name, own in counts.items()}
    failed = {name: own["failed"] + BORDERLINE * own["borderline"] for name, own in counts.items()}
    overall = sum(failed.values()) / sum(tried.values())
    rates = {name: (failed[name] + PRIOR_TRIES * overall) / (tried[name] + PRIOR_TRIES) for name in counts}
    weights = {name: round((1 + focus * rate) / (1 + focus * overall), 3) for name, rate in rates.items()}
    return sorted(weights.items(), key=lambda each: (-each[1], each[0]))
