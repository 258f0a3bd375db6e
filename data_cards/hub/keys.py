"""Likely real keys in a text: by their issuer's format, by their field's name, or as the user's own."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from itertools import chain
from typing import Any, NamedTuple

from detect_secrets.core.plugins.util import get_plugins_from_module
from detect_secrets.filters.heuristic import is_potential_uuid

from toolchat.identity import content_id

_PLUGINS = """aws azure_storage_key basic_auth discord github_token gitlab_token mailchimp npm pypi_token
sendgrid slack square_oauth stripe telegram_token""".split()
"""detect-secrets' others take ids for keys, as Twilio's does, or match a mere header."""
_NEWER = {
    "OpenAI or Anthropic key": r"\bsk-(?:(?:proj|svcacct|admin|ant|or)-[\w-]{32,}|[A-Za-z0-9]{32,})",
    "Hugging Face token": r"\bhf_[A-Za-z0-9]{34}",
    "GitHub Token": r"\bgithub_pat_\w{60,}",
    "Google API key": r"\bAIza[\w-]{35}",
    "Stripe webhook secret": r"\bwhsec_[A-Za-z0-9]{32}",
    "JSON Web Token": r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{32,}",
    "private key": r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\+[rn])+[A-Za-z0-9+/]{40,}",
}
_MODULES = [import_module(f"detect_secrets.plugins.{name}") for name in _PLUGINS]
_DETECTORS: list[Any] = list(chain.from_iterable(map(get_plugins_from_module, _MODULES)))
_FORMATS = [
    *((detector.secret_type, pattern) for detector in _DETECTORS for pattern in detector.denylist),
    *((kind, re.compile(pattern)) for kind, pattern in _NEWER.items()),
]
_NAMED = re.compile(
    r"""(?:(?:api[_ -]?key|secret(?:[_ ]?key)?|(?:access|auth|refresh)[_ -]?token|password)"""
    r"""[\\"']*(?:\s*[:=]| is)|\bbearer)\s*[\\"']*([\w+/.=-]{20,})""",
    re.IGNORECASE,
)
_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")
_PLACEHOLDER = re.compile(
    r":pass(?:word)?@|example|your|placeholder|redacted|abcdefg|1234567|(.)\1{5}", re.IGNORECASE
)
_MIN_BITS, _MIN_OWN_LENGTH = 3.0, 12


class Key(NamedTuple):
    kind: str
    text: str

    @property
    def fingerprint(self) -> str:
        return content_id(self.text)[:8]


class KeyFinder:
    def __init__(self) -> None:
        self._own = [
            Key(f"copy of ${name}", value)
            for name, value in os.environ.items()
            if _VARIABLE.search(name) and len(value) >= _MIN_OWN_LENGTH
        ]

    def in_text(self, text: str, *, is_made_up: bool) -> Iterator[Key]:
        """The simulator fills a field such as `client_secret` at random, so there a name proves nothing."""
        yield from (key for key in self._own if key.text in text)
        for kind, pattern in _FORMATS:
            yield from (Key(kind, found[0]) for found in pattern.finditer(text) if _looks_real(found[0]))
        for value in () if is_made_up else _NAMED.findall(text):
            if re.search(r"\d", value) and _looks_real(value) and not is_potential_uuid(value):
                yield Key("secret, by its field's name", value)


def _looks_real(text: str) -> bool:
    shares = (count / len(text) for count in Counter(text).values())
    return -sum(each * math.log2(each) for each in shares) >= _MIN_BITS and not _PLACEHOLDER.search(text)
