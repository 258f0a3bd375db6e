"""A walk through the tool graph in one state of the world. Each call is executed as it is added."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any

from synth.sampling_weights import feed_edge
from synth.seeds.examples import SeedExamples
from synth.task import ArgumentLink, PlannedCall
from synth.tasks.arguments import SamplingError, choose_arguments, describing_value, in_shape_of, new_values
from synth.tasks.catalogue import Finder, PlannerCatalogue, is_human_readable, needed_entities, variants_of
from synth.tasks.choosing import Description, describe
from synth.world.filters import Filter, select
from synth.world.reading import path_to, records_at
from synth.world.records import key_text
from synth.world.spec import FILTERS, Argument, Behaviour
from synth.world.state import State
from synth.world.values import draw_value
from synth.world.world import CallResult
from toolchat.formats.dialogues.conversation import as_text
from toolchat.identity import seeded
from toolchat.records import Json, Tool
from toolchat.schemas import is_valid, leaves
from toolchat.text.words import spaced

MAX_LOOK_UPS = 3
_FINDERS_TRIED = 3
_INDIRECT_WEIGHT = 0.25
"""Of a finder that only shows a link to the wanted record."""


@dataclass(frozen=True)
class Known:
    """A record that the conversation has come upon."""

    entity: str
    record: Json
    link: ArgumentLink | None = None
    """To the row that showed it, with no path yet. None if the user names it, or has it on screen."""
    rows: str = ""


@dataclass
class DraftCall:
    """A call that has not been executed."""

    tool: Tool
    behaviour: Behaviour
    arguments: Json = field(default_factory=dict)
    links: dict[str, ArgumentLink] = field(default_factory=dict)
    from_context: list[str] = field(default_factory=list)
    nouns: dict[str, str] = field(default_factory=dict)
    known: dict[str, Known] = field(default_factory=dict)
    """The records that it names, by entity."""


class Walk:
    def __init__(
        self,
        catalogue: PlannerCatalogue,
        state: State,
        nested: float,
        seed_examples: SeedExamples,
        rng: Random,
    ) -> None:
        """`nested` is the chance that a record is looked up, where a tool can find it."""
        self.catalogue, self.world, self.state, self.rng = catalogue, catalogue.world, state, rng
        self._nested, self._seed_examples = nested, seed_examples
        self.steps: list[PlannedCall] = []
        self.results: list[CallResult] = []
        """One for each step."""
        self._on_screen: dict[str, Known] = {}
        self._drafts: list[DraftCall] = []

    def draft(
        self,
        tool: Tool,
        *,
        known: Mapping[str, Known] = {},
        may_look_up: bool = False,
        is_bare: bool = False,
        finder: Finder | None = None,
        wanted: Json | None = None,
        avoided: Collection[str] = (),
    ) -> DraftCall:
        """Return a call about the `known` records and random others. Its look-ups are added to the walk.

        A `finder` is made to return the `wanted` record, if it can, without looking up an `avoided` entity.
        """
        variants = variants_of(tool, self.world.behaviours[tool.name])
        chosen, behaviour = (finder.chosen, finder.behaviour) if finder else self.rng.choice(variants)
        call = DraftCall(tool, behaviour, dict(chosen), known=dict(self._on_screen) | dict(known))
        if behaviour.does == "replay":
            call.arguments = self.rng.choice(behaviour.recordings)["arguments"]
            return call
        names = [
            name
            for name in choose_arguments(tool, behaviour, self.rng, is_bare=is_bare)
            if name not in chosen
        ]

        if finder:  # Nobody describes a thing by the size of a page.
            names = [
                name
                for name in names
                if name in tool.required or behaviour.arguments[name].role != "page_size"
            ]

        looked_up: list[int] = []

        def find(entity: str, record: Json, *, may_differ: bool = True) -> Known:
            if entity in call.known:
                return call.known[entity]
            is_looked_up = may_look_up and entity not in avoided and self.rng.random() < self._nested
            found = (
                self._look_up(call, entity, record, {*avoided, entity}, may_differ) if is_looked_up else None
            )
            looked_up.extend([found.link.step] if found and found.link else [])
            return call.known.setdefault(entity, found or Known(entity, record))

        about = self._name_about(call, names, find, wanted)
        subject = self._describe_subject(call, names, about, find, wanted)
        self._name_others(call, names, subject, about, find)
        self._add_new_values(call, names, subject, about)
        call.arguments = {name: call.arguments[name] for name in tool.properties if name in call.arguments}
        is_used = all(any(link.step == at for link in call.links.values()) for at in looked_up)
        if not (is_used and is_valid(call.arguments, tool.parameters)):
            raise SamplingError(tool.name)
        return call

    def execute(self, call: DraftCall, *, is_look_up: bool = False) -> tuple[PlannedCall, CallResult]:
        """Run a call in the walk's state, and return it with its result. It is not added to the steps."""
        step = self.unexecuted(call, is_look_up=is_look_up)
        if not self.world.models(step.tool):
            return step, CallResult(None)
        result = self.world.call(self.state, step.call)
        return step.model_copy(update={"result": as_text(result.value), "status": result.status}), result

    def unexecuted(self, call: DraftCall, *, is_look_up: bool = False) -> PlannedCall:
        return PlannedCall(
            tool=call.tool.name,
            arguments=call.arguments,
            links=call.links,
            from_context=tuple(call.from_context),
            nouns=call.nouns,
            is_look_up=is_look_up,
        )

    def add(self, call: DraftCall, step: PlannedCall, result: CallResult) -> None:
        self._drafts.append(call)
        self.steps.append(step)
        self.results.append(result)

    def known_after(self, position: int) -> Iterator[Known]:
        """Yield the records that a step has named, and then one that it has returned, to be spoken of again."""
        call, result = self._drafts[position], self.results[position]
        named = needed_entities(call.tool, call.behaviour)
        for known in (call.known[entity] for entity in named if entity in call.known):
            if record := self.state.get(known.entity, known.record[self.world.entities[known.entity].key]):
                yield Known(known.entity, record)
        entity = call.behaviour.shown_entity
        if (
            entity
            and entity not in named
            and call.behaviour.does in ("search", "read", "create")
            and result.page.records
        ):
            yield from filter(None, [self._choose_row(position, entity, None, None, may_differ=True)])

    # The records that a call describes

    def _name_about(
        self, call: DraftCall, names: list[str], find: Callable[..., Known], wanted: Json | None
    ) -> Json:
        behaviour = call.behaviour
        if not behaviour.about:
            return {}
        if not (identifying := [name for name in names if behaviour.arguments[name].role == "identifies"]):
            return self.state.current(behaviour.about) or {}
        holders = self._holders_of(wanted, behaviour) if wanted else []
        known = find(
            behaviour.about, self.rng.choice(holders) if holders else self._random_record(behaviour.about)
        )
        for name in identifying:
            self._set_from_record(call, name, known.record, known)
        return known.record

    def _describe_subject(
        self, call: DraftCall, names: list[str], about: Json, find: Callable[..., Known], wanted: Json | None
    ) -> Json:
        """Give the filters values that one record passes, and return that record."""
        behaviour, entity = call.behaviour, call.behaviour.entity or ""
        filters = [name for name in names if behaviour.arguments[name].role in FILTERS]
        if behaviour.does not in ("search", "read", "count", "update", "delete"):
            return {}
        if not filters:
            return (self.state.current(entity) or {}) if behaviour.does != "search" else {}
        record = wanted if wanted and not about else self._record_within(behaviour, about, wanted)
        named = [behaviour.arguments[name] for name in filters if behaviour.arguments[name].names]
        own = next((argument for argument in named if argument.names == entity), None)
        if own or (behaviour.is_write and not named):
            known = find(entity, record)
            record = known.record
        elif named:
            narrowest = next((argument for argument in named if argument.names in call.known), named[-1])
            known = find(narrowest.names or "", self._linked_record(record, narrowest))
            record = self._record_under(behaviour, narrowest, known, record)
        else:
            known = Known(entity, record)
        for name in (*filters, *self._overridden_defaults(call, record, filters)):
            self._set_from_record(call, name, record, known)
        return record

    def _name_others(
        self, call: DraftCall, names: list[str], subject: Json, about: Json, find: Callable[..., Known]
    ) -> None:
        for name in names:
            argument = call.behaviour.arguments[name]
            if (
                name in call.arguments
                or not (entity := argument.names)
                or argument.role in (*FILTERS, "identifies")
            ):
                continue
            holder = self.world.entities[call.behaviour.about or call.behaviour.entity or ""]
            listed = subject.get(argument.field or "") or []
            link = holder.link_to(entity) if argument.role not in ("adds", "removes") and about else None
            key = self.rng.choice(listed) if argument.role == "removes" and listed else about.get(link or "")
            record = self.state.get(entity, key) or self._random_record(entity)
            if entity in needed_entities(call.tool, call.behaviour)[:1] and entity in (
                call.behaviour.entity,
                call.behaviour.about,
            ):
                known = Known(entity, record)  # A second record of the kind that the call is about.
            else:
                known = find(entity, record, may_differ=key is None)
            self._set_name(
                call, name, known.record.get(argument.by or self.world.entities[entity].key), known
            )

    def _add_new_values(self, call: DraftCall, names: list[str], subject: Json, about: Json) -> None:
        arguments = call.behaviour.arguments
        fresh = [name for name in names if name not in call.arguments and not arguments[name].names]
        fresh = [name for name in fresh if arguments[name].role not in (*FILTERS, "context", "repeats")]
        # What is booked is booked for the day that it was searched for.
        for link in list(call.links.values()):
            searched = self._drafts[link.step].behaviour.with_role("unused", "equals") if link.path else {}
            for name in (name for name in fresh if name in searched and name in self.steps[link.step].stated):
                if call.behaviour.does != "update" and is_valid(
                    value := self.steps[link.step].arguments[name], call.tool.properties[name]
                ):
                    call.arguments[name], call.links[name] = (
                        value,
                        ArgumentLink(step=link.step, argument=name),
                    )
        values = new_values(
            call.tool, call.behaviour, fresh, self.state, subject, about, self.rng, call.arguments
        )
        lent = self._seed_examples.sample_values(call.tool, call.arguments | values, call.arguments, self.rng)
        call.arguments |= {name: lent[name] for name in values}
        for name, noun in self.catalogue.ids_of(call.tool).items():
            if name in values and not is_human_readable(call.arguments[name], arguments[name]):
                call.nouns[name] = noun
                call.from_context.append(name)
        for name in names:
            argument = arguments[name]
            if argument.role == "context" and argument.values:
                call.arguments[name] = self._context_value(name, call.tool)
                call.from_context.append(name)
            elif argument.role == "repeats" and argument.field in call.arguments:
                held = [leaf for _, leaf in leaves(call.arguments[argument.field or ""])]
                call.arguments[name] = in_shape_of(held, call.tool.properties[name])
                call.links[name] = ArgumentLink(step=len(self.steps), argument=argument.field or "")

    def _context_value(self, name: str, tool: Tool) -> Any:
        earlier = (step.arguments[name] for step in self.steps if name in step.from_context)
        spec = self.world.behaviours[tool.name].arguments[name].values
        assert spec
        return next(earlier, None) or draw_value(spec, seeded(self.state.seed, name))

    def _set_from_record(self, call: DraftCall, name: str, record: Json, known: Known) -> None:
        """Give an argument a value that describes a record. `known` is how the conversation has come to it."""
        argument, behaviour = call.behaviour.arguments[name], call.behaviour
        entity = self.world.entities[
            (behaviour.about if argument.role == "identifies" else behaviour.entity) or ""
        ]
        if argument.names:
            named = call.known.get(argument.names) or Known(
                argument.names, self._linked_record(record, argument)
            )
            value = named.record.get(argument.by or self.world.entities[argument.names].key)
            self._set_name(call, name, value, named if named.link or not known.link else known)
            return
        value = describing_value(argument, call.tool.properties[name], record, entity, self.rng)
        if value is not None:
            call.arguments[name] = value
            is_identity = (
                argument.role == "identifies"
                or argument.field in known.record
                and argument.role == "equals"
                and (behaviour.does != "search" or entity.fields[argument.field or ""].copy_of)
            )
            if is_identity and (link := self._link_to(value, known, name)):
                call.links[name], call.nouns[name] = link, spaced(known.entity)

    def _set_name(self, call: DraftCall, name: str, value: Any, known: Known) -> None:
        """Give an argument the name of a record, and decide how the agent comes to know that."""
        argument = call.behaviour.arguments[name]
        if value is None or (shaped := in_shape_of([value], call.tool.properties[name])) is None:
            raise SamplingError(call.tool.name)
        call.arguments[name], call.nouns[name] = shaped, spaced(argument.names or "")
        if link := self._link_to(value, known, name):
            call.links[name] = link
        elif not is_human_readable(value, argument):
            entity = argument.names or ""
            record = known.record if known.entity == entity else self._named_record(argument, value)
            shown = self._on_screen.setdefault(entity, Known(entity, record))
            key = self.world.entities[entity].key
            if shown.record[key] != record[key]:
                call.nouns[name] = f"other {spaced(entity)}"  # As of a source beside a destination.
            call.from_context.append(name)

    def _link_to(self, value: Any, known: Known, name: str) -> ArgumentLink | None:
        """Return where the conversation already has a value: in the row that showed a record, or in a call."""
        if known.link and (path := path_to(value, known.link.row)):
            return known.link.model_copy(update={"path": f"{known.rows}.{path}".lstrip(".")})
        for position, step in reversed(list(enumerate(self.steps))):
            for earlier, given in step.arguments.items():
                if (earlier in step.nouns or earlier == name) and value in (
                    leaf for _, leaf in leaves(given)
                ):
                    if (
                        earlier in step.from_context
                        and earlier in step.nouns
                        and step.is_look_up
                        and not known.link
                    ):
                        return None
                    return ArgumentLink(step=position, argument=earlier)
        return None

    # Look-ups

    def _look_up(
        self, goal: DraftCall, entity: str, record: Json, avoided: set[str], may_differ: bool
    ) -> Known | None:
        """Add the calls that find a record, or another like it, and return it. Return None if no tool does."""
        finders = [
            finder
            for finder in self.catalogue.finders.get(entity, ())
            if self._helps(finder, goal, entity, avoided)
        ]
        edges = self.catalogue.sampling_weights.edges

        def rank(finder: Finder) -> float:
            weight = edges.get(feed_edge(finder.tool.name, goal.tool.name), 1) / max(finder.tool.cost, 0.01)
            return self.rng.expovariate(weight * (_INDIRECT_WEIGHT if finder.link else 1))

        for finder in sorted(finders, key=rank)[:_FINDERS_TRIED]:
            before = len(self.steps), dict(self._on_screen)
            try:
                if known := self._find_with(finder, entity, record, avoided, may_differ):
                    return known
            except SamplingError:
                pass
            del self.steps[before[0] :], self.results[before[0] :], self._drafts[before[0] :]
            self._on_screen = before[1]
        return None

    def _helps(self, finder: Finder, goal: DraftCall, entity: str, avoided: set[str]) -> bool:
        """Whether a finder can find a record for this goal without knowing it, and leaves the goal work to do."""
        shown = finder.behaviour.entity or ""
        needs = needed_entities(finder.tool, finder.behaviour)
        if finder.tool.name in (goal.tool.name, *(step.tool for step in self.steps)) or avoided.intersection(
            needs
        ):
            return False
        if finder.link and (shown in avoided or shown == goal.behaviour.entity):
            return False
        if goal.behaviour.does in ("read", "search") and goal.behaviour.entity == shown:
            return goal.behaviour.does == "read" and not self.world.shape(
                goal.tool.name, goal.behaviour
            ).fields <= {*finder.shown}
        return True

    def _find_with(
        self, finder: Finder, entity: str, record: Json, avoided: set[str], may_differ: bool
    ) -> Known | None:
        shown, wanted = finder.behaviour.entity or "", record
        if finder.link:
            holders = select(
                self.state, shown, [Filter("equals", finder.link, record[self.world.entities[entity].key])]
            )
            wanted = (
                self.state.get(shown, self.rng.choice(holders)) or {}
                if holders
                else self._random_record(shown)
            )
        has_room = len(avoided) + sum(step.is_look_up for step in self.steps) < MAX_LOOK_UPS
        is_bare = (
            any(argument.role == "matches" for argument in finder.behaviour.arguments.values())
            or self.rng.random() < 0.5
        )
        call = self.draft(
            finder.tool, may_look_up=has_room, is_bare=is_bare, finder=finder, wanted=wanted, avoided=avoided
        )
        step, result = self.execute(call, is_look_up=True)
        if result.has_failed:
            return None
        self.add(call, step, result)
        return self._choose_row(len(self.steps) - 1, entity, finder.link, wanted, may_differ=may_differ)

    def _choose_row(
        self, position: int, entity: str, link: str | None, wanted: Json | None, *, may_differ: bool
    ) -> Known | None:
        """Return the record in, or linked from, a row of a step's result that the user can pick out."""
        call, result = self._drafts[position], self.results[position]
        name = call.behaviour.shown_entity or ""
        shown, page, rows = (
            self.world.entities[name],
            result.page,
            records_at(result.value, call.behaviour.rows),
        )
        if len(rows) != len(page.records):
            return None
        order = sorted(range(len(rows)), key=lambda at: (page.records[at] != wanted, self.rng.random()))
        # By a field that the look-up could filter on, a filtered call would be as right.
        unsaid = [found.field or "" for found in call.behaviour.with_role(*FILTERS).values()]
        for at in order if may_differ else [at for at in order[:1] if page.records[at] == wanted]:
            others = [*rows[:at], *rows[at + 1 :]]
            found: Description | None = describe(
                rows[at], others, shown, unsaid, self.rng, is_whole=not page.has_more
            )
            if found and page.has_more and shown.label not in found.fields:
                continue  # A later page may have a row that fits as well.
            record = self.state.get(entity, page.records[at].get(link)) if link else page.records[at]
            if found and record:
                source = ArgumentLink(
                    step=position,
                    row=rows[at],
                    noun=spaced(name),
                    description=found.fields,
                    extreme=found.extreme,
                )
                return Known(entity, record, source, call.behaviour.rows)
        return None

    # Records

    def _random_record(self, entity: str) -> Json:
        if not (record := self.state.get(entity, self.state.pick_key(entity, self.rng))):
            raise SamplingError(f"there is no {entity}")
        return record

    def _linked_record(self, record: Json, argument: Argument) -> Json:
        held = record.get(argument.field or "")
        held = self.rng.choice(held) if isinstance(held, list) and held else held
        return self._named_record(
            argument if argument.field == argument.by else argument.model_copy(update={"by": None}), held
        )

    def _named_record(self, argument: Argument, name: Any) -> Json:
        entity = argument.names or ""
        keys = select(self.state, entity, [Filter("equals", argument.by, name)]) if argument.by else [name]
        if not (keys and (record := self.state.get(entity, keys[0]))):
            raise SamplingError(f"there is no such {entity}")
        return record

    def _record_within(self, behaviour: Behaviour, about: Json, wanted: Json | None) -> Json:
        """Return a record that a call can reach: one of `about`'s, if it is confined to those."""
        entity = behaviour.entity or ""
        if not (about and behaviour.via):
            return self._random_record(entity)
        if behaviour.via in self.world.entities[entity].fields and not isinstance(
            about.get(behaviour.via), list
        ):
            own_key = about[self.world.entities[behaviour.about or ""].key]
            keys = select(self.state, entity, [Filter("equals", behaviour.via, own_key)])
        else:
            keys = list(map(key_text, about.get(behaviour.via) or []))
        return self._one_of(entity, keys, wanted)

    def _record_under(self, behaviour: Behaviour, argument: Argument, parent: Known, wanted: Json) -> Json:
        key = parent.record[self.world.entities[parent.entity].key]
        entity = behaviour.entity or ""
        return self._one_of(
            entity, select(self.state, entity, [Filter("equals", argument.field, key)]), wanted
        )

    def _one_of(self, entity: str, keys: list[str], wanted: Json | None) -> Json:
        if wanted and key_text(wanted[self.world.entities[entity].key]) in keys:
            return wanted
        if not (keys and (record := self.state.get(entity, self.rng.choice(keys)))):
            raise SamplingError(f"there is no such {entity}")
        return record

    def _holders_of(self, record: Json, behaviour: Behaviour) -> list[Json]:
        """Return the records of `about` under which a record is listed."""
        about, entity = behaviour.about or "", self.world.entities[behaviour.entity or ""]
        keys = (
            [record[behaviour.via]]
            if behaviour.via in record and behaviour.via == entity.link_to(about)
            else select(self.state, about, [Filter("equals", behaviour.via, record[entity.key])])
        )
        return [found for key in keys if (found := self.state.get(about, key))]

    def _overridden_defaults(self, call: DraftCall, record: Json, given: Collection[str]) -> list[str]:
        """Return the filters that must be given, because their defaults would leave a record out."""
        return [
            name
            for name, argument in call.behaviour.with_role("equals").items()
            if name not in given and (default := call.tool.properties[name].get("default")) is not None
            if default not in argument.ignores and str(default) != str(record.get(argument.field or ""))
        ]
