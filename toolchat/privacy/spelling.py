"""A text in plain characters, and changes to it carried back into its own spelling."""

import html
import re
import unicodedata
from collections.abc import Iterable
from itertools import starmap
from urllib.parse import unquote

_RESPELLED = re.compile(
    r"""\\++(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt"'/])?"""
    r"|%(?:[2-7][0-9A-F]|0[9AD]|[CD][0-9A-F]%[89AB][0-9A-F]|E[0-9A-F](?:%[89AB][0-9A-F]){2})"
    r"|&(?:#[0-9]{1,7}|#x[0-9a-fA-F]{1,6}|[A-Za-z]{2,8});"
    r"|(?![0-9])\d|[\xa0\xad\u2000-\u2015\u2019\u202a-\u202f\u2060\u2212\u3000\ufeff\uff01-\uff5e]"
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_BY_CATEGORY = {"Cf": "", "Zs": " ", "Pd": "-", "Sm": "-", "Pf": "'"}


class PlainText:
    """A text without escapes, entities, wide or invisible characters, odd spaces or foreign digits."""

    def __init__(self, source: str) -> None:
        self._source = source
        parts: list[str] = []
        self._offsets: list[tuple[int, int]] = []
        """Each plain character's span in the source. It is empty if they are the same."""
        done = 0
        for found in _RESPELLED.finditer(source):
            plain = _plain_character(found[0])
            if len(plain) <= 1 and plain != found[0]:
                parts += source[done : found.start()], plain
                self._offsets += ((at, at + 1) for at in range(done, found.start()))
                self._offsets += [found.span()] * len(plain)
                done = found.end()
        self.text = "".join([*parts, source[done:]])
        self._offsets += ((at, at + 1) for at in range(done, len(source))) if done else ()

    def replaced(self, changes: Iterable[tuple[int, int, str]]) -> str:
        """Return the source with spans of `text` replaced. They must be in order, and not overlap."""
        edits: list[tuple[int, int, str]] = []
        for start, end, new in changes:
            if len(new) == end - start:  # Its punctuation then keeps its own spelling.
                edits += ((at, at + 1, char) for at, char in enumerate(new, start) if char != self.text[at])
            else:
                edits.append((start, end, new))
        return replace_spans(self._source, starmap(self._edit_in_source, edits) if self._offsets else edits)

    def _edit_in_source(self, start: int, end: int, new: str) -> tuple[int, int, str]:
        """Translate an edit of the plain text into the same edit of the source."""
        start, end = self._offsets[start][0], self._offsets[end - 1][1]
        old = self._source[start:end]
        if len(old) == len(new) == 1 and (old + new).isdecimal():  # A digit keeps its script.
            new = chr(ord(old) - int(old) + int(new))
        return start, end, new


def replace_spans(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """Return a text with spans replaced. They must be in order, and not overlap."""
    parts: list[str] = []
    done = 0
    for start, end, new in changes:
        parts += text[done:start], new
        done = end
    return "".join([*parts, text[done:]])


def _plain_character(written: str) -> str:
    """Return the plain character that an escape, an entity or an unusual character stands for."""
    if written[0] == "\\":
        escape = written.lstrip("\\")
        char = chr(int(escape[1:], 16)) if escape[1:] else _ESCAPES.get(escape, escape or written)
    else:
        char = html.unescape(unquote(written))
    if len(char) != 1 or char.isascii():
        return char
    if char.isdecimal():
        return str(int(char))
    if "\uff01" <= char <= "\uff5e":
        return unicodedata.normalize("NFKC", char)
    if unicodedata.category(char) == "Cs":  # Half of an escaped pair.
        return " "
    return _BY_CATEGORY.get(unicodedata.category(char), char)
