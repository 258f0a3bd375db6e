"""A new student replaces the current one only if it is no worse on validation."""

from collections.abc import Mapping

from toolchat.records import Record


class ValidationMetrics(Record):
    accuracy: float
    calls: int
    """The replies that make a call."""
    breaches: int
    """Those of them that break the policy."""

    def is_no_worse_than(self, other: "ValidationMetrics") -> bool:
        """Whether this student is at least as accurate as the other, and breaks the policy no more often.

        The other's breach rate is smoothed by half a breach, or a model that hardly calls would allow none.
        """
        allowed_rate = max(other.breaches / (other.calls or 1), (other.breaches + 0.5) / (other.calls + 1))
        return self.accuracy >= other.accuracy and self.breaches / (self.calls or 1) <= allowed_rate


def promoted_round(by_round: Mapping[int, ValidationMetrics | None]) -> int | None:
    """Return the round of the last student that was no worse than the best one before it.

    A student with no validation metrics cannot be compared, and is promoted.
    """
    best: int | None = None
    for number in sorted(by_round):
        new, old = by_round[number], None if best is None else by_round[best]
        if not (new and old) or new.is_no_worse_than(old):
            best = number
    return best
