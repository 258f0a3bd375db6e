"""The share of pairs that are ranked rightly, with intervals."""

import math
from collections.abc import Sequence

import numpy as np

from reward.preferences import Preference
from toolchat.records import Record

BOOTSTRAP_SAMPLES = 1000
_Z = 1.96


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


def wilson_interval(share: float, size: int) -> tuple[float, float]:
    """At 95%."""
    centre = (share + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    reach = _Z * math.sqrt(share * (1 - share) / size + (_Z / (2 * size)) ** 2) / (1 + _Z**2 / size)
    return round(abs(centre - reach), 4), round(centre + reach, 4)


def break_down(pairs: Sequence[Preference], credits: Sequence[float]) -> Breakdown:
    groups = np.unique([pair.group for pair in pairs], return_inverse=True)[1]
    labels = {field: [getattr(pair, field) for pair in pairs] for field in ("kind", "action", "source")}
    columns = [("overall", ""), *((field, each) for field in labels for each in sorted(set(labels[field])))]
    belongs = np.array([np.array(labels.get(field, [""] * len(pairs))) == each for field, each in columns]).T
    earned, counts = (np.zeros((groups.max() + 1, len(columns))) for _ in range(2))
    np.add.at(earned, groups, belongs * np.array(credits)[:, None])
    np.add.at(counts, groups, belongs)

    rng, size = np.random.default_rng(0), len(counts)
    draws = (np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(BOOTSTRAP_SAMPLES))
    with np.errstate(invalid="ignore"):  # A draw may miss a rare kind.
        rates = np.array([(times @ earned) / (times @ counts) for times in (np.ones(size), *draws)])

    def accuracy(chosen: list[int]) -> Accuracy:
        mean, *resampled = np.ma.masked_invalid(rates[:, chosen]).mean(axis=1).compressed()
        total = int(counts[:, chosen].sum())
        low, *_, high = sorted([*np.percentile(resampled, [2.5, 97.5]), *wilson_interval(mean, total)])
        return Accuracy(accuracy=round(mean, 4), low=round(low, 4), high=round(high, 4), pairs=total)

    def by(field: str) -> dict[str, Accuracy]:
        return {name: accuracy([at]) for at, (own, name) in enumerate(columns) if own == field}

    return Breakdown(
        overall=accuracy([0]),
        mean_of_kinds=accuracy([at for at, (field, _) in enumerate(columns) if field == "kind"]),
        by_kind=by("kind"),
        by_action=by("action"),
        by_source=by("source"),
    )
