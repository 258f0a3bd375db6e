"""The `student` section of the config."""

from typing import ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from reward.model.settings import deepspeed_is_installed
from toolchat.errors import InputError
from toolchat.models.chat import ModelSettings
from toolchat.records import Split
from toolchat.settings import Settings, Share

_RATES = {"sft": 5e-4, "dpo": 5e-5, "grpo": 5e-5}
_EPISODE_GRPO_RATE = 1e-5
"""Low, as a precaution: a student that was trained at ten times this rate stopped making valid calls."""
_FULL_RATE_FACTOR = 0.1


class TrainSettings(Settings):
    method: Literal["sft", "dpo", "grpo"] = "sft"
    """The training method."""
    # New keys stay out of a dump at their defaults, since a finished stage's settings must compare equal.
    episodes: bool = Field(False, exclude_if=lambda is_on: not is_on)
    """Whether it learns from its own episodes in the environment, and not from the dialogues and pairs."""
    reward: Literal["rules", "model", "mix"] = "rules"
    """GRPO's reward: a grade by rules or an episode's checks, the reward model's score, or a mix of them."""
    model_weight: Share = Field(0.25, exclude_if=lambda weight: weight == 0.25)
    """The reward model's share of a `mix`."""
    generations: int = Field(4, ge=2)
    """Samples of each case under GRPO, or episodes of each task."""
    tasks: int | None = Field(None, gt=0, exclude_if=lambda count: count is None)
    """With `episodes`, the most training tasks that it plays. By default, all."""
    lora_rank: int | None = Field(16, gt=0)
    """Adapters on every linear layer. `null` trains every weight."""
    learning_rate: float | None = Field(None, gt=0)
    """By default 5e-4 for SFT, 1e-5 for GRPO on episodes, and otherwise 5e-5. A tenth without LoRA."""
    epochs: int = Field(1, gt=0)
    """Epochs in each round."""
    token_budget: int | None = Field(None, gt=0)
    """Caps the tokens of one epoch."""
    max_length: int = Field(4096, gt=0)
    """The most tokens in a row. Longer rows are left out."""
    batch_size: int = Field(4, gt=0)
    """Rows in one step, over all ranks."""
    ranks: int = Field(1, gt=0)
    """Training processes on this machine. Under torchrun, its count is used instead."""
    zero_stage: Literal[0, 1, 2, 3] = 2
    """DeepSpeed's ZeRO stage, on several ranks."""
    accumulation: int = Field(1, gt=0)
    """Gradient accumulation steps. On a CPU, one row to a micro-batch is fastest."""
    gradient_checkpointing: bool = False
    """Saves memory, for more time."""
    checkpoint_steps: int = Field(200, gt=0)
    """Steps between checkpoints."""

    ALWAYS_HASHED: ClassVar[str] = (
        "method reward generations lora_rank learning_rate epochs token_budget max_length batch_size "
        "ranks zero_stage accumulation gradient_checkpointing checkpoint_steps"
    )

    @property
    def rate(self) -> float:
        """Return the learning rate, or the method's default."""
        default = _EPISODE_GRPO_RATE if self.episodes and self.method == "grpo" else _RATES[self.method]
        return self.learning_rate or default * (1 if self.lora_rank else _FULL_RATE_FACTOR)

    @property
    def reward_model_weight(self) -> float:
        """Return the reward model's share of the reward, which is 0 unless the method is GRPO."""
        return {"rules": 0, "model": 1, "mix": self.model_weight}[self.reward] if self.method == "grpo" else 0

    def check_ranks(self, count: int) -> None:
        """Raise if this many ranks cannot share a batch evenly, or need DeepSpeed and it is missing."""
        if self.batch_size % (parts := count * self.accumulation):
            cause = f"it is {self.batch_size}, which {count} ranks cannot share"
            raise InputError("student.train.batch_size", cause, f"Use a multiple of {parts}.")
        if count > 1 and not deepspeed_is_installed():
            raise InputError(
                "student.train.ranks", "DeepSpeed is not installed", "Install it, or use one rank."
            )

    @model_validator(mode="after")
    def _check_accumulation(self) -> Self:
        if self.batch_size % self.accumulation:
            raise ValueError("should have a batch_size that is a multiple of accumulation")
        return self


class RespondentSettings(ModelSettings):
    """A model that answers cases."""

    model: str = Field("HuggingFaceTB/SmolLM2-135M-Instruct", min_length=1)
    """The default applies to students."""
    share: Share = 1.0
    """The share of cases that it answers."""
    samples: int = Field(1, gt=0)
    """Its replies to each of them. The first is always greedy."""

    ALWAYS_HASHED: ClassVar[str] = "share samples"

    def share_of(self, split: Split) -> float:
        """Return the share of this split's cases that it answers."""
        return self.share


class StudentSettings(RespondentSettings):
    train: TrainSettings | None = None
    """`{}` trains it in each round."""
    exam_share: Share | None = None
    """The share of held-out cases that it answers. By default all if it is trained, and otherwise `share`."""

    ALWAYS_HASHED: ClassVar[str] = "train exam_share"

    def share_of(self, split: Split) -> float:
        """Return the share of this split's cases that it answers."""
        if split == "train":
            return self.share
        return (1 if self.train else self.share) if self.exam_share is None else self.exam_share

    @model_validator(mode="after")
    def _check_is_local(self) -> Self:
        if self.train and (self.base_url or self.distilabel):
            raise ValueError("should run in process to be trained; list a served one in extra_students")
        return self


class TrainedStudent(StudentSettings):
    """A student with saved weights. The response cache keys on `digest`, so its folder may move."""

    folder: str
    digest: str

    @field_validator("cut_off_limit")
    @classmethod
    def _never_stop(cls, _: int | None) -> None:
        """Return no limit. If training has made a student ramble, it is not promoted, and the run goes on."""

    TRANSPORT: ClassVar[set[str]] = {*ModelSettings.TRANSPORT, "folder"}

    @property
    def source(self) -> str:
        """Return the folder that its weights are loaded from."""
        return self.folder
