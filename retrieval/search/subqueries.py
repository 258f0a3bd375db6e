"""The separate needs within one request."""

import math
import re

MAX_NEEDS = 12
_MIN_WORDS = 3

_BOUNDARY = re.compile(
    r"(?<=[.!?;])\s+|[\n\u3002\uff01\uff1f\uff1b]+"
    r"|,? (?:and )?(?:then|also|finally|afterwards?|after that|as well as),? |, and ",
    re.IGNORECASE,
)


def split_needs(request: str) -> list[str]:
    """Split a request into its sentences and coordinated clauses. A fragment joins the one before it."""
    needs: list[str] = []
    for piece in filter(None, map(str.strip, _BOUNDARY.split(request))):
        if needs and len(piece.split()) < _MIN_WORDS and piece.isascii():
            needs[-1] += f" {piece}"
        else:
            needs.append(piece)
    size = math.ceil(len(needs) / MAX_NEEDS) or 1
    return [" ".join(needs[start : start + size]) for start in range(0, len(needs), size)]
