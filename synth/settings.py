"""The `seeds`, `plan`, `writer` and `verify` sections of the config."""

from typing import Annotated

from pydantic import Field, field_validator

from toolchat.models.chat import ModelSettings
from toolchat.records import Action, Settings

Share = Annotated[float, Field(ge=0, le=1)]


class SeedSettings(Settings):
    per_round: int | None = Field(None, ge=0)
    """The most seed dialogues that join one round. With None, all of them join the first."""
    lend: Share = 0.5
    """How often a planned dialogue takes the seeds' values or wording, where they have any that fit."""


class PlanSettings(Settings):
    tools_per_dialogue: int = Field(4, ge=2)
    actions: dict[Action, Annotated[float, Field(ge=0)]] = {
        "call": 0.5,
        "ask": 0.15,
        "refuse": 0.15,
        "confirm": 0.1,
        "answer": 0.1,
    }
    """The weight of each action at a dialogue's first turn. One that is left out is never planned."""
    parallel: Share = 0.25
    """The share of look-up requests that ask for two things at once."""

    @field_validator("actions")
    @classmethod
    def _has_an_action(cls, actions: dict[Action, float]) -> dict[Action, float]:
        if not any(actions.values()):
            raise ValueError("should give some action a weight above 0")
        return actions


class WriterSettings(ModelSettings):
    model: str = Field("HuggingFaceTB/SmolLM2-360M-Instruct", min_length=1)
    share: Share = 1.0
    """The share of requests that this model words. The phrasing writer words the rest."""


class VerifySettings(Settings):
    min_confidence: Share = 0.35
    """A model's wording is dropped if the reward model gives its label a lower chance than this."""
