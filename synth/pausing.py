"""Work that pauses for a model or a tool, so that many pieces of it can share each batch."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
Job = TypeVar("Job")

Pausing = Generator[list[Any], list[Any], T]
"""Yields the jobs that it waits for, is sent their results, and returns its own."""


def run_in_step(
    pieces: Sequence[Generator[list[Job], list[Any], T]],
    serve: Callable[[list[Job]], Sequence[Any]],
    at_once: int | None = None,
    on_end: Callable[[], None] = lambda: None,
) -> list[T]:
    """Return what each piece returns. `serve` gets the jobs of all that are waiting, at once.

    With `at_once`, a further piece starts only when one has ended."""
    finished: dict[int, T] = {}
    unstarted, answers = deque(range(len(pieces))), dict[int, list[Any]]()
    while answers or unstarted:
        waiting: dict[int, list[Job]] = {}
        while answers or (unstarted and len(waiting) < (at_once or len(pieces))):
            at = next(iter(answers)) if answers else unstarted.popleft()
            try:
                waiting[at] = pieces[at].send(answers.pop(at)) if answers else next(pieces[at])
            except StopIteration as end:
                finished[at] = end.value
                on_end()
        results = iter(serve([job for jobs in waiting.values() for job in jobs]) if waiting else ())
        answers = {at: [next(results) for _ in jobs] for at, jobs in waiting.items()}
    return [finished[at] for at in range(len(pieces))]
