"""Made-up values in the format of real ones.

Each is drawn by its order of appearance, never from the real value, so no key exists that could undo it.
"""

import re
import string
from collections.abc import Callable
from random import Random

from faker import Faker

from toolchat.identity import seeded
from toolchat.privacy.dates import DATE, BirthDate, format_like, parse_birth_date
from toolchat.privacy.kinds import PHONE_DIGITS, STREET_WORDS, PersonalDataKind

_WORD = re.compile(r"\d+(?:st|nd|rd|th)\b|[^\W\d_]+|\d+")
_DRAWS = 20
_KEY_MARK = "EXAMPLE"
"""It ends a long made-up key, so that no scan takes that for a real one."""


class Surrogates:
    """Made-up values. One real value always gets the same one, and two get different ones if possible."""

    def __init__(self, salt: str = "") -> None:
        """Each `salt` gives another sequence of surrogates."""
        self._seed = ("surrogate", salt) if salt else ("surrogate",)
        self._faker = Faker("en_US")
        self._given: dict[tuple[str, str], str] = {}
        self._used: set[str] = set()

    def of(self, kind: PersonalDataKind, text: str) -> str:
        """Return the made-up value for a real one, in the same format."""
        match kind:
            case "email" if "@" in text:
                return self._draw_once(kind, text, lambda _: self._faker.safe_email())
            case "ip":
                return self._draw_once(
                    kind, text, lambda _: self._faker.ipv6() if ":" in text else self._faker.ipv4_private()
                )
            case "birthday" if DATE.fullmatch(text):
                day = self._draw_once(kind, " ".join(map(str, parse_birth_date(text))), _random_birthday)
                return format_like(BirthDate(*map(int, day.split())), text)
            case "birthday" if text.isdecimal() and len(text) <= 4:  # A year, a month or a day.
                choices = range(1950, 2000) if len(text) == 4 else range(1, 13)
                return self._draw_once(kind, text, lambda rng: str(rng.choice(choices)))
            case "location" if found := re.fullmatch(r"(-?\d+\.\d)(\d+)", text):  # The town stays the same.
                return found[1] + self.of("code", found[2])
            case "name" | "street":
                return _WORD.sub(lambda word: self._word_surrogate(kind, word), text)
            case "phone" if len(digits := re.sub(r"\D", "", text)) >= PHONE_DIGITS:
                line = self._draw_once(
                    kind, digits[-PHONE_DIGITS:], lambda rng: str(rng.randrange(2 * 10**6, 10**7))
                )
                return _fill_template(digits[:-PHONE_DIGITS] + line, text, r"\d")
        plain = "".join(char.upper()[0] for char in re.sub(r"[\W_]", "", text))
        return _fill_template(
            self._draw_once(kind, plain, lambda rng: _CODES.get(kind, _random_like)(plain, rng)),
            text,
            r"[^\W_]",
        )

    def _word_surrogate(self, kind: PersonalDataKind, found: re.Match[str]) -> str:
        word = found[0]
        if word.isdecimal():
            return self.of("code", word)
        if len(word) == 1 or (kind == "street" and word.lower() in STREET_WORDS):
            return word
        name = self._draw_once(
            "name", word, lambda _: self._faker.last_name() if found.start() else self._faker.first_name()
        )
        return name.upper() if word.isupper() else name.lower() if word.islower() else name

    def _draw_once(self, kind: str, real: str, draw: Callable[[Random], str]) -> str:
        """Return the surrogate that a real value was given before, or else draw an unused one."""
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


def _random_like(plain: str, rng: Random) -> str:
    """Return a random digit for each digit, and a letter for each letter, with no leading zero."""
    return "".join(
        rng.choice(string.digits[position == 0 :] if character.isdecimal() else string.ascii_uppercase)
        for position, character in enumerate(plain)
    )


def _random_card(plain: str, rng: Random) -> str:
    """Return a random card number of the same network, with a right Luhn digit."""
    body = plain[:2] + _random_like(plain[2:-1], rng)
    weighed = (sum(divmod(int(digit) * (2 - at % 2), 10)) for at, digit in enumerate(reversed(body)))
    return f"{body}{-sum(weighed) % 10}"


def _random_iban(plain: str, rng: Random) -> str:
    country, account = plain[:2], _random_like(plain[4:], rng)
    number = int("".join(str(int(character, 36)) for character in f"{account}{country}00"))
    return f"{country}{98 - number % 97:02}{account}"


def _random_key(plain: str, rng: Random) -> str:
    if set(plain) <= set(string.hexdigits):
        return "".join(rng.choices("123456789ABCDEF", k=len(plain)))
    made_up = _random_like(plain, rng)
    return made_up[: -len(_KEY_MARK)] + _KEY_MARK if len(plain) > 2 * len(_KEY_MARK) else made_up


def _random_birthday(rng: Random) -> str:
    """Return a `BirthDate` as text. Either small number can be the month, so any notation is valid."""
    return " ".join(map(str, [rng.randrange(50, 100), *rng.sample(range(1, 13), 2)]))


def _fill_template(characters: str, template: str, slot: str) -> str:
    """Put the characters into the template's `slot` matches, keeping its punctuation and case."""
    stream = iter(characters)
    return re.sub(slot, lambda old: next(stream).lower() if old[0].islower() else next(stream), template)


_CODES: dict[PersonalDataKind, Callable[[str, Random], str]] = {
    "card": _random_card,
    "iban": _random_iban,
    "key": _random_key,
}
