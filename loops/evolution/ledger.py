"""The ledger of the reward model's failures on training data, and the steering that follows from it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from loops.config import EvolveSettings
from reward.model.evaluation import Margin
from synth.planning import Seed, Steering
from toolchat.records import ACTIONS, Case, Record

Kind = Literal["tool", "action", "fault"]

MEMORY = 0.5
"""What the previous round's counts are worth. The model has moved on since."""
PRIOR_PAIRS = 3
"""A tool with few tries is judged as if it also had this many at the overall failure rate."""


class Entry(Record):
    kind: Kind
    name: str
    tried: float
    failed: float


def record_outcomes(earlier: Iterable[Entry], margins: Iterable[Margin]) -> list[Entry]:
    """The ledger after these outcomes, most failures first."""
    tried: dict[tuple[Kind, str], float] = defaultdict(float)
    failed: dict[tuple[Kind, str], float] = defaultdict(float)
    for entry in earlier:
        tried[entry.kind, entry.name] += MEMORY * entry.tried
        failed[entry.kind, entry.name] += MEMORY * entry.failed
    for margin in margins:
        case = margin.pair.case
        assert case.split == "train", "held-out data must never feed the ledger"
        subjects: list[tuple[Kind, str]] = [("action", case.action), ("fault", margin.pair.faults[0])]
        subjects += [("tool", _catalogue_name(case, call.name)) for call in case.turn.wanted]
        for subject in subjects:
            tried[subject] += 1
            failed[subject] += margin.value <= 0
    entries = [
        Entry(kind=kind, name=name, tried=tried[kind, name], failed=failed[kind, name])
        for kind, name in tried
    ]
    return sorted(entries, key=lambda entry: (entry.kind, -entry.failed, entry.name))


def steer(ledger: Sequence[Entry], margins: Iterable[Margin], settings: EvolveSettings) -> Steering:
    actions = _weights([entry for entry in ledger if entry.kind == "action"], settings.focus)
    failures = {margin.pair.case.id: margin.pair.case for margin in margins if margin.value <= 0}
    return Steering(
        tools=_weights([entry for entry in ledger if entry.kind == "tool"], settings.focus),
        actions={action: actions[action] for action in ACTIONS if action in actions},
        seeds=tuple(
            Seed(
                dialogue_id=case.dialogue_id,
                tool=_catalogue_name(case, case.turn.wanted[0].name),
                action=case.action,
            )
            for case in failures.values()
            if case.turn.wanted
        ),
        expansion_share=settings.expansions,
    )


def _catalogue_name(case: Case, name: str) -> str:
    tool = case.tool(name)
    return tool.disguises if tool and tool.disguises else name


def _weights(entries: Sequence[Entry], focus: float) -> dict[str, float]:
    """The overall failure rate weighs 1, as does anything that has not been tried."""
    overall = sum(entry.failed for entry in entries) / (sum(entry.tried for entry in entries) or 1)
    rates = {
        entry.name: (entry.failed + PRIOR_PAIRS * overall) / (entry.tried + PRIOR_PAIRS) for entry in entries
    }
    return {name: round((1 + focus * rate) / (1 + focus * overall), 3) for name, rate in rates.items()}
