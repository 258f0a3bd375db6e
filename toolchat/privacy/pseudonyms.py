"""The replacements within one dialogue that is still being written, which can be undone for a real call."""

import re
from typing import Any

from toolchat.formats.dialogues.conversation import as_text
from toolchat.formats.fields import decode_if_json
from toolchat.privacy.kinds import PHONE_DIGITS, PersonalDataKind
from toolchat.privacy.replacing import Replacer
from toolchat.privacy.scrubbing import Scrubber
from toolchat.privacy.surrogates import Surrogates
from toolchat.records import Call, Message, Tool
from toolchat.schemas import leaves, map_leaves

_WORD = re.compile(r"[^\W\d_]{2,}")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Pseudonyms:
    def __init__(self, scrubber: Scrubber, dialogue: str) -> None:
        self._scrubber, self._surrogates = scrubber, _ReversibleSurrogates(dialogue)
        self._found: dict[str, PersonalDataKind] = {}
        self._own_values: set[str] = set()

    def scrub(self, result: Any, tool: Tool, call: Call) -> Any:
        """Return a call's result with its personal data replaced, as it was in earlier results.

        A value that the dialogue has itself given to a call stays, so that the result agrees with the call.
        """
        self._own_values |= {str(value) for _, value in leaves(call.arguments)}
        message = Message(role="tool", content=as_text(result))
        for text, kind in self._scrubber.find([message], [tool]).items():
            if text not in self._own_values:
                self._found.setdefault(text, kind)
        content = Replacer(self._found, self._surrogates).message(message).content if self._found else None
        if content in (None, message.content):
            return result
        return content if isinstance(result, str) else decode_if_json(content)

    def restore(self, call: Call) -> Call:
        """Return the call with the real values in the place of their substitutes."""
        return Call(name=call.name, arguments=map_leaves(call.arguments, self._restore_scalar))

    def _restore_scalar(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._surrogates.undo(value)
        if type(value) in (int, float):
            real = decode_if_json(self._surrogates.undo(str(value)))
            return real if type(real) is type(value) else value
        return value


class _ReversibleSurrogates(Surrogates):
    def __init__(self, salt: str) -> None:
        super().__init__(salt)
        self._originals: dict[str, str] = {}
        """By substitute, as each was written."""
        self._numbers: dict[str, str] = {}
        """The same for long numbers, without the punctuation, which a call may write in its own way."""

    def of(self, kind: PersonalDataKind, text: str) -> str:
        """Return the substitute for a real value, and remember how to undo it."""
        substitute = super().of(kind, text)
        self._originals[substitute] = text
        if kind == "name":  # A call may take a first name and a last name apart.
            self._originals |= zip(_WORD.findall(substitute), _WORD.findall(text), strict=False)
        if kind in ("phone", "card", "iban"):
            start = -PHONE_DIGITS if kind == "phone" else 0
            made_up, real = (
                "".join(_LETTER_OR_DIGIT.findall(number)[start:]) for number in (substitute, text)
            )
            if len(made_up) == len(real) >= PHONE_DIGITS:
                self._numbers[made_up] = real
        return substitute

    def undo(self, text: str) -> str:
        """Return the text with each substitute replaced by its real value."""
        for substitute, original in self._originals.items():
            if text.casefold() == substitute.casefold():
                return self._originals.get(text, original)
        written = sorted(self._originals, key=len, reverse=True)
        patterns = [
            *(rf"(?<!\w){re.escape(substitute)}(?!\w)" for substitute in written),
            *("[ .-]?".join(number) + r"(?!\w)" for number in self._numbers),
        ]
        return re.sub("|".join(patterns), self._original_of, text) if patterns else text

    def _original_of(self, found: re.Match[str]) -> str:
        """Return the real value for a matched substitute, in the same punctuation."""
        if found[0] in self._originals:
            return self._originals[found[0]]
        characters = iter(self._numbers["".join(_LETTER_OR_DIGIT.findall(found[0]))])
        return _LETTER_OR_DIGIT.sub(lambda _: next(characters), found[0])
