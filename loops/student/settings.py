"""The `student` section of the config."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from reward.model.settings import deepspeed_is_installed
from synth.settings import Share
from toolchat.errors import InputError
from toolchat.models.chat import ModelSettings
from toolchat.records import Settings, Split

_RATES = {"sft": 5e-4, "dpo": 5e-5, "grpo": 5e-5}
_FULL_RATE_FACTOR = 0.1


class Teaching(Settings):
    method: Literal["sft", "dpo", "grpo"] = "sft"
    reward: Literal["rules", "model"] = "rules"
    """GRPO's."""
    generations: int = Field(4, ge=2)
    """GRPO's samples for each case."""
    lora_rank: int | None = Field(16, gt=0)
    learning_rate: float | None = Field(None, gt=0)
    epochs: int = Field(1, gt=0)
    token_budget: int | None = Field(None, gt=0)
    max_length: int = Field(4096, gt=0)
    batch_size: int = Field(4, gt=0)
    """Rows in one step, over all ranks."""
    ranks: int = Field(1, gt=0)
    """Processes on this machine. Under torchrun, its own count holds."""
    zero_stage: Literal[0, 1, 2, 3] = 2
    """DeepSpeed's, on several ranks."""
    accumulation: int = Field(1, gt=0)
    gradient_checkpointing: bool = False
    checkpoint_steps: int = Field(200, gt=0)

    @property
    def rate(self) -> float:
        return self.learning_rate or _RATES[self.method] * (1 if self.lora_rank else _FULL_RATE_FACTOR)

    def check_ranks(self, count: int) -> None:
        if self.batch_size % (parts := count * self.accumulation):
            cause = f"it is {self.batch_size}, which {count} ranks cannot share"
            raise InputError("student.train.batch_size", cause, f"Use a multiple of {parts}.")
        if count > 1 and not deepspeed_is_installed():
            raise InputError(
                "student.train.ranks", "DeepSpeed is not installed", "Install it, or use one rank."
            )

    @model_validator(mode="after")
    def _cuts_evenly(self) -> Self:
        if self.batch_size % self.accumulation:
            raise ValueError("should have a batch_size that is a multiple of accumulation")
        return self


class RespondentSettings(ModelSettings):
    """A model that answers cases."""

    model: str = Field("HuggingFaceTB/SmolLM2-135M-Instruct", min_length=1)
    share: Share = 1.0
    """The share of cases that it answers."""
    samples: int = Field(1, gt=0)
    """Its replies to each of them."""

    def share_of(self, split: Split) -> float:
        return self.share


class StudentSettings(RespondentSettings):
    train: Teaching | None = None
    exam_share: Share | None = None
    """Of the held-out cases. By default all of them if it is trained, and otherwise `share`."""

    def share_of(self, split: Split) -> float:
        if split == "train":
            return self.share
        return (1 if self.train else self.share) if self.exam_share is None else self.exam_share

    @model_validator(mode="after")
    def _has_weights_to_train(self) -> Self:
        if self.train and (self.base_url or self.distilabel):
            raise ValueError("should run in process to be trained; list a served one in extra_students")
        return self


class TrainedStudent(StudentSettings):
    """Records know it by its `model`, and journals by its `digest`, wherever its run folder lies."""

    folder: str
    digest: str

    TRANSPORT: ClassVar[set[str]] = {*ModelSettings.TRANSPORT, "folder"}

    @property
    def source(self) -> str:
        return self.folder
