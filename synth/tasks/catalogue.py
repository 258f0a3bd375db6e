"""The world as a planner sees it: what one split may call, and which tools can find which records."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from retrieval.search.index import ToolIndex
from synth.sampling_weights import SamplingWeights
from synth.task import PlannedCall
from synth.world.dates import has_a_default_day
from synth.world.reading import is_speakable_id
from synth.world.spec import FILTERS, Argument, Behaviour, ValueSpec
from synth.world.world import World, narrowed
from toolchat.records import Json, Tool
from toolchat.schemas import is_id_field
from toolchat.text.words import spaced

Sort = Literal["city", "day"]
_NEIGHBOURS = 12
_PERSONAL = {"person", "first_name", "last_name", "email", "username", "phone", "local_phone"}


class Finder(NamedTuple):
    """A read whose results show records, or their links to others."""

    tool: Tool
    behaviour: Behaviour
    chosen: Json
    """The argument that points it at this entity, if it has a choice."""
    shown: Collection[str]
    link: str | None = None
    """The field of its rows that holds the wanted key, if those are not the wanted records themselves."""


class PlannerCatalogue:
    def __init__(
        self,
        world: World,
        tools: Mapping[str, Tool],
        callable_tools: Collection[str],
        sampling_weights: SamplingWeights,
        index: ToolIndex | None = None,
    ) -> None:
        """`tools` are all that may be offered. With no `index`, tools have no neighbours."""
        self.world, self.tools, self.index, self.sampling_weights = world, tools, index, sampling_weights
        self.callable = {name: tools[name] for name in callable_tools}
        self.hand_offs = {rule.to for tool in tools.values() for rule in tool.rules if rule.to}

    @cached_property
    def ambient(self) -> set[str]:
        """The arguments that the runtime gives."""
        return {name for tool in self.tools for name in self.world.behaviours[tool].with_role("context")}

    @cached_property
    def finders(self) -> dict[str, list[Finder]]:
        """By entity, the reads that can find its records. One with a cheaper equivalent is left out."""
        finders: dict[str, list[Finder]] = defaultdict(list)
        for finder in self._readers:
            tool, entity = finder.tool, self.world.entities[finder.behaviour.entity or ""]
            if any(
                name in self.callable and self.callable[name].cost < tool.cost for name in tool.equivalents
            ):
                continue
            finders[finder.behaviour.entity or ""].append(finder)
            for name in (name for name in entity.fields if name in finder.shown):
                if (
                    (spec := entity.fields[name]).link
                    and not spec.length
                    and entity.link_to(spec.link) == name
                ):
                    finders[spec.link].append(finder._replace(link=name))
        return finders

    @cached_property
    def users_of(self) -> dict[str, list[Tool]]:
        """By entity, the tools that must be told which of its records is meant."""
        users: dict[str, list[Tool]] = defaultdict(list)
        for tool in self.callable.values():
            for entity in needed_entities(tool, self.world.behaviours[tool.name]):
                users[entity].append(tool)
        return users

    @cached_property
    def linked_tools(self) -> set[str]:
        """The tools that act on a record which another tool can find without knowing it."""
        findable = {
            entity
            for entity, finders in self.finders.items()
            if any(entity not in needed_entities(finder.tool, finder.behaviour) for finder in finders)
        }
        return {
            tool.name
            for entity in findable
            for tool in self.users_of.get(entity, ())
            if tool.risk != "read" or self.world.behaviours[tool.name].entity != entity
        }

    @cached_property
    def searches_by(self) -> dict[Sort, list[Tool]]:
        """The searches that can be given a city, and those that can be given a day."""
        searches: dict[Sort, list[Tool]] = defaultdict(list)
        for tool in self.callable.values():
            behaviour = self.world.behaviours[tool.name]
            if behaviour.does == "search" and tool.risk == "read" and not (tool.rules or behaviour.about):
                for sort in dict.fromkeys(self.sorts_of(tool).values()):
                    searches[sort].append(tool)
        return searches

    def sorts_of(self, tool: Tool) -> dict[str, Sort]:
        """Return a tool's arguments that hold a city or a day."""
        behaviour, sorts = self.world.behaviours[tool.name], dict[str, Sort]()
        for name in behaviour.with_role("identifies", "equals", "writes"):
            spec = self.values_of(tool, name)
            if spec and spec.fake in ("city", "other_city"):
                sorts[name] = "city"
            elif spec and spec.days and spec.format == "date":
                sorts[name] = "day"
        return sorts

    def values_of(self, tool: Tool, name: str) -> ValueSpec | None:
        """Return how the world makes an argument's values: its own, or those of the field that it is for."""
        behaviour = self.world.behaviours[tool.name]
        argument = behaviour.arguments[name]
        entity = behaviour.about if argument.role == "identifies" else behaviour.entity
        holder = self.world.entities.get(entity or "")
        return argument.values or (holder.fields.get(argument.field or "") if holder else None)

    def is_personal(self, tool: Tool, name: str) -> bool:
        """Whether an argument says whose records are meant."""
        return bool((spec := self.values_of(tool, name)) and spec.fake in _PERSONAL)

    def finds_options(self, step: PlannedCall) -> bool:
        """Whether a call finds things to choose from, and not somebody's records or a thing by its name."""
        behaviour, tool = self.world.behaviour_for(step.call), self.tools[step.tool]
        given = {
            name: found for name, found in behaviour.with_role(*FILTERS).items() if name in step.arguments
        }
        is_confined = behaviour.about or any(
            argument.names or argument.role == "matches" or self.is_personal(tool, name)
            for name, argument in given.items()
        )
        return behaviour.does == "search" and bool(given.keys() & {*tool.required}) and not is_confined

    def reader_of(self, entity: str, field: str) -> Tool | None:
        """Return the cheapest tool that shows a field of one record, given that record's key."""
        readers = [
            finder.tool
            for finder in self.finders.get(entity, ())
            if not finder.link and field in finder.shown and finder.behaviour.does == "read"
            if entity in needed_entities(finder.tool, finder.behaviour)
        ]
        return min(readers, key=lambda tool: tool.cost, default=None)

    def neighbours(self, tool: Tool) -> list[Tool]:
        """Return the most similar tools that this split may call."""
        similar = self.index.neighbours(tool.name, _NEIGHBOURS) if self.index else ()
        return [self.callable[other.name] for other, _ in similar if other.name in self.callable]

    def ids_of(self, tool: Tool) -> dict[str, str]:
        """Return what each of a tool's id arguments is the id of, such as `order_id` to "order"."""
        behaviour = self.world.behaviours[tool.name]
        return {
            name: spaced(argument.names or "") or spaced(name).rpartition(" ")[0] or "item"
            for name, argument in behaviour.arguments.items()
            if (argument.names or is_id_field(name)) and argument.role not in ("context", "repeats")
        }

    def internal_ids(self, tool: Tool) -> list[str]:
        """Return the tool's id arguments that are not human-readable, so that no user would say them."""
        arguments, internal = self.world.behaviours[tool.name].arguments, []
        for name in self.ids_of(tool):
            table = self.world.tables.get(arguments[name].names or "")
            sample = (
                table.rows[table.keys[0]].get(arguments[name].by or table.entity.key)
                if table and table.keys
                else None
            )
            internal += [] if sample is not None and is_human_readable(sample, arguments[name]) else [name]
        return internal

    @property
    def _readers(self) -> Iterator[Finder]:
        for tool in self.callable.values():
            behaviour = self.world.behaviours[tool.name]
            if behaviour.does not in ("search", "read") or tool.risk != "read" or tool.rules:
                continue
            for chosen, variant in variants_of(tool, behaviour):
                yield Finder(tool, variant, chosen, self.world.shape(tool.name, variant).fields)


def variants_of(tool: Tool, behaviour: Behaviour) -> list[tuple[Json, Behaviour]]:
    """Return a behaviour for each kind of record that a tool returns, with the argument that chooses it."""
    name = next(iter(behaviour.with_role("chooses")), None)
    if not (name and behaviour.choices):
        return [({}, behaviour)]
    is_list = "items" in tool.properties[name]
    choices = behaviour.choices.items()
    return [({name: [value] if is_list else value}, narrowed(behaviour, choice)) for value, choice in choices]


def is_needed(tool: Tool, name: str, argument: Argument) -> bool:
    """Whether every task gives an argument. Nobody wants a search of the day when the spec was written."""
    is_dated = has_a_default_day(tool.properties.get(name, {})) and argument.role != "writes"
    return name in tool.required or argument.given == "always" or (is_dated and argument.given != "never")


def needed_entities(tool: Tool, behaviour: Behaviour) -> list[str]:
    """Return the entities whose records every call to a tool names."""
    named = (found.names for name, found in behaviour.arguments.items() if is_needed(tool, name, found))
    about = behaviour.about if behaviour.with_role("identifies") else None
    return list(dict.fromkeys(filter(None, [about, *named])))


def is_human_readable(value: Any, argument: Argument) -> bool:
    """An order number is on the user's receipt, and a user name in their head. A database key is neither."""
    if argument.by and not is_id_field(argument.by) and argument.by != "ts":
        return True
    return is_speakable_id(value)
