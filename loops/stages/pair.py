"""pair: set each case's reference against its most instructive wrong replies."""

from collections import Counter, defaultdict

from loops.folder import SETUP
from loops.stages.stage import Output, Shard, Stage
from reward.pairs.candidates import Contest
from reward.pairs.selection import build_pairs
from reward.pairs.shortcuts import win_rates
from toolchat.errors import WorkError
from toolchat.records import GradedReply, Pair, Reject


def pair(shard: Shard) -> Output:
    round, replies = shard.round, shard.rows("grade", GradedReply)
    by_case = defaultdict(list)
    for graded in replies:
        by_case[graded.reply.case_id].append(graded)
    contests = [Contest(case, by_case[case.id]) for case in round.cases()]

    results: list[Pair | Reject] = []
    for split in ("validation", "test") if round.number == SETUP else ("train",):
        own = (contest for contest in contests if contest.case.split == split)
        results += (made := list(build_pairs(own, round.config.pairs, round.config.seed)))
        if not any(isinstance(each, Pair) for each in made):
            reasons = ", ".join(dict(Counter(each.reason for each in made if isinstance(each, Reject))))
            why = (
                f"Replies were dropped as {reasons}."
                if reasons
                else f"The *.rejects.jsonl files in {round['pair'].path.parent} say why."
            )
            raise WorkError(f"No {split} pairs could be made. {why}")
    pairs = [each for each in results if isinstance(each, Pair)]
    facts = {
        "faults": dict(Counter(each.faults[0] for each in pairs).most_common()),
        "win_rates": win_rates(pairs),
    }
    return Output(len(replies), results, facts)


STAGE = Stage(
    "pair", pair, lambda round: [*round["verify"].shards(), *round["grade"].shards()], keys=("pairs", "seed")
)
