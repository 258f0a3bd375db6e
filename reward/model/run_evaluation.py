"""Measure a reward model on runs that have a reward: its AUC, its picks, and the turns that it blames."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import rankdata

from reward.model.scores import RunScore
from reward.runs import Run
from toolchat.records import Record
from toolchat.statistics import Interval, resample_groups


class Auc(Record):
    auc: float
    """The chance that a run which passed scores above one which did not. A tie earns half."""
    low: float
    high: float
    """A 95% bootstrap interval over tasks."""


class BestOf(Record):
    """The mean reward of one run for each task and author, over those that have several."""

    tasks: int
    random: float
    picked: dict[str, float]
    """By scorer."""
    oracle: float


class RunEvaluation(Record):
    runs: int
    passed: int
    """Those with a reward above the middle of the rewards' range."""
    auc: dict[str, Auc]
    best_of: BestOf | None
    wrong_turns: int
    """The runs that did not pass, and whose `wrong_turn` is known."""
    wrong_turns_named: int


def evaluate_runs(runs: Sequence[Run], scores: Sequence[RunScore]) -> RunEvaluation:
    """Return how well the scores tell the rewards, beside "shorter wins". The rewards must differ."""
    rewards = np.array([run.reward for run in runs])
    has_passed = rewards > (rewards.min() + rewards.max()) / 2
    scorers = {
        "reward_model": np.array([score.score for score in scores]),
        "evidence": np.array([score.evidence for score in scores]),
        "shorter": np.array([-run.length for run in runs]),
    }

    def auc_of(values: Any) -> Auc:
        whole = round(auc(values, has_passed), 4)
        interval = resample_groups([run.task for run in runs], lambda at: auc(values[at], has_passed[at]))
        low, high = interval or Interval(0, 1)
        return Auc(auc=whole, low=round(low, 4), high=round(high, 4))

    blamed = [
        run.wrong_turn == score.wrong_turn
        for run, score, passed in zip(runs, scores, has_passed, strict=True)
        if run.wrong_turn is not None and not passed
    ]
    return RunEvaluation(
        runs=len(runs),
        passed=int(has_passed.sum()),
        auc={name: auc_of(values) for name, values in scorers.items()},
        best_of=_best_of(runs, rewards, scorers),
        wrong_turns=len(blamed),
        wrong_turns_named=sum(blamed),
    )


def auc(scores: Any, has_passed: Any) -> float:
    """Return the area under the ROC curve, or NaN if all the runs came out alike."""
    passed, failed = has_passed.sum(), (~has_passed).sum()
    if not (passed and failed):
        return float("nan")
    return float((rankdata(scores)[has_passed].sum() - passed * (passed + 1) / 2) / (passed * failed))


def _best_of(runs: Sequence[Run], rewards: Any, scorers: dict[str, Any]) -> BestOf | None:
    by_task = defaultdict(list)
    for at, run in enumerate(runs):
        by_task[run.task, run.author].append(at)
    if not (groups := [np.array(group) for group in by_task.values() if len(group) > 1]):
        return None

    def picked_by(values: Any) -> float:
        """Of runs that tie, any may be picked."""
        return round(fmean(rewards[at[values[at] == values[at].max()]].mean() for at in groups), 4)

    return BestOf(
        tasks=len(groups),
        random=picked_by(np.zeros(len(runs))),
        picked={name: picked_by(values) for name, values in scorers.items()},
        oracle=picked_by(rewards),
    )
