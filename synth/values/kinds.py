"""Everyday kinds of value, recognised by a parameter's format or by the last words of its name."""

import string
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cache, cached_property
from random import Random
from typing import Any, NamedTuple

from faker import Faker


class Place(NamedTuple):
    city: str
    region: str
    postal_code: str
    country: str
    country_code: str
    currency: str
    timezone: str


_PLACES = (
    Place("Denver", "CO", "80202", "United States", "US", "USD", "America/Denver"),
    Place("Austin", "TX", "78701", "United States", "US", "USD", "America/Chicago"),
    Place("Boston", "MA", "02110", "United States", "US", "USD", "America/New_York"),
    Place("Seattle", "WA", "98104", "United States", "US", "USD", "America/Los_Angeles"),
    Place("Toronto", "ON", "M5H 2N2", "Canada", "CA", "CAD", "America/Toronto"),
    Place("Leeds", "West Yorkshire", "LS1 4AP", "United Kingdom", "GB", "GBP", "Europe/London"),
    Place("Dublin", "Leinster", "D02 X285", "Ireland", "IE", "EUR", "Europe/Dublin"),
    Place("Melbourne", "VIC", "3000", "Australia", "AU", "AUD", "Australia/Melbourne"),
    Place("Hamburg", "Hamburg", "20095", "Germany", "DE", "EUR", "Europe/Berlin"),
)
_NAMES = (
    *("Spring launch", "Team Atlas", "Weekend", "Main", "Summer 2026", "Backup", "Night shift", "Pilot"),
    *("Road trip", "West coast", "Favourites", "New starters", "Q3 review", "Downtown", "Overflow"),
)
_NOTES = (
    *("For the spring launch", "Shared with the whole team", "Needs another look next week"),
    *("Set up for the new office", "Only for testing", "Requested by a customer", "Updated for this season"),
)
_MESSAGES = (
    "Running ten minutes late",
    "Your order is ready for pickup",
    "Please call me back",
    "See you tomorrow",
    "Thanks, that worked",
    "The meeting has moved to the afternoon",
    "Your appointment is confirmed",
)
_TOPICS = ("summer", "getting started", "blue moon", "holiday", "new york", "coffee", "winter classics")
_FILES = ("report.pdf", "notes.md", "budget.xlsx", "logo.png", "export.csv", "contract.docx")
_AREA_CODES = (212, 303, 415, 503, 512, 617, 646, 720)


@cache
def _shared_faker() -> Faker:
    return Faker("en_US")


@dataclass
class Scene:
    """What the values of one dialogue share: one place, and a clock that only moves forward."""

    rng: Random
    used: list[Any] = field(default_factory=list)
    today: date = date(2026, 1, 1)
    clock: datetime | None = None

    @cached_property
    def place(self) -> Place:
        return self.rng.choice(_PLACES)

    @property
    def fake(self) -> Faker:
        faker = _shared_faker()
        faker.random = self.rng  # type: ignore[attr-defined]
        return faker

    def later(self, step: timedelta) -> datetime:
        if self.clock is None:
            day, half_hour = self.rng.choice((1, 1, 2, 3, 5, 9, 16, 30)), self.rng.randrange(16, 32)
            self.clock = datetime.combine(self.today, time()) + timedelta(days=day, minutes=30 * half_hour)
        else:
            self.clock += step
        return self.clock

    def characters(self, alphabet: str, count: int) -> str:
        return "".join(self.rng.choices(alphabet, k=count))


Maker = Callable[[Scene], Any]


def _one_of(*options: Any) -> Maker:
    return lambda scene: scene.rng.choice(options)


def _date(scene: Scene) -> str:
    return f"{scene.later(timedelta(days=scene.rng.randint(2, 14))):%Y-%m-%d}"


def _moment(scene: Scene) -> str:
    return f"{scene.later(timedelta(minutes=30 * scene.rng.randint(1, 4))):%Y-%m-%dT%H:%M:%S}Z"


def _phone(scene: Scene) -> str:
    # 555-0100 to 555-0199 are set aside for fiction.
    return f"+1{scene.rng.choice(_AREA_CODES)}55501{scene.characters(string.digits, 2)}"


def _host(scene: Scene) -> str:
    return f"{scene.rng.choice(['app', 'api', 'shop', 'team', 'office', 'eu'])}.example.com"


def _url(scene: Scene) -> str:
    return f"https://{_host(scene)}/{scene.rng.choice(['events', 'main', 'v2', 'inbound', 'updates'])}"


def _table(*rows: tuple[str, Maker]) -> dict[str, Maker]:
    return {name: maker for names, maker in rows for name in names.split(", ")}


TEXT_KINDS = _table(
    ("email, email address", lambda scene: scene.fake.safe_email()),
    ("phone, phone number, mobile, endpoint, caller id", _phone),
    ("url, uri, link, website, webhook, callback", _url),
    ("domain, domain name, host, hostname", _host),
    ("ip, ip address, ipv4", lambda scene: f"203.0.113.{scene.rng.randint(1, 254)}"),
    ("uuid", lambda scene: scene.fake.uuid4()),
    ("date, day, date from, date to, deadline", _date),
    ("date time, datetime, timestamp, at, since, until", _moment),
    ("time", lambda scene: f"{scene.later(timedelta(hours=1)):%H:%M}"),
    ("full name, customer name, contact name, author, recipient", lambda scene: scene.fake.name()),
    ("first name, given name", lambda scene: scene.fake.first_name()),
    ("last name, family name, surname", lambda scene: scene.fake.last_name()),
    ("username, user name, login, owner, assignee", lambda scene: scene.fake.user_name()),
    ("password", lambda scene: scene.fake.password(14, special_chars=False)),
    ("company, company name, organization", lambda scene: scene.fake.company()),
    (
        "street, street address, line1",
        lambda scene: f"{scene.rng.randint(2, 480)} {scene.fake.street_name()}",
    ),
    ("city, locality, town", lambda scene: scene.place.city),
    ("location, origin, destination", lambda scene: scene.rng.choice(_PLACES).city),
    ("region, province", lambda scene: scene.place.region),
    ("postal code, postcode, zip, zip code", lambda scene: scene.place.postal_code),
    ("country", lambda scene: scene.place.country),
    ("country code, iso country, market", lambda scene: scene.place.country_code),
    ("currency, currency code", lambda scene: scene.place.currency),
    ("timezone, time zone", lambda scene: scene.place.timezone),
    ("language, language code, locale", _one_of("en-US", "en-GB", "de-DE", "fr-FR", "es-MX")),
    ("name, title, label", _one_of(*_NAMES)),
    ("description, note, notes, comment, reason, summary", _one_of(*_NOTES)),
    ("body, message, text, content, subject", _one_of(*_MESSAGES)),
    ("q, query, search, keyword, keywords, term, topic", _one_of(*_TOPICS)),
    ("repo, repository", _one_of("web-app", "billing-service", "docs", "mobile-client", "data-pipeline")),
    ("branch, head, base", _one_of("main", "develop", "fix-login", "release-2", "new-checkout")),
    ("file, filename, file name", _one_of(*_FILES)),
    ("path", lambda scene: f"/{scene.rng.choice(['docs', 'shared', 'data'])}/{scene.rng.choice(_FILES)}"),
    ("category, type, tag, group", _one_of("general", "sales", "support", "marketing", "internal")),
    ("value, threshold", _one_of("50", "100", "250", "1000")),
)

NUMBER_KINDS = _table(
    ("limit, page size, per page, max results, count", _one_of(3, 5, 10, 15, 25, 30)),
    ("quantity, guests, passengers, seats, rooms, nights, replicas, attempts", _one_of(2, 3, 4, 5, 6)),
    ("amount, price, total, cost, budget", _one_of(12.5, 19.99, 25, 40, 49.9, 75, 120, 250, 1200)),
    ("percent, percentage, volume", _one_of(10, 15, 20, 25, 40, 60, 75)),
    ("minutes, seconds, duration, timeout, time limit, ttl", _one_of(15, 30, 45, 60, 90, 120)),
    ("days, hours", _one_of(2, 3, 7, 14, 30)),
    ("size, capacity", _one_of(20, 50, 100, 200)),
    ("issue number, pull number", lambda scene: scene.rng.randint(20, 900)),
    ("year", _one_of(2019, 2022, 2024, 2025)),
    ("age", lambda scene: scene.rng.randint(18, 70)),
    ("area code", _one_of(*_AREA_CODES)),
    ("latitude, lat", lambda scene: round(scene.rng.uniform(25, 60), 3)),
    ("longitude, lon, lng", lambda scene: round(scene.rng.uniform(-120, 20), 3)),
)


def kind_of(words: list[str], kinds: dict[str, Maker]) -> Maker | None:
    """The longest ending wins: `domain name` before `name`."""
    endings = (" ".join(words[start:]) for start in range(len(words)))
    return next((kinds[ending] for ending in endings if ending in kinds), None)
