"""Tokens and money: what requests have used, and the budget that they draw on."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from pydantic import Field

from toolchat.errors import WorkError
from toolchat.records import Record
from toolchat.settings import Settings

_RECOUNTING_SHARE = 0.05
"""Of the time."""


class Price(Settings):
    """Of a million tokens, in any one currency."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class Budget(Settings):
    tokens: int | None = Field(None, ge=0)
    """For the whole run. At this many, the requests in flight finish and it exits 1. Raise it to resume."""
    cost: float | None = Field(None, ge=0)
    """The same, by each model's `price`. Parallel shards learn of each other's spending a little late."""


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
        counts = {name: round(value * factor) for name, value in self if name != "cost"}
        return Usage(**counts, cost=self.cost * factor)

    def at(self, price: Price | None) -> "Usage":
        cost = (self.input_tokens * price.input + self.output_tokens * price.output) / 1e6 if price else 0.0
        return self.model_copy(update={"cost": cost})


def total_by_model(parts: Iterable[Mapping[str, Usage]]) -> dict[str, Usage]:
    total: dict[str, Usage] = {}
    for model, usage in (item for part in parts for item in part.items()):
        total[model] = total.get(model, Usage()) + usage
    return total


@dataclass
class Meter:
    budget: Budget
    spent: Usage
    recount: Callable[[], Usage] | None = None
    """What the whole run has spent, where other processes draw on the budget too."""
    _recount_at: float = 0

    def charge(self, usage: Usage) -> None:
        self.spent += usage
        if self.recount and (started := time.monotonic()) >= self._recount_at:
            self.spent = self.recount()
            self._recount_at = started + (time.monotonic() - started) / _RECOUNTING_SHARE

    @property
    def exceeded(self) -> str | None:
        """The setting whose limit has been reached."""
        if self.budget.tokens is not None and self.spent.tokens >= self.budget.tokens:
            return "budget.tokens"
        return "budget.cost" if self.budget.cost is not None and self.spent.cost >= self.budget.cost else None

    def stop(self) -> WorkError:
        spent = f"{self.spent.tokens:,} tokens" + (
            f", at a cost of {self.spent.cost:,.4g}" if self.spent.cost else ""
        )
        return WorkError(
            f"The run has used {spent}, and reached {self.exceeded}. Raise it, and the same command resumes."
        )


# Requests are made inside distilabel steps, whose fields must be plain data. So the meter is ambient.
_METER: ContextVar[Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered(meter: Meter) -> Iterator[None]:
    token = _METER.set(meter)
    try:
        yield
    finally:
        _METER.reset(token)


def current_meter() -> Meter:
    return _METER.get() or Meter(Budget(), Usage())
