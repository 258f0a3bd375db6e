"""A run's own dealings with its reviewers. Nothing that goes wrong on the server stops the run."""

import math
import time
from fractions import Fraction

from loops.review.server import ArgillaServer
from loops.review.store import ReviewStore
from toolchat.errors import InputError, WorkError
from toolchat.progress import console

POLL_SECONDS = 15


def sync_review_queue(desk: ReviewStore, *, is_quiet: bool = False) -> None:
    """Queue the new cases, and with `review.auto`, push them and pull what has been answered."""
    queue = desk.collect()
    if not desk.settings.auto:
        return
    try:
        server = ArgillaServer.from_environment(desk.settings.workspace)
        sent, address = server.push(queue)
        server.pull(queue)
    except (InputError, WorkError) as error:
        if not is_quiet:
            console.print(f"Going on without Argilla. {error}")
    else:
        if sent:
            console.print(f"{sent:,} more cases are waiting for review at {address}")


def wait_for_responses(desk: ReviewStore, round: int) -> None:
    """For `review.wait` of this round's cases. They may also come by a pull or an import from elsewhere."""
    minutes = desk.settings.wait_minutes
    deadline = time.monotonic() + 60 * minutes
    if missing := _missing(desk, round):
        console.print(f"Waiting up to {minutes:g} minutes for {missing:,} more cases to be answered.")
    while missing and (left := deadline - time.monotonic()) > 0:
        time.sleep(min(POLL_SECONDS, left))
        sync_review_queue(desk, is_quiet=True)
        missing = _missing(desk, round)
    if missing:
        console.print(f"Going on without {missing:,} of them. They will count when they come.")


def _missing(desk: ReviewStore, round: int) -> int:
    own = [each for each in desk.queue.read().values() if each.filters.round == round]
    wanted = math.ceil(Fraction(str(desk.settings.wait)) * len(own))
    return max(wanted - sum(each.is_answered for each in own), 0)
