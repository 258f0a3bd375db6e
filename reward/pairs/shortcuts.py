"""Cues that would give a pair's winner away with no need to read it: its length, or that it calls."""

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
    """Where only one side calls, that settles the length too."""
    return (
        CueDirection("call", sign)
        if (sign := _sign(pair, "call"))
        else CueDirection("length", _sign(pair, "length"))
    )


def count_cue_directions(pairs: Iterable[Pair]) -> Counter[CueDirection]:
    return Counter(CueDirection(cue, _sign(pair, cue)) for pair in pairs for cue in _CUES)


def win_rates(leans: Counter[CueDirection]) -> dict[Cue, float | None]:
    """How often the calling side wins, and the longer one, among the pairs that have such a side."""
    sides = {cue: (leans[CueDirection(cue, 1)], leans[CueDirection(cue, -1)]) for cue in _CUES}
    return {cue: round(won / (won + lost), 4) if won + lost else None for cue, (won, lost) in sides.items()}


def _sign(pair: Pair, cue: Cue) -> int:
    sides = (pair.chosen, pair.rejected.message)
    chosen, rejected = (bool(each.calls) if cue == "call" else len(render_reply(each)) for each in sides)
    return (chosen > rejected) - (chosen < rejected)
