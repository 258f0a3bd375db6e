"""What stands in a saved config for a value that may be secret."""

import re
from collections.abc import Iterable
from typing import Any

from toolchat.errors import InputError
from toolchat.identity import content_id
from toolchat.schemas import leaves, map_leaves
from toolchat.secrets.redaction import MASK

VARIABLE = "TOOLHONE_WITHHELD"
"""Carries the real values to a run's workers and jobs, as JSON."""

_PLACEHOLDER = re.compile(r"WITHHELD-[0-9a-f]{16}$")


def placeholder_for(value: Any, credentials: Iterable[str]) -> str:
    """Return the placeholder that is saved for a secret setting: a digest of all but its credentials.

    It tells nothing of a key, and stays the same when one changes."""
    longest_first = sorted(set(credentials), key=len, reverse=True)

    def masked(leaf: Any) -> Any:
        for credential in longest_first if isinstance(leaf, str) else ():
            leaf = re.sub(rf"(?<![^\W_]){re.escape(credential)}(?![^\W_])", MASK, leaf)
        return leaf

    return f"WITHHELD-{content_id(map_leaves(value, masked))}"


def has_placeholder(value: Any) -> bool:
    return any(isinstance(leaf, str) and _PLACEHOLDER.search(leaf) for _, leaf in leaves(value))


def check_no_placeholder(value: Any, place: object) -> None:
    """Raise `InputError` if a setting that is about to be used still holds a secret's placeholder."""
    if has_placeholder(value):
        cause = (
            "a run does not save what may be secret, and this could not be read again from your own config"
        )
        remedy = "Name that config with --set secrets_from=FILE, or give the value again with --set."
        raise InputError(place, cause, remedy)
