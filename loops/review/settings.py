"""The `review` section of the config. It may change at any time, and holds from then on."""

from pydantic import Field

from synth.settings import Share
from toolchat.records import Settings


class ReviewSettings(Settings):
    auto: bool = False
    """Whether `run` pushes and pulls by itself."""
    budget: int = Field(25, ge=0)
    """The most cases that a round queues, its audit included."""
    audit: Share = 0.2
    """The share of the budget that is drawn at random from the accepted data."""
    reviewers: int = Field(1, gt=0)
    """The answers that a case needs before it has a verdict."""
    suggestions: bool = False
    dataset: str | None = Field(None, min_length=1, max_length=200)
    workspace: str | None = None
    wait: Share = 0
    """The loop goes on once this share of a round's cases has its answers,"""
    wait_minutes: float = Field(60, gt=0)
    """or after this long."""

    @property
    def audited(self) -> int:
        return round(self.audit * self.budget)
