"""pair: set each case's reference against its most instructive wrong replies."""

from collections import Counter, defaultdict
from collections.abc import Container
from pathlib import Path

from loops.corrections import Corrections
from loops.evolution.composition import Focus
from loops.folder import SETUP
from loops.stages.stage import Output, Round, Shard, Stage
from reward.pairs.candidates import Contest
from reward.pairs.selection import build_pairs
from reward.pairs.shortcuts import win_rates
from synth.steering import Steering
from toolchat.errors import WorkError
from toolchat.records import GradedReply, Pair, Reject


def pair(shard: Shard) -> Output:
    round, replies = shard.round, shard.rows("grade", GradedReply)
    by_case = defaultdict(list)
    for graded in replies:
        by_case[graded.reply.case_id].append(graded)
    focus = {each.dialogue_id: each.faults for each in round.inherited(Focus, "focus")}
    contests = [
        Contest(
            case, by_case[case.id], focus=focus.get(name) or focus.get(dialogue.provenance.parent or "", ())
        )
        for name, dialogue in round.dialogues().items()
        for case in dialogue.cases()
    ]
    emphasis = next(round.inherited(Steering, "steering"), Steering()).faults

    results: list[Pair | Reject] = []
    for split in ("validation", "test") if round.number == SETUP else ("train",):
        own = (contest for contest in contests if contest.case.split == split)
        results += (made := list(build_pairs(own, round.config.pairs, round.config.seed, emphasis)))
        if not any(isinstance(each, Pair) for each in made):
            reasons = ", ".join(dict(Counter(each.reason for each in made if isinstance(each, Reject))))
            why = (
                f"Replies were dropped as {reasons}."
                if reasons
                else f"The *.rejects.jsonl files in {round['pair'].path.parent} say why."
            )
            raise WorkError(f"No {split} pairs could be made. {why}")
    reviewed = {each.id: each for each in round.inherited(Pair, "pairs")}
    if round.previous:
        corrections = round.previous.corrections(round.reviews())
        results = [*reviewed.values(), *(_corrected(each, corrections, reviewed) for each in results)]
    pairs = [each for each in results if isinstance(each, Pair)]
    facts = {
        "faults": dict(Counter(each.faults[0] for each in pairs).most_common()),
        "win_rates": win_rates(pairs),
    }
    return Output(len(replies) + len(reviewed), results, facts)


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
