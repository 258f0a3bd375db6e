"""Importing distilabel installs a hook that prints local variables, keys among them, on any crash."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def keeping_excepthook() -> Iterator[None]:
    """Restore `sys.excepthook` after the block."""
    hook = sys.excepthook
    try:
        yield
    finally:
        sys.excepthook = hook
