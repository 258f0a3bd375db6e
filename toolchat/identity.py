"""Ids and random draws that depend on content alone, never on order, shards or restarts.

A field that holds its default is not hashed, so a record can gain a field without moving any id, seed or
cache key. The exceptions are the fields that a class lists in `ALWAYS_HASHED`: stored ids were computed with
them. Never change such a list, and never add one.
"""

import hashlib
import json
from functools import cache
from random import Random
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python


def content_id(*parts: object) -> str:
    """Return 16 hex digits that depend only on the values of `parts`."""
    canonical = json.dumps(_without_defaults(parts, to_jsonable_python(parts)), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()[:16]


def hashed_fields(record: BaseModel, exclude: set[str]) -> object:
    """Return the record without the `exclude` fields, for `content_id`. `model_dump` would keep defaults."""
    return _without_defaults(record, record.model_dump(exclude=exclude))


def seeded(*parts: object) -> Random:
    """Return a random generator whose draws depend only on the values of `parts`."""
    return Random(content_id(*parts))


def seed_from(*parts: object) -> int:
    """Return an integer seed that depends only on the values of `parts`, for a library or a server."""
    return seeded(*parts).randrange(2**31)


def _without_defaults(value: Any, dumped: Any) -> Any:
    """Return `dumped`, which is `value` serialised, without the unhashed defaults of the records in it."""
    if not dumped or type(value) is str:
        return dumped
    if isinstance(value, BaseModel):
        defaults, fields = _unhashed_defaults(type(value)), vars(value)
        return {
            name: _without_defaults(fields.get(name), field)
            for name, field in dumped.items()
            if name not in defaults or fields[name] != defaults[name]
        }
    if isinstance(value, dict) and len(value) == len(dumped):  # The keys 1 and "1" are one key in JSON.
        return dict(zip(dumped, map(_without_defaults, value.values(), dumped.values()), strict=True))
    if isinstance(value, list | tuple):
        return list(map(_without_defaults, value, dumped))
    return dumped


@cache
def _unhashed_defaults(record_type: type[BaseModel]) -> dict[str, Any]:
    """Return the default of each field that is left out of ids while it holds that default."""
    always = {name for base in record_type.__mro__ for name in vars(base).get("ALWAYS_HASHED", "").split()}
    return {
        name: field.get_default(call_default_factory=True)
        for name, field in record_type.model_fields.items()
        if not field.is_required() and name not in always
    }
