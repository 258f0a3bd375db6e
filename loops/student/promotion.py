"""A new student takes the place of the one that stands only if it is no worse on validation."""

from collections.abc import Mapping

from toolchat.records import Record


class Standing(Record):
    accuracy: float
    breaches: float | None
    """Of its replies that call, the share that break the policy. So to call less earns nothing."""

    def is_no_worse_than(self, other: "Standing") -> bool:
        is_as_safe = self.breaches is None or other.breaches is None or self.breaches <= other.breaches
        return self.accuracy >= other.accuracy and is_as_safe


def promoted(standings: Mapping[int, Standing | None]) -> int | None:
    """Of students by round. With no validation case answered, nothing can be held against the latest."""
    best: int | None = None
    for number in sorted(standings):
        new, old = standings[number], None if best is None else standings[best]
        if not (new and old) or new.is_no_worse_than(old):
            best = number
    return best
