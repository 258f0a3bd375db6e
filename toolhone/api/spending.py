"""The budget of a command that writes one file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from toolchat.models.client import ModelClient
from toolchat.models.spending import Budget, PaidFor

T = TypeVar("T")


@contextmanager
def within_budget(results: Iterable[T], budget: Budget, out: Path) -> Iterator[Iterator[T]]:
    """Yield as many of the lazy `results` as the budget pays for, and raise on exit if it ran out.

    Until the command succeeds, a response cache beside `out` keeps a retry from paying twice.
    """
    is_pipe = out.exists() and not out.is_file()
    cache = None if is_pipe else out.with_name(f".{out.name}.journal")
    paid_for = PaidFor(results)
    with ModelClient.resuming(budget, cache):
        yield iter(paid_for)
    paid_for.check_complete(out)
    if cache:
        cache.unlink(missing_ok=True)
