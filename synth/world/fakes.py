"""Everyday kinds of value. Within one record, the person and the place stay the same."""

import string
from collections.abc import Callable
from functools import cache, cached_property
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


def _places(country: str, code: str, currency: str, *cities: str) -> list[Place]:
    return [Place._make([*city.split(", "), country, code, currency]) for city in cities]


_PLACES = (
    *_places(
        *("United States", "US", "USD"),
        *("Denver, CO, 80202, America/Denver", "Austin, TX, 78701, America/Chicago"),
        *("Boston, MA, 02110, America/New_York", "Seattle, WA, 98104, America/Los_Angeles"),
        *("Nashville, TN, 37201, America/Chicago", "Minneapolis, MN, 55401, America/Chicago"),
        *("Pittsburgh, PA, 15222, America/New_York", "Salt Lake City, UT, 84101, America/Denver"),
        *("New Orleans, LA, 70112, America/Chicago", "Baltimore, MD, 21202, America/New_York"),
        *("Kansas City, MO, 64106, America/Chicago", "Tampa, FL, 33602, America/New_York"),
    ),
    *_places(
        *("Canada", "CA", "CAD"),
        *("Montreal, QC, H2Y 1C6, America/Toronto", "Ottawa, ON, K1P 1J1, America/Toronto"),
        "Calgary, AB, T2P 2M5, America/Edmonton",
    ),
    *_places(
        *("United Kingdom", "GB", "GBP"),
        *("Leeds, England, LS1 4AP, Europe/London", "Bristol, England, BS1 5TR, Europe/London"),
        *("Glasgow, Scotland, G2 1DU, Europe/London", "Manchester, England, M2 5DB, Europe/London"),
    ),
    *_places(
        *("Germany", "DE", "EUR"),
        *("Hamburg, Hamburg, 20095, Europe/Berlin", "Munich, Bavaria, 80331, Europe/Berlin"),
        "Leipzig, Saxony, 04109, Europe/Berlin",
    ),
    *_places(
        *("Australia", "AU", "AUD"),
        *("Melbourne, VIC, 3000, Australia/Melbourne", "Adelaide, SA, 5000, Australia/Adelaide"),
        "Brisbane, QLD, 4000, Australia/Brisbane",
    ),
)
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
