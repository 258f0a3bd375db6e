"""A walk through the tool graph in one state of the world. Each call is executed as it is added."""

from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal, NamedTuple

from reward.grading.grounding.dates import moment_of
from synth.seeds.examples import SeedExamples
from synth.task import ArgumentLink, PlannedCall
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.choosing import describe
from synth.wording.slots import hint_of, label_of
from synth.world.reading import path_to, records_at
from synth.world.spec import FILTERS, Behaviour
from synth.world.state import State
from synth.world.world import CallResult
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Call, Json, Tool
from toolchat.schemas import leaves
from toolchat.text.words import spaced, split_words

_BOUNDS = {"at_least": "earliest", "at_most": "latest"}
_CHANCE_OF_THE_FIRST = 0.7
"""That a user takes the first of several offers, where that one comes up."""


@dataclass(frozen=True)
class KnownRecord:
    """A record that the conversation has come upon."""

    entity: str
    record: Json
    link: ArgumentLink | None = None
    """To the row that showed it, with no path yet. None if the user names it, or has it on screen."""
    rows: str = ""
    """The path of that row in its result."""


@dataclass
class DraftCall:
    """A call that has not been executed."""

    tool: Tool
    behaviour: Behaviour
    arguments: Json = field(default_factory=dict)
    links: dict[str, ArgumentLink] = field(default_factory=dict)
    from_context: list[str] = field(default_factory=list)
    nouns: dict[str, str] = field(default_factory=dict)
    known: dict[str, KnownRecord] = field(default_factory=dict)
    """The records that it names, by entity."""

    @property
    def call(self) -> Call:
        return Call(name=self.tool.name, arguments=self.arguments)

    @property
    def planned(self) -> PlannedCall:
        return PlannedCall(
            tool=self.tool.name,
            arguments=self.arguments,
            links=self.links,
            from_context=tuple(self.from_context),
            nouns=self.nouns,
            labels={name: label for name in self.arguments if (label := self._label_of(name))},
            replacing=tuple(name for name in self._replacing if name not in self.nouns),
            defaulted=self._defaulted,
            noun=spaced(self.behaviour.shown_entity or ""),
            is_search=self.behaviour.does == "search",
            rows_at=self.behaviour.rows if self.behaviour.does == "search" else "",
        )

    def _label_of(self, name: str) -> str | None:
        argument = self.behaviour.arguments.get(name)
        if argument and argument.role == "page_size":
            return "number of results to show"
        is_one_word = len(split_words(name)) == 1  # Such as "since".
        if argument and argument.role in _BOUNDS and is_one_word and moment_of(self.arguments[name]):
            return f"{_BOUNDS[argument.role]} date"
        return f"new {label_of(name).removeprefix('new ')}" if name in self._replacing else None

    @property
    def _defaulted(self) -> tuple[str, ...]:
        written = self.behaviour.with_role("writes") if self.behaviour.does == "create" else ()
        defaults = ((name, self.tool.properties[name].get("default")) for name in written)
        return tuple(
            name
            for name, value in defaults
            if value and type(value) in (str, int) and name not in self.arguments
        )

    @property
    def _replacing(self) -> list[str]:
        written = self.behaviour.with_role("writes") if self.behaviour.does == "update" else ()
        return [name for name in self.arguments if name in written]


class ExecutedCall(NamedTuple):
    draft: DraftCall
    step: PlannedCall
    result: CallResult

    def changed(self, **changes: object) -> "ExecutedCall":
        return self._replace(step=self.step.model_copy(update=changes))


class Walk:
    def __init__(
        self,
        catalogue: PlannerCatalogue,
        state: State,
        nested: float,
        seed_examples: SeedExamples,
        rng: Random,
        *,
        is_gradual: bool = False,
    ) -> None:
        """`nested` is the chance that a record is looked up, where a tool can find it."""
        self.catalogue, self.world, self.state, self.rng = catalogue, catalogue.world, state, rng
        self.nested, self.seed_examples, self.is_gradual = nested, seed_examples, is_gradual
        self.calls: list[ExecutedCall] = []
        """The task's steps so far."""
        self.prerequisites: list[PlannedCall] = []
        """The calls that the policy has wanted so far. Links do not count them."""
        self.on_screen: dict[str, KnownRecord] = {}
        """By entity, the record whose id the system prompt gives."""
        self.known_fields: list[tuple[str, Any]] = []
        """The fields, with their values, that the user has given or been told."""

    @property
    def steps(self) -> list[PlannedCall]:
        return [executed.step for executed in self.calls]

    @property
    def pace(self) -> Literal["direct", "gradual"]:
        return "gradual" if self.is_gradual else "direct"

    def happens(self, chance: float) -> bool:
        return self.rng.random() < chance

    def key_of(self, entity: str, record: Json) -> Any:
        return record[self.world.entities[entity].key]

    def execute(self, draft: DraftCall) -> ExecutedCall:
        """Run a call in the walk's state, and return it with its result. It is not added to the steps."""
        if not self.world.models(draft.tool.name):
            return ExecutedCall(draft, draft.planned, CallResult(None))
        result = self.world.call(self.state, draft.call)
        executed = ExecutedCall(draft, draft.planned, result)
        cities = tuple(name for name, sort in self.catalogue.sorts_of(draft.tool).items() if sort == "city")
        return executed.changed(
            result=as_text(result.value),
            status=result.status,
            cities=cities,
            hints=self._hints_of(draft, result),
            has_more=result.page.has_more,
        )

    def link_to(self, value: Any, known: KnownRecord, name: str) -> ArgumentLink | None:
        """Return where the conversation has a value: in the row that showed a record, or in a call."""
        if known.link and (path := path_to(value, known.link.row)):
            return known.link.model_copy(update={"path": f"{known.rows}.{path}".lstrip(".")})
        for position, step in reversed(list(enumerate(self.steps))):
            for earlier, given in step.arguments.items():
                is_same = (earlier in step.nouns or earlier == name) and any(
                    leaf == value for _, leaf in leaves(given)
                )
                # The user has not said what a look-up of their current request takes.
                if is_same and (known.link or not self._is_unspoken(position)):
                    return ArgumentLink(step=position, argument=earlier)
        return None

    def choose_row(
        self,
        position: int,
        entity: str,
        *,
        link: str | None = None,
        wanted: Json | None = None,
        may_differ: bool = True,
    ) -> KnownRecord | None:
        """Return the record in a row of a step's result that the user can pick out, or the one it `link`s to.

        The `wanted` row goes first, and unless it `may_differ` no other will do.
        """
        behaviour, result = self.calls[position].draft.behaviour, self.calls[position].result
        name, page, rows = behaviour.shown_entity or "", result.page, records_at(result.value, behaviour.rows)
        if len(rows) != len(page.records):
            return None
        shown = self.world.entities[name]
        order = sorted(range(len(rows)), key=lambda at: (page.records[at] != wanted, self.rng.random()))
        # By a field that the look-up could filter on, a filtered call would be as right.
        unsaid = [argument.field or "" for argument in behaviour.with_role(*FILTERS).values()]
        # Where a name serves as the id, a user who knew it would need no look-up.
        goes_by_name = bool(rows) and not link and shown.label in rows[0] and shown.key not in rows[0]
        if goes_by_name and self.steps[position].is_look_up:
            unsaid.append(shown.label or "")
        names = [row.get(shown.label or "") for row in rows]
        are_namesakes = len(names) > 1 and names[0] and names.count(names[0]) == len(names)
        for at in (at for at in order if may_differ or page.records[at] == wanted):
            record = self.state.get(entity, page.records[at].get(link)) if link else page.records[at]
            if not record or (goes_by_name and names.count(names[at]) > 1):
                continue
            source = ArgumentLink(step=position, row=rows[at], noun=spaced(name))
            others = [*rows[:at], *rows[at + 1 :]]
            if goes_by_name and others and not at and self.happens(_CHANCE_OF_THE_FIRST):
                return KnownRecord(
                    entity, record, source.model_copy(update={"is_first": True}), behaviour.rows
                )
            found = describe(rows[at], others, shown, unsaid, self.rng, is_whole=not page.has_more)
            if found and found.extreme and are_namesakes and may_differ and not link:
                # Of many things by the one name that they asked for, people take the top result.
                first = source.model_copy(update={"row": rows[0], "is_first": True})
                return KnownRecord(entity, page.records[0], first, behaviour.rows)
            # Short of a name, a description may fit a row on a later page as well.
            if found and (shown.label in found.fields or not page.has_more):
                source = source.model_copy(update={"description": found.fields, "extreme": found.extreme})
                return KnownRecord(entity, record, source, behaviour.rows)
        return None

    def _hints_of(self, draft: DraftCall, result: CallResult) -> dict[str, str]:
        if not result.page.records:
            return {}
        shape = self.world.shape(draft.tool.name, draft.behaviour)
        return {name: hint_of(text) for name, text in shape.descriptions.items() if name in shape.fields}

    def _is_unspoken(self, position: int) -> bool:
        return all(step.is_look_up for step in self.steps[position:])
