"""Send a run's hard cases to people, and bring their answers back. All of it works during a run."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from toolchat.errors import InputError
from toolhone.api.inputs import open_run, run_contents
from toolhone.api.outputs import check_output

if TYPE_CHECKING:
    from data_cards.record import ReviewReport
    from loops.review.queue import ReviewQueue
    from loops.review.server import ArgillaServer
    from loops.review.store import ReviewStore


class Pushed(NamedTuple):
    sent: int
    address: str | None
    """Where reviewers go. None if there is nothing to review."""


def push_review(source: str | Path, workspace: str | None = None) -> Pushed:
    """Send Argilla the cases that it lacks. `source` is a run, a folder of labels or an exported queue."""
    server, queue = _server_and_queue(Path(source), workspace)
    return Pushed(*server.push(queue))


def pull_review(source: str | Path, workspace: str | None = None) -> int:
    """Store Argilla's responses in `source`, and return how many cases have a new or changed one."""
    server, queue = _server_and_queue(Path(source), workspace)
    if (changed := server.pull(queue)) is None:
        raise InputError(source, "Argilla has none of its cases", "Run `toolhone review push` first.")
    return changed


def export_review(run: str | Path, out: str | Path) -> int:
    """Write the review queue to a file, keeping any responses already in it, and return its size."""
    from loops.review.queue import ReviewQueue

    queue = _review_store(run).collect()
    folder = open_run(run)[1]
    check_output(
        Path(out), [queue.path, folder.review_cases, folder.review_episodes], trees=run_contents(run)
    )
    if Path(out).suffix.lower() != ".jsonl":
        raise InputError(out, "a queue is written as JSON Lines", "End the name in .jsonl.")
    with ReviewQueue(Path(out)).editing() as copies:
        for case_id, task in (tasks := queue.read()).items():
            copies[case_id] = task.with_responses(copies[case_id].responses if case_id in copies else ())
    return len(tasks)


def import_review(run: str | Path, source: str | Path) -> int:
    """Store the responses in a file from `export_review`, and return how many cases have changed."""
    from loops.review.queue import ReviewQueue

    queue, tasks = _review_store(run).collect(), ReviewQueue(Path(source)).read()
    if not tasks.keys() & queue.read().keys():
        raise InputError(source, "none of its cases is this run's", "Name the run that it was exported from.")
    return queue.record({case_id: task.responses for case_id, task in tasks.items()})


def review_status(run: str | Path) -> "ReviewReport":
    """Return the verdicts so far, the audit's error rate, and the rates of agreement."""
    store = _review_store(run)
    store.collect()
    return store.report()


def _server_and_queue(source: Path, workspace: str | None) -> tuple["ArgillaServer", "ReviewQueue"]:
    from loops.logs.folder import LabelFolder
    from loops.review.queue import ReviewQueue
    from loops.review.server import ArgillaServer

    if (labels := LabelFolder(source)).summary.is_file():
        source = labels.as_run.review_queue
    if source.is_file():
        return ArgillaServer.from_environment(workspace), ReviewQueue(source)
    store = _review_store(source)
    return ArgillaServer.from_environment(workspace or store.settings.workspace), store.collect()


def _review_store(run: str | Path) -> "ReviewStore":
    from loops.review.store import ReviewStore

    config, folder = open_run(run)
    return ReviewStore(folder, config.review)
