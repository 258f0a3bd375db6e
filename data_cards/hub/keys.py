"""Likely real keys in a text: by their issuer's format, by their field's name, or as the user's own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from detect_secrets.filters.heuristic import is_potential_uuid

from toolchat.identity import content_id
from toolchat.secrets.finding import in_environment
from toolchat.secrets.issuers import issued_keys, looks_real

_NAMED = re.compile(
    r"""(?:(?:api[_ -]?key|secret(?:[_ ]?key)?|(?:access|auth|refresh)[_ -]?token|password)"""
    r"""[\\"']*(?:\s*[:=]| is)|\bbearer)\s*[\\"']*([\w+/.=-]{20,})""",
    re.IGNORECASE,
)


class Key(NamedTuple):
    kind: str
    text: str

    @property
    def fingerprint(self) -> str:
        return content_id(self.text)[:8]


class KeyFinder:
    def __init__(self) -> None:
        self._own = [Key(f"copy of ${name}", secret) for secret, name in in_environment().items()]

    def in_text(self, text: str, *, is_made_up: bool) -> Iterator[Key]:
        """The simulator fills a field such as `client_secret` at random, so there a name proves nothing."""
        yield from (key for key in self._own if key.text in text)
        yield from (Key(kind, key) for kind, key in issued_keys(text))
        for value in () if is_made_up else _NAMED.findall(text):
            if re.search(r"\d", value) and looks_real(value) and not is_potential_uuid(value):
                yield Key("secret, by its field's name", value)
