"""Draft one call: the records that it is about, the look-ups that find them, and its new values."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from synth.sampling_weights import feed_edge
from synth.task import ArgumentLink
from synth.tasks import picking
from synth.tasks.arguments import SamplingError, choose_arguments, describing_value, in_shape_of, new_values
from synth.tasks.catalogue import Finder, is_human_readable, needed_entities, variants_of
from synth.tasks.compliance import within_limits
from synth.tasks.walking import DraftCall, KnownRecord, Walk
from synth.world.spec import FILTERS
from synth.world.values import draw_value
from toolchat.identity import seeded
from toolchat.records import Json, Tool
from toolchat.schemas import is_valid, leaves
from toolchat.text.words import spaced

MAX_LOOK_UPS = 3
_FINDERS_TRIED = 3
_CHANCE_OF_NOT_MINDING = 0.8
"""People search for things that have a feature far more than for those that lack it."""
_INDIRECT_WEIGHT = 0.25
"""Of a finder that only shows a link to the wanted record."""


def draft_call(
    walk: Walk,
    tool: Tool,
    *,
    known: Mapping[str, KnownRecord] = {},
    may_look_up: bool = False,
    is_bare: bool = False,
    wanted: Json | None = None,
    giving: Collection[str] = (),
) -> DraftCall:
    """Return a call about the `known` records and random others, within the policy's limits.

    Its look-ups are added to the walk. If it `is_bare`, it has no optional arguments but those that it
    is `giving`. A search finds the `wanted` record.
    """
    chosen, behaviour = walk.rng.choice(variants_of(tool, walk.world.behaviours[tool.name]))
    call = DraftCall(tool, behaviour, dict(chosen), known=walk.on_screen | dict(known))
    if behaviour.does == "replay":
        call.arguments = walk.rng.choice(behaviour.recordings)["arguments"]
    else:
        drawn = choose_arguments(tool, behaviour, walk.rng, is_bare=is_bare, is_gradual=walk.is_gradual)
        names = {*drawn, *giving}
        _Drafting(
            walk, call, [name for name in behaviour.arguments if name in names], may_look_up, wanted
        ).fill()
    call.arguments = within_limits(call.arguments, tool)
    return call


@dataclass
class _Drafting:
    walk: Walk
    call: DraftCall
    names: list[str]
    """Of the arguments to give."""
    may_look_up: bool
    wanted: Json | None = None
    """For a look-up, the record that it should return."""
    avoided: Collection[str] = ()
    """The entities that the calls after it are looking for."""
    _look_ups: list[int] = field(default_factory=list)

    def fill(self) -> None:
        call = self.call
        about = self._identify_about()
        subject = self._describe_subject(about)
        self._name_other_records(subject, about)
        self._add_new_values(subject, about)
        self._add_runtime_values()
        call.arguments = {
            name: call.arguments[name] for name in call.tool.properties if name in call.arguments
        }
        is_each_used = {link.step for link in call.links.values()}.issuperset(self._look_ups)
        if not (is_each_used and is_valid(call.arguments, call.tool.parameters)):
            raise SamplingError(call.tool.name)

    def _identify_about(self) -> Json:
        behaviour = self.call.behaviour
        if not behaviour.about:
            return {}
        if not (identifying := self._with_role("identifies")):
            return self.walk.state.current(behaviour.about) or {}
        known = self._find(behaviour.about, picking.holder_of(self.walk, behaviour, self.wanted))
        for name in identifying:
            self._describe(name, known.record, known)
        return known.record

    def _describe_subject(self, about: Json) -> Json:
        """Give the filters values that one record passes, and return that record."""
        walk, behaviour, entity = self.walk, self.call.behaviour, self.call.behaviour.entity or ""
        if not (filters := self._with_role(*FILTERS)):
            return (walk.state.current(entity) or {}) if behaviour.does == "update" else {}
        draw = partial(picking.reachable_record, walk, behaviour, about, self.wanted)
        record = picking.usual_record(draw(), draw, self.call.tool, behaviour, given=filters)
        naming = [behaviour.arguments[name] for name in filters if behaviour.arguments[name].names]
        if any(argument.names == entity for argument in naming) or (behaviour.is_write and not naming):
            known = self._find(entity, record)
            record = known.record
        elif naming:
            narrowest = next(
                (argument for argument in naming if argument.names in self.call.known), naming[-1]
            )
            known = self._find(narrowest.names or "", picking.linked_record(walk, record, narrowest))
            children = picking.keys_where(
                walk, entity, narrowest.field, walk.key_of(known.entity, known.record)
            )
            record = picking.one_of(walk, entity, children, record)
        else:
            known = KnownRecord(entity, record)
        for name in dict.fromkeys(
            [*filters, *picking.overridden_defaults(record, self.call.tool, behaviour)]
        ):
            self._describe(name, record, known)
        return record

    def _name_other_records(self, subject: Json, about: Json) -> None:
        """Give the arguments that write, add or remove a link."""
        walk, behaviour = self.walk, self.call.behaviour
        for name in self._with_role("writes", "adds", "removes", "unused"):
            argument = behaviour.arguments[name]
            if not (entity := argument.names):
                continue
            key = None
            if argument.role == "removes" and (listed := subject.get(argument.field or "")):
                key = walk.rng.choice(listed)
            elif argument.role == "writes" and behaviour.about:  # An invoice's customer is its order's.
                key = about.get(walk.world.entities[behaviour.about].link_to(entity) or "")
            record = walk.state.get(entity, key) or picking.random_record(walk, entity)
            is_a_second = entity in (behaviour.about, behaviour.entity) and entity in self.call.known
            known = (
                KnownRecord(entity, record)
                if is_a_second
                else self._find(entity, record, may_differ=key is None)
            )
            self._name(name, known.record, known)

    def _add_new_values(self, subject: Json, about: Json) -> None:
        walk, call, arguments = self.walk, self.call, self.call.behaviour.arguments
        described = {*call.arguments, *self._with_role(*FILTERS, "identifies", "context", "repeats")}
        names = [name for name in self.names if name not in described and not arguments[name].names]
        if call.behaviour.does == "create":
            self._repeat_searched_values(names)
        values = new_values(
            call.tool, call.behaviour, names, walk.state, subject, about, walk.rng, call.arguments
        )
        lent = walk.seed_examples.sample_values(call.tool, call.arguments | values, call.arguments, walk.rng)
        call.arguments |= {name: lent[name] for name in values}
        for name, noun in walk.catalogue.ids_of(call.tool).items():
            if name in values and not is_human_readable(call.arguments[name], arguments[name]):
                call.nouns[name] = noun
                call.from_context.append(name)

    def _repeat_searched_values(self, names: Collection[str]) -> None:
        """Book a thing for the day that it was searched for."""
        call = self.call
        for position in {*self._look_ups, *(known.link.step for known in call.known.values() if known.link)}:
            search = self.walk.calls[position]
            for name in (
                search.draft.behaviour.with_role("unused", "equals").keys()
                & search.step.stated.keys()
                & {*names}
            ):
                if is_valid(value := search.step.arguments[name], call.tool.properties[name]):
                    call.arguments[name], call.links[name] = value, ArgumentLink(step=position, argument=name)

    def _add_runtime_values(self) -> None:
        walk, call = self.walk, self.call
        for name in self._with_role("context"):
            spec, earlier = (
                call.behaviour.arguments[name].values,
                (step for step in walk.steps if name in step.from_context),
            )
            same = next((step.arguments[name] for step in earlier), None)
            call.arguments[name] = same or (spec and draw_value(spec, seeded(walk.state.seed, name)))
            call.from_context.append(name)
        for name in self._with_role("repeats"):
            if (original := call.behaviour.arguments[name].field or "") in call.arguments:
                held = [leaf for _, leaf in leaves(call.arguments[original])]
                call.arguments[name] = in_shape_of(held, call.tool.properties[name])
                call.links[name] = ArgumentLink(step=len(walk.calls), argument=original)

    def _describe(self, name: str, record: Json, known: KnownRecord) -> None:
        """Give an argument a value that a record has. `known` is how the conversation has come to that."""
        walk, call, behaviour = self.walk, self.call, self.call.behaviour
        argument = behaviour.arguments[name]
        if argument.names:
            named = call.known.get(argument.names)
            named = named or KnownRecord(argument.names, picking.linked_record(walk, record, argument))
            self._name(name, named.record, named if named.link or not known.link else known)
            return
        entity = walk.world.entities[
            (behaviour.about if argument.role == "identifies" else behaviour.entity) or ""
        ]
        if (
            value := describing_value(argument, call.tool.properties[name], record, entity, walk.rng)
        ) is None:
            return
        is_needless = (
            value is False and name not in call.tool.required and "default" not in call.tool.properties[name]
        )
        if is_needless and walk.happens(_CHANCE_OF_NOT_MINDING):
            return
        call.arguments[name] = value
        # A search's own filters are the user's to say. What it copies from its parent is not.
        is_chosen = behaviour.does == "search" and argument.role != "identifies"
        is_implied = argument.field in known.record and (
            not is_chosen or entity.fields[argument.field or ""].copy_of
        )
        if is_implied and (link := walk.link_to(value, known, name)):
            call.links[name], call.nouns[name] = link, spaced(known.entity)

    def _name(self, name: str, record: Json, known: KnownRecord) -> None:
        """Give an argument the name of a record, and decide how the agent comes to know that."""
        walk, call, argument = self.walk, self.call, self.call.behaviour.arguments[name]
        entity = argument.names or ""
        value = record.get(argument.by) if argument.by else walk.key_of(entity, record)
        if value is None or (shaped := in_shape_of([value], call.tool.properties[name])) is None:
            raise SamplingError(call.tool.name)
        call.arguments[name], call.nouns[name] = shaped, spaced(entity)
        if link := walk.link_to(value, known, name):
            call.links[name] = link
        elif not is_human_readable(value, argument):
            if entity not in walk.on_screen and any(entity in earlier.draft.known for earlier in walk.calls):
                raise SamplingError(f"'this {entity}' would be taken for the one that was spoken of")
            shown = walk.on_screen.setdefault(entity, KnownRecord(entity, record))
            if walk.key_of(entity, shown.record) != walk.key_of(entity, record):
                call.nouns[name] = f"other {spaced(entity)}"  # As of a source beside a destination.
            call.from_context.append(name)

    def _with_role(self, *roles: Any) -> list[str]:
        return [name for name in self.names if self.call.behaviour.arguments[name].role in roles]

    def _find(self, entity: str, record: Json, *, may_differ: bool = True) -> KnownRecord:
        """Return the call's record of an entity: a known one, one that is looked up, or else this one."""
        known, walk = self.call.known, self.walk
        if (
            entity not in known
            and self.may_look_up
            and entity not in self.avoided
            and walk.happens(walk.nested)
        ):
            for finder in self._finders(entity):
                if (found := self._look_up(finder, entity, record, may_differ)) and found.link:
                    self._look_ups.append(found.link.step)
                    return known.setdefault(entity, found)
        return known.setdefault(entity, KnownRecord(entity, record))

    def _finders(self, entity: str) -> list[Finder]:
        """Return a few tools that could find the record. Cheap ones, and those failed at, are likelier."""
        catalogue = self.walk.catalogue

        def rank(finder: Finder) -> float:
            weight = catalogue.sampling_weights.edges.get(feed_edge(finder.tool.name, self.call.tool.name), 1)
            weight *= (_INDIRECT_WEIGHT if finder.link else 1) / max(finder.tool.cost, 0.01)
            return self.walk.rng.expovariate(weight)

        helpful = (finder for finder in catalogue.finders.get(entity, ()) if self._helps(finder, entity))
        return sorted(helpful, key=rank)[:_FINDERS_TRIED]

    def _helps(self, finder: Finder, entity: str) -> bool:
        """Whether a finder can find a record without knowing it, and leaves this call some work to do."""
        goal, shown, avoided = self.call, finder.behaviour.entity or "", {*self.avoided, entity}
        is_used = finder.tool.name in (goal.tool.name, *(step.tool for step in self.walk.steps))
        if is_used or {*avoided, *goal.known}.intersection(needed_entities(finder.tool, finder.behaviour)):
            return False
        # A gradual user is asked for what a look-up takes, and no agent asks for a bill to find a meter.
        if finder.link and (self.walk.is_gradual or shown in (*avoided, goal.behaviour.entity)):
            return False
        if goal.behaviour.does in ("read", "search") and goal.behaviour.entity == shown:
            tells_more = self.walk.world.shape(goal.tool.name, goal.behaviour).fields - {*finder.shown}
            return goal.behaviour.does == "read" and bool(tells_more)
        return True

    def _look_up(self, finder: Finder, entity: str, record: Json, may_differ: bool) -> KnownRecord | None:
        """Add to the walk the calls that find a record, or another like it. If they do not, add nothing."""
        walk, shown, avoided = self.walk, finder.behaviour.entity or "", {*self.avoided, entity}
        start, on_screen = len(walk.calls), dict(walk.on_screen)
        with suppress(SamplingError):
            if finder.link:
                holders = picking.keys_where(walk, shown, finder.link, walk.key_of(entity, record))
                record = (
                    picking.one_of(walk, shown, holders) if holders else picking.random_record(walk, shown)
                )
            elif may_differ:
                draw = partial(picking.random_record, walk, shown)
                record = picking.usual_record(record, draw, finder.tool, finder.behaviour)
            call = DraftCall(finder.tool, finder.behaviour, dict(finder.chosen), known=dict(walk.on_screen))
            has_room = len(avoided) + sum(step.is_look_up for step in walk.steps) < MAX_LOOK_UPS
            _Drafting(walk, call, _arguments_of_a_look_up(finder, walk), has_room, record, avoided).fill()
            walk.calls.append(walk.execute(call).changed(is_look_up=True))
            last = len(walk.calls) - 1
            if found := walk.choose_row(last, entity, link=finder.link, wanted=record, may_differ=may_differ):
                return found
        del walk.calls[start:]
        walk.on_screen = on_screen
        return None


def _arguments_of_a_look_up(finder: Finder, walk: Walk) -> list[str]:
    """Return those by which a user would describe a thing, which a bound or the size of a page is not."""
    is_bare = bool(finder.behaviour.with_role("matches")) or walk.happens(0.5)
    names = choose_arguments(
        finder.tool, finder.behaviour, walk.rng, is_bare=is_bare, is_gradual=walk.is_gradual
    )
    vague = finder.behaviour.with_role("page_size", "at_least", "at_most")
    return [name for name in names if name in finder.tool.required or name not in vague]
