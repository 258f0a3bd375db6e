"""pair: set each case's reference against its most instructive wrong replies."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from functools import partial
from itertools import chain

from loops.review.corrections import Corrections
from loops.run.round import Round
from loops.run.streams import batches, by_case
from loops.run.tables import DIALOGUES, GRADED_REPLIES, PAIRS
from loops.stages.feedback import (
    CARRIED_PAIRS,
    EDITS,
    FOCUS,
    LABEL_DECISIONS,
    REVIEWS,
    SAMPLING_WEIGHTS,
    corrections_up_to,
    sampling_weights_for,
)
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics, previous_round
from reward.pairs.candidates import GradedCase
from reward.pairs.selection import build_pairs
from reward.pairs.shortcuts import Cue, CueDirection, count_cue_directions, win_rates
from toolchat.errors import WorkError
from toolchat.records import Pair, Reject, Split


class PairMetrics(StageMetrics):
    faults: dict[str, int]
    win_rates: dict[Cue, float | None]


def pair(shard: Shard) -> Iterator[Batch[Pair, PairMetrics]]:
    """Build the round's preference pairs, after those that come from reviews or logs."""
    round = shard.round
    carried = {pair.id: pair for pair in CARRIED_PAIRS.rows_for(round)}
    corrections = (
        corrections_up_to(round.previous, list(round[REVIEWS]), list(round[EDITS]))
        if round.previous
        else Corrections([])
    )
    splits: tuple[Split, ...] = ("validation", "test") if round.is_setup else ("train",)
    built = (result for split in splits for result in _build_split(round, split))
    corrected = (_apply_corrections(result, corrections, carried) for result in built)
    faults, cues = Counter[str](), Counter[CueDirection]()
    for results in batches(chain(carried.values(), corrected)):
        pairs = [result for result in results if isinstance(result, Pair)]
        faults.update(pair.faults[0] for pair in pairs)
        cues += count_cue_directions(pairs)
        yield Batch(0, results)
    metrics = PairMetrics(faults=dict(faults.most_common()), win_rates=win_rates(cues))
    yield Batch(len(carried) + round[GRADED_REPLIES].count_kept(), [], metrics)


def _build_split(round: Round, split: Split) -> Iterator[Pair | Reject]:
    """Yield a pair or a reject for each graded reply of a split, and raise if there is no pair."""
    emphasis = sampling_weights_for(round).faults
    graded_cases = partial(_graded_cases, round, split, _focus_faults(round))
    has_pairs, reasons = False, dict[str, None]()
    for result in build_pairs(graded_cases, round.config.pairs, round.config.seed, emphasis):
        if isinstance(result, Pair):
            has_pairs = True
        else:
            reasons[result.reason] = None
        yield result
    if not has_pairs:
        why = (
            f"Replies were dropped as {', '.join(reasons)}."
            if reasons
            else f"The *.rejects.jsonl files in {STAGE.folder(round).path.parent} say why."
        )
        raise WorkError(f"No {split} pairs could be made. {why}")


def _focus_faults(round: Round) -> dict[str, tuple[str, ...]]:
    """Return the faults to pair each dialogue with first, by its id. An expansion gets its parent's."""
    own = {focus.dialogue_id: focus.faults for focus in FOCUS.rows_for(round)}
    dialogues = round[DIALOGUES] if own else ()
    return {row.id: own.get(row.id) or own.get(row.provenance.parent or "", ()) for row in dialogues}


def _graded_cases(round: Round, split: Split, focus: Mapping[str, tuple[str, ...]]) -> Iterator[GradedCase]:
    graded = round[GRADED_REPLIES]
    for case, replies in by_case(round.cases(), graded, lambda row: row.reply.case_id):
        if case.split == split:
            yield GradedCase(case, replies, focus=focus.get(case.dialogue_id, ()))


def _apply_corrections(
    result: Pair | Reject, corrections: Corrections, taken: Container[str]
) -> Pair | Reject:
    """Return a pair as reviewed, or a reject if its id is taken or its rejected reply was found right."""
    if isinstance(result, Reject):
        return result
    if result.id in taken or corrections.withdraws(result):
        return Reject(id=result.rejected.id, reason="duplicate" if result.id in taken else "found_right")
    return corrections.reviewed_pairs.get(result.id, result)


STAGE = Stage(
    pair,
    PAIRS,
    PairMetrics,
    inputs=[
        Input(DIALOGUES),
        Input(GRADED_REPLIES),
        Input(REVIEWS),
        *FOCUS.inputs,
        *SAMPLING_WEIGHTS.inputs,
        *CARRIED_PAIRS.inputs,
        Input(LABEL_DECISIONS, previous_round),
    ],
    keys=("pairs", "seed"),
)
