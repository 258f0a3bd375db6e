"""How a logged conversation turned out, or how its user rated it."""

import math
from typing import Any

from toolchat.formats.fields import decode_if_json
from toolchat.records import Json

_OUTCOME_KEYS = (
    "reward outcome success resolved passed rating user_rating feedback user_feedback csat".split()
)
_WORDS = {
    **dict.fromkeys("success succeeded resolved pass passed positive good up thumbs_up like".split(), 1.0),
    **dict.fromkeys("failure failed unresolved fail negative bad down thumbs_down dislike".split(), 0.0),
}


def ratings_in(row: Json) -> Json:
    """Return a row's outcome and ratings by name: from its own keys, its `ratings` and its `metadata`."""
    listed, metadata = (
        value if isinstance(value := decode_if_json(row.get(key)), dict) else {}
        for key in ("ratings", "metadata")
    )
    own = {key: value for key in _OUTCOME_KEYS if (value := (metadata | row).get(key)) is not None}
    return own | {name: value for name, value in listed.items() if name not in own and value is not None}


def reward_in(ratings: Json) -> float | None:
    """Return the first of these that is a number, a flag, or a word for passing or failing."""
    return next((number for value in ratings.values() if (number := _as_number(value)) is not None), None)


def _as_number(value: Any) -> float | None:
    match decode_if_json(value):
        case bool() | int() | float() as number if abs(number) < 1e100 and math.isfinite(number):
            return float(number)
        case str(word):
            return _WORDS.get("_".join(word.lower().replace("-", " ").split()))
        case {"score": inner} | {"value": inner} | {"rating": inner}:
            return _as_number(inner)
    return None
