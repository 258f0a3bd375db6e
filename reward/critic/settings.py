"""The `critic` section of the config."""

from typing import ClassVar

from pydantic import Field

from toolchat.models.chat import ModelSettings


class CriticSettings(ModelSettings):
    model: str = Field("HuggingFaceTB/SmolLM2-360M-Instruct", min_length=1)
    """The model to train or evaluate as a critic."""
    temperature: float = Field(0.0, ge=0)
    """The temperature in evaluation. Training samples at 1."""
    steps: int = Field(100, gt=0)
    """The number of optimizer steps."""
    tasks_per_step: int = Field(2, gt=0)
    """The number of tasks in each step."""
    generations: int = Field(8, ge=2)
    """Critiques that are sampled for each task."""
    learning_rate: float = Field(1e-5, gt=0)
    """The peak learning rate."""
    lora_rank: int | None = Field(16, gt=0)
    """The rank of the LoRA adapters. `null` trains every weight."""

    ALWAYS_HASHED: ClassVar[str] = "steps tasks_per_step generations learning_rate lora_rank"
