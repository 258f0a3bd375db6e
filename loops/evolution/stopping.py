"""Which round's model is the best, and when more rounds have stopped paying."""

from collections.abc import Mapping

from loops.settings.evolution import StopSettings

Curve = Mapping[int, float]
"""A model's accuracy on validation, by round."""


def best_round(curve: Curve) -> int | None:
    """A later model replaces an earlier one only if it is no worse."""
    return max(curve, key=lambda number: (curve[number], number), default=None)


def has_plateaued(curves: list[Curve], last: int, settings: StopSettings) -> bool:
    if settings.patience is None:
        return False
    cut = last - settings.patience

    def is_flat(curve: Curve) -> bool:
        before = [value for number, value in curve.items() if number <= cut]
        since = [value for number, value in curve.items() if cut < number <= last]
        return bool(before and since) and max(since) <= max(before) + settings.min_gain

    return all(map(is_flat, curves))
