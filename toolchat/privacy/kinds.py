"""The kinds of personal data, and where in a text one stands."""

from typing import Literal, NamedTuple

PersonalDataKind = Literal[
    "name",
    "email",
    "phone",
    "card",
    "iban",
    "ip",
    "street",
    "location",
    "birthday",
    "password",
    "key",
    "code",
    "own",
]
"""`key` is an API key or a token. `own` is whatever `privacy.patterns` match."""

PHONE_DIGITS = 7
"""The country and area stay. What follows them is the same in any notation of one number."""
LATIN = "0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f"
"""The characters that can prolong a value. Some other scripts put no space after one."""
STREET_WORDS = frozenset(
    """street st road rd avenue ave lane ln drive dr boulevard blvd way court ct place pl close crescent
    terrace square highway parkway""".split()
)


class PersonalDataSpan(NamedTuple):
    start: int
    end: int
    kind: PersonalDataKind
