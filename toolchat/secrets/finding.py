"""What counts as a credential: by its name, by its place in a command or an address, or by its look."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import filterfalse, pairwise
from typing import Any
from urllib.parse import unquote

from toolchat.schemas import leaves
from toolchat.text.words import spaced

MIN_LENGTH = 6
"""A shorter value cannot be told from ordinary text."""

_MIN_PIN_LENGTH, _MIN_KEY_LENGTH, _MIN_VARIABLE_LENGTH = 3, 8, 12
_CREDENTIAL_NAME = re.compile(
    r"""(?:
        (?:api|access|account|admin|app|application|auth|client|consumer|developer|encryption|functions?
           |license|master|private|secret|service|signing|subscription|user)\ ?keys?(?:\ id)?
      | token | secrets? | pass\ ?(?:word|wd|phrase|code) | credentials? | authori[sz]ation
      | \b(?:pwd|pw|pass|pat|pin|creds|bearer|jwt|dsn|cookie|appid|connection\ string)
    )(?:\ ?\d+|\ value|\ header|\ json|\ b64|\ base64)?$""",
    re.VERBOSE,
)
_SUSPECT_WORD = re.compile(
    r"\b(?:(?!wc)[a-z]*keys?|token|secret|password|o?auth|authentication|sig|signature|hmac|session"
    r"|access code)\b"
)
_NAMES_A_PROPERTY = re.compile(
    r"\b(?:path|file|dir|name|type|sock|env|length|parallelism"
    r"|limit|count|size|budget|timeout|ttl|algorithm|method|address)$"
)
_NAMES_ANOTHER_THING = re.compile(
    r"^(?:include|with|use|has|require) |\b(?:page|next|eos|bos|pad|stop|per|from|to|base|quote) token$"
)
"""A switch, or the token of a page, a text or a currency."""
_SYMBOL = re.compile(r"[A-Z]{2,5}")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{0,15}|[A-Z]{1,5}|[a-z]{0,6}\d{1,4}[A-Za-z]{0,2}|v\d+[a-z]{0,5}\d?")
_USER = re.compile(r"://([^/\s?#]+)@")
_URL = re.compile(r"://[^\s\"'<>)]+")
_ASSIGNMENT = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]++)["']?(?:=|:\ ?)["']?
        (?=(?:(?i:bearer|basic|token)\ )?(?P<value>[^\s&"',;}]{1,4096}))""",
    re.VERBOSE,
)
_LOGIN = re.compile(
    r"""\b(?: curl(?:\ -\w+|\ [A-Z]+|\ \w+://\S+){0,8}\ (?:-u|--user)\ [^\s:]++:
            | (?:login|sshpass)(?:\ [\w-]++\.\S+)?(?:\ (?:-u|--username)\ \S+)?\ -p[ ]
            | login\ (?=\w{0,40}\d)(?=\w{20})
        )["']?([^\s"']+)""",
    re.VERBOSE,
)
"""No name marks these: `curl -u USER:PASSWORD`, `docker login -p PASSWORD`, `wandb login KEY`."""


@lru_cache(maxsize=2**14)
def is_credential_name(name: str) -> bool:
    """Return whether a field, header, flag or variable of this name holds a credential."""
    words = spaced(name)
    return bool(_CREDENTIAL_NAME.search(words)) and not _NAMES_ANOTHER_THING.search(words)


@lru_cache(maxsize=2**14)
def may_name_credential(name: str) -> bool:
    """Return whether a name may be a credential's, as `key` is in one API and not in another."""
    words = spaced(name)
    return is_credential_name(name) or bool(
        _SUSPECT_WORD.search(words) and not _NAMES_A_PROPERTY.search(words)
    )


def is_plain(text: str) -> bool:
    """Return whether a text has only words and small numbers, as a path, a date or a version does."""
    return all(_PLAIN_WORD.fullmatch(word) for word in re.findall(r"[^\W_]+", text))


def is_distinctive(text: str) -> bool:
    """Return whether a text is more than a word, a short number or a placeholder such as `YOUR_KEY`."""
    is_word = text.isalpha() and is_plain(text)
    is_placeholder = text[0] in "{<$[" or (text.isupper() and "_" in text and is_plain(text.lower()))
    shortest = 2 * _MIN_KEY_LENGTH if text.isdecimal() else _MIN_KEY_LENGTH
    return len(text) >= shortest and not (is_word or is_placeholder)


def is_credential(name: str, value: str) -> bool:
    """Return whether a named value is a credential, unlike `pin: 7`, `token: EUR` or `api_key: EMPTY`."""
    is_symbol = _SYMBOL.fullmatch(value) and name.lower().endswith(("token", "key"))
    if is_symbol or (value.isdecimal() and len(value) < _MIN_PIN_LENGTH):
        return False
    return is_credential_name(name) or (may_name_credential(name) and not is_plain(value))


def spellings_of(secret: str) -> set[str]:
    """Return a secret as it is, and without a scheme such as `Bearer`."""
    return {secret, re.sub(r"(?i)^(?:bearer|basic|token) (?=.)", "", secret)}


def in_addresses(text: str) -> Iterator[str]:
    """Yield the passwords and query keys of the URLs in a text."""
    if "://" not in text:
        return
    for user in _USER.findall(text):
        name, has_password, password = user.partition(":")
        yield from filter(None, [password, "" if has_password and is_plain(name) else name])
    for url in _URL.findall(text):
        fields = (field.partition("=") for field in re.split("[?&;#]", url)[1:])
        yield from (value for name, _, value in fields if value and is_credential(unquote(name), value))


def in_command(words: Sequence[str]) -> Iterator[str]:
    """Yield the credentials that a command spells out, as `--token VALUE`, `NAME=VALUE` or in a URL."""
    named = [(flag, value) for flag, value in pairwise(words) if flag.startswith("-") and "=" not in flag]
    named += [(found["name"], found["value"]) for word in words for found in _ASSIGNMENT.finditer(word)]
    values = [value for name, value in named if is_credential(name, value) and not value.startswith("-")]
    values += [value for word in words for value in in_addresses(word)]
    values += _LOGIN.findall(" ".join(words))
    yield from (value for value in values if value and value[0] not in "$`")  # Those are read from elsewhere.


def in_fields(value: Any, name: str = "") -> Iterator[str]:
    """Yield the credentials in JSON, such as a request's body."""
    if isinstance(value, Mapping):
        for key, child in value.items():
            yield from in_fields(child, name if is_credential_name(name) else key)
    elif isinstance(value, list | tuple):
        for child in value:
            yield from in_fields(child, name)
    elif isinstance(value, str) and value:
        if is_credential(name, value):
            yield from spellings_of(value)
        yield from in_addresses(value)


def maybe_secret(values: Any) -> set[str]:
    """Return the strings in options, a command or a URL that may be secret, for errors to mask."""
    texts = [leaf for _, leaf in leaves(values) if isinstance(leaf, str)]
    pieces = (piece for text in texts for piece in re.split(r"[\s/=?&#:@]", text))
    found = {*in_fields(values), *in_command(texts), *filterfalse(is_plain, pieces)}
    return {text for text in found if not text.startswith("${")}  # An unset variable is worth showing.


def in_environment() -> dict[str, str]:
    """Return each credential in the environment, with the name of its variable."""
    found: dict[str, str] = {}
    for name, value in os.environ.items():
        is_named = is_credential_name(name) or name.upper().endswith("KEY")
        if not (value.startswith("/") and os.path.exists(value)):  # noqa: PTH110
            found |= dict.fromkeys(spellings_of(value.strip()) if is_named else in_addresses(value), name)
    return {secret: name for secret, name in found.items() if len(secret) >= _MIN_VARIABLE_LENGTH}


def searchable_secrets(secrets: Iterable[str]) -> list[str]:
    """Return the secrets that are long enough to search for, longest first, as one may hold another."""
    return sorted(
        (secret for secret in sorted(set(secrets)) if len(secret) >= MIN_LENGTH), key=len, reverse=True
    )
