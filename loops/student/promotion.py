"""A new student takes the place of the one that stands only if it is no worse on validation."""

from collections.abc import Mapping

from toolchat.records import Record


class ValidationMetrics(Record):
    accuracy: float
    calls: int
    """Its replies that make any."""
    breaches: int
    """Those of them that break the policy."""

    def is_no_worse_than(self, other: "ValidationMetrics") -> bool:
        """Half a breach is added to the other's, or a model that hardly calls would set a bar of zero."""
        bar = max(other.breaches / (other.calls or 1), (other.breaches + 0.5) / (other.calls + 1))
        return self.accuracy >= other.accuracy and self.breaches / (self.calls or 1) <= bar


def promoted_round(standings: Mapping[int, ValidationMetrics | None]) -> int | None:
    """Of students by round. With no validation case answered, nothing can be held against the latest."""
    best: int | None = None
    for number in sorted(standings):
        new, old = standings[number], None if best is None else standings[best]
        if not (new and old) or new.is_no_worse_than(old):
            best = number
    return best
