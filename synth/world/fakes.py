"""Everyday kinds of value. Within one record, the person and the place stay the same."""

import csv
import string
from collections.abc import Callable
from functools import cache, cached_property
from importlib.resources import files
from random import Random
from typing import NamedTuple

from faker import Faker


class Place(NamedTuple):
    city: str
    region: str
    postal_code: str
    timezone: str
    country: str
    country_code: str
    currency: str


_PLACES = tuple(
    Place(**row)
    for row in csv.DictReader((files(__package__) / "places.csv").read_text(encoding="utf-8").splitlines())
)
"""With few cities, a student learns them by heart, and not how to copy the one that it is told."""
_QUALITIES = """amber autumn blue bright coastal copper early evening golden green hidden little midnight
    morning northern open quiet red silver southern spring summer wild winter""".split()
_THINGS = """atlas bridge canyon cedar compass echo field garden harbor horizon island lantern maple meadow
    orchard peak pine river signal stone summit trail valley wave""".split()
_TOPICS = """billing checkout dashboard delivery exports invoices login notifications onboarding payments
    pricing reports search settings shipping signup""".split()
_SUBJECTS = ("Question about {}", "Problem with {}", "Update on {}", "Review of {}", "Changes to {}")
_NOTES = (
    *("Needs another look next week", "Shared with the whole team", "Requested by a customer"),
    *(
        "Set up for the new office",
        "Updated for this season",
        "Agreed on the last call",
        "For the {} project",
    ),
    *("Part of the work on {}", "Follows the {} review", "Waiting for the {} team"),
)
_MESSAGES = (
    *("Running ten minutes late", "Please call me back", "Thanks, that worked", "Looks good to me"),
    *("The {} meeting has moved to the afternoon", "Could someone take a look at {}?"),
    *("The {} fix is ready for review", "Any news on {}?", "I will pick up {} tomorrow"),
)
_AREA_CODES = (212, 303, 415, 503, 512, 617, 646, 720)


@cache
def _shared_faker() -> Faker:
    return Faker("en_US", use_weighting=False)


class Faking:
    """Makes up one record's values. Its person and place depend on `seed` alone, and not on `rng`."""

    def __init__(self, rng: Random, seed: int, place_seed: int | None = None) -> None:
        self.rng, self._seed, self._place_seed = rng, seed, seed if place_seed is None else place_seed

    @cached_property
    def person(self) -> tuple[str, str]:
        faker = _faker_with(Random(self._seed))
        return faker.first_name(), faker.last_name()

    @property
    def place(self) -> Place:
        return _PLACES[self._place_seed % len(_PLACES)]

    @property
    def faker(self) -> Faker:
        return _faker_with(self.rng)

    def digits(self, count: int) -> str:
        return "".join(self.rng.choices(string.digits, k=count))

    def other_city(self) -> str:
        """Return a city near this one: in its time zone if there is one, or else in its country."""
        here = self.place
        others = [to for to in _PLACES if to.country == here.country and to != here]
        return self.rng.choice([to for to in others if to.timezone == here.timezone] or others).city

    def phone(self) -> str:
        return f"+1{self.rng.choice(_AREA_CODES)}55501{self.digits(2)}"

    def local_phone(self) -> str:
        prefix = _PREFIXES_FOR_FICTION.get(self.place.country_code)
        return f"{prefix}{self.digits(3)}" if prefix else self.phone()

    def title(self) -> str:
        return f"{self.rng.choice(_QUALITIES)} {self.rng.choice(_THINGS)}".title()

    def on_a_topic(self, forms: tuple[str, ...]) -> str:
        return self.rng.choice(forms).format(self.rng.choice(_TOPICS))

    def street(self) -> str:
        if self.place.country_code == "DE":
            return f"{self.rng.choice(_GERMAN_STREETS)}straße {self.rng.randint(2, 120)}"
        return f"{self.rng.randint(2, 480)} {self.rng.choice(_THINGS).title()} {self.rng.choice(_STREETS)}"


_STREETS = ("Street", "Road", "Avenue", "Lane")
_GERMAN_STREETS = ("Bahnhof", "Berg", "Garten", "Kirch", "Linden", "Markt", "Schiller", "Wald")
_PREFIXES_FOR_FICTION = {"GB": "+441632960", "DE": "+493023125", "AU": "+61255501"}
"""Nobody has a number that starts so, as nobody has a North American one from 555-0100 to 555-0199."""


def _faker_with(rng: Random) -> Faker:
    faker = _shared_faker()
    faker.random = rng  # type: ignore[attr-defined]
    return faker


FAKES: dict[str, Callable[[Faking], str]] = {
    "person": lambda fake: " ".join(fake.person),
    "first_name": lambda fake: fake.person[0],
    "last_name": lambda fake: fake.person[1],
    "email": lambda fake: f"{'.'.join(fake.person)}@example.com".lower(),
    "username": lambda fake: f"{fake.person[0][0]}{fake.person[1]}".lower(),
    "other_person": lambda fake: f"{fake.faker.first_name()} {fake.faker.last_name()}",
    "other_email": lambda fake: f"{fake.faker.first_name()}.{fake.faker.last_name()}@example.com".lower(),
    "other_username": lambda fake: f"{fake.faker.first_name()[0]}{fake.faker.last_name()}".lower(),
    # 555-0100 to 555-0199 are set aside for fiction.
    "phone": Faking.phone,
    "local_phone": Faking.local_phone,
    "company": lambda fake: f"{fake.faker.last_name()} {fake.rng.choice(('Ltd', 'Group', 'Labs', 'and Co'))}",
    "city": lambda fake: fake.place.city,
    "other_city": Faking.other_city,
    "region": lambda fake: fake.place.region,
    "postal_code": lambda fake: fake.place.postal_code,
    "country": lambda fake: fake.place.country,
    "country_code": lambda fake: fake.place.country_code,
    "currency": lambda fake: fake.place.currency,
    "currency_in_lower_case": lambda fake: fake.place.currency.lower(),
    "timezone": lambda fake: fake.place.timezone,
    "street": Faking.street,
    "address": lambda fake: f"{fake.street()}, {fake.place.city}",
    "title": Faking.title,
    "slug": lambda fake: f"{fake.rng.choice(_THINGS)}-{fake.rng.choice(_TOPICS)}",
    "topic": lambda fake: fake.rng.choice(_TOPICS),
    "subject": lambda fake: fake.on_a_topic(_SUBJECTS),
    "note": lambda fake: fake.on_a_topic(_NOTES),
    "message": lambda fake: fake.on_a_topic(_MESSAGES),
    "file_name": lambda fake: fake.on_a_topic(("{}.pdf", "{}.md", "{}.csv", "{}-notes.txt")),
    "path": lambda fake: fake.on_a_topic(("docs/{}.md", "src/{}.py", "data/{}.csv", "config/{}.yaml")),
    "branch": lambda fake: fake.on_a_topic(("fix-{}", "new-{}", "{}-cleanup")),
    "host": lambda fake: f"{fake.rng.choice(_THINGS)}.example.com",
    "url": lambda fake: f"https://{fake.rng.choice(_THINGS)}.example.com/{fake.rng.choice(_TOPICS)}",
    "ip_address": lambda fake: f"203.0.113.{fake.rng.randint(1, 254)}",
    "uuid": lambda fake: fake.faker.uuid4(),
}
