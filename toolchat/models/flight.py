"""A fixed number of requests under way at all times."""

import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from toolchat.models.chat import Outcome


def keep_in_flight(
    work: Callable[[int], Outcome], count: int, width: int, may_go_on: Callable[[], bool]
) -> Iterator[tuple[int, Outcome]]:
    """Each outcome that has been taken frees its place at once, so a slow request holds up no other."""
    tasks: SimpleQueue[int | None] = SimpleQueue()
    results: SimpleQueue[tuple[int, Outcome | Exception]] = SimpleQueue()

    def serve() -> None:
        while (at := tasks.get()) is not None:
            try:
                results.put((at, work(at)))
            except Exception as error:
                results.put((at, error))

    sent = workers = min(width, count)
    try:
        for at in range(workers):
            # As daemons, so that Ctrl-C does not wait for a server.
            threading.Thread(target=serve, daemon=True).start()
            tasks.put(at)
        taken = 0
        while taken < sent:
            (at, outcome), taken = results.get(), taken + 1
            if isinstance(outcome, Exception):
                raise outcome
            yield at, outcome
            if sent < count and may_go_on():
                tasks.put(sent)
                sent += 1
    finally:
        for _ in range(workers):
            tasks.put(None)
