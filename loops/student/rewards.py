"""GRPO's rewards for a sampled reply: its grade by rules, or the reward model's probability."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from reward.features.context import Context
from reward.grading import rules
from reward.grading.settings import GradingSettings
from toolchat.models.chat_template import ChatTemplate
from toolchat.records import Case, Grade, Message, Ungraded

Rewarder = Callable[[Sequence[tuple[Case, Message]]], list[float]]

UNDECIDED = 0.5
"""The reward of a reply that rules cannot grade: below the right ones, and above most wrong ones."""


def load_rewarder(grading: GradingSettings, reward_model: Path | None = None) -> Rewarder:
    """Return a reward function for replies: the reward model's probability, or with none their grade."""
    if not reward_model:
        return lambda replies: [_reward_of_grade(rules.grade(*reply, grading)) for reply in replies]
    from reward.model.scorer import RewardModel

    model = RewardModel.load(reward_model)

    def reward(replies: Sequence[tuple[Case, Message]]) -> list[float]:
        groups = [(Context(case.tools, case.prompt), [reply]) for case, reply in replies]
        return [score.probability for [score] in model.score(groups)]

    return reward


def as_trl_reward(
    rewarder: Rewarder, cases: Sequence[Case], template: ChatTemplate
) -> Callable[..., list[float]]:
    """Wrap a reward function for TRL's `GRPOTrainer`, which passes each completion's case id.

    It reads the tokens, as TRL's text lacks the special ones, with which many models mark a call."""
    by_id = {case.id: case for case in cases}

    def reward(completion_ids: Sequence[list[int]], case_id: Sequence[str], **_: Any) -> list[float]:
        sampled = zip(map(by_id.__getitem__, case_id), map(template.decode, completion_ids), strict=True)
        return rewarder([(case, template.parse(text, case.tools)) for case, text in sampled])

    return reward


def _reward_of_grade(grade: Grade | Ungraded) -> float:
    """Return a grade as a reward from 0 to 1.

    A quarter comes from its dimensions, so that a group with no right reply still gives a gradient.
    """
    return UNDECIDED if isinstance(grade, Ungraded) else (3 * grade.score + grade.overall) / 4
