"""Text and JSON without given secrets, and addresses and commands as they may be shown."""

import json
import re
import shlex
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any, TypeVar, cast
from urllib.parse import quote

from pydantic import BaseModel

from toolchat.secrets.finding import in_addresses, is_plain, searchable_secrets

T = TypeVar("T")

MASK = "***"

_ADDRESS = re.compile(r"(?P<scheme>[\w+.:-]*//)(?:[^/?#]*@)?(?P<host>[^/?#]*)(?P<path>[^?#]*)")
_PROGRAM = re.compile(r"[^=:]+")
_HARMLESS_ARGUMENT = re.compile(
    r"""--[a-z-]+ | -[A-Za-z]                           # a flag with no value
      | (?:--[a-z-]+=)?\$\{(?:env:)?\w+\}               # a variable
      | [^=:-][^=:]*\.(?:py|[cm]?js|ts|jar|sh|rb|json)  # a script, or a file of servers
    """,
    re.VERBOSE,
)


class Redactor:
    """Masks secrets in text, JSON or a record, also where they are escaped as in JSON text or in a URL."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._spellings = searchable_secrets(
            spelling
            for secret in searchable_secrets(secrets)
            for spelling in (secret, json.dumps(secret)[1:-1], quote(secret, safe=""))
        )

    def __call__(self, value: T) -> T:
        """Return the value with each secret masked."""
        return cast(T, self._masked(value)) if self._spellings else value

    def _masked(self, value: Any) -> Any:
        if isinstance(value, BaseModel):
            return value.model_copy(update={name: self._masked(child) for name, child in value})
        if isinstance(value, dict):
            return {self._masked(key): self._masked(child) for key, child in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(self._masked, value))
        for spelling in self._spellings if isinstance(value, str) else ():
            value = value.replace(spelling, MASK)
        return value


def without_url_keys(text: str) -> str:
    """Return the text with the passwords and keys in its URLs masked."""
    return Redactor(in_addresses(text))(text)


def shown_url(url: str) -> str:
    """Return an address without its user, its query, and any step of its path that may be a key."""
    if not (address := _ADDRESS.match(url)):
        return MASK
    steps = (step if is_plain(step) else MASK for step in address["path"].split("/"))
    return address["scheme"] + address["host"] + "/".join(steps)


def shown_command(words: Sequence[str]) -> str:
    """Return a command up to its first argument that may be a key."""
    if not (words and _PROGRAM.fullmatch(words[0])):
        return MASK
    shown = [words[0], *takewhile(_HARMLESS_ARGUMENT.fullmatch, words[1:])]
    return shlex.join(shown) + (f" {MASK}" if len(shown) < len(words) else "")
