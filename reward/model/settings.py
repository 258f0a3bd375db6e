"""The `reward` section of the config."""

from importlib.util import find_spec
from typing import Literal

from pydantic import Field

from toolchat.settings import Settings


class RewardSettings(Settings):
    backbone: str = "sentence-transformers/all-MiniLM-L6-v2"
    """An embedder, encoder or decoder, as a Hub id or folder; or a reward model to train further."""
    max_length: int = Field(512, ge=32)
    """The input limit in tokens. Context is cut to fit, and the reply never."""
    batch_size: int = Field(16, gt=0)
    """Pairs in one step, over all ranks. The pairs of a case stay together, so a step may hold a few more."""
    learning_rate: float | None = Field(None, gt=0)
    """By default 1e-5 for an embedder, and otherwise 1e-4. Large models trained in full want far less."""
    epochs: int = Field(1, gt=0)
    """Passes over the pairs in each round."""
    token_budget: int | None = Field(None, gt=0)
    """Caps the network's tokens in one epoch. It gets the pairs that the evidence is least sure of."""
    margin: float = Field(0.0, ge=0)
    """The chosen reply should win by this many times its pair's `gap`, or `margin`."""
    lora_rank: int | None = Field(None, gt=0)
    """Trains adapters on every linear layer, and merges them at the end."""
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """`auto` is bf16 where the hardware has it. A GPU scores as the model was trained, and a CPU in fp32."""
    engine: Literal["auto", "deepspeed", "torch"] = "auto"
    """`auto` is DeepSpeed where it is installed. Elsewhere the run says that it uses torch."""
    zero_stage: Literal[0, 1, 2, 3] = 0
    """DeepSpeed's ZeRO stage."""
    ranks: int = Field(1, gt=0)
    """Training processes on this machine. Under torchrun, its own count is used."""
    accumulation: int = Field(1, gt=0)
    """Micro-batches for each rank in a step. More save memory, and do not change the step."""
    gradient_checkpointing: bool = False
    """Saves memory at the cost of time."""
    checkpoint_steps: int = Field(200, gt=0)
    """Steps between checkpoints."""


def deepspeed_is_installed() -> bool:
    return find_spec("deepspeed") is not None
