"""Cues that would give a pair's winner away with no need to read it: its length, or that it calls."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from toolchat.formats.replies import render_reply
from toolchat.records import Pair

Cue = Literal["call", "length"]


class Lean(NamedTuple):
    cue: Cue
    sign: int
    """1 if the cue points to the chosen side, -1 if to the rejected one, and 0 if to neither."""


def lean_of(pair: Pair) -> Lean:
    """Where only one side calls, that settles the length too."""
    return Lean("call", sign) if (sign := _sign(pair, "call")) else Lean("length", _sign(pair, "length"))


def win_rates(pairs: Iterable[Pair]) -> dict[Cue, float | None]:
    """How often the calling side wins, and the longer one, among the pairs that have such a side."""
    signs: dict[Cue, list[int]] = {"call": [], "length": []}
    for pair in pairs:
        for cue, seen in signs.items():
            seen += filter(None, [_sign(pair, cue)])
    return {cue: round(seen.count(1) / len(seen), 4) if seen else None for cue, seen in signs.items()}


def _sign(pair: Pair, cue: Cue) -> int:
    sides = (pair.chosen, pair.rejected.message)
    chosen, rejected = (bool(each.calls) if cue == "call" else len(render_reply(each)) for each in sides)
    return (chosen > rejected) - (chosen < rejected)
