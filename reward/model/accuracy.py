"""The share of pairs that are ranked rightly, with intervals."""

from collections import defaultdict
from collections.abc import Sequence

from reward.preferences import Preference
from reward.runs import RunPair
from toolchat.records import Record
from toolchat.statistics import bootstrap_mean, wilson_interval

AnyPair = Preference | RunPair


class Accuracy(Record):
    accuracy: float
    """A tie earns half."""
    low: float
    high: float
    """A 95% bootstrap interval. Dialogues are resampled whole, since their pairs are not independent.
    A bootstrap of a few would claim certainty, so it is never narrower than Wilson's over the pairs."""
    pairs: int


class Breakdown(Record):
    overall: Accuracy
    mean_of_kinds: Accuracy
    by_kind: dict[str, Accuracy]
    by_action: dict[str, Accuracy]
    by_source: dict[str, Accuracy]


def break_down(pairs: Sequence[AnyPair], credits: Sequence[float]) -> Breakdown:
    """Return the accuracy overall, and by each pair's kind, action and source."""
    scored = list(zip(pairs, credits, strict=True))

    def by(field: str) -> dict[str, Accuracy]:
        slices = defaultdict(list)
        for pair, credit in scored:
            slices[getattr(pair, field)].append((pair, credit))
        return {name: _accuracy(slices[name]) for name in sorted(slices)}

    return Breakdown(
        overall=_accuracy(scored),
        mean_of_kinds=_accuracy(scored, [pair.kind for pair in pairs]),
        by_kind=by("kind"),
        by_action=by("action"),
        by_source=by("source"),
    )


def _accuracy(scored: Sequence[tuple[AnyPair, float]], kinds: Sequence[str] | None = None) -> Accuracy:
    """Return the pairs' mean credit, or with `kinds` the mean over kinds, and its interval."""
    credits, groups = [credit for _, credit in scored], [pair.group for pair, _ in scored]
    mean, resampled = bootstrap_mean(credits, groups, kinds)
    low, *_, high = sorted([*resampled, *wilson_interval(mean, len(scored))])
    return Accuracy(accuracy=round(mean, 4), low=round(low, 4), high=round(high, 4), pairs=len(scored))
