"""How long work ends on Ctrl-C and TERM. Whatever it has saved stays whole, so it can end at once."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

GRACE_SECONDS = 10
"""For tidying up. A library can swallow an exception, but not the alarm that follows."""
TERMINATED = 128 + signal.SIGTERM


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Raise `SystemExit` on Ctrl-C or TERM, so that child processes and partial files are cleared away."""

    def stop(number: int, _frame: Any) -> None:
        signal.alarm(GRACE_SECONDS)
        raise SystemExit(128 + number)

    with _signal_handler(signal.SIGINT, stop), _signal_handler(signal.SIGTERM, stop):
        yield


@contextmanager
def deferring_term() -> Iterator[threading.Event]:
    """Yield an event that TERM sets, and exit only after the block.

    A trainer watches the event, saves a checkpoint and leaves the block."""
    is_asked = threading.Event()
    with _signal_handler(signal.SIGTERM, lambda *_: is_asked.set()):
        yield is_asked
    if is_asked.is_set():
        raise SystemExit(TERMINATED)


def end_with_parent(lifeline: int) -> None:
    """Exit this process when its parent dies, which closes the other end of the pipe `lifeline`."""

    def watch() -> None:
        os.read(lifeline, 1)
        os._exit(TERMINATED)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _signal_handler(number: signal.Signals, handler: Callable[[int, Any], None]) -> Iterator[None]:
    """Install a signal handler for the length of the block."""
    if threading.current_thread() is not threading.main_thread():  # No other thread gets signals.
        yield
        return
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)
