"""The `reward` section of the config."""

from importlib.util import find_spec
from typing import Literal

from pydantic import Field

from toolchat.records import Settings


class RewardSettings(Settings):
    backbone: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    max_length: int = Field(512, ge=32)
    batch_size: int = Field(8, gt=0)
    """Pairs in one step. The pairs of a case stay together, so a step may hold a few more."""
    learning_rate: float = Field(2e-4, gt=0)
    epochs: int = Field(1, gt=0)
    token_budget: int | None = Field(None, gt=0)
    """Cases are taken, in a seeded order, until one epoch has this many tokens."""
    engine: Literal["auto", "deepspeed", "torch"] = "auto"


def deepspeed_is_installed() -> bool:
    return find_spec("deepspeed") is not None
