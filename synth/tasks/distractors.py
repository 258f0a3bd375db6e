"""The tools on offer at each turn: the right ones and their look-alikes, and no other that might serve."""

from collections.abc import Sequence
from random import Random

from retrieval.catalogue.split import EQUIVALENT_SIMILARITY
from retrieval.graph.equivalence import are_equivalent
from synth.phrasing.goals import plain_goal
from synth.plans import UserRequest
from synth.sampling_weights import look_alike_edge
from synth.settings import PlanSettings
from synth.tasks.catalogue import PlannerCatalogue
from toolchat.records import Action, Tool

NEIGHBOURS_SEARCHED = 40
RELATED_SIMILARITY = 0.55
"""Above this, a tool of the same risk may be a fair first step, and a refusal would be the wrong label."""
SUBSTITUTE_SIMILARITY = 0.75


def choose_offers(
    catalogue: PlannerCatalogue, needs: Sequence[UserRequest], settings: PlanSettings, rng: Random
) -> list[tuple[str, ...]]:
    """One list for each need. An export offers them all at once, so what might serve any need is in none."""
    nearness = [_look_alikes(catalogue, need) for need in needs]
    unsafe = {
        name for similarities in nearness for name, similarity in similarities.items() if similarity is None
    }
    wanted = [_wanted(catalogue, need) for need in needs]
    if any(need.action == "refuse" for need in needs):  # To hand off would be as fair as to refuse.
        unsafe |= catalogue.hand_offs
    if settings.offer == "fixed":
        withdrawn = unsafe.difference(*wanted)
        return [tuple(name for name in catalogue.index.tools if name not in withdrawn)] * len(needs)
    offers: list[tuple[str, ...]] = []
    for at, similarities in enumerate(nearness):
        # A tool that has been called stays, or the history would hold a call to an unknown one.
        kept = list(dict.fromkeys(name for names in wanted[: at + 1] for name in names))
        room = max(settings.tools_per_dialogue - len(kept), 1)
        safe = sorted(similarities.keys() - unsafe, key=lambda name: (-(similarities[name] or 0), name))
        nearest = safe[: 2 * room]
        favoured = [*_dearer(catalogue, needs[at]), *_confused(catalogue, needs[at], nearest, rng)]
        others = dict.fromkeys([*favoured, *rng.sample(nearest, min(room, len(nearest)))])
        offered = [*kept, *[name for name in others if name not in kept][:room]]
        offers.append(tuple(rng.sample(offered, len(offered))))
    return offers


def _wanted(catalogue: PlannerCatalogue, need: UserRequest) -> list[str]:
    """A tool that hands off is there on both sides of a limit, or it would give the side away."""
    if need.action == "refuse" and not need.barred_by:
        return []
    called = [step.tool for step in (*need.steps, *need.prerequisites)]
    return [*called, *(rule.to for name in called for rule in catalogue.index.tools[name].rules if rule.to)]


def _dearer(catalogue: PlannerCatalogue, need: UserRequest) -> list[str]:
    """The one second right tool that is offered: a call to it is correct, and ranks lower."""
    called = [catalogue.index.tools[step.tool] for step in need.goals] if need.action == "call" else []
    routes = catalogue.sampling_weights.routes
    return [name for tool in called for name in tool.equivalents if routes.get(name) == tool.name][:1]


def _confused(
    catalogue: PlannerCatalogue, need: UserRequest, nearest: Sequence[str], rng: Random
) -> list[str]:
    """The heavier its edge, the likelier a look-alike is to get a place before the draw."""
    edges = catalogue.sampling_weights.edges
    weights = {
        name: max(edges.get(look_alike_edge(step.tool, name), 1) for step in need.steps) for name in nearest
    }
    return [name for name, weight in weights.items() if weight > 1 and rng.random() > 1 / weight]


def _look_alikes(catalogue: PlannerCatalogue, need: UserRequest) -> dict[str, float | None]:
    """Each neighbour's similarity, or None if it might serve."""
    found: dict[str, float | None] = {}
    unsafe = {step.tool for step in need.steps}
    for step in need.steps:
        target = catalogue.index.tools[step.tool]
        for other, similarity in catalogue.index.neighbours(step.tool, NEIGHBOURS_SEARCHED):
            found[other.name] = max(similarity, found.get(other.name) or -1)
            if might_serve(other, target, similarity, need.action, {*step.arguments, *catalogue.ambient}):
                unsafe.add(other.name)
        for name, link in step.links.items():
            unsafe |= {feed.producer for feed in catalogue.look_ups(target, name) if link.path}
    return found | dict.fromkeys(sorted(unsafe))


def might_serve(other: Tool, target: Tool, similarity: float, action: Action, stated: set[str]) -> bool:
    goal, its_goal = plain_goal(target), plain_goal(other)
    if its_goal == goal or are_equivalent(other, target):
        return True
    if other.risk != target.risk:
        return False
    if action == "refuse":
        return similarity >= RELATED_SIMILARITY
    can_be_called = set(other.required) <= stated
    has_same_verb = its_goal.split()[0] == goal.split()[0]
    is_substitute = can_be_called and has_same_verb and similarity >= SUBSTITUTE_SIMILARITY
    return is_substitute or similarity >= EQUIVALENT_SIMILARITY
