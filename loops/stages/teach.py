"""teach: carry the student on with this round's data, as label checking has left it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from loops.stages.carryover import inherited_student, student_files
from loops.stages.stage import Output, Round, Shard, Stage
from loops.student import rewards
from toolchat.identity import seed_from
from toolchat.records import Dialogue, Pair

if TYPE_CHECKING:
    from loops.student.training import StudentTrainingResult


def teach(shard: Shard) -> Iterator[Output]:
    taught = _teaching(shard)
    assert taught, "only the first rank gets here"
    facts, results = taught
    yield Output(
        len(results), results, {"teaching": facts.model_dump()}, artefacts=[shard.round.trained_student]
    )


def _teaching(shard: Shard) -> "StudentTrainingResult | None":
    from loops.student import training
    from loops.student.training_data import TrainingData

    round, config = shard.round, shard.round.config
    student, corrections = inherited_student(round), round.corrections()
    assert student and student.train
    material = TrainingData(
        list(corrections.dialogues(round["verify"].rows(Dialogue))),
        list(corrections.pairs(round["pair"].rows(Pair))),
    )
    is_learnt = student.train.reward == "model"
    return training.train_student(
        student,
        material,
        partial(rewards.model_rewarder, round.best_model)
        if is_learnt
        else partial(rewards.rule_rewarder, config.grading),
        seed_from(config.seed, round.number, "teach"),
        round.trained_student,
    )


def _inputs(round: Round) -> list[Path]:
    data = [*round["verify"].shards(), *round["pair"].shards(), *round["evolve"].shards("rulings.jsonl")]
    return [*data, *round["review"].shards(), round.best_model, *student_files(round)]


STAGE = Stage("teach", teach, _inputs, keys=("student", "grading", "seed"), follow=_teaching)
