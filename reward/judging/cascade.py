"""Tiers of checks, cheapest first. Each sees, in one batch, only what the earlier ones have left open."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from toolchat.models.client import usage_so_far
from toolchat.models.spending import Usage
from toolchat.records import Record

T = TypeVar("T")
R = TypeVar("R")


class Decided(NamedTuple, Generic[R]):
    result: R
    is_final: bool = True
    """If not, later tiers see the item too, and this result stands only if none of them decides."""


class PassedOn(NamedTuple):
    reason: str = ""
    """Why the tier cannot tell, where that is worth reporting."""


@dataclass(frozen=True)
class Tier(Generic[T, R]):
    name: str
    decide: Callable[[Sequence[T]], Iterable[Decided[R] | PassedOn]]
    """Gives one answer for each item, in order. It is never called with no items."""
    applies_to: Callable[[T], bool] = lambda _: True


@dataclass
class DecisionHistory(Generic[R]):
    """What the tiers made of one item."""

    by_tier: dict[str, R] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)
    """Those of the tiers that passed it on."""
    is_final: bool = False

    @property
    def tier(self) -> str:
        """Return the name of the tier whose decision stands, or "" if none decided."""
        return next(reversed(self.by_tier), "")

    @property
    def result(self) -> R:
        """Return the decision that stands. It is an error to ask if no tier decided."""
        return self.by_tier[self.tier]


class TierCost(Record):
    seen: int = 0
    decided: int = 0
    """The items on which its decision stands."""
    seconds: float = 0
    usage: Usage = Usage()
    """Of language models. A cached reply costs nothing."""

    def __add__(self, other: "TierCost") -> "TierCost":
        return TierCost(**{name: value + getattr(other, name) for name, value in self})


class TierCosts(dict[str, TierCost]):
    """Each tier's totals, by name, over any number of batches."""

    def decided(self) -> dict[str, int]:
        """Return how many items each tier decided, leaving out the tiers that decided none."""
        return {tier: cost.decided for tier, cost in self.items() if cost.decided}

    def describe(self) -> str:
        parts = []
        for tier, cost in self.items():
            share = f"decided {cost.decided:,} of {cost.seen:,}" if cost.decided else f"saw {cost.seen:,}"
            tokens = f" and {cost.usage.tokens:,} tokens" if cost.usage.tokens else ""
            parts.append(f"{tier} {share} in {cost.seconds:.1f} s{tokens}")
        return "; ".join(parts)


def run_cascade(
    items: Sequence[T], tiers: Iterable[Tier[T, R] | None], costs: TierCosts | None = None
) -> list[DecisionHistory[R]]:
    """Pass the items through the tiers in order, and return each item's history.

    A tier that is None is not configured, and is skipped. `costs` gains each tier's share and cost.
    """
    histories = [DecisionHistory[R]() for _ in items]
    spent: dict[str, TierCost] = {}
    for tier in filter(None, tiers):
        pending = [
            (item, history)
            for item, history in zip(items, histories, strict=True)
            if not history.is_final and tier.applies_to(item)
        ]
        if pending:
            spent[tier.name] = _run_tier(tier, pending)
    if costs is not None:  # Only now, since a batch that stops at the budget is run again in parts.
        for name, cost in spent.items():
            decided = sum(history.tier == name for history in histories)
            costs[name] = costs.get(name, TierCost()) + cost + TierCost(decided=decided)
    return histories


def _run_tier(tier: Tier[T, R], pending: Sequence[tuple[T, DecisionHistory[R]]]) -> TierCost:
    """Add one tier's answers to the items' histories, and return what they cost."""
    usage_before, started = usage_so_far(), time.perf_counter()
    for (_, history), answer in zip(pending, tier.decide([item for item, _ in pending]), strict=True):
        if isinstance(answer, Decided):
            history.by_tier[tier.name], history.is_final = answer.result, answer.is_final
        elif answer.reason:
            history.reasons.append(answer.reason)
    usage = usage_so_far() + usage_before.times(-1)
    return TierCost(seen=len(pending), seconds=time.perf_counter() - started, usage=usage)
