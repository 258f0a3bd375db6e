"""The one thread pool of an int8 model, for its matrix products and its attention.

ONNX Runtime's pools and torch's each spin after their work, on the cores that the other needs next. So both
libraries run on one thread, and their work is split here.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")


class Threads:
    def __init__(self) -> None:
        self.count = torch.get_num_threads()
        self._others = ThreadPoolExecutor(self.count)

    def map(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Return the result for each item. This thread works too, and each takes the next item when free."""
        results: dict[int, R] = {}
        waiting = enumerate(items)

        def take_items() -> None:
            for position, item in waiting:
                results[position] = work(item)

        others = [self._others.submit(take_items) for _ in range(min(self.count, len(items)) - 1)]
        try:
            take_items()
        finally:
            for other in others:
                other.result()
        return [results[position] for position in range(len(items))]

    def split(self, length: int, smallest: int) -> list[slice]:
        """Return equal parts of a range, one for each thread, or fewer if they would be under `smallest`."""
        parts = max(1, min(self.count, length // smallest))
        return [slice(length * part // parts, length * (part + 1) // parts) for part in range(parts)]

    @contextmanager
    def instead_of_torchs(self) -> Iterator[None]:
        """Keep each of torch's operations on one thread within the block."""
        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(before)
