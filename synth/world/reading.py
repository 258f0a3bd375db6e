"""What is in a tool's result: its rows, their ids, and the fields that a person would care about."""

import re
from collections.abc import Iterator
from typing import Any

from toolchat.formats.fields import decode_if_json
from toolchat.records import Json
from toolchat.schemas import is_id_field, leaves, values_at
from toolchat.text.words import spaced, split_words

_TELLING = """name title subject email summary text status total amount price state description message date
    time""".split()
_PLUMBING = re.compile(
    r"\b(?:object|ok|html|url|uri|href|token|cursor|livemode|ts|created|updated|etag|version|secret|page)\b"
    r"|^(?:start|end|has more)$"
)
_MONEY = re.compile(r"\b(?:amount|total|subtotal|balance|fee|price|tax)\b")
_KEY_LIKE = re.compile(r"[a-z]{2,4}_\w{6,}|[A-Z][A-Z0-9]{8,}|\d{10,}|\w{20,}|[A-Z]{1,3}-\d{5}")
_PRINTED_ON_PAPER = re.compile(r"[A-Z]{2,4}-?\d{1,6}|[a-z]+(?:-[a-z]+)*|\d{1,5}")
_AMOUNT = re.compile(r"\d{2,7}|\d+\.\d+")
_MAX_TEXT = 80


def rows_at(result: Any, path: str) -> list[tuple[Json, Any]]:
    """Return each object that has a dotted path's last field, with its value. Lists are looked into."""
    if isinstance(result, list):
        return [found for item in result for found in rows_at(item, path)]
    field, _, rest = path.partition(".")
    if not isinstance(result, dict) or field not in result:
        return []
    if rest:
        return rows_at(result[field], rest)
    return [(result, result[field])] if isinstance(result[field], str | int) else []


def objects_in(result: Any) -> Iterator[Json]:
    """Yield every object in a result, each before those inside it."""
    if isinstance(result, dict):
        yield result
        yield from objects_in(list(result.values()))
    elif isinstance(result, list):
        for item in result:
            yield from objects_in(item)


def descriptors(row: Json) -> Json:
    """Return the fields by which a person would describe a row, with the most telling first."""
    if _is_page(row):
        return {}
    names = [name for name, value in row.items() if _is_speakable(name, value)]
    if "currency" in row:  # Beside one, a whole number is often in cents, and would be misread.
        names = [name for name in names if not (type(row[name]) is int and is_money(name))]
    return {name: row[name] for name in sorted(names, key=_field_priority)}


def findings(arguments: Json, row: Json) -> Json:
    """Return the descriptors of a row that its call was not given."""
    given = {str(value) for value in arguments.values()}
    return {
        name: value
        for name, value in descriptors(row).items()
        if name not in arguments and str(value) not in given
    }


def headline(arguments: Json, row: Json) -> list[str]:
    """Return the fields that a first report of a row gives: the most telling, then a status or amount."""
    news = findings(arguments, row)
    amounts = [name for name in news if _AMOUNT.fullmatch(str(news[name]))]
    status = ["status"] * ("status" in news)
    return list(dict.fromkeys([*list(news)[:1], *status, *amounts, *news]))[:2]


def is_a_name(field: str) -> bool:
    return _field_priority(field) < _TELLING.index("email")


def is_money(name: str) -> bool:
    return bool(_MONEY.search(spaced(name)))


def is_speakable_id(value: Any) -> bool:
    """Whether an id is one that people read out, as an order number is and a database key is not."""
    return all(_PRINTED_ON_PAPER.fullmatch(str(leaf)) for _, leaf in leaves(value))


def flags(row: Json) -> Json:
    """Return a row's yes-or-no facts, but not those about the request itself."""
    facts = {name: value for name, value in row.items() if isinstance(value, bool) and name != "success"}
    return {name: value for name, value in facts.items() if not _PLUMBING.search(spaced(name))}


def main_rows(result: Any) -> list[Json]:
    """Return the things that a result is about: itself, or what its envelope holds."""
    if isinstance(result, list):
        return [_unwrapped(row) for row in result if isinstance(row, dict)]
    if not isinstance(result, dict):
        return []
    inner = (rows for child in result.values() if (rows := main_rows(child)) and descriptors(rows[0]))
    return next(inner, [result]) if _is_envelope(result) else [result]


def records_at(result: Any, path: str) -> list[Json]:
    """Return the objects at a dotted path in a result. Lists on the way are looked into."""
    found = (values_at(decode_if_json(value), "") for value in values_at(result, path))
    return [row for rows in found for row in rows if isinstance(row, dict)]


def path_to(value: Any, row: Json) -> str | None:
    """Return the dotted path of a row's field that holds a value, or of one in a record nested in it."""
    nested = {
        f"{name}.{inner}": held
        for name, child in row.items()
        if isinstance(child, dict)
        for inner, held in child.items()
    }
    fields = (row | nested).items()
    return next((path for path, held in fields if type(held) is not bool and str(held) == str(value)), None)


def _unwrapped(row: Json) -> Json:
    """Return the record in a list's entry that only says how it came to be there, or else the entry."""
    records = [child for child in row.values() if isinstance(child, dict) and not _is_envelope(child)]
    return max(records, key=lambda child: len(descriptors(child))) if records and _is_envelope(row) else row


def _is_envelope(row: Json) -> bool:
    has_id = any(is_id_field(name) and not _PLUMBING.search(spaced(name)) for name in row)
    return not has_id and len(descriptors(row)) < 2


def _is_page(row: Json) -> bool:
    """Whether an object holds one list, and its other fields only say which part of the whole that is."""
    lists = sum(isinstance(value, list) for value in row.values())
    return lists == 1 and ("limit" in row or "offset" in row) and "id" not in row


def _field_priority(name: str) -> int:
    """Return a lower number for a field that says more about its record."""
    last = "".join(split_words(name)[-1:])
    return _TELLING.index(last) if last in _TELLING else len(_TELLING)


def _is_speakable(name: str, value: Any) -> bool:
    if type(value) not in (str, int, float) or is_id_field(name) or _PLUMBING.search(spaced(name)):
        return False
    return 0 < len(str(value)) <= _MAX_TEXT and not _KEY_LIKE.fullmatch(str(value))
