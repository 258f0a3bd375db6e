"""Work that pauses for a model or a tool, so that many pieces of it can share each batch."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
Job = TypeVar("Job")

Pausing = Generator[list[Any], list[Any], T]
"""Yields the jobs that it waits for, is sent their results, and returns its own."""


def run_in_step(
    pieces: Sequence[Generator[list[Job], list[Any], T]], serve: Callable[[list[Job]], Sequence[Any]]
) -> list[T]:
    """Return what each piece returns. `serve` gets the jobs of all that are waiting, at once."""
    finished: dict[int, T] = {}
    answers: dict[int, list[Any] | None] = dict.fromkeys(range(len(pieces)))
    while answers:
        waiting: dict[int, list[Job]] = {}
        for at, answer in answers.items():
            try:
                waiting[at] = next(pieces[at]) if answer is None else pieces[at].send(answer)
            except StopIteration as end:
                finished[at] = end.value
        results = iter(serve([job for jobs in waiting.values() for job in jobs]) if waiting else ())
        answers = {at: [next(results) for _ in jobs] for at, jobs in waiting.items()}
    return [finished[at] for at in range(len(pieces))]
