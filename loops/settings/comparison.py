"""The `compare` section of the config."""

from pydantic import Field

from toolchat.settings import Settings


class CompareSettings(Settings):
    max_tokens: int = Field(2048, gt=0)
    """Of a reply, for a model that is named as `--model`. The config's own models keep their limits."""
    max_prompt_tokens: int = Field(32768, gt=0)
    """The same, of a prompt in process."""
