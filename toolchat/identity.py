"""Ids and random draws that depend on content alone, never on order, shards or restarts."""

import hashlib
import json
from random import Random

from pydantic_core import to_jsonable_python


def content_id(*parts: object) -> str:
    canonical = json.dumps(to_jsonable_python(parts), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()[:16]


def seeded(*parts: object) -> Random:
    return Random(content_id(*parts))


def seed_from(*parts: object) -> int:
    """For a library or a server, which takes a number."""
    return seeded(*parts).randrange(2**31)
