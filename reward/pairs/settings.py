"""The `pairs` section of the config."""

from pydantic import Field

from toolchat.settings import Settings


class PairSettings(Settings):
    per_case: int = Field(3, gt=0)
    """The most rejected replies that are set against one chosen reply."""
    limit: int | None = Field(None, gt=0)
    """The most pairs from a file, a round or a held-out set."""
    max_fault_share: float = Field(0.3, gt=0, le=1)
    """The largest share of the pairs that one fault may have. 1 lifts the cap."""
    max_complexity: int = Field(50, gt=0)
    """A reference with more calls and arguments than this gives no pair."""
    keep_easy: bool = False
    """Whether to keep a case with two or more replies that are all right."""
    keep_unsolved: bool = False
    """Whether to keep a case whose replies are all wrong. Its reference is the likeliest to be wrong."""
