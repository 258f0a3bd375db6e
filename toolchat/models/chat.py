"""What a chat model is given, and what it gives back."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Protocol
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from toolchat.records import Json, Message, Record, Settings, Tool


class ModelSettings(Settings):
    model: str = Field(min_length=1)
    """A Hub id or a folder, run in this process; or, with `base_url`, the server's name for it."""
    base_url: str | None = None
    temperature: float = Field(0.7, ge=0)
    max_tokens: int = Field(256, gt=0)
    max_prompt_tokens: int = Field(4096, gt=0)
    """In process, a longer prompt has its tools abridged, and fails if that is not enough."""
    extra_body: Json = {}
    batch_size: int = Field(16, gt=0)
    concurrency: int = Field(16, gt=0)
    timeout: float = Field(120, gt=0)
    retries: int = Field(3, ge=0)
    api_key_env: str = "OPENAI_API_KEY"

    TRANSPORT: ClassVar[set[str]] = {
        "base_url",
        "batch_size",
        "concurrency",
        "timeout",
        "retries",
        "api_key_env",
    }
    """These change how a reply is fetched, not what it says, so a run may resume with new values."""

    @field_validator("base_url")
    @classmethod
    def _is_plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("should look like http://localhost:8000/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("should hold no key or query; name the key's variable in api_key_env")
        return url.rstrip("/")


class Request(Record):
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    seed: int = 0


class Completion(Record):
    message: Message
    cut_off: bool = False


class Failure(Record):
    """One request failed. It costs one row."""

    reason: str


Outcome = Completion | Failure


class ChatModel(Protocol):
    def complete(self, requests: Sequence[Request]) -> Iterator[tuple[int, Outcome]]:
        """Yield each request's position and outcome, as soon as it is known."""
