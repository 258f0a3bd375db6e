"""pair: set each case's reference against its most instructive wrong replies."""

from loops.folder import SETUP
from loops.stages.stage import Output, Shard, Stage
from reward.pairs.selection import build_pairs
from toolchat.errors import WorkError
from toolchat.records import GradedReply, Pair


def pair(shard: Shard) -> Output:
    round, replies = shard.round, shard.rows("grade", GradedReply)
    results = list(build_pairs(round.cases(), replies, round.config.pairs, round.config.seed))
    filled = {each.case.split for each in results if isinstance(each, Pair)}
    for split in ("validation", "test") if round.number == SETUP else ("train",):
        if split not in filled:
            folder = round["pair"].path.parent
            raise WorkError(f"No {split} pairs could be made. The *.rejects.jsonl files in {folder} say why.")
    return Output(len(replies), results)


STAGE = Stage(
    "pair", pair, lambda round: [*round["verify"].shards(), *round["grade"].shards()], keys=("pairs", "seed")
)
