"""Keys that are known by the format that their issuer gives them."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import chain
from typing import Any

_PLUGINS = """aws azure_storage_key basic_auth discord github_token gitlab_token mailchimp pypi_token
sendgrid slack square_oauth stripe telegram_token""".split()
"""detect-secrets' others take ids for keys, as Twilio's does, match a mere header, or take quadratic time."""
_NEWER = {
    "OpenAI or Anthropic key": r"\bsk-(?:(?:proj|svcacct|admin|ant|or)-[\w-]{32,}|[A-Za-z0-9]{32,})",
    "Hugging Face token": r"\bhf_[A-Za-z0-9]{34}",
    "GitHub Token": r"\bgithub_pat_\w{60,}",
    "npm token": r"\bnpm_[A-Za-z0-9]{36}|:_authToken=[A-Fa-f0-9-]{36}",
    "Google API key": r"\bAIza[\w-]{35}",
    "Stripe webhook secret": r"\bwhsec_[A-Za-z0-9]{32}",
    "JSON Web Token": r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{32,}",
    "private key": r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\+[rn])+[A-Za-z0-9+/]{40,}",
}
_PLACEHOLDER = re.compile(
    r":pass(?:word)?@|example|your|placeholder|redacted|abcdefg|1234567|\*\*\*|(.)\1{5}", re.IGNORECASE
)
_MIN_BITS, _MIN_LENGTH = 3.0, 16


def issued_keys(text: str) -> Iterator[tuple[str, str]]:
    """Yield the kind and the text of each key that is no placeholder."""
    for kind, pattern in _key_patterns() if len(text) >= _MIN_LENGTH else ():
        yield from ((kind, found[0]) for found in pattern.finditer(text) if looks_real(found[0]))


def looks_real(text: str) -> bool:
    """Whether a key has high entropy, and no sign of being a placeholder."""
    shares = (count / len(text) for count in Counter(text).values())
    return -sum(share * math.log2(share) for share in shares) >= _MIN_BITS and not _PLACEHOLDER.search(text)


@cache
def _key_patterns() -> list[tuple[str, re.Pattern[str]]]:
    from detect_secrets.core.plugins.util import get_plugins_from_module

    modules = [import_module(f"detect_secrets.plugins.{name}") for name in _PLUGINS]
    detectors: list[Any] = list(chain.from_iterable(map(get_plugins_from_module, modules)))
    return [
        *((detector.secret_type, pattern) for detector in detectors for pattern in detector.denylist),
        *((kind, re.compile(pattern)) for kind, pattern in _NEWER.items()),
    ]
