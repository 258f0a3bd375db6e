"""Send a run's hard cases to people, and bring their answers back. All of it works during a run."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from toolchat.errors import InputError
from toolhone.api.inputs import run_contents, run_in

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
    server, queue = _ends(Path(source), workspace)
    return Pushed(*server.push(queue))


def pull_review(source: str | Path, workspace: str | None = None) -> int:
    """Store Argilla's responses in `source`, and return how many cases have a new or changed one."""
    server, queue = _ends(Path(source), workspace)
    if (changed := server.pull(queue)) is None:
        raise InputError(source, "Argilla has none of its cases", "Run `toolhone review push` first.")
    return changed


def export_review(run: str | Path, out: str | Path) -> int:
    """Write the queue to a file that stands alone, and return its size. Responses in that file are kept."""
    from loops.review.queue import ReviewQueue
    from toolhone.api.outputs import check_output

    queue = _desk(run).collect()
    check_output(Path(out), [queue.path, run_in(run)[1].review_cases], trees=run_contents(run))
    if Path(out).suffix.lower() != ".jsonl":
        raise InputError(out, "a queue is written as JSON Lines", "End the name in .jsonl.")
    with ReviewQueue(Path(out)).editing() as copies:
        for name, sheet in (sheets := queue.read()).items():
            copies[name] = sheet.with_responses(copies[name].responses if name in copies else ())
    return len(sheets)


def import_review(run: str | Path, source: str | Path) -> int:
    """Store the responses in a file from `export_review`, and return how many cases have changed."""
    from loops.review.queue import ReviewQueue

    queue, sheets = _desk(run).collect(), ReviewQueue(Path(source)).read()
    if not sheets.keys() & queue.read().keys():
        raise InputError(source, "none of its cases is this run's", "Name the run that it was exported from.")
    return queue.record({name: sheet.responses for name, sheet in sheets.items()})


def review_status(run: str | Path) -> "ReviewReport":
    """The verdicts so far, the audit's error rate, and who agrees with whom."""
    desk = _desk(run)
    desk.collect()
    return desk.report()


def _ends(source: Path, workspace: str | None) -> tuple["ArgillaServer", "ReviewQueue"]:
    from loops.logs.folder import LabelFolder
    from loops.review.queue import ReviewQueue
    from loops.review.server import ArgillaServer

    if (labels := LabelFolder(source)).summary.is_file():
        source = labels.as_run.review_queue
    if source.is_file():
        return ArgillaServer.from_environment(workspace), ReviewQueue(source)
    desk = _desk(source)
    return ArgillaServer.from_environment(workspace or desk.settings.workspace), desk.collect()


def _desk(run: str | Path) -> "ReviewStore":
    from loops.review.store import ReviewStore

    config, folder = run_in(run)
    return ReviewStore(folder, config.review)
