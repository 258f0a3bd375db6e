"""Train a student, in this process or on several ranks, and save it with its chat template."""

import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from loops.settings.student import StudentSettings, TrainSettings
from loops.student.rewards import Rewarder
from loops.student.sampling import SampledEpisode, sample_episodes
from loops.student.trainer import StudentTrainer
from loops.student.training_data import TrainingData, TrainingExample, prepare_rows, tasks_to_play
from reward.model import ranks
from toolchat.errors import WorkError
from toolchat.identity import content_id, hashed_fields, seeded
from toolchat.models.chat_template import ChatTemplate
from toolchat.records import Record, Reject


class StudentTrainingMetrics(Record):
    method: str
    ranks: int
    rows: int
    tokens: int
    steps: int
    mean_loss: float
    mean_reward: float | None
    rewards: tuple[float, ...] = ()
    """Under GRPO, the mean at each step."""
    tasks_passed: tuple[float, float] | None = None
    """After `teach` on episodes, the share of the validation tasks: the earlier student's, and this one's."""


class StudentTrainingResult(NamedTuple):
    facts: StudentTrainingMetrics
    results: list[TrainingExample | Reject]


def train_student(
    student: StudentSettings, data: TrainingData, rewarder: Callable[[], Rewarder], seed: int, out: Path
) -> StudentTrainingResult | None:
    """Train a student and save it in `out`, or resume. Only the first rank gets a result.

    Checkpoints are kept beside `out` until it is written.
    """
    settings = student.train or TrainSettings()
    rank_count = ranks.planned(settings.ranks)
    settings.check_ranks(rank_count)
    template = ChatTemplate(student, "student.model", for_training=True)
    checkpoints, sampled = out.with_name("checkpoints"), list[SampledEpisode | Reject]()
    if data.simulation and settings.method != "grpo":
        tasks = tasks_to_play(data.simulation, settings, seeded(seed, "tasks"))
        sampled = sample_episodes(student, data.simulation, tasks, seed, checkpoints / "episodes.journal")
    kept = [episode for episode in sampled if isinstance(episode, SampledEpisode)]
    rows, results = prepare_rows(data, template, settings, seeded(seed, "lessons"), kept)
    results += [reject for reject in sampled if isinstance(reject, Reject)]
    if len(rows) < (settings.batch_size if settings.method == "grpo" else 1):
        reasons = Counter(result.reason for result in results if isinstance(result, Reject))
        dropped = "".join(f", {number:,} {reason}" for reason, number in reasons.items())
        remedy = "Raise student.train.max_length or token_budget."
        if not reasons:
            remedy = "Give it more data, or lower student.train.batch_size."
        elif sampled and not kept:
            remedy = "Raise student.train.generations or, if none passes, train it on the dialogues first."
        raise WorkError(f"The student has too few rows to learn from: {len(rows)}{dropped}. {remedy}")

    work = checkpoints / content_id(hashed_fields(student, student.TRANSPORT), seed, rows)
    cases = data.cases if settings.method == "grpo" else []
    trainer = StudentTrainer(
        student, rows, cases, data.simulation, rewarder, seed, work / f"{rank_count}-ranks", out
    )
    trainer.check_resumable()
    if rank_count > 1:
        ranks.run_on_ranks(trainer, rank_count, "student.train.ranks")
    else:
        trainer()
    if ranks.rank():
        return None

    steps = trainer.logged_steps()
    shutil.rmtree(checkpoints, ignore_errors=True)
    facts = StudentTrainingMetrics(
        method=settings.method,
        ranks=rank_count,
        rows=len(rows),
        tokens=settings.epochs
        * sum(result.tokens for result in results if isinstance(result, TrainingExample)),
        steps=len(steps),
        mean_loss=round(fmean(entry["loss"] for entry in steps), 4),
        mean_reward=round(fmean(entry["reward"] for entry in steps), 4) if "reward" in steps[0] else None,
        rewards=tuple(round(entry["reward"], 4) for entry in steps if "reward" in entry),
    )
    return StudentTrainingResult(facts, results)
