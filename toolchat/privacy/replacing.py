"""Messages with known values replaced by their surrogates."""

import json
import re
from typing import Any

from toolchat.formats.fields import unquoted
from toolchat.privacy.kinds import Kind, kind_of_field
from toolchat.privacy.surrogates import PHONE_DIGITS, Surrogates
from toolchat.records import Call, MalformedCall, Message

_NAME_PART = re.compile(r"[^\W\d_]{2,}")
_LATIN = "[0-9A-Za-z\u00c0-\u024f]"
"""Some other scripts put no space after a name."""
_MAX_SHORT = 3


class Replacer:
    def __init__(self, kinds: dict[str, Kind], surrogates: Surrogates) -> None:
        self._kinds, self._surrogates = kinds, surrogates
        parts = [part for text, kind in kinds.items() if kind == "name" for part in _NAME_PART.findall(text)]
        # Alone and in small letters, "Will" or "Mark" is more likely a word than a person.
        spellings = {each for part in parts for each in (part.title(), part.upper())}
        patterns: dict[str, tuple[str, Kind]] = {each: (re.escape(each), "name") for each in spellings}
        if parts:
            any_part = "|".join(map(re.escape, parts))
            patterns[" ".join(parts) + " "] = (f"(?i:(?:{any_part})(?: (?:{any_part}))+)", "name")
        patterns |= {text: (_in_any_notation(text, kind), kind) for text, kind in kinds.items()}
        longest_first = [patterns[text] for text in sorted(patterns, key=lambda text: (-len(text), text))]
        self._order = [kind for _, kind in longest_first]
        either = "|".join(f"({each})" for each, _ in longest_first)
        self._pattern = re.compile(f"(?<!{_LATIN})(?:{either})(?!{_LATIN})")

    def message(self, message: Message) -> Message:
        data = data_of(message)
        if data is None:
            content = self._text(message.content)
        else:
            changed = self._data(data)
            content = message.content if changed == data else json.dumps(changed, ensure_ascii=False)
        return message.model_copy(
            update={
                "content": content,
                "reasoning": self._text(message.reasoning),
                "name": message.name and self._text(message.name),
                "calls": tuple(
                    Call(name=each.name, arguments=self._data(each.arguments)) for each in message.calls
                ),
                "malformed": tuple(
                    MalformedCall(raw=self._text(each.raw), reason=self._text(each.reason))
                    for each in message.malformed
                ),
            }
        )

    def _text(self, text: str) -> str:
        return self._pattern.sub(
            lambda found: self._surrogates.of(self._order[(found.lastindex or 1) - 1], found[0]), text
        )

    def _data(self, value: Any, name: str = "") -> Any:
        """A short number changes only in a field that is named for personal data, so amounts stay."""
        if isinstance(value, dict):
            return {
                self._text(key) if "@" in key else key: self._data(child, key) for key, child in value.items()
            }
        if isinstance(value, list):
            return [self._data(child, name) for child in value]
        if type(value) not in (str, int):
            return value
        text, is_number = str(value), type(value) is int
        if text in self._kinds and kind_of_field(name):
            text = self._surrogates.of(self._kinds[text], text)
        elif not is_number or len(text) >= PHONE_DIGITS:
            text = self._text(text)
        return int(text) if is_number else text


def data_of(message: Message) -> Any:
    """A result is read as data, since JSON may escape any letter."""
    data = unquoted(message.content) if message.role == "tool" else None
    return data if isinstance(data, dict | list) else None


def _in_any_notation(text: str, kind: Kind) -> str:
    if kind == "phone" and len(digits := re.sub(r"\D", "", text)) >= PHONE_DIGITS:
        return rf"\d*{'[ .-]?'.join(digits[-PHONE_DIGITS:])}"
    if kind in ("card", "iban"):
        return "[ -]?".join(re.sub(r"[ -]", "", text))
    if text.isdecimal() and len(text) < PHONE_DIGITS and kind != "own":  # It is no part of an id or a price.
        return rf"(?<![-#$€£.]){text}(?![.,]\d)" if len(text) > _MAX_SHORT else "(?!)"
    return re.escape(text) if kind == "name" and " " not in text else f"(?i:{re.escape(text)})"
