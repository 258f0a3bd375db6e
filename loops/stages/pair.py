"""pair: set each case's reference against its most instructive wrong replies."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path

from loops.evolution.composition import Focus
from loops.review.corrections import Corrections
from loops.run.folder import SETUP
from loops.run.streams import batches, by_case
from loops.stages.stage import Output, Round, Shard, Stage
from reward.pairs.candidates import GradedCase
from reward.pairs.selection import build_pairs
from reward.pairs.shortcuts import CueDirection, count_cue_directions, win_rates
from synth.sampling_weights import SamplingWeights
from toolchat.errors import WorkError
from toolchat.records import Dialogue, GradedReply, Pair, Reject, Split


def pair(shard: Shard) -> Iterator[Output]:
    round = shard.round
    reviewed = {each.id: each for each in round.inherited(Pair, "pairs")}
    corrections = round.previous.corrections(round.reviews()) if round.previous else Corrections([])
    splits: tuple[Split, ...] = ("validation", "test") if round.number == SETUP else ("train",)
    made = (_corrected(each, corrections, reviewed) for split in splits for each in _results(round, split))
    faults, leans = Counter[str](), Counter[CueDirection]()
    for results in batches(chain(reviewed.values(), made)):
        pairs = [each for each in results if isinstance(each, Pair)]
        faults.update(each.faults[0] for each in pairs)
        leans += count_cue_directions(pairs)
        yield Output(0, results, {"faults": dict(faults.most_common()), "win_rates": win_rates(leans)})
    yield Output(len(reviewed) + round["grade"].kept(), [])


def _results(round: Round, split: Split) -> Iterator[Pair | Reject]:
    emphasis = next(round.inherited(SamplingWeights, "steering"), SamplingWeights()).faults
    contests = partial(_contests, round, split, _focus(round))
    has_pairs, reasons = False, dict[str, None]()
    for result in build_pairs(contests, round.config.pairs, round.config.seed, emphasis):
        if isinstance(result, Pair):
            has_pairs = True
        else:
            reasons[result.reason] = None
        yield result
    if not has_pairs:
        why = (
            f"Replies were dropped as {', '.join(reasons)}."
            if reasons
            else f"The *.rejects.jsonl files in {round['pair'].path.parent} say why."
        )
        raise WorkError(f"No {split} pairs could be made. {why}")


def _focus(round: Round) -> dict[str, tuple[str, ...]]:
    """By dialogue. An expansion with none of its own has its parent's."""
    own = {each.dialogue_id: each.faults for each in round.inherited(Focus, "focus")}
    dialogues = round["verify"].rows(Dialogue) if own else ()
    return {each.id: own.get(each.id) or own.get(each.provenance.parent or "", ()) for each in dialogues}


def _contests(round: Round, split: Split, focus: Mapping[str, tuple[str, ...]]) -> Iterator[GradedCase]:
    graded = round["grade"].rows(GradedReply)
    for case, replies in by_case(round.cases(), graded, lambda each: each.reply.case_id):
        if case.split == split:
            yield GradedCase(case, replies, focus=focus.get(case.dialogue_id, ()))


def _corrected(result: Pair | Reject, corrections: Corrections, taken: Container[str]) -> Pair | Reject:
    if isinstance(result, Reject):
        return result
    if result.id in taken or corrections.withdraws(result):
        return Reject(id=result.rejected.id, reason="duplicate" if result.id in taken else "found_right")
    return corrections.reviewed_pairs.get(result.id, result)


def _inputs(round: Round) -> list[Path]:
    feedback = [*round["review"].shards(), *round.inherited_files("focus", "steering", "pairs")]
    rulings = round.previous["evolve"].shards("rulings.jsonl") if round.previous else []
    return [*round["verify"].shards(), *round["grade"].shards(), *feedback, *rulings]


STAGE = Stage("pair", pair, _inputs, keys=("pairs", "seed"))
