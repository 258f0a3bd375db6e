"""Made-up values in the format of real ones.

Each is drawn by its order of appearance, never from the real value, so no key exists that could undo it.
"""

import re
import string
from collections.abc import Callable
from random import Random

from faker import Faker

from toolchat.identity import seeded
from toolchat.privacy.dates import DATE, Day, day_of, written_like
from toolchat.privacy.kinds import PHONE_DIGITS, STREET_WORDS, PersonalDataKind

_WORD = re.compile(r"\d+(?:st|nd|rd|th)\b|[^\W\d_]+|\d+")
_DRAWS = 20
_KEY_MARK = "EXAMPLE"
"""It ends a long made-up key, so that no scan takes that for a real one."""


class Surrogates:
    """One value always gets the same one, and two values get different ones while there are any left."""

    def __init__(self, salt: str = "") -> None:
        """Each `salt` gives another sequence of surrogates."""
        self._seed = ("surrogate", salt) if salt else ("surrogate",)
        self._faker = Faker("en_US")
        self._given: dict[tuple[str, str], str] = {}
        self._used: set[str] = set()

    def of(self, kind: PersonalDataKind, text: str) -> str:
        match kind:
            case "email" if "@" in text:
                return self._once(kind, text, lambda _: self._faker.safe_email())
            case "ip":
                return self._once(
                    kind, text, lambda _: self._faker.ipv6() if ":" in text else self._faker.ipv4_private()
                )
            case "birthday" if DATE.fullmatch(text):
                day = self._once(kind, " ".join(map(str, day_of(text))), _birthday)
                return written_like(Day(*map(int, day.split())), text)
            case "birthday" if text.isdecimal() and len(text) <= 4:  # A year, a month or a day.
                choices = range(1950, 2000) if len(text) == 4 else range(1, 13)
                return self._once(kind, text, lambda rng: str(rng.choice(choices)))
            case "location" if found := re.fullmatch(r"(-?\d+\.\d)(\d+)", text):  # The town stays the same.
                return found[1] + self.of("code", found[2])
            case "name" | "street":
                return _WORD.sub(lambda word: self._word(kind, word), text)
            case "phone" if len(digits := re.sub(r"\D", "", text)) >= PHONE_DIGITS:
                line = self._once(
                    kind, digits[-PHONE_DIGITS:], lambda rng: str(rng.randrange(2 * 10**6, 10**7))
                )
                return _poured(digits[:-PHONE_DIGITS] + line, text, r"\d")
        plain = "".join(char.upper()[0] for char in re.sub(r"[\W_]", "", text))
        return _poured(
            self._once(kind, plain, lambda rng: _CODES.get(kind, _like)(plain, rng)), text, r"[^\W_]"
        )

    def _word(self, kind: PersonalDataKind, found: re.Match[str]) -> str:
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
            others: list[str] = []
            for drawn in (draw(rng) for _ in range(_DRAWS)):
                others += [drawn] if drawn.casefold() != real.casefold() else []
                if others and others[-1] not in self._used:
                    break
            self._given[key] = others[-1] if others else real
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


def _key(plain: str, rng: Random) -> str:
    if set(plain) <= set(string.hexdigits):
        return "".join(rng.choices("123456789ABCDEF", k=len(plain)))
    made_up = _like(plain, rng)
    return made_up[: -len(_KEY_MARK)] + _KEY_MARK if len(plain) > 2 * len(_KEY_MARK) else made_up


def _birthday(rng: Random) -> str:
    """Return a `Day` as text. Either small number can be the month, so any notation is valid."""
    return " ".join(map(str, [rng.randrange(50, 100), *rng.sample(range(1, 13), 2)]))


def _poured(characters: str, mould: str, place: str) -> str:
    """Into the mould's punctuation and case."""
    stream = iter(characters)
    return re.sub(place, lambda old: next(stream).lower() if old[0].islower() else next(stream), mould)


_CODES: dict[PersonalDataKind, Callable[[str, Random], str]] = {"card": _card, "iban": _iban, "key": _key}
