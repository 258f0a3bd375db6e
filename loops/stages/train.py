"""train: train the last round's reward model further on this round's pairs and episodes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from loops.run.files import writing_folder
from loops.run.tables import EPISODES, PAIRS, REWARD_MODEL, Table
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics, previous_round, trains_a_reward_model
from reward.preferences import preferences_of
from reward.reading import RewardData
from reward.runs import runs_of
from toolchat.identity import seed_from
from toolchat.records import Json, Record, Reject

if TYPE_CHECKING:
    from reward.model.training import TrainingResult


class TrainedPair(Record):
    id: str
    """Of a pair that the model was trained on."""


TRAINED_PAIRS = Table("train", TrainedPair)


class TrainMetrics(StageMetrics):
    training: Json


def train(shard: Shard) -> Iterator[Batch[TrainedPair, TrainMetrics]]:
    """Train the round's reward model, and save it."""
    from reward.model import training

    round, done = shard.round, _train_on_rank(shard)
    assert done, "only the first rank gets here"
    with writing_folder(round.path(REWARD_MODEL)) as folder:
        done.model.save(folder)
    training.discard_checkpoints(shard.folder.path)
    results: list[TrainedPair | Reject] = [*(TrainedPair(id=pair.id) for pair in done.trained), *done.rejects]
    read = round[PAIRS].count_kept() + done.facts.pairs_from_runs
    yield Batch(read, results, TrainMetrics(training=done.facts.model_dump()))


def _train_on_rank(shard: Shard) -> "TrainingResult | None":
    """Run this rank's part of the training. Only the first rank gets a result."""
    from reward.model import training

    round, config = shard.round, shard.round.config
    start = round.previous.path(REWARD_MODEL) if round.previous else None
    seed = seed_from(config.seed, round.number)
    data = RewardData(preferences_of(list(shard.rows(PAIRS))), runs=runs_of(round[EPISODES]))
    assert config.reward
    return training.train(data, config.reward, seed, shard.folder.path, start, config.rules)


STAGE = Stage(
    train,
    TRAINED_PAIRS,
    TrainMetrics,
    artefacts=[REWARD_MODEL],
    inputs=[Input(PAIRS), Input(REWARD_MODEL, previous_round), Input(EPISODES)],
    keys=("reward", "seed"),
    is_wanted=trains_a_reward_model,
    follower_work=_train_on_rank,
)
