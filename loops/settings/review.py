"""The `review` section of the config. It may change at any time, and holds from then on."""

from pydantic import Field

from toolchat.settings import Settings, Share


class ReviewSettings(Settings):
    auto: bool = False
    """Whether `run` pushes and pulls by itself."""
    budget: int = Field(25, ge=0)
    """The most cases that a round queues, its audit included."""
    audit: Share = 0.2
    """The share of the budget that is drawn at random from the accepted data."""
    conversations: Share = 0.2
    """The largest share of the budget for episodes on which the reward model and the checks differ."""
    reviewers: int = Field(1, gt=0)
    """The answers that a case needs. Argilla keeps the number that it had at the first push."""
    suggestions: bool = False
    """Whether a model's pick is preselected."""
    dataset: str | None = Field(None, min_length=1, max_length=200)
    """The dataset's name in Argilla. By default, `toolhone-` and a hash of the run."""
    workspace: str | None = None
    """The Argilla workspace. By default, your first."""
    wait: Share = 0
    """The share of a round's cases whose answers the next round waits for."""
    wait_minutes: float = Field(60, gt=0)
    """The longest that the next round waits."""

    @property
    def audited(self) -> int:
        """Return how many cases of a round's budget go to the random audit."""
        return round(self.audit * self.budget)
