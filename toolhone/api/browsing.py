"""Look through a run, a folder of labels or a dialogue file, and drop or restore its rows."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError, Unreadable
from toolchat.progress import console
from toolhone.api.inputs import is_run, open_run
from toolhone.api.listening import listen_on, serve_app

if TYPE_CHECKING:
    from loops.browsing.browser import Browser
    from loops.browsing.rows import BrowsedRow


def browse(source: str | Path, port: int = 8600, *, opens: bool = True) -> None:
    """Serve a page on this machine until stopped, and then write the data with the changes made there.

    `source` is a run, a folder of labels or a dialogue file. With `opens`, the default web browser shows it.
    """
    import webbrowser
    from threading import Thread

    with listen_on("127.0.0.1", port, "read and change the data") as address:
        from loops.browsing.server import build_app

        browser = _open(source)
        console.print(f"Browsing at {address.url} until you press Ctrl-C.")
        if opens:
            Thread(target=webbrowser.open, args=[address.url], daemon=True).start()
        with suppress(KeyboardInterrupt):
            serve_app(build_app(browser), address)
    if not browser.source.edits.is_exported:
        _export(browser)


def show_row(source: str | Path, row_id: str) -> "BrowsedRow":
    """Return the dialogue, pair, episode, reject or task that has this id."""
    return _open(source).row(row_id)


def drop_rows(source: str | Path, row_ids: str | Sequence[str]) -> None:
    """Leave these rows out of the data and of later rounds, with the rows that were made from them."""
    browser = _open(source)
    _edit(browser, row_ids, browser.drop)


def restore_rows(source: str | Path, row_ids: str | Sequence[str]) -> None:
    """Undo these rows' drops or corrections, or take them in although a check has left them out."""
    browser = _open(source)
    _edit(browser, row_ids, browser.restore)


def _edit(browser: "Browser", row_ids: str | Sequence[str], change: Callable[[str], None]) -> None:
    # A mistyped id stops it before any row is changed.
    rows = [browser.row(name) for name in ([row_ids] if isinstance(row_ids, str) else row_ids)]
    try:
        for name in dict.fromkeys(row.id for row in rows):
            try:
                change(name)
            except Unreadable as error:
                raise InputError(name, str(error), "Any rows before it were changed.") from error
    finally:
        if not browser.source.edits.is_exported:
            _export(browser)


def _export(browser: "Browser") -> None:
    place = browser.source.export()
    is_done = browser.source.edits.is_exported
    console.print(
        f"{place} has your changes." if is_done else "Your changes are saved, for when the round ends."
    )


def _open(source: str | Path) -> "Browser":
    from loops.browsing.browser import Browser
    from loops.logs.folder import LabelFolder

    path = Path(source)
    if path.parent.name == "data" and is_run(path.parent.parent):
        console.print(f"Opening the whole run, since it writes {path} anew.")
        path = path.parent.parent
    if is_run(path):
        from loops.browsing.runs import RunSource

        return Browser(RunSource(*open_run(path)))
    if (labels := LabelFolder(path)).summary.is_file():
        from loops.browsing.labels import LabelSource

        labels.check_finished()
        return Browser(LabelSource(labels))
    if not path.is_file():
        raise InputError(path, "this is no run, folder of labels or file", "Name one of those.")
    from loops.browsing.files import FileSource

    return Browser(FileSource(path))
