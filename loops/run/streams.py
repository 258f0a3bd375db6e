"""Stream a round's rows, without holding all of them in memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from toolchat.batching import batched
from toolchat.records import Case, Dialogue

T = TypeVar("T")

BATCH = 2000
"""Enough dialogues to keep a server busy, and few enough for their replies to fit in memory."""


def batches(rows: Iterable[T]) -> Iterator[list[T]]:
    return batched(rows, BATCH)


def by_case(
    cases: Iterable[Case], rows: Iterable[T], case_of: Callable[[T], str]
) -> Iterator[tuple[Case, list[T]]]:
    """Yield each case with its rows, which must be in the order of the cases."""
    groups = ((name, list(own)) for name, own in groupby(rows, case_of))
    waiting = next(groups, None)
    for case in cases:
        if waiting and waiting[0] == case.id:
            yield case, waiting[1]
            waiting = next(groups, None)
        else:
            yield case, []
    assert waiting is None, "some rows are out of order"


class _RowId(BaseModel):
    id: str


class LazyDialogueIndex(Mapping[str, Dialogue]):
    """Dialogues by id. Only their places are kept, and each is read when it is asked for."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._places: dict[str, tuple[Path, int]] = {}
        for path in files:
            with path.open("rb") as file:
                for line in file:
                    self._places[_RowId.model_validate_json(line).id] = path, file.tell() - len(line)

    def __getitem__(self, name: str) -> Dialogue:
        path, offset = self._places[name]
        with path.open("rb") as file:
            file.seek(offset)
            return Dialogue.model_validate_json(file.readline())

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
