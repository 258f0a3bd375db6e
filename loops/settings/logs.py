"""The `label` section of the config."""

from pydantic import Field

from loops.settings.evolution import LabelCheckSettings


class LabelSettings(LabelCheckSettings):
    samples: int = Field(5, gt=0)
    """The teacher's replies to each case."""
    temperature: float = Field(0.8, gt=0)
    """For those, whatever the teacher's own is. Greedy samples would agree on anything."""
    agreement: float = Field(0.8, gt=0.5, le=1)
    """The share of the samples that pass the checks which must agree."""
