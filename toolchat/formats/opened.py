"""The files that a command has read, also those that only a spec or a config names."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_OPENED: ContextVar[set[Path] | None] = ContextVar("opened", default=None)


@contextmanager
def tracking_inputs() -> Iterator[None]:
    """Note the files that are read within this block or function. An inner one adds to the outer one's."""
    outer = _OPENED.get()
    token = _OPENED.set(set() if outer is None else outer)
    try:
        yield
    finally:
        _OPENED.reset(token)


def note_input(path: Path) -> None:
    """Record that a file was read, if inputs are being tracked."""
    if (opened := _OPENED.get()) is not None:
        opened.add(path)


def opened_inputs() -> list[Path]:
    """Return the files that have been read within `tracking_inputs`."""
    return list(_OPENED.get() or ())
