"""The `grading` and `judge` sections of the config."""

from typing import Self

from pydantic import Field, model_validator

from toolchat.models.chat import ModelSettings
from toolchat.settings import Settings, Weight


class DimensionWeights(Settings):
    format: Weight = 1
    intent: Weight = 3
    planning: Weight = 2
    tool_selection: Weight = 3
    arguments: Weight = 3
    answer: Weight = 2
    cost: Weight = 1

    @model_validator(mode="after")
    def _require_a_weight_that_always_applies(self) -> Self:
        if not (self.format or self.intent or self.cost):
            raise ValueError("should give format, intent or cost a weight above 0, as every reply has those")
        return self


class GradingSettings(Settings):
    weights: DimensionWeights = DimensionWeights()
    """Each dimension's weight. One of `format`, `intent` and `cost` must be above 0."""
    entailment_model: str | None = Field("cross-encoder/nli-deberta-v3-xsmall", min_length=1)
    """An NLI cross-encoder that compares free text. With `null`, such replies are left undecided."""


class JudgeSettings(ModelSettings):
    temperature: float = Field(0, ge=0)
    """The judge is greedy by default."""
    explains: bool = True
    """Whether it gives a reason before each verdict. If not, a verdict in process takes one forward pass."""
