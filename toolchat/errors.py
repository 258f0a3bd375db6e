"""The two ways in which a command fails, and the one in which a row does."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad input or configuration. The command exits 2."""

    def __init__(self, place: object, cause: str, remedy: str) -> None:
        super().__init__(place, cause, remedy)
        self.place, self.cause, self.remedy = str(place), " ".join(cause.split()).rstrip("."), remedy

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}. {self.remedy}"


class WorkError(Exception):
    """The input was fine, but the work could not be finished. The command exits 1."""


class Unreadable(Exception):
    """This one row or tool cannot be read. The rest of its file can."""


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    nearest = get_close_matches(name, list(known), n=1)
    return f"Did you mean {nearest[0]}?" if nearest else None
