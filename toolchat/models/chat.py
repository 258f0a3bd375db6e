"""What a chat model is given, and what it gives back."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Literal, Protocol
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from toolchat.formats.fields import decode_if_json
from toolchat.formats.replies import render_reply
from toolchat.models.spending import Price, Usage
from toolchat.records import Json, Message, Record, Tool
from toolchat.settings import Settings

_CHARACTERS_PER_TOKEN = 4
LIMIT_KEYS = ("max_completion_tokens", "max_tokens")
"""The names of a reply's token limit in a request to a server."""

GREETING = (Message(role="user", content="Hello"),)
PING = Tool(name="ping", description="Ping a host.", parameters={"type": "object", "properties": {}})
"""A prompt and a tool that no model has cause to refuse."""


class DistilabelSettings(Settings):
    llm: str
    """A class of `distilabel.models`, or the dotted path to any subclass of its `LLM`."""
    init: Json = {}
    generate: Json = {}

    ALWAYS_HASHED: ClassVar[str] = "init generate"

    @field_validator("init")
    @classmethod
    def _refuse_keys(cls, init: Json) -> Json:
        if init.keys() & {"api_key", "token"}:
            raise ValueError("should hold no key, since the config is saved; the LLM reads its own variable")
        return init


class ModelSettings(Settings):
    model: str = Field(min_length=1)
    """A Hub id or a folder, run in this process; or, with `base_url`, the server's name for it."""
    base_url: str | list[str] | None = None
    """An OpenAI-compatible server, such as `http://localhost:8000/v1`, or several that share the work."""
    distilabel: DistilabelSettings | None = None
    """A distilabel `LLM` to ask instead. `model` then only names it in records."""
    temperature: float = Field(0.7, ge=0)
    """0 is greedy."""
    max_tokens: int = Field(256, gt=0)
    """A reply that this cuts off is dropped, not counted as a mistake."""
    cut_off_limit: int | None = Field(12, gt=0)
    """The work stops if this many replies are cut off before any is whole. `null` lets it go on."""
    max_prompt_tokens: int = Field(4096, gt=0)
    """In process, a longer prompt has its tools abridged, and is dropped if that is not enough."""
    int8: bool | None = None
    """In process, on a CPU. By default it is on from a billion parameters, unless `bf16` applies."""
    bf16: bool = False
    """In process, on a CPU that has it. In this or in `int8`, a reply may depend on its batch."""
    extra_body: Json = {}
    """Added to each request, and left out of cards. In process, only its `chat_template_kwargs` is used."""
    batch_size: int = Field(16, gt=0)
    """In process, the most replies that are written at once."""
    concurrency: int = Field(16, gt=0)
    """Requests in flight, over all servers."""
    timeout: float = Field(120, gt=0)
    """Seconds for one try of a request to `base_url`, from connecting to the reply's last byte."""
    retries: int = Field(3, ge=0)
    """Further tries of one that failed."""
    api_key_env: str = "OPENAI_API_KEY"
    """The variable that holds the key. The key reaches no file or log."""
    price: Price | None = None
    """Of a million tokens, as `{input: 0.15, output: 0.6}`."""

    TRANSPORT: ClassVar[set[str]] = {
        "cut_off_limit",
        "base_url",
        "batch_size",
        "concurrency",
        "timeout",
        "retries",
        "api_key_env",
        "price",
    }
    """These change how a reply is fetched, not what it says, so a run may resume with new values."""

    ALWAYS_HASHED: ClassVar[str] = "model distilabel temperature max_tokens max_prompt_tokens bf16 extra_body"

    @property
    def source(self) -> str:
        """Return the Hub id or folder from which the weights are loaded in process."""
        return self.model

    def for_cache_keys(self) -> "ModelSettings":
        """Return the settings that the keys of its cached replies are made from."""
        return self

    @property
    def base_urls(self) -> list[str]:
        return [self.base_url] if isinstance(self.base_url, str) else self.base_url or []

    @property
    def extra_limit_key(self) -> str | None:
        """Return the key under which `extra_body` gives a server a token limit of its own, or None."""
        given = (key for key in LIMIT_KEYS if key in self.extra_body)
        return next(given, None) if self.base_url else None

    @field_validator("base_url", mode="before")
    @classmethod
    def _check_base_urls(cls, urls: Any) -> Any:
        if isinstance(urls, list) and urls:
            return list(dict.fromkeys(map(_check_base_url, urls)))
        return None if urls is None else _check_base_url(urls)


def _check_base_url(url: Any) -> str:
    """Return the URL without a trailing slash. Refuse one that is not HTTP, or may hold a key."""
    parts = urlsplit(url if isinstance(url, str) else "")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should look like http://localhost:8000/v1")
    if parts.username or parts.password or parts.query:
        raise ValueError("should hold no key or query; name the key's variable in api_key_env")
    return str(url.rstrip("/"))


def estimate_tokens(text: str) -> int:
    """Return a rough token count from the text's length, for a backend that gives none."""
    return math.ceil(len(text) / _CHARACTERS_PER_TOKEN)


class Request(Record):
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    seed: int = 0
    json_schema: Json | None = None
    """Of the reply. A backend that can constrains its decoding to it, and the others ignore it."""
    wants_log_prob: bool = False
    choices: tuple[str, ...] = ()
    """The reply is one of these short answers. A backend that can gives the probability of each."""

    ALWAYS_HASHED: ClassVar[str] = "tools seed json_schema wants_log_prob"


class Completion(Record):
    message: Message
    cut_off: bool = False
    log_prob: float | None = None
    """The mean over its tokens. None unless it was asked for, and the backend tells."""
    choice_probabilities: tuple[float, ...] | None = None
    """In the order of the request's `choices`, summing to 1. None if the backend does not tell."""
    usage: Usage = Usage()


Blame = Literal["request", "server", "unknown"]


class RequestFailure(Record):
    """A request that got no reply. Within a command it was refused for its content, and costs one row."""

    reason: str
    blame: Blame = "request"
    usage: Usage = Usage()
    """A reply that a filter ended is still paid for."""


ChatResult = Completion | RequestFailure


def whole_reply(result: ChatResult) -> Message | None:
    """Return the reply, or None if the request failed or the token limit cut it off."""
    return result.message if isinstance(result, Completion) and not result.cut_off else None


def json_in(result: ChatResult) -> Any:
    """Return the JSON object or list in a reply's text, or None if it has no whole one."""
    if not (reply := whole_reply(result)):
        return None
    text = render_reply(reply) if reply.malformed else reply.content
    start = min((at for at in map(text.find, "{[") if at >= 0), default=0)
    value = decode_if_json(text[start : max(map(text.rfind, "}]")) + 1])
    return value if isinstance(value, dict | list) else None


class ChatModel(Protocol):
    settings: ModelSettings

    def complete(
        self, requests: Sequence[Request], may_start: Callable[[int], bool]
    ) -> Iterator[tuple[int, ChatResult]]:
        """Yield each request's position and result once it is known. Start only what `may_start`."""

    def close(self) -> None:
        """Free the weights or connections."""
