"""The pairs that a training sets aside, and what it decides on them: how far the network counts."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar

from reward.features.fitting import Floats
from reward.model.evaluation import PairScores
from reward.preferences import Preference
from reward.runs import Run
from toolchat.identity import seeded
from toolchat.records import Record
from toolchat.statistics import mean_interval

HELD_SHARE, MAX_HELD_GROUPS = 0.05, 100
MIXES = (0.0, 0.25, 0.5, 0.75, 1.0)
UNTESTED_MIX = 0.5
"""The most that the network counts without enough real mistakes to test it on."""
MIN_REAL_PAIRS = 20
_WORLDS_FOR_ONE_HELD = 4
_MAX_SCALE = 10

Sides = Sequence[PairScores]


class HeldOutAccuracy(Record):
    """On the real mistakes that were held out."""

    pairs: int
    evidence: float
    with_network: float
    """With all of its output."""


def split_off_held(
    pairs: Sequence[Preference], runs: Sequence[Run], seed: int
) -> tuple[list[Preference], list[Preference]]:
    """Return the pairs to train on, and those of some groups and some whole worlds, which are held out."""
    rng, groups, worlds = seeded(seed, "calibration"), sorted({pair.group for pair in pairs}), worlds_of(runs)
    held_groups = set(rng.sample(groups, min(int(HELD_SHARE * len(groups)), MAX_HELD_GROUPS)))
    held_tools = set[str]().union(*rng.sample(worlds, len(worlds) // _WORLDS_FOR_ONE_HELD))
    trained, held = list[Preference](), list[Preference]()
    for pair in pairs:
        tools = {tool.name for tool in pair.context.tools}
        (held if pair.group in held_groups or (tools and tools <= held_tools) else trained).append(pair)
    return trained, held


def worlds_of(runs: Sequence[Run]) -> list[frozenset[str]]:
    """Return the names of each world's tools. Runs that share a tool are in one world."""
    worlds: list[frozenset[str]] = []
    for tools in dict.fromkeys(frozenset(tool.name for tool in run.tools) for run in runs if run.tools):
        joined = tools.union(*(world for world in worlds if world & tools))
        worlds = [*(world for world in worlds if not world & tools), joined]
    return sorted(worlds, key=min)


def choose_mix(pairs: Sequence[Preference], sides: Sides) -> float:
    """Return the largest mix that does no harm on real mistakes."""
    real = _real(pairs, sides)
    is_tested = len(real) >= MIN_REAL_PAIRS
    if not is_tested and len(sides) < MIN_REAL_PAIRS:
        return UNTESTED_MIX
    evidence, network = _margins(real if is_tested else sides)
    margins = {mix: evidence + mix * network for mix in MIXES if is_tested or mix <= UNTESTED_MIX}
    return max(mix for mix, mixed in margins.items() if _does_no_harm(mixed, evidence))


def _does_no_harm(mixed: Floats, evidence: Floats) -> bool:
    """Whether the mix ranks as many pairs rightly, and its loss is not higher beyond the paired interval."""
    added = _losses_at_best_scale(mixed) - _losses_at_best_scale(evidence)
    return _accuracy(mixed) >= _accuracy(evidence) and mean_interval(added.tolist()).low <= 0


def held_out_accuracy(pairs: Sequence[Preference], sides: Sides) -> HeldOutAccuracy | None:
    if not (real := _real(pairs, sides)):
        return None
    evidence, network = _margins(real)
    return HeldOutAccuracy(
        pairs=len(real), evidence=_accuracy(evidence), with_network=_accuracy(evidence + network)
    )


def _real(pairs: Sequence[Preference], sides: Sides) -> Sides:
    return [both for pair, both in zip(pairs, sides, strict=True) if pair.is_real]


def _margins(sides: Sides) -> tuple[Floats, Floats]:
    """Return by how much each chosen reply leads, in the evidence and in the network."""
    evidence = np.array([good.evidence - bad.evidence for good, bad in sides])
    return evidence, np.array([(good.network or 0) - (bad.network or 0) for good, bad in sides])


def _accuracy(margins: Floats) -> float:
    return round(float(np.sign(margins).mean() + 1) / 2, 4)


def _losses_at_best_scale(margins: Floats) -> Floats:
    best = minimize_scalar(lambda scale: np.logaddexp(0, -scale * margins).mean(), bounds=(0, _MAX_SCALE))
    return np.asarray(np.logaddexp(0, -best.x * margins), dtype=np.float64)
