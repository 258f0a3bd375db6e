"""gpt-oss's harmony format, whose headers name a channel and perhaps a tool, in either order."""

import re
from collections.abc import Collection

from toolchat.formats.calls.python import NAME

TURN_START = r"(?:\A|<\|start\|>assistant )"
"""A reply's first header began in the prompt. Later ones are whole."""

_CONTENT_TYPE = r"(?: ?<\|constrain\|>\w++| (?!to=)\w++)?"
_REST = r"[^{\n]{0,60}"
HEADERS = (
    rf"(?:<\|start\|>assistant)?<\|channel\|>\w++{_CONTENT_TYPE} to=(?:functions\.)?(?P<after>{NAME}){_REST}",
    rf"{TURN_START}to=(?:functions\.)?(?P<before>{NAME}){_CONTENT_TYPE} ?<\|channel\|>{_REST}",
)

_CHANNEL = "analysis|commentary|final"
_OPENS_STRIPPED = re.compile(
    rf"(?:assistant ?)?(?:(?:{_CHANNEL})[A-Z]|(?:(?:{_CHANNEL}) )?to=\w)|"
    rf"(?:{_CHANNEL}).*?assistant(?:{_CHANNEL}| to=)",
    re.DOTALL,
)
_NEXT_MESSAGE = re.compile(rf"assistant(?={_CHANNEL}| to=)")
_STRIPPED_CALL = re.compile(
    rf"(?:(?:{_CHANNEL})(?: json)?)? ?to=(?:functions\.)?({NAME})(?: ?\w++){{0,2}}\s*+"
)
_RUN_ON = re.compile(rf"(?:{_CHANNEL})?(?:json|code)?\Z")
_STRIPPED_WORDS = re.compile(rf"({_CHANNEL})?(.*)", re.DOTALL)


def with_special_tokens(text: str, offered: Collection[str]) -> str:
    """Return a reply that was decoded without its special tokens, with them. Any other is left as it is."""
    if "<|" in text or not _OPENS_STRIPPED.match(text):
        return text
    messages = (_restored(message, offered) for message in _NEXT_MESSAGE.split(text) if message)
    return "<|end|><|start|>assistant".join(messages)


def _restored(message: str, offered: Collection[str]) -> str:
    if call := _STRIPPED_CALL.match(message):
        # The channel and the content type may follow the name with nothing in between.
        name = call[1] if call[1] in offered else _RUN_ON.sub("", call[1], count=1) or call[1]
        return f"<|channel|>commentary to={name}<|message|>{message[call.end() :]}"
    return _STRIPPED_WORDS.sub(
        lambda said: f"<|channel|>{said[1] or 'final'}<|message|>{said[2]}", message, 1
    )
