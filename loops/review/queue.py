"""Which cases go to the review queue, most doubtful first."""

from collections.abc import Iterable, Sequence
from typing import Literal

from reward.model.evaluation import Margin
from synth.verification.tiers import REWARD_CHECK
from toolchat.formats.openai import pair_row
from toolchat.records import Json, Record, Reject

SMALL_MARGIN = 0.25


class HardCase(Record):
    id: str
    round: int
    reason: Literal["model_disagrees", "small_margin", "filtered_by_model"]
    margin: float | None = None
    row: Json
    """A pair as `pairs.jsonl` has it, or a filtered dialogue as `dialogues.jsonl` would."""


def select_hard_cases(
    round: int, margins: Sequence[Margin], rejects: Iterable[Reject], budget: int
) -> list[HardCase]:
    """At most one pair of each dialogue. Filtered dialogues take no more than half of a full queue."""
    closest = {margin.pair.case.dialogue_id: margin for margin in sorted(margins, key=lambda m: -m.value)}
    disputed = [
        HardCase(
            id=margin.pair.id,
            round=round,
            reason="model_disagrees" if margin.value < 0 else "small_margin",
            margin=margin.value,
            row=pair_row(margin.pair),
        )
        for margin in sorted(closest.values(), key=lambda margin: margin.value)[:budget]
        if margin.value < SMALL_MARGIN
    ]
    filtered = [
        HardCase(id=reject.id, round=round, reason="filtered_by_model", row=reject.row)
        for reject in rejects
        if reject.reason == f"failed_{REWARD_CHECK}" and reject.row
    ]
    return [*filtered[: max(budget // 2, budget - len(disputed))], *disputed][:budget]
