"""Classify each model's outcome on the round's cases as mastered, borderline or failed, after LoopTool."""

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

MAX_BORDERLINE_CONFIDENCE = 0.98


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
    """The student's own reply, or the rejected one that the reward model compared with the label."""
    faults: tuple[str, ...]
    state: Mastery
    confidence: float | None
    """One over the student's perplexity, or the reward model's chance that the label is the better reply."""

    @property
    def disagrees(self) -> bool:
        """Whether the model did not clearly agree with the label."""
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


def mark_borderline(probes: Sequence[ProbeResult], share: float) -> list[ProbeResult]:
    """Return the probes with each model's least confident `share` of successes marked as borderline.

    Calls and text are ranked apart: text can be worded in many right ways, so each wording is less likely.
    """
    groups: dict[tuple[Learner, bool], list[tuple[float, int]]] = defaultdict(list)
    for index, probe in enumerate(probes):
        if probe.state == "mastered" and probe.confidence is not None:
            groups[probe.learner, probe.case.action == "call"].append((probe.confidence, index))
    least_sure = {
        index
        for group in groups.values()
        for confidence, index in sorted(group)[: math.ceil(share * len(group))]
        if confidence < MAX_BORDERLINE_CONFIDENCE
    }
    return [
        replace(probe, state="borderline") if index in least_sure else probe
        for index, probe in enumerate(probes)
    ]
