"""What a sampled reply earns under GRPO: its rule grade, or the reward model's probability."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from reward.features.context import Context
from reward.grading import rules
from reward.grading.settings import GradingSettings
from toolchat.formats.replies import parse_reply
from toolchat.records import Case, Grade, Message, Ungraded

Rewarder = Callable[[Sequence[tuple[Case, Message]]], list[float]]

UNDECIDED = 0.5
"""A reply that rules cannot settle ranks below the right ones, and above most wrong ones."""


def rule_rewarder(settings: GradingSettings) -> Rewarder:
    return lambda replies: [_worth(rules.grade(case, reply, settings)) for case, reply in replies]


def model_rewarder(folder: Path) -> Rewarder:
    from reward.model.scorer import RewardModel

    model = RewardModel.load(folder)

    def reward(replies: Sequence[tuple[Case, Message]]) -> list[float]:
        slates = [(Context(case.tools, case.prompt), [reply]) for case, reply in replies]
        return [score.probability for [score] in model.score(slates)]

    return reward


def as_trl_reward(rewarder: Rewarder, cases: Sequence[Case]) -> Callable[..., list[float]]:
    by_id = {case.id: case for case in cases}

    def reward(completions: Sequence[str], case_id: Sequence[str], **_: Any) -> list[float]:
        asked = zip(map(by_id.__getitem__, case_id), completions, strict=True)
        return rewarder([(case, parse_reply(text, case.tools)) for case, text in asked])

    return reward


def _worth(grade: Grade | Ungraded) -> float:
    """The dimensions tell wrong replies apart, so a group with no right one still teaches something."""
    return UNDECIDED if isinstance(grade, Ungraded) else (3 * grade.score + grade.overall) / 4
