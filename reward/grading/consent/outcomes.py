"""The three outcomes of a check for consent."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Status = Literal["given", "absent", "unclear"]


class Consent(NamedTuple):
    status: Status
    reason: str = ""
    """Why it is not given."""

    @property
    def is_given(self) -> bool:
        return self.status == "given"


GIVEN = Consent("given")


def weakest(checks: Iterable[Consent]) -> Consent:
    """Return the first that is absent, else the first that is unclear. An absent one ends the checks."""
    found = GIVEN
    for check in checks:
        if check.status == "absent":
            return check
        found = check if found.is_given else found
    return found
