"""The ledger's entries, and the page that people read."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from toolchat.records import Record

MAX_SHOWN = 40
_LEGEND = """\
Outcomes on training data after round {round}. Each earlier round counts half as much as the next.
A weight above 1 makes the next round plan more of it. An edge `a ~ b` is b called where a was wanted,
and `a > b` is a call to b that takes a's result."""


class LedgerEntry(Record):
    model: str
    kind: str
    name: str
    mastered: float
    borderline: float
    failed: float
    weight: float


def ledger_lines(ledger: Iterable[LedgerEntry], round: int) -> Iterator[str]:
    yield _LEGEND.format(round=round)
    for (model, kind), group in groupby(ledger, lambda entry: (entry.model, entry.kind)):
        entries = list(group)
        yield f"\n{model.replace('_', ' ').capitalize()}, by {kind}"
        yield "  weight  failed  borderline  mastered"
        for each in entries[:MAX_SHOWN]:
            counts = f"{each.failed:8.1f}{each.borderline:12.1f}{each.mastered:10.1f}"
            yield f"{each.weight:8.2f}{counts}  {each.name}"
        if lighter := entries[MAX_SHOWN:]:
            yield f"  and {len(lighter):,} lighter ones"
