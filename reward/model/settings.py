"""The `reward` section of the config."""

from importlib.util import find_spec
from typing import Literal

from pydantic import Field

from toolchat.records import Settings


class RewardSettings(Settings):
    backbone: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    max_length: int = Field(512, ge=32)
    batch_size: int = Field(16, gt=0)
    """Pairs in one step, over all ranks. The pairs of a case stay together, so a step may hold a few more."""
    learning_rate: float = Field(1e-4, gt=0)
    epochs: int = Field(1, gt=0)
    token_budget: int | None = Field(None, gt=0)
    """The network's tokens in one epoch. It gets the pairs that the evidence is least sure of."""
    margin: float = Field(0.0, ge=0)
    """The chosen reply should win by this many times its pair's gap."""
    lora_rank: int | None = Field(None, gt=0)
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    engine: Literal["auto", "deepspeed", "torch"] = "auto"
    zero_stage: Literal[0, 1, 2, 3] = 0
    ranks: int = Field(1, gt=0)
    """Processes on this machine. Under torchrun, its own count holds."""
    accumulation: int = Field(1, gt=0)
    """The parts that a rank cuts its share of a step into."""
    gradient_checkpointing: bool = False
    checkpoint_steps: int = Field(200, gt=0)


def deepspeed_is_installed() -> bool:
    return find_spec("deepspeed") is not None
