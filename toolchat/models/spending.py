"""Tokens and money: what requests have used, and the budget that they draw on."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import Field

from toolchat.errors import WorkError
from toolchat.records import Record
from toolchat.settings import Settings

T = TypeVar("T")
R = TypeVar("R")

_RECOUNTING_SHARE = 0.05
"""Of the time."""


class Price(Settings):
    """Of a million tokens, in any one currency."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class Budget(Settings):
    tokens: int | None = Field(None, ge=0)
    """For a whole run, or one other command. At this many it exits 1. Raise it to resume."""
    cost: float | None = Field(None, ge=0)
    """The same, by each model's `price`. It is refused if a model on a server has none."""


class BudgetReached(WorkError):
    """The work stopped, since its budget is spent."""


class Usage(Record):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})

    def times(self, factor: float) -> "Usage":
        """Return the usage scaled by a factor."""
        counts = {name: round(value * factor) for name, value in self if name != "cost"}
        return Usage(**counts, cost=self.cost * factor)

    def at(self, price: Price | None) -> "Usage":
        """Return the usage with its cost computed at this price."""
        cost = (self.input_tokens * price.input + self.output_tokens * price.output) / 1e6 if price else 0.0
        return self.model_copy(update={"cost": cost})


def total_by_model(parts: Iterable[Mapping[str, Usage]]) -> dict[str, Usage]:
    total: dict[str, Usage] = {}
    for model, usage in (item for part in parts for item in part.items()):
        total[model] = total.get(model, Usage()) + usage
    return total


class Speed:
    """Tokens a second since it was made."""

    def __init__(self) -> None:
        self._started, self._read, self._written, self._seconds = time.monotonic(), 0, 0, 0.0

    def add(self, usage: Usage) -> None:
        self._read += usage.input_tokens
        self._written += usage.output_tokens
        self._seconds = time.monotonic() - self._started

    def describe(self) -> str:
        if not self._seconds:
            return ""
        return f"{self._read / self._seconds:,.0f} tokens/s in, {self._written / self._seconds:,.1f} out"


@dataclass
class Meter:
    """One command's spending. Every command that asks a model does so under one."""

    budget: Budget
    spent: Usage
    recount: Callable[[], Usage] | None = None
    """What the whole run has spent, where other processes draw on the budget too."""
    processes: int = 1
    """How many may draw on it at once."""
    _recount_at: float = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def charge(self, usage: Usage) -> None:
        """Add a request's usage, and now and then recount what other processes have spent."""
        with self._lock:
            self.spent += usage
            if self.recount and (started := time.monotonic()) >= self._recount_at:
                self.spent = self.recount()
                self._recount_at = started + (time.monotonic() - started) / _RECOUNTING_SHARE

    @property
    def is_limited(self) -> bool:
        return self.budget.tokens is not None or self.budget.cost is not None

    @property
    def exceeded(self) -> str | None:
        """Return the name of the budget setting that has been reached, or None."""
        return self._limit_reached(self.spent)

    def has_room(self, in_flight: Usage) -> bool:
        """Whether some budget would be left if every process spent this much."""
        return not self._limit_reached(self.spent + in_flight.times(self.processes))

    def stop(self) -> BudgetReached:
        """Return the error to raise once the budget is spent."""
        spent = f"{self.spent.tokens:,} tokens" + (
            f", at a cost of {self.spent.cost:,.4g}" if self.spent.cost else ""
        )
        return BudgetReached(
            f"The work has used {spent}, and reached {self.exceeded}. Raise it, and run the command again."
        )

    def _limit_reached(self, usage: Usage) -> str | None:
        """Return the name of the budget setting that this usage reaches, or None."""
        if self.budget.tokens is not None and usage.tokens >= self.budget.tokens:
            return "budget.tokens"
        return "budget.cost" if self.budget.cost is not None and usage.cost >= self.budget.cost else None


def until_budget(work: Callable[[Sequence[T]], Sequence[R]], rows: Sequence[T]) -> Iterator[R]:
    """Yield a batch's results. At the budget, first yield those of the leading rows that are paid for."""
    try:
        results = work(rows)
    except BudgetReached:
        if len(rows) == 1:
            raise
        for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
            yield from until_budget(work, half)
    else:
        yield from results


@dataclass
class PaidFor(Generic[T]):
    """Lazy results that end quietly at the budget, so that those before it can be written."""

    results: Iterable[T]
    _count: int = 0
    _stop: BudgetReached | None = None

    def __iter__(self) -> Iterator[T]:
        try:
            for result in self.results:
                self._count += 1
                yield result
        except BudgetReached as stop:
            if not self._count:  # An earlier output is worth more than an empty one.
                raise
            self._stop = stop

    def check_complete(self, out: Path) -> None:
        """Raise `BudgetReached` if the budget ended the results early."""
        if self._stop:
            raise BudgetReached(f"{out} covers only the first {self._count:,} rows. {self._stop}")
