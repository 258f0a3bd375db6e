"""What a field usually holds, by the last words of its name."""

from collections.abc import Mapping
from typing import Any, TypeVar

T = TypeVar("T")
Span = tuple[float, float, float]
"""The least, the most, and the step between values."""


def by_ending(words: list[str], table: Mapping[str, T]) -> T | None:
    """Return the entry for a name's longest ending: `domain name` before `name`. It skips `in cents`."""
    if "in" in words[1:-1] and words[-1] not in table:
        words = words[: words.index("in")]
    endings = (" ".join(words[start:]) for start in range(len(words)))
    return next((table[ending] for ending in endings if ending in table), None)


def _table(*rows: tuple[str, T]) -> dict[str, T]:
    return {name: value for names, value in rows for name in names.split(", ")}


FAKE_BY_ENDING = _table(
    ("email, email address", "email"),
    ("phone, phone number, mobile, caller id", "phone"),
    ("url, uri, href, link, permalink, website, webhook, callback, image", "url"),
    ("domain, domain name, host, hostname", "host"),
    ("ip, ip address, ipv4", "ip_address"),
    ("uuid", "uuid"),
    ("full name, real name, customer name, contact name", "person"),
    ("author, recipient, recipient name, passenger, guest, attendee", "other_person"),
    ("first name, given name", "first_name"),
    ("last name, family name, surname", "last_name"),
    ("username, user name, login, handle, owner", "username"),
    ("assignee, reviewer", "other_username"),
    ("company, company name, organization, business name, publisher", "company"),
    ("street, street address, line1", "street"),
    ("address", "address"),
    ("city, locality, town, location, origin", "city"),
    ("destination, destination city", "other_city"),
    ("region, province", "region"),
    ("postal code, postcode, zip, zip code", "postal_code"),
    ("country", "country"),
    ("country code, iso country, market", "country_code"),
    ("currency, currency code", "currency"),
    ("timezone, time zone, tz", "timezone"),
    ("name, title, nickname", "title"),
    ("description, note, notes, reason, summary, purpose, topic", "note"),
    ("subject", "subject"),
    ("body, message, text, content, comment", "message"),
    ("q, query, search, keyword, term, category, tag, label, folder", "topic"),
    ("repo, slug", "slug"),
    ("branch, head", "branch"),
    ("file, filename, file name", "file_name"),
    ("path", "path"),
)
VALUES_BY_ENDING: dict[str, list[Any]] = _table(
    ("language, language code, locale", ["en-US", "en-GB", "de-DE", "fr-FR", "es-MX"]),
    ("base", ["main", "develop"]),
)
RANGE_BY_ENDING: dict[str, Span] = _table(
    ("limit, page size, per page, max results", (2, 5, 1)),
    ("quantity, guests, passengers, seats, rooms, nights, replicas, attempts", (1, 6, 1)),
    ("amount, price, total, subtotal, cost, budget, rate, fee, fare, rent, balance", (10, 600, 0.5)),
    ("percent, percentage, volume, popularity", (5, 90, 5)),
    ("minutes, seconds, duration, timeout, time limit, ttl", (15, 120, 15)),
    ("duration ms, position ms, progress ms", (90_000, 360_000, 1000)),
    ("days, hours", (1, 14, 1)),
    ("size, capacity, points, count", (5, 400, 5)),
    ("height, width", (300, 640, 20)),
    ("weight, kg", (1, 30, 0.5)),
    ("rating, stars", (2.5, 5, 0.1)),
    ("exp year", (2027, 2031, 1)),
    ("year", (2015, 2026, 1)),
    ("month", (1, 12, 1)),
    ("age", (18, 70, 1)),
    ("latitude, lat", (25, 60, 0.001)),
    ("longitude, lon, lng", (-120, 20, 0.001)),
)
