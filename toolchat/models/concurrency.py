"""A fixed number of requests under way at all times."""

import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from toolchat.models.chat import ChatResult


def keep_in_flight(
    work: Callable[[int], ChatResult], count: int, width: int, may_start: Callable[[int], bool]
) -> Iterator[tuple[int, ChatResult]]:
    """Yield outcomes as they come, so that a slow request holds up no other.

    An error is raised once the other requests in flight have been yielded, since they are paid for.
    """
    tasks: SimpleQueue[int | None] = SimpleQueue()
    results: SimpleQueue[tuple[int, ChatResult | Exception]] = SimpleQueue()

    def serve() -> None:
        while (at := tasks.get()) is not None:
            try:
                results.put((at, work(at)))
            except Exception as error:
                results.put((at, error))

    workers, sent, taken = min(width, count), 0, 0
    errors: list[Exception] = []
    try:
        for _ in range(workers):
            # As daemons, so that Ctrl-C does not wait for a server.
            threading.Thread(target=serve, daemon=True).start()
        while True:
            while not errors and sent < min(count, taken + workers) and may_start(sent):
                tasks.put(sent)
                sent += 1
            if taken == sent:
                break
            (at, outcome), taken = results.get(), taken + 1
            if isinstance(outcome, Exception):
                errors.append(outcome)
            else:
                yield at, outcome
    finally:
        for _ in range(workers):
            tasks.put(None)
    if errors:
        raise errors[0]
