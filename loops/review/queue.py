"""Which cases go to the review queue, most doubtful first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Literal

from loops.evolution.probing import Trial
from loops.evolution.rulings import OVERTURNING, Ruling
from reward.model.evaluation import Margin
from reward.pairs.candidates import as_shown, pair_id
from synth.verification.tiers import REWARD_CHECK
from toolchat.formats.openai import pair_row
from toolchat.records import Json, Pair, Record, Reject

SMALL_MARGIN = 0.25


class HardCase(Record):
    id: str
    round: int
    reason: Literal[
        "label_unsure", "label_overturned", "filtered_by_model", "model_disagrees", "small_margin"
    ]
    margin: float | None = None
    detail: str = ""
    row: Json
    """A pair as `pairs.jsonl` has it, or a filtered dialogue as `dialogues.jsonl` would."""


def select_hard_cases(
    round: int,
    trials: Iterable[Trial],
    rulings: Sequence[Ruling],
    margins: Sequence[Margin],
    rejects: Iterable[Reject],
    budget: int,
) -> list[HardCase]:
    """The sources take turns, with at most one case of each dialogue."""
    close = (
        HardCase(
            id=margin.pair.id,
            round=round,
            reason="model_disagrees" if margin.value < 0 else "small_margin",
            margin=margin.value,
            row=pair_row(margin.pair),
        )
        for margin in sorted(margins, key=lambda margin: margin.value)
        if margin.value < SMALL_MARGIN
    )
    filtered = (
        HardCase(id=reject.id, round=round, reason="filtered_by_model", detail=reject.detail, row=reject.row)
        for reject in rejects
        if reject.reason == f"failed_{REWARD_CHECK}" and reject.row
    )
    disputed = {pair_id(each.case, each.reply.message): each for each in trials if each.disagrees}
    unsure = (_of_ruling(round, each, disputed[each.id]) for each in rulings if each.outcome == "unsure")
    overturned = (
        _of_ruling(round, each, disputed[each.id]) for each in rulings if each.outcome in OVERTURNING
    )
    in_turns = filter(None, chain.from_iterable(zip_longest(unsure, overturned, filtered, close)))
    return list(islice(_one_of_each_dialogue(in_turns), budget))


def _of_ruling(round: int, ruling: Ruling, trial: Trial) -> HardCase:
    """The label as it was stands as `chosen`, and the prediction as `rejected`."""
    reply = trial.reply.model_copy(update={"message": as_shown(trial.reply.message)})
    label = as_shown(trial.case.reference)
    pair = Pair(id=ruling.id, case=trial.case, chosen=label, rejected=reply, gap=0, faults=trial.faults)
    reason: Literal["label_unsure", "label_overturned"] = (
        "label_unsure" if ruling.outcome == "unsure" else "label_overturned"
    )
    return HardCase(id=ruling.id, round=round, reason=reason, detail=ruling.explanation, row=pair_row(pair))


def _one_of_each_dialogue(cases: Iterable[HardCase]) -> Iterator[HardCase]:
    seen: set[str] = set()
    for case in cases:
        if (dialogue := case.row.get("dialogue_id", case.id)) not in seen:
            seen.add(dialogue)
            yield case
