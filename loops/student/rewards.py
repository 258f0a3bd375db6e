"""GRPO's rewards: a reply's grade or an episode's checks, the reward model's probability, or a mix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reward.features.context import Context
from reward.grading import rules
from reward.grading.settings import GradingSettings
from reward.model.scores import Score
from reward.runs import Run
from synth.episodes.rollout import Episode
from toolchat.models.chat_template import ChatTemplate
from toolchat.records import Case, Grade, Message, Ungraded

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

UNDECIDED = 0.5
"""The reward of a reply that rules cannot grade: below the right ones, and above most wrong ones."""


@dataclass(frozen=True)
class Rewarder:
    grading: GradingSettings = field(default_factory=GradingSettings)
    model: "RewardModel | None" = None
    model_weight: float = 0

    def of_replies(self, replies: Sequence[tuple[Case, Message]]) -> list[float]:
        by_rules = [
            _reward_of_grade(rules.grade(*reply, self.grading)) if self.model_weight < 1 else 0
            for reply in replies
        ]
        if not self.model:
            return by_rules
        scores = self.model.score([(Context(case.tools, case.prompt), [reply]) for case, reply in replies])
        return self._mixed(by_rules, [score for [score] in scores])

    def of_episodes(self, episodes: Sequence[Episode], by_checks: Sequence[float]) -> list[float]:
        """Return each episode's reward. The model's part is its probability that the whole run is right."""
        if not self.model:
            return list(by_checks)
        runs = [Run("", episode.tools, episode.messages) for episode in episodes]
        return self._mixed(by_checks, self.model.score_runs(runs))

    def _mixed(self, by_rules: Sequence[float], scores: Sequence[Score]) -> list[float]:
        both, weight = zip(by_rules, scores, strict=True), self.model_weight
        return [(1 - weight) * rule + weight * score.probability for rule, score in both]


def load_rewarder(
    grading: GradingSettings, reward_model: Path | None = None, model_weight: float = 1
) -> Rewarder:
    """Return the rewards in which a reward model, if there is one, has this share."""
    if not (reward_model and model_weight):
        return Rewarder(grading)
    from reward.model.scorer import RewardModel

    return Rewarder(grading, RewardModel.load(reward_model), model_weight)


def as_trl_reward(
    rewarder: Rewarder, cases: Sequence[Case], template: ChatTemplate
) -> Callable[..., list[float]]:
    """Wrap a reward function for TRL's `GRPOTrainer`, which passes each completion's case id.

    It reads the tokens, as TRL's text lacks the special ones, with which many models mark a call."""
    by_id = {case.id: case for case in cases}

    def reward(completion_ids: Sequence[list[int]], case_id: Sequence[str], **_: Any) -> list[float]:
        sampled = zip(map(by_id.__getitem__, case_id), map(template.decode, completion_ids), strict=True)
        return rewarder.of_replies([(case, template.parse(text, case.tools)) for case, text in sampled])

    return reward


def _reward_of_grade(grade: Grade | Ungraded) -> float:
    """Return a grade as a reward from 0 to 1.

    A quarter comes from its dimensions, so that a group with no right reply still gives a gradient.
    """
    return UNDECIDED if isinstance(grade, Ungraded) else (3 * grade.score + grade.overall) / 4
