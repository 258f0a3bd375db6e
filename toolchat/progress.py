"""Progress and notes on standard error, so that standard output holds results alone."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from operator import length_hint
from typing import TYPE_CHECKING, TypeVar

from rich import progress
from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from toolchat.records import Note

T = TypeVar("T")

_LINES_SHOWN = {"skipped": 50, "simplified": 12, "renamed": 4, "warning": 4}
_PLACES_SHOWN = 3

# Tool names and paths pass through here, and must not be read as markup.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class _NoteColumn(progress.ProgressColumn):
    def __init__(self, note: Callable[[], str]) -> None:
        super().__init__()
        self._note = note

    def render(self, task: progress.Task) -> Text:
        return Text(self._note())


@contextmanager
def progress_bar(
    label: str, total: int | None, note: Callable[[], str] = lambda: "", done: int = 0
) -> Iterator[Callable[[], None]]:
    """Show a bar with the time left, and yield what advances it. A log file or a worker thread gets none."""
    if not console.is_terminal or threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return
    bar = progress.Progress(
        progress.TextColumn("  {task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        _NoteColumn(note),
        progress.TimeRemainingColumn(),
        console=console,
        speed_estimate_period=600,  # On a CPU, a model's replies can be minutes apart.
        transient=True,
    )
    with bar:
        yield partial(bar.advance, bar.add_task(label, total=total, completed=done))


def track(
    items: Iterable[T], label: str, total: int | None = None, note: Callable[[], str] = lambda: ""
) -> Iterator[T]:
    """Show a bar and a `note` while `items` is consumed."""
    with progress_bar(label, total or length_hint(items) or None, note) as advance:
        for item in items:
            yield item
            advance()


def duration(seconds: float) -> str:
    """Return a rough time, such as "40 s", "12 min" or "3.5 h"."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def show_notes(notes: Iterable["Note"]) -> None:
    """Print an import's notes: a line for each skipped item, and one for each cause of the others."""
    places: dict[str, dict[str, list[str]]] = {kind: defaultdict(list) for kind in _LINES_SHOWN}
    for note in notes:
        places[note.kind][note.cause].append(note.place)
    for kind, by_cause in places.items():
        if kind == "skipped":
            lines = [f"{place}: {cause}" for cause, listed in by_cause.items() for place in listed]
        else:
            commonest = sorted(by_cause.items(), key=lambda group: -len(group[1]))
            lines = [f"{first_few(listed, _PLACES_SHOWN, '; ')}: {cause}" for cause, listed in commonest]
        for line in lines[: _LINES_SHOWN[kind]]:
            console.print(f"{kind.capitalize()} {line}")
        if unshown := lines[_LINES_SHOWN[kind] :]:
            console.print(f"{kind.capitalize()} {len(unshown):,} more.")


def first_few(names: Sequence[str], count: int, separator: str = ", ") -> str:
    """Return the first `count` names, and how many are left out: "a, b and 3 more"."""
    return separator.join(names[:count]) + (f" and {len(names) - count:,} more" if names[count:] else "")
