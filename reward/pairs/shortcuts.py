"""Shortcut cues that could reveal a pair's winner unread: which side is longer, and which one calls."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from toolchat.formats.replies import render_reply
from toolchat.records import Pair

Cue = Literal["call", "length"]
_CUES: tuple[Cue, ...] = get_args(Cue)


class CueDirection(NamedTuple):
    cue: Cue
    sign: int
    """1 if the cue points to the chosen side, -1 if to the rejected one, and 0 if to neither."""


def main_cue_direction(pair: Pair) -> CueDirection:
    """Return the pair's deciding cue and its direction: calling if only one side calls, or else length."""
    cue: Cue = "call" if _sign(pair, "call") else "length"
    return CueDirection(cue, _sign(pair, cue))


def count_cue_directions(pairs: Iterable[Pair]) -> Counter[CueDirection]:
    return Counter(CueDirection(cue, _sign(pair, cue)) for pair in pairs for cue in _CUES)


def win_rates(directions: Counter[CueDirection]) -> dict[Cue, float | None]:
    """Return how often the calling side wins, and the longer side, among pairs that have such a side."""
    sides = {cue: (directions[CueDirection(cue, 1)], directions[CueDirection(cue, -1)]) for cue in _CUES}
    return {cue: round(won / (won + lost), 4) if won + lost else None for cue, (won, lost) in sides.items()}


def _sign(pair: Pair, cue: Cue) -> int:
    """Return 1 if the cue favours the chosen side, -1 if the rejected one, and 0 if neither."""
    sides = (pair.chosen, pair.rejected.message)
    chosen, rejected = (bool(side.calls) if cue == "call" else len(render_reply(side)) for side in sides)
    return (chosen > rejected) - (chosen < rejected)
