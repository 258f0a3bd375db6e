"""teach: carry the student on with this round's data, as label checking has left it."""

from collections.abc import Iterator
from pathlib import Path

from loops.stages.inheritance import inherited_student, student_files
from loops.stages.stage import Output, Round, Shard, Stage
from loops.student import rewards
from toolchat.identity import seeded
from toolchat.records import Dialogue, Pair


def teach(shard: Shard) -> Iterator[Output]:
    from loops.student import training
    from loops.student.lessons import Material

    round, config = shard.round, shard.round.config
    student, corrections = inherited_student(round), round.corrections()
    assert student and student.train
    material = Material(
        list(corrections.dialogues(round["verify"].rows(Dialogue))),
        list(corrections.pairs(round["pair"].rows(Pair))),
    )
    is_learnt = student.train.reward == "model"
    facts, results = training.teach(
        student,
        material,
        lambda: rewards.by_model(round.best_model) if is_learnt else rewards.by_rules(config.grading),
        seeded(config.seed, round.number, "teach").randrange(2**31),
        round.trained_student,
    )
    yield Output(len(results), results, {"teaching": facts.model_dump()}, artefacts=[round.trained_student])


def _inputs(round: Round) -> list[Path]:
    data = [*round["verify"].shards(), *round["pair"].shards(), *round["evolve"].shards("rulings.jsonl")]
    return [*data, *round["review"].shards(), round.best_model, *student_files(round)]


STAGE = Stage("teach", teach, _inputs, keys=("student", "grading", "seed"))
