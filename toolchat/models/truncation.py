"""Finds out whether a server has silently cut a long prompt, as Ollama does.

Such a server drops the oldest turns, and counts only the tokens that it kept. So the prompt is sent again,
with padding before its oldest turn. If the count does not move, that turn was never read."""

import json
import string

from toolchat.records import Json

MIN_CHECKED_SIZE = 1024
"""A smaller prompt fits in 2,048 tokens, the smallest context that servers start with."""
REMEDY = (
    "Give the server a longer context, and run the command again. "
    "For Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768."
)
_PROSE = f"{string.ascii_letters} ".encode()
_PADDING = "one two three four " * 16
_MIN_PADDING_TOKENS = 16


def prompt_size(body: Json) -> int:
    """Return a high estimate of the tokens in a body's messages and tools.

    Bytes would not do: a page of digits has four times the tokens of a page of prose."""
    prompt = json.dumps([body["messages"], body.get("tools")], ensure_ascii=False)
    encoded = prompt.encode(errors="replace")
    dense = len(encoded.translate(None, delete=_PROSE))
    return dense + (len(encoded) - dense) // 4


def padded(body: Json) -> Json:
    """Return the body with padding before its oldest turn. The system prompt is no turn: servers keep it."""
    rows = list(body["messages"])
    oldest = next((at for at, row in enumerate(rows) if row["role"] != "system"), 0)
    content = rows[oldest]["content"]
    padding = [{"type": "text", "text": _PADDING}] if isinstance(content, list) else _PADDING
    rows[oldest] = rows[oldest] | {"content": padding + content}
    return body | {"messages": rows}


def ignores_padding(plain_tokens: int, padded_tokens: int) -> bool:
    """Whether the counts are about equal. A drop means that only the padding took it over the limit."""
    return abs(padded_tokens - plain_tokens) < _MIN_PADDING_TOKENS
