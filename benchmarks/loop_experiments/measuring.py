"""Train a student on some dialogues, score it on tasks or turns, and print the figures."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from setting import Setting, TestSet

from loops.evaluation.episodes import play_tasks
from loops.evaluation.measures import Score, differences, rate_of_scores
from loops.evaluation.metrics import evaluate_model, is_right
from loops.evaluation.models import as_trained
from loops.student.rewards import load_rewarder
from loops.student.training import train_student
from loops.student.training_data import TrainingData
from toolchat.models.chat import ModelSettings
from toolchat.models.client import ModelClient
from toolchat.records import Case, Dialogue


def kept(path: Path, measure: Callable[[], Any]) -> Any:
    """Return what a file holds, once `measure` has written it."""
    if not path.exists():
        with ModelClient():
            text = json.dumps(measure())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_text(text)
        path.with_suffix(".part").rename(path)
    return json.loads(path.read_text())


def kept_scores(path: Path, measure: Callable[[], Sequence[Score]]) -> list[Score]:
    return [Score(*row) for row in kept(path, measure)]


def trained_on(
    setting: Setting,
    dialogues: Sequence[Dialogue],
    folder: Path,
    tokens: int,
    start: ModelSettings | None = None,
) -> ModelSettings:
    """Return a student, by default the untrained one, after SFT on this many tokens of these dialogues."""
    base = start or setting.config.student
    student = base.model_copy(update={"train": base.train.model_copy(update={"token_budget": tokens})})
    if not (folder / "student").exists():
        rewarder = partial(load_rewarder, setting.config.grading)
        facts, _ = train_student(student, TrainingData(dialogues), rewarder, setting.seed, folder / "student")
        print(f"{folder.name}: {facts.rows} rows, {facts.tokens:,} tokens", flush=True)
    return as_trained(folder / "student", student)


def task_scores(student: ModelSettings, test: TestSet, cache: Path) -> list[Score]:
    """Return whether each task is passed, greedily. An episode with a reply that is cut off has failed."""
    results = play_tasks(student, test.simulation, test.tasks, cache=cache)
    return [Score(result.id, result.kind, not result.failure) for result in results]


def turn_scores(setting: Setting, student: ModelSettings, cases: Sequence[Case]) -> list[Score]:
    """Return whether the grader finds each greedy reply right. One that it cannot grade is wrong."""
    attempts = evaluate_model(student, cases, setting.config.grading, cache=setting.folder / "turns.journal")
    return [
        Score(each.case.dialogue_id, f"{each.case.action} {each.case.id}", is_right(each))
        for each in attempts
    ]


def shown(scores: Sequence[Score]) -> str:
    rate = rate_of_scores(scores)
    return f"{rate.share:.1%} ({100 * rate.low:.0f}-{100 * rate.high:.0f}) of {rate.count}"


def shown_gain(own: Sequence[Score], other: Sequence[Score]) -> str:
    """Return two rates, and their difference in points with its paired 95% interval."""
    gap = differences({"": own}, {"": other}, 100)[""]
    rates = (f"{fmean(score.value for score in scores):.1%}" for scores in (own, other))
    return f"{' against '.join(rates)} of {len(own)}: {gap.points:+.1f} ({gap.low:+.1f} to {gap.high:+.1f})"
