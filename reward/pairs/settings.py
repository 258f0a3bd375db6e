"""The `pairs` section of the config."""

from pydantic import Field

from toolchat.records import Settings


class PairSettings(Settings):
    per_case: int = Field(3, gt=0)
    limit: int | None = Field(None, gt=0)
    """The most pairs in one round, or from one file."""
    max_fault_share: float = Field(0.3, gt=0, le=1)
    max_complexity: int = Field(50, gt=0)
    """Calls plus arguments, of the reference."""
    keep_easy: bool = False
    """Whether to keep a case that two or more replies tried, and all got right."""
    keep_unsolved: bool = False
    """Whether to keep one that none of them did. Its reference is the likeliest to be wrong."""
