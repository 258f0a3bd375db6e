"""Made-up values in the format of real ones.

Each is drawn by its order of appearance, never from the real value, so no key exists that could undo it.
"""

import re
import string
from collections.abc import Callable
from datetime import date, timedelta
from random import Random

from faker import Faker

from toolchat.identity import seeded
from toolchat.privacy.kinds import Kind

STREET_WORDS = frozenset(
    """street st road rd avenue ave lane ln drive dr boulevard blvd way court ct place pl close crescent
    terrace square highway parkway""".split()
)
PHONE_DIGITS = 7
"""The country and area stay. What follows them is the same in any notation of one number."""
_WORD = re.compile(r"[^\W\d_]+|\d+")
_DRAWS = 20


class Surrogates:
    """One value always gets the same one, and two values get different ones while there are any left."""

    def __init__(self, salt: str = "") -> None:
        """Each `salt` gives another sequence of surrogates."""
        self._seed = ("surrogate", salt) if salt else ("surrogate",)
        self._faker = Faker("en_US")
        self._given: dict[tuple[str, str], str] = {}
        self._used: set[str] = set()

    def of(self, kind: Kind, text: str) -> str:
        match kind:
            case "email" if "@" in text:
                return self._once(kind, text, lambda _: self._faker.safe_email())
            case "ip":
                return self._once(
                    kind, text, lambda _: self._faker.ipv6() if ":" in text else self._faker.ipv4_private()
                )
            case "birthday" if re.match(r"\d{4}-\d\d-\d\d", text):
                return self._once(kind, text[:10], _birthday) + text[10:]
            case "name" | "street":
                return _WORD.sub(lambda word: self._word(kind, word), text)
            case "phone" if len(digits := re.sub(r"\D", "", text)) >= PHONE_DIGITS:
                line = self._once(
                    kind, digits[-PHONE_DIGITS:], lambda rng: str(rng.randrange(2 * 10**6, 10**7))
                )
                return _poured(digits[:-PHONE_DIGITS] + line, text, r"\d")
        plain = re.sub(r"[\W_]", "", text).upper()
        return _poured(
            self._once(kind, plain, lambda rng: _CODES.get(kind, _like)(plain, rng)), text, r"[^\W_]"
        )

    def _word(self, kind: Kind, found: re.Match[str]) -> str:
        word = found[0]
        if word.isdecimal():
            return self.of("code", word)
        if len(word) == 1 or (kind == "street" and word.lower() in STREET_WORDS):
            return word
        name = self._once(
            "name", word, lambda _: self._faker.last_name() if found.start() else self._faker.first_name()
        )
        return name.upper() if word.isupper() else name.lower() if word.islower() else name

    def _once(self, kind: str, real: str, draw: Callable[[Random], str]) -> str:
        key = (kind, real.casefold())
        if key not in self._given:
            rng = seeded(*self._seed, len(self._given))
            self._faker.seed_instance(rng.getrandbits(32))
            drawn = [draw(rng) for _ in range(_DRAWS)]
            others = [each for each in drawn if each.casefold() != real.casefold()] or [real]
            self._given[key] = next((each for each in others if each not in self._used), others[0])
            self._used.add(self._given[key])
        return self._given[key]


def _like(plain: str, rng: Random) -> str:
    """A digit for a digit, and a letter for a letter. A number gains no leading zero."""
    return "".join(
        rng.choice(string.digits[at == 0 :] if each.isdecimal() else string.ascii_uppercase)
        for at, each in enumerate(plain)
    )


def _card(plain: str, rng: Random) -> str:
    """Of the same network, and with a right Luhn digit."""
    body = plain[:2] + _like(plain[2:-1], rng)
    weighed = (sum(divmod(int(digit) * (2 - at % 2), 10)) for at, digit in enumerate(reversed(body)))
    return f"{body}{-sum(weighed) % 10}"


def _iban(plain: str, rng: Random) -> str:
    country, account = plain[:2], _like(plain[4:], rng)
    number = int("".join(str(int(each, 36)) for each in f"{account}{country}00"))
    return f"{country}{98 - number % 97:02}{account}"


def _birthday(rng: Random) -> str:
    return str(date(1950, 1, 1) + timedelta(rng.randrange(50 * 365)))


def _poured(characters: str, mould: str, place: str) -> str:
    """Into the mould's punctuation and case."""
    stream = iter(characters)
    return re.sub(place, lambda old: next(stream).lower() if old[0].islower() else next(stream), mould)


_CODES: dict[Kind, Callable[[str, Random], str]] = {"card": _card, "iban": _iban}
