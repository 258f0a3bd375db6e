"""The `evolve`, `stop` and `label` sections of the config."""

from typing import Self

from pydantic import Field, model_validator

from toolchat.records import Message
from toolchat.settings import Settings, Share


class Mix(Settings):
    """The most of a round's budget that each origin may take. Fresh dialogues take the rest."""

    seeds: Share = 0.10
    """The largest share of `dialogues` for tasks that the student always fails, carried over."""
    expansions: Share = 0.36
    """The largest share for new dialogues like those failures."""
    borderline: Share = 0.23
    """The largest share for those that it sometimes fails. Fresh ones take the rest."""

    @model_validator(mode="after")
    def _check_total_share(self) -> Self:
        if round(self.seeds + self.expansions + self.borderline, 6) > 1:
            raise ValueError("should have shares that add up to 1 or less")
        return self


class LabelCheckSettings(Settings):
    doubt: Share = 0.5
    """The reward model doubts a label below this probability."""
    doubt_of_words: Share = 0.25
    """The same for a label that makes no call. A right one has less evidence for it, and scores lower."""
    trust: Share = 0.95
    """It sets an executed label aside only for a prediction from this probability up."""

    @model_validator(mode="after")
    def _check_doubt_below_trust(self) -> Self:
        if max(self.doubt, self.doubt_of_words) >= self.trust:
            raise ValueError("should have a doubt below its trust")
        return self

    def doubt_threshold(self, reply: Message) -> float:
        """Return the probability below which the reward model doubts this reply."""
        return self.doubt if reply.calls else self.doubt_of_words


class EvolveSettings(Settings):
    probe_tasks: int | None = Field(None, ge=0)
    """The tasks that the student plays whole in each round. By default, `student.share` of them."""
    episodes: int = Field(3, gt=0)
    """How often it plays each of those."""
    replay: Share = 0.25
    """Under a token budget, the share of the student's dialogues that are not aimed at its failures."""
    probe_pairs: int | None = Field(None, gt=0)
    """The most training pairs that are searched for the reward model's failures. By default, all."""
    borderline: Share = 0.25
    """The share of a model's right replies that count as borderline: those that it is least sure of."""
    check: LabelCheckSettings = LabelCheckSettings()
    mix: Mix = Mix()
    per_failure: int = Field(4, gt=0, multiple_of=2)
    """The most expansions of one failure."""
    focus: float = Field(3.0, ge=0)
    """What always fails is planned `1 + focus` times as often as what never does."""
    edges: bool = False
    """Whether failures also weight the edges between tools. That has shown no gain."""


class StopSettings(Settings):
    patience: int | None = Field(3, gt=0)
    """The run ends after this many rounds with no gain on validation. `null` never ends it."""
    min_gain: Share = 0.002
    """A smaller gain in accuracy counts as none."""


class LabelSettings(LabelCheckSettings):
    trust: Share = 0.95
    """The reward model and the votes together decide a turn if they give one reply this probability."""
    samples: int = Field(5, gt=0)
    """The teacher's replies to each case."""
    temperature: float = Field(0.8, gt=0)
    """For those, whatever the teacher's own is. Greedy samples would agree on anything."""
    agreement: float = Field(0.8, gt=0.5, le=1)
    """The share of the samples that pass the checks which must agree."""
