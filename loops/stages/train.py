"""train: carry the last round's reward model on with this round's pairs."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from loops.run.files import writing_folder
from loops.stages.stage import Output, Round, Shard, Stage
from reward.preferences import preferences_of
from toolchat.identity import seed_from
from toolchat.records import Pair, Record

if TYPE_CHECKING:
    from reward.model.training import TrainingResult


class Trained(Record):
    id: str
    """Of a pair that the model was trained on."""


def train(shard: Shard) -> Iterator[Output]:
    from reward.model import training

    round, done = shard.round, _training(shard)
    assert done, "only the first rank gets here"
    with writing_folder(round.model) as folder:
        done.model.save(folder)
    training.discard_checkpoints(round["train"].path)
    results = [*(Trained(id=pair.id) for pair in done.trained), *done.rejects]
    yield Output(
        round["pair"].kept(),
        results,
        facts={"training": done.facts.model_dump()},
        artefacts=[round.model],
    )


def _training(shard: Shard) -> "TrainingResult | None":
    from reward.model import training

    round, config = shard.round, shard.round.config
    start = round.previous.model if round.previous else None
    seed = seed_from(config.seed, round.number)
    pairs = preferences_of(list(shard.rows("pair", Pair)))
    return training.train(pairs, config.reward, seed, round["train"].path, start, config.rules)


def _inputs(round: Round) -> list[Path]:
    return [*round["pair"].shards(), *([round.previous.model] if round.previous else [])]


STAGE = Stage("train", train, _inputs, keys=("reward", "seed"), follow=_training)
