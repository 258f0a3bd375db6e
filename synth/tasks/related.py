"""A further request of another kind, for the same place or day as the last one."""

from contextlib import suppress
from typing import Any

from synth.task import ArgumentLink
from synth.tasks import picking
from synth.tasks.arguments import SamplingError
from synth.tasks.calls import draft_call
from synth.tasks.catalogue import Sort
from synth.tasks.walking import DraftCall, Walk
from toolchat.records import Tool

_TOOLS_TRIED = 4
_CHANCE_OF_REFERRING_BACK = 0.6


def draft_related(walk: Walk) -> DraftCall | None:
    """Return a call to an unused tool that shares a city or a date with the last call, or None."""
    last, used = walk.calls[-1], {step.tool for step in walk.steps}
    sorts = walk.catalogue.sorts_of(last.draft.tool)
    given = [(name, sorts[name]) for name in last.step.arguments if name in sorts]
    if not given:
        return None
    source, sort = walk.rng.choice(given)
    tools = [tool for tool in walk.catalogue.searches_by.get(sort, ()) if tool.name not in used]
    # After a journey between two cities, "the same city" could be either.
    is_only_one = [other for _, other in given].count(sort) == 1
    for tool in walk.rng.sample(tools, min(len(tools), _TOOLS_TRIED)):
        with suppress(SamplingError):
            call, name = _with_value(walk, tool, sort, last.step.arguments[source])
            if is_only_one and walk.happens(_CHANCE_OF_REFERRING_BACK):
                call.links[name] = ArgumentLink(
                    step=len(walk.calls) - 1, argument=source, refers_back_to=sort
                )
            return call
    return None


def _with_value(walk: Walk, tool: Tool, sort: Sort, value: Any) -> tuple[DraftCall, str]:
    """Return a search that finds something for this value, and the argument that takes it."""
    behaviour = walk.world.behaviours[tool.name]
    name = walk.rng.choice([name for name, its in walk.catalogue.sorts_of(tool).items() if its == sort])
    entity = behaviour.entity or ""
    record = picking.one_of(
        walk, entity, picking.keys_where(walk, entity, behaviour.arguments[name].field, value)
    )
    call = draft_call(walk, tool, wanted=record, giving=[name])
    if call.arguments.get(name) != value:
        raise SamplingError(tool.name)
    return call, name
