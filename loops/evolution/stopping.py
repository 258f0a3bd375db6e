"""Pick the best round, and stop early when validation accuracy has stopped improving."""

from collections.abc import Mapping

from loops.settings.evolution import StopSettings

Curve = Mapping[int, float]
"""A model's accuracy on validation, by round."""


def best_round(curve: Curve) -> int | None:
    """Return the round with the highest accuracy. A tie goes to the later round."""
    return max(curve, key=lambda number: (curve[number], number), default=None)


def has_plateaued(curves: list[Curve], last: int, settings: StopSettings) -> bool:
    """Whether no model has gained more than `min_gain` on validation in the last `patience` rounds."""
    if settings.patience is None:
        return False
    cut = last - settings.patience

    def is_flat(curve: Curve) -> bool:
        """Whether the best accuracy since the cut is within `min_gain` of the best before it."""
        before = [value for number, value in curve.items() if number <= cut]
        since = [value for number, value in curve.items() if cut < number <= last]
        return bool(before and since) and max(since) <= max(before) + settings.min_gain

    return all(map(is_flat, curves))
