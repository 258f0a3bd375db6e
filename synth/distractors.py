"""Look-alike tools to offer beside the right one, without offering a second right one."""

from random import Random

from retrieval.equivalence import are_equivalent
from retrieval.index import ToolIndex
from retrieval.split import EQUIVALENT_SIMILARITY
from synth.phrasing.goals import plain_goal
from toolchat.records import Json, Tool, Turn

NEIGHBOURS_SEARCHED = 40
RELATED_SIMILARITY = 0.55
"""Above this, a tool of the same risk may be a fair first step, and a refusal would be the wrong label."""
SUBSTITUTE_SIMILARITY = 0.75


def choose_distractors(index: ToolIndex, turn: Turn, context: Json, count: int, rng: Random) -> list[Tool]:
    wanted = {call.name for call in turn.wanted}
    similarities: dict[str, float] = {}
    unsafe = set(wanted)
    for call in turn.wanted:
        stated = {*call.arguments, *context} - {turn.withheld}
        for other, similarity in index.neighbours(call.name, NEIGHBOURS_SEARCHED):
            similarities[other.name] = max(similarity, similarities.get(other.name, -1))
            if _might_serve(other, index.tools[call.name], similarity, turn, stated):
                unsafe.add(other.name)
    nearest = sorted(similarities.keys() - unsafe, key=lambda name: (-similarities[name], name))[: 2 * count]
    return [index.tools[name] for name in rng.sample(nearest, min(count, len(nearest)))]


def _might_serve(other: Tool, target: Tool, similarity: float, turn: Turn, stated: set[str]) -> bool:
    if plain_goal(other) == plain_goal(target) or are_equivalent(other, target):
        return True
    if other.risk != target.risk:
        return False
    if turn.action == "refuse":
        return similarity >= RELATED_SIMILARITY
    can_be_called = set(other.required) <= stated
    has_same_verb = plain_goal(other).split()[0] == plain_goal(target).split()[0]
    is_substitute = can_be_called and has_same_verb and similarity >= SUBSTITUTE_SIMILARITY
    return is_substitute or similarity >= EQUIVALENT_SIMILARITY
