"""The `experience` section of the config."""

from pydantic import Field

from toolchat.settings import Settings, Share


class ExperienceSettings(Settings):
    tools: int = Field(0, ge=0)
    """How many of the weakest tools are explored in each round. Exploring has shown no gain, so it is off."""
    trials: int = Field(2, gt=0)
    """Requests for each of them."""
    tries: int = Field(3, gt=0)
    """Tries at each request."""
    per_tool: int = Field(5, gt=0)
    """The most solved examples kept for each tool."""
    shown: int = Field(3, ge=0)
    """Examples in a prompt."""
    min_similarity: Share = 0.5
    """The least similarity between the request and an example in its prompt."""
    adequate: Share = 0.9
    """A cheaper tool is preferred if it serves this share of the calls that the costlier one does."""


class SolveSettings(Settings):
    samples: int = Field(5, gt=0)
    """Replies that `toolhone solve` draws for each request."""
    temperature: float = Field(0.7, ge=0)
    """The temperature of those samples."""
    own_knowledge: bool = True
    """Whether a look-up may be skipped where the model knows the answer."""
    agreement: float = Field(0.8, gt=0.5, le=1)
    """A look-up is skipped if this share of the samples give the same answer without tools."""
