"""train: carry the last round's reward model on with this round's pairs."""

from pathlib import Path

from loops.files import writing_folder
from loops.stages.stage import Output, Round, Shard, Stage
from reward.preferences import preferences_of
from toolchat.identity import seeded
from toolchat.records import Pair, Record


class Trained(Record):
    id: str
    """Of a pair that the model was trained on."""


def train(shard: Shard) -> Output:
    from reward.model import training

    round, config = shard.round, shard.round.config
    pairs = shard.rows("pair", Pair)
    start, seed = (
        round.previous.model if round.previous else None,
        seeded(config.seed, round.number).randrange(2**31),
    )
    done = training.train(preferences_of(pairs), config.reward, seed, round["train"].path, start)
    assert done, "a run is one process"
    with writing_folder(round.model) as folder:
        done.model.save(folder)
    training.discard_checkpoints(round["train"].path)
    results = [*(Trained(id=pair.id) for pair in done.trained), *done.rejects]
    return Output(len(pairs), results, facts={"training": done.facts.model_dump()}, artefacts=[round.model])


def _inputs(round: Round) -> list[Path]:
    return [*round["pair"].shards(), *([round.previous.model] if round.previous else [])]


STAGE = Stage("train", train, _inputs, keys=("reward", "seed"))
