"""Finds out whether a server has silently cut a long prompt, as Ollama does.

Such a server drops the oldest turns, and counts only the tokens that it kept. So the prompt is sent again,
with padding before its oldest turn. If the count does not move, that turn was never read."""

import json

from toolchat.records import Json

MIN_CHECKED_SIZE = 4096
"""In bytes. A shorter prompt fits in 2,048 tokens, the smallest context that servers start with."""
REMEDY = (
    "Give the server a longer context, and run the command again. "
    "For Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768."
)
_PADDING = "one two three four " * 16
_MIN_PADDING_TOKENS = 16


def prompt_size(body: Json) -> int:
    """Return the size in bytes of a body's messages and tools."""
    prompt = json.dumps([body["messages"], body.get("tools")], ensure_ascii=False)
    return len(prompt.encode(errors="replace"))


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
