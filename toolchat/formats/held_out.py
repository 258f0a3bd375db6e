"""Validation and test rows, kept apart from what is trained on."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from toolchat.progress import console
from toolchat.records import Note
from toolchat.spool import temporary_spool

HELD_OUT = "it is held out for validation or testing, so it is kept apart from the training rows"

_SPLIT_NAMES = frozenset({"validation", "valid", "val", "dev", "test", "testing", "eval", "evaluation"})
"""The words by which Hugging Face `datasets` knows these splits."""


class _Placed(Protocol):
    @property
    def place(self) -> str: ...


T = TypeVar("T", bound=_Placed)


def without_held_out_rows(items: Iterable[T | Note], row_of: Callable[[T], Any]) -> Iterator[T | Note]:
    """Yield the items, with a note in the place of each one whose row has a held-out `split`.

    A source that has no other rows was named on purpose, so its rows are kept, with a warning.
    """
    has_training_rows = False
    with temporary_spool() as held_out:
        for item in items:
            if isinstance(item, Note):
                yield item
            elif _is_held_out_row(row_of(item)):
                held_out.append(item)
            else:
                has_training_rows = True
                yield item
        if has_training_rows:
            yield from (Note(kind="skipped", place=item.place, cause=HELD_OUT) for item in held_out)
        elif held_out:
            warn_of_held_out_rows()
            yield from held_out


def warn_of_held_out_rows() -> None:
    console.print("Warning: these rows are all held out. They cannot test a model that learns them.")


def held_out_files(files: Sequence[Path]) -> list[Path]:
    """Return those of a folder's files that are named as held out, unless all of them are."""
    named = [file for file in files if _is_held_out_name(file.stem)]
    return named if len(named) < len(files) else []


def _is_held_out_row(row: Any) -> bool:
    return isinstance(row, dict) and isinstance(row.get("split"), str) and _is_held_out_name(row["split"])


def _is_held_out_name(name: str) -> bool:
    words = re.findall("[a-z]+", name.lower())
    return "train" not in words and not _SPLIT_NAMES.isdisjoint(words)
