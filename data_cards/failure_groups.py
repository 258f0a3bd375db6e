"""The student's groups of failures as the report shows them: size, a transcript, and what came of each."""

from itertools import pairwise
from typing import Literal, NamedTuple

from data_cards.record import FailureGroup
from data_cards.report_data import ReportData
from toolchat.records import Json

GROUPS_SHOWN = 12

Trend = Literal["shrank", "grew", "stayed", "was not played"]


class ShownGroup(NamedTuple):
    group: FailureGroup
    example: Json | None
    later: FailureGroup | None
    """The same cause, in the next round."""
    trend: Trend | None
    """None in the last round."""


def groups_by_round(data: ReportData) -> dict[int, list[ShownGroup]]:
    """Return the largest groups of each round in which the student failed, latest round first."""
    examples, shown = {row["id"]: row for row in data.failures()}, {}
    for record, following in pairwise([*data.run.rounds, None]):
        assert record
        later = {group.cause: group for group in following.failure_groups} if following else {}
        shown[record.round] = [
            ShownGroup(
                group,
                examples.get(group.example),
                later.get(group.cause),
                _trend(group, later.get(group.cause)) if following else None,
            )
            for group in record.failure_groups[:GROUPS_SHOWN]
            if group.failed
        ]
    return {number: groups for number, groups in reversed(shown.items()) if groups}


def _trend(group: FailureGroup, later: FailureGroup | None) -> Trend:
    """Compare shares, not counts: the next round plays more of what was failed."""
    if not later:
        return "was not played"
    change = later.failed * group.played - group.failed * later.played
    return "shrank" if change < 0 else "grew" if change > 0 else "stayed"
