"""teach: train the student further on this round's data, with its corrected labels, or on its tasks."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from loops.run.tables import DIALOGUES, PAIRS, REWARD_MODEL, STUDENT_MODEL, TASKS, Table
from loops.stages.evaluate import BEST_REWARD_MODEL, best_round_up_to
from loops.stages.feedback import (
    LABEL_DECISIONS,
    PREVIOUS_STUDENT,
    REVIEWS,
    corrections_up_to,
    previous_student,
)
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from loops.stages.world import simulation_of
from loops.student import rewards
from loops.student.training_data import TrainingData, TrainingExample
from toolchat.identity import seed_from
from toolchat.records import Json

if TYPE_CHECKING:
    from loops.student.training import StudentTrainingResult

TRAINING_EXAMPLES = Table("teach", TrainingExample)


class TeachMetrics(StageMetrics):
    teaching: Json


def teach(shard: Shard) -> Iterator[Batch[TrainingExample, TeachMetrics]]:
    """Train the student on the round's corrected data, and save it."""
    trained = _train_on_rank(shard)
    assert trained, "only the first rank gets here"
    metrics, results = trained
    yield Batch(len(results), results, TeachMetrics(teaching=metrics.model_dump()))


def _train_on_rank(shard: Shard) -> "StudentTrainingResult | None":
    """Run this rank's part of the student's training. Only the first rank gets a result."""
    from loops.student import training

    round, config = shard.round, shard.round.config
    student, corrections = previous_student(round), corrections_up_to(round)
    assert student and student.train
    data = TrainingData(
        list(corrections.dialogues(round[DIALOGUES])),
        list(corrections.pairs(round[PAIRS])),
    )
    if student.train.episodes:
        data = TrainingData(simulation=simulation_of(round, round[TASKS]))
    weight = student.train.reward_model_weight
    reward_model = best_round_up_to(round).path(REWARD_MODEL) if weight and config.reward else None
    return training.train_student(
        student,
        data,
        partial(rewards.load_rewarder, config.grading, reward_model, weight),
        seed_from(config.seed, round.number, "teach"),
        round.path(STUDENT_MODEL),
    )


STAGE = Stage(
    teach,
    TRAINING_EXAMPLES,
    TeachMetrics,
    artefacts=[STUDENT_MODEL],
    inputs=[
        Input(DIALOGUES),
        Input(PAIRS),
        Input(LABEL_DECISIONS),
        Input(REVIEWS),
        BEST_REWARD_MODEL,
        PREVIOUS_STUDENT,
        Input(TASKS, lambda round: [round] if round.config.trains_on_episodes else []),
    ],
    keys=("student", "grading", "environment", "seed"),
    is_wanted=lambda round: round.config.trains_student,
    follower_work=_train_on_rank,
)
