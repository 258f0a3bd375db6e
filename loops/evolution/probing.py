"""What each model makes of the round's cases, after LoopTool: mastered, borderline or failed."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from scipy.special import expit

from reward.model.evaluation import Margin
from toolchat.records import Case, Grade, Reply

Learner = Literal["student", "reward_model"]
Mastery = Literal["mastered", "borderline", "failed", "undecided"]

SURE = 0.98
"""Above this confidence, nothing is borderline."""


class GradedAttempt(NamedTuple):
    """The student's greedy reply to a case."""

    case: Case
    reply: Reply | None
    """None if it was cut off, or never came."""
    grade: Grade | None


@dataclass(frozen=True)
class ProbeResult:
    learner: Learner
    case: Case
    reply: Reply
    """The student's own, or the one that the reward model weighed against the label."""
    faults: tuple[str, ...]
    state: Mastery
    confidence: float | None
    """One over the student's perplexity, or the reward model's chance that the label is the better reply."""

    @property
    def disagrees(self) -> bool:
        return self.state in ("failed", "undecided")


def probe_student(attempts: Iterable[GradedAttempt]) -> list[ProbeResult]:
    return [
        ProbeResult(
            "student",
            case,
            reply,
            faults=grade.faults if grade else (),
            state="undecided" if grade is None else "mastered" if grade.correct else "failed",
            confidence=None if reply.log_prob is None else math.exp(min(reply.log_prob, 0)),
        )
        for case, reply, grade in attempts
        if reply
    ]


def probe_reward_model(margins: Iterable[Margin]) -> list[ProbeResult]:
    return [
        ProbeResult(
            "reward_model",
            margin.pair.case,
            margin.pair.rejected,
            faults=margin.pair.faults,
            state="mastered" if margin.value > 0 else "failed",
            confidence=float(expit(margin.value)),
        )
        for margin in margins
    ]


def mark_borderline(trials: Sequence[ProbeResult], share: float) -> list[ProbeResult]:
    """Calls and words are ranked apart. There are many right ways to word a reply, so each is less likely."""
    groups: dict[tuple[Learner, bool], list[tuple[float, int]]] = defaultdict(list)
    for at, trial in enumerate(trials):
        if trial.state == "mastered" and trial.confidence is not None:
            groups[trial.learner, trial.case.action == "call"].append((trial.confidence, at))
    least_sure = {
        at
        for group in groups.values()
        for confidence, at in sorted(group)[: math.ceil(share * len(group))]
        if confidence < SURE
    }
    return [replace(each, state="borderline") if at in least_sure else each for at, each in enumerate(trials)]
