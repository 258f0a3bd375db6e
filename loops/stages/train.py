"""train: carry the last round's reward model on with this round's pairs."""

from pathlib import Path
from statistics import fmean

from loops.files import writing_folder
from loops.stages.stage import Output, Round, Shard, Stage
from toolchat.identity import seeded
from toolchat.records import Pair, Record


class Trained(Record):
    id: str
    """Of a pair that the model was trained on."""


def train(shard: Shard) -> Output:
    from reward.model import training

    round, config = shard.round, shard.round.config
    pairs = shard.rows("pair", Pair)
    start = round.previous.model if round.previous else config.reward.backbone
    done = training.train(start, pairs, config.reward, seeded(config.seed, round.number).randrange(2**31))
    with writing_folder(round.model) as folder:
        done.model.save(folder)
    facts = {
        "engine": done.engine,
        "steps": len(done.losses),
        "tokens": done.tokens,
        "mean_loss": fmean(done.losses),
        "shortened_share": done.shortened_share,
    }
    results = [*(Trained(id=pair.id) for pair in done.trained), *done.rejects]
    return Output(len(pairs), results, facts={"training": facts}, artefacts=[round.model])


def _inputs(round: Round) -> list[Path]:
    return [*round["pair"].shards(), *([round.previous.model] if round.previous else [])]


STAGE = Stage("train", train, _inputs, keys=("reward", "seed"))
