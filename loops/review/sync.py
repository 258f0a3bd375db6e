"""Exchange cases and responses with Argilla during a run. No server error stops the run."""

import math
import time
from fractions import Fraction

from loops.review.server import ArgillaServer
from loops.review.store import ReviewStore
from toolchat.errors import InputError, WorkError
from toolchat.progress import console

POLL_SECONDS = 15


def sync_review_queue(store: ReviewStore, *, is_quiet: bool = False) -> None:
    """Queue the new cases, and with `review.auto`, push them and pull what has been answered."""
    queue = store.collect()
    if not store.settings.auto:
        return
    try:
        server = ArgillaServer.from_environment(store.settings.workspace)
        sent, address = server.push(queue)
        server.pull(queue)
    except (InputError, WorkError) as error:
        if not is_quiet:
            console.print(f"Going on without Argilla. {error}")
    else:
        if sent:
            console.print(f"{sent:,} more cases are waiting for review at {address}")


def wait_for_responses(store: ReviewStore, round: int) -> None:
    """Wait until `review.wait` of this round's cases are answered, or `review.wait_minutes` have passed.

    Answers may also arrive through a pull or an import in another process.
    """
    minutes = store.settings.wait_minutes
    deadline = time.monotonic() + 60 * minutes
    if missing := _count_missing_answers(store, round):
        console.print(f"Waiting up to {minutes:g} minutes for {missing:,} more cases to be answered.")
    while missing and (left := deadline - time.monotonic()) > 0:
        time.sleep(min(POLL_SECONDS, left))
        sync_review_queue(store, is_quiet=True)
        missing = _count_missing_answers(store, round)
    if missing:
        console.print(f"Going on without {missing:,} of them. They will count when they come.")


def _count_missing_answers(store: ReviewStore, round: int) -> int:
    tasks = [task for task in store.queue.read().values() if task.filters.round == round]
    wanted = math.ceil(Fraction(str(store.settings.wait)) * len(tasks))
    return max(wanted - sum(task.is_answered for task in tasks), 0)
