"""The budget of a command that writes one file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from toolchat.models.journal import resumed_meter
from toolchat.models.spending import Budget, BudgetReached, metered

T = TypeVar("T")


@contextmanager
def within_budget(results: Iterable[T], budget: Budget, out: Path) -> Iterator[Iterator[T]]:
    """Yield as many of the lazy `results` as the budget pays for, and raise once they have been written.

    Until the command succeeds, a journal beside `out` saves it from paying for a request twice.
    """
    is_pipe = out.exists() and not out.is_file()
    journal = None if is_pipe else out.with_name(f".{out.name}.journal")
    stops: list[BudgetReached] = []

    def paid_for() -> Iterator[T]:
        count = 0
        try:
            for result in results:
                yield result
                count += 1
        except BudgetReached as stop:
            if not count:
                raise
            stops.append(BudgetReached(f"{out} covers only the first {count:,} rows. {stop}"))

    with metered(resumed_meter(budget, journal)):
        yield paid_for()
    if stops:
        raise stops[0]
    if journal:
        journal.unlink(missing_ok=True)
