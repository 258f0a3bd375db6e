"""A fixed number of requests in flight, each on a thread, so that a slow one holds up no other."""

import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from toolchat.models.chat import ChatResult


def run_concurrently(
    work: Callable[[int], ChatResult], count: int, width: int, may_start: Callable[[int], bool]
) -> Iterator[tuple[int, ChatResult]]:
    """Run `work` on `count` positions, `width` at a time, and yield each result as it comes.

    An error is raised once the other requests in flight have been yielded, since they are paid for."""
    tasks: SimpleQueue[int | None] = SimpleQueue()
    results: SimpleQueue[tuple[int, ChatResult | Exception]] = SimpleQueue()

    def serve() -> None:
        while (position := tasks.get()) is not None:
            try:
                results.put((position, work(position)))
            except Exception as error:
                results.put((position, error))

    workers, sent, taken = min(width, count), 0, 0
    errors: list[Exception] = []
    try:
        while True:
            while not errors and sent < min(count, taken + workers) and may_start(sent):
                tasks.put(sent)
                if sent < workers:  # As daemons, so that Ctrl-C does not wait for a server.
                    threading.Thread(target=serve, daemon=True).start()
                sent += 1
            if taken == sent:
                break
            (position, result), taken = results.get(), taken + 1
            if isinstance(result, Exception):
                errors.append(result)
            else:
                yield position, result
    finally:
        for _ in range(workers):
            tasks.put(None)
    if errors:
        raise errors[0]
