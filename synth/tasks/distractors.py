"""Choose the tools to offer: the right ones and similar distractors, but no second right answer."""

from collections.abc import Iterable, Sequence
from random import Random

from retrieval.catalogue.split import EQUIVALENT_SIMILARITY
from retrieval.graph.equivalence import are_equivalent
from synth.sampling_weights import look_alike_edge
from synth.settings import PlanSettings
from synth.task import UserRequest
from synth.tasks.catalogue import PlannerCatalogue
from synth.wording.plain import plain_goal
from synth.wording.slots import purpose_of
from toolchat.records import Action, Tool

NEIGHBOURS_SEARCHED = 40
RELATED_SIMILARITY = 0.55
"""Above this, a tool of the same risk may be a fair first step, and a refusal would be the wrong label."""
SUBSTITUTE_SIMILARITY = 0.75


def choose_offers(
    catalogue: PlannerCatalogue, requests: Sequence[UserRequest], settings: PlanSettings, rng: Random
) -> list[tuple[str, ...]]:
    """Return the tool names to offer for each request. No list has a distractor that might serve any."""
    similarities_by_request = [_distractor_similarities(catalogue, request) for request in requests]
    unsafe = {
        name
        for similarities in similarities_by_request
        for name, similarity in similarities.items()
        if similarity is None
    }
    wanted = [_required_tools(catalogue, request) for request in requests]
    if any(request.action == "refuse" for request in requests):  # To hand off would be as fair as to refuse.
        unsafe |= catalogue.hand_offs
    if settings.offer == "fixed":
        withdrawn = unsafe.difference(*wanted)
        return [tuple(name for name in catalogue.tools if name not in withdrawn)] * len(requests)
    offers: list[tuple[str, ...]] = []
    for at, similarities in enumerate(similarities_by_request):
        # A tool that has been called stays, or the history would hold a call to an unknown one.
        kept = list(dict.fromkeys(name for names in wanted[: at + 1] for name in names))
        room = max(settings.tools_per_dialogue - len(kept), 1)
        safe = sorted(similarities.keys() - unsafe, key=lambda name: (-(similarities[name] or 0), name))
        nearest = safe[: 2 * room]
        favoured = [
            *_costlier_equivalent(catalogue, requests[at]),
            *_often_confused(catalogue, requests[at], nearest, rng),
        ]
        others = dict.fromkeys([*favoured, *rng.sample(nearest, min(room, len(nearest)))])
        offered = [*kept, *[name for name in others if name not in kept][:room]]
        offers.append(tuple(rng.sample(offered, len(offered))))
    return offers


def _required_tools(catalogue: PlannerCatalogue, request: UserRequest) -> list[str]:
    """Return the tools that a request must be offered. A hand-off tool is there even if it goes unused."""
    if request.action == "refuse" and not request.barred_by:
        return []
    called = [step.tool for step in request.calls]
    return [*called, *(rule.to for name in called for rule in catalogue.tools[name].rules if rule.to)]


def _costlier_equivalent(catalogue: PlannerCatalogue, request: UserRequest) -> list[str]:
    """Return at most one costlier equivalent of a wanted tool. Calling it is correct, but ranks lower."""
    called = [catalogue.tools[step.tool] for step in request.goals] if request.action == "call" else []
    routes = catalogue.sampling_weights.routes
    return [name for tool in called for name in tool.equivalents if routes.get(name) == tool.name][:1]


def _often_confused(
    catalogue: PlannerCatalogue, request: UserRequest, nearest: Sequence[str], rng: Random
) -> list[str]:
    """Sample the distractors that models have mistaken for the wanted tool, by their weights."""
    edges = catalogue.sampling_weights.edges
    weights = {
        name: max(edges.get(look_alike_edge(step.tool, name), 1) for step in request.steps)
        for name in nearest
    }
    return [name for name, weight in weights.items() if weight > 1 and rng.random() > 1 / weight]


def _distractor_similarities(catalogue: PlannerCatalogue, request: UserRequest) -> dict[str, float | None]:
    """Return each nearby tool's similarity to the wanted ones, or None for one that might serve."""
    found: dict[str, float | None] = {}
    unsafe = {step.tool for step in request.steps}
    for step in request.steps:
        target = catalogue.tools[step.tool]
        for other, similarity in (
            catalogue.index.neighbours(step.tool, NEIGHBOURS_SEARCHED) if catalogue.index else ()
        ):
            found[other.name] = max(similarity, found.get(other.name) or -1)
            if might_serve(other, target, similarity, request.action, {*step.arguments, *catalogue.ambient}):
                unsafe.add(other.name)
        if request.action == "refuse" and not request.barred_by and target.risk == "read":
            unsafe |= _readers_of_the_same(catalogue, step.tool, found)
        arguments = catalogue.world.behaviours[step.tool].arguments
        for entity in (arguments[name].names for name, link in step.links.items() if link.path):
            unsafe |= {
                finder.tool.name for finder in catalogue.finders.get(entity or "", ()) if not finder.link
            }
    return found | dict.fromkeys(sorted(unsafe))


def _readers_of_the_same(catalogue: PlannerCatalogue, tool: str, others: Iterable[str]) -> set[str]:
    """Return the reads that show a tool's kind of record. A list of them may well hold the wanted one."""
    behaviours = catalogue.world.behaviours
    entity = behaviours[tool].entity
    return {
        name
        for name in others
        if entity and behaviours[name].entity == entity and not behaviours[name].is_write
    }


def might_serve(other: Tool, target: Tool, similarity: float, action: Action, stated: set[str]) -> bool:
    """Whether `other` might do the target's job, which makes it unsafe as a distractor."""
    goal, its_goal = (plain_goal(tool.name, purpose_of(tool)) for tool in (target, other))
    if its_goal == goal or are_equivalent(other, target):
        return True
    if other.risk != target.risk:
        return False
    if action == "refuse":
        return similarity >= RELATED_SIMILARITY
    can_be_called = set(other.required) <= stated
    has_same_verb = its_goal.split()[:1] == goal.split()[:1]
    is_substitute = can_be_called and has_same_verb and similarity >= SUBSTITUTE_SIMILARITY
    return is_substitute or similarity >= EQUIVALENT_SIMILARITY
