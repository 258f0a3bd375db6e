"""train: train the last round's reward model further on this round's pairs and episodes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from loops.run.files import writing_folder
from loops.run.round import Round
from loops.run.tables import EPISODES, PAIRS, REWARD_MODEL, TAKEOVERS, Table
from loops.stages.feedback import CONVERSATION_REVIEWS
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics, previous_round, trains_a_reward_model
from reward.preferences import preferences_of
from reward.reading import RewardData
from reward.runs import Run, runs_of
from toolchat.identity import seed_from
from toolchat.records import SOLUTION, Json, LabelledEpisode, Record, Reject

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
    data = RewardData(preferences_of(list(shard.rows(PAIRS))), runs=_labelled_runs(round))
    assert config.reward
    return training.train(data, config.reward, seed, shard.folder.path, start, config.rules)


def _labelled_runs(round: Round) -> list[Run]:
    """Return the round's episodes and takeovers, and the episodes that people have just relabelled."""
    episodes = {episode.id: episode for episode in round[EPISODES]}
    runs = runs_of([*episodes.values(), *_newly_reviewed(round)])
    for takeover in (takeover for takeover in round[TAKEOVERS] if not takeover.is_recovery):
        dialogue, task = takeover.dialogue, episodes[takeover.episode_id].task_id
        runs.append(Run(dialogue.id, dialogue.tools, dialogue.messages, 1, task, SOLUTION))
    return runs


def _newly_reviewed(round: Round) -> Iterator[LabelledEpisode]:
    """Yield each episode that has a new verdict, and the others of its task, to be paired with it."""
    applied = list(round.previous[CONVERSATION_REVIEWS]) if round.previous else []
    for review in round[CONVERSATION_REVIEWS]:
        if review not in applied and (episode := review.relabelled):
            played = round.at(review.hard.round)[EPISODES]
            yield from (
                other for other in played if other.task_id == episode.task_id and other.id != episode.id
            )
            yield episode


STAGE = Stage(
    train,
    TRAINED_PAIRS,
    TrainMetrics,
    artefacts=[REWARD_MODEL],
    inputs=[
        Input(PAIRS),
        Input(REWARD_MODEL, previous_round),
        Input(EPISODES),
        Input(TAKEOVERS),
        Input(CONVERSATION_REVIEWS),
    ],
    keys=("reward", "seed"),
    is_wanted=trains_a_reward_model,
    follower_work=_train_on_rank,
)
