"""Each request as its user has it in mind: what they can say of every call, and which result they want."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import inflection

from synth.lines import Line, Slot
from synth.task import ArgumentLink, Fact, PlannedCall, Task, askable_arguments, slot_name
from synth.wording.context import names_several, open_label
from synth.wording.slots import argument_slot, field_slot, label_of, line_about
from synth.wording.spoken import Speech
from synth.world.reading import main_rows, records_at
from toolchat.records import Action, Call, Json, Tool, Turn

_ABOUT_RESULTS = ("enquire", "offer", "offer_next", "tell")
ORDINALS = ("first", "second", "third", "fourth")


class Wish:
    def __init__(self, task: Task, position: int, speech: Speech) -> None:
        self.task, self.position, self.speech = task, position, speech
        self.request = task.needs[position]
        self.goal = self.request.goals[0]
        self.tool = task.target(self.goal)
        self._steps = [step for need in task.needs for step in need.steps]
        self._start = sum(len(need.steps) for need in task.needs[:position])

    def line(self, kind: str, *slots: Slot, step: PlannedCall | None = None) -> Line:
        """Return a line about the first goal, or about another step."""
        step = step or self.goal
        others = (*self.task.targets, *self.task.tools)
        hints = step.hints if kind in _ABOUT_RESULTS else {}
        slots = tuple(
            slot.model_copy(
                update={"noun": slot.noun or step.noun, "hint": slot.hint or _hint_for(slot, hints)}
            )
            for slot in slots
        )
        return line_about(kind, self.task.target(step), *slots, noun=step.noun, others=others)

    def turn(
        self, action: Action, wanted: Sequence[Call], withheld: Sequence[str] = (), barred: Call | None = None
    ) -> Turn:
        """Return the label of an agent's turn within this request."""
        offered = self.request.offered
        return Turn(
            action=action,
            wanted=tuple(wanted),
            withheld=" ".join(withheld) or None,
            offered=offered if len(offered) < len(self.task.tools) else None,
            barred=barred,
            rule=self.request.rule,
        )

    @cached_property
    def slots(self) -> dict[str, Slot]:
        """By name, what the user at first wants of the first goal and the calls before it."""
        request = self.request
        first = (request.mistaken or self.goal).arguments | request.first_wanted
        own = self.slots_of(self.goal.model_copy(update={"arguments": first}))
        before = [step for step in request.steps if step.is_look_up]
        others = [slot for step in before for slot in self.slots_of(step)]
        others += [slot for step in request.prerequisites for slot in self._stated(step)]
        slots = {slot.name: slot for slot in own}
        return slots | {slot.name: slot for slot in others if slot.name not in slots}

    @cached_property
    def corrections(self) -> list[Slot]:
        """The values that replace those which the user has first wanted, or has mistyped."""
        final = self._stated(self.goal)
        return [slot for slot in final if self.slots[slot.name].value != slot.value]

    def slots_of(self, step: PlannedCall) -> list[Slot]:
        """Return the values that the user states for a step, and how they speak of those that they do not."""
        mentions = {slot.name: slot for slot in self._mentions(step)}
        return [*mentions.values(), *self._stated(step)]

    def askable(self, step: PlannedCall) -> list[Slot]:
        """Return the slots of a step that the agent must ask for, if they have not been given."""
        names = askable_arguments(self.task.target(step), step.stated)
        return [self.slots[name] for name in (slot_name(step, name) for name in names) if name in self.slots]

    def beside(self, slot: Slot) -> list[Slot]:
        """Return all the slots of the step that this one belongs to."""
        step, _, _ = slot.name.rpartition(".")
        return [other for other in self.slots.values() if other.name.rpartition(".")[0] == step]

    def wanted_row(self, step: PlannedCall) -> Json:
        """Return the row of a step's result that the user is after, or {} if it has none."""
        rows, link = rows_of(step), self.link_from(step)
        if link and link.row:
            return link.row
        return rows[min(self.request.picked, len(rows) - 1)] if rows else {}

    def link_from(self, step: PlannedCall) -> ArgumentLink | None:
        """Return the first link by which a later call takes a value from a step's result."""
        return next(iter(self.links_from(step).values()), None)

    def links_from(self, step: PlannedCall) -> dict[str, ArgumentLink]:
        """Return those links, by the field that each takes."""
        position = self._start + self.request.steps.index(step)
        links = (link for later in self._steps[position + 1 :] for link in later.links.values())
        return {link.path.rpartition(".")[2]: link for link in links if link.step == position and link.row}

    def description_of(self, link: ArgumentLink) -> list[Slot]:
        """Return the slots by which the user tells a row from the others in its result."""
        if link.is_first:
            return [ordinal_slot(0, link.noun)]
        if link.extreme:
            slots = (extreme_slot(field, link.extreme) for field in link.description)
            return [_of(link.noun, slot, slot.name) for slot in slots]
        slots = (field_slot(field, link.row | link.description, self.speech) for field in link.description)
        return [_of(link.noun, slot, f"{link.noun}.{slot.name}") for slot in slots]

    @cached_property
    def open_choice(self) -> Slot | None:
        """Which of the things on screen the user means, where their request leaves that unclear."""
        if self.request.gap != "ambiguous":
            return None
        [name] = self.request.withheld
        ids = self.task.context[open_label(self.goal.nouns[name])]
        return ordinal_slot(ids.index(self.goal.arguments[name]))

    def _stated(self, step: PlannedCall) -> list[Slot]:
        tool, slots = self.task.target(step), []
        for name, value in step.stated.items():
            if step.is_look_up and value in (step.noun, [step.noun]):  # It only says what is looked for.
                continue
            slot = step_slot(tool, step, name, self.speech)
            if step.is_look_up and self.goal.arguments.get(name) == value:
                slot = slot.model_copy(update={"name": slot_name(step, name)})
            elif step.is_look_up:
                slot = _of(step.nouns.get(name, step.noun), slot, slot_name(step, name))
            slots.append(slot)
        return slots

    def _mentions(self, step: PlannedCall) -> Iterator[Slot]:
        for name in (name for name in step.from_context if name in step.nouns):
            noun, is_unclear = step.nouns[name], name in self.request.withheld
            on_screen = f"these {inflection.pluralize(noun)}" if names_several(step, name) else f"this {noun}"
            yield Slot(name=name, label=noun, meaning=f"the {noun}" if is_unclear else on_screen)
        earlier_things: dict[int, str] = {}
        for name, link in step.links.items():
            label, value = label_of(name), step.arguments[name]
            if link.share:
                meaning = f"{'all' if link.share == 1 else 'half'} of the {link.noun}'s {label_of(link.path)}"
                yield Slot(name=name, label=label, meaning=meaning, rivals=("another amount",))
            elif sort := link.refers_back_to:
                meaning = f"the same {sort} as before"
                yield Slot(name=name, label=label, value=value, meaning=meaning, rivals=(f"another {sort}",))
            elif (
                link.path
                and not self._steps[link.step].is_offered
                and (described := self.description_of(link))
            ):
                yield from described
            elif link.step < self._start and name in step.nouns:
                earlier_things[link.step] = link.noun or step.nouns[name]
        # Of an issue and its repository, the narrower comes last, and implies the other.
        for noun in earlier_things.values():
            yield Slot(name=f"that_{noun}", label=noun, meaning=f"that {noun}")


def rows_of(step: PlannedCall) -> list[Json]:
    """Return the things that a step's result is about. A page with facts of its own is not one of them."""
    result = step.world_result
    rows = main_rows(result)
    return (records_at(result, step.rows_at) or rows) if step.rows_at and rows == [result] else rows


def wishes_of(task: Task, speech: Speech) -> list[Wish]:
    return [Wish(task, position, speech) for position in range(len(task.needs))]


def step_slot(tool: Tool, step: PlannedCall, name: str, speech: Speech) -> Slot:
    """Return the slot in which a speaker gives one of a step's arguments."""
    noun = step.nouns.get(name, "")
    slot = argument_slot(tool, name, step.arguments[name], speech, noun)
    is_a_kind_of_thing = slot.text == step.noun  # The writer would give "show" the alias "display".
    has_aliases = (slot.may_have_aliases and not is_a_kind_of_thing) or name in step.cities
    return slot.model_copy(
        update={"label": step.labels.get(name, slot.label), "noun": noun, "may_have_aliases": has_aliases}
    )


def ordinal_slot(position: int, noun: str = "") -> Slot:
    """Return the slot that picks an option by its place. With a `noun`, the options are yet to be found."""
    meanings = [f"the {ordinal} one" for ordinal in ORDINALS]
    own = meanings.pop(position)
    return Slot(name=f"which_{noun}", label=noun or "option", meaning=own, rivals=tuple(meanings[:2]))


def extreme_slot(field: str, extreme: str) -> Slot:
    own, other = (f"the {end} one" for end in sorted(("lowest", "highest"), key=lambda end: end != extreme))
    return Slot(name=field, label=label_of(field), meaning=own, rivals=(other,))


def fact_slot(fact: Fact, speech: Speech) -> Slot:
    """Return the slot in which a fact is told. One about several rows lists them."""
    slot = field_slot(
        fact.field, {fact.field: fact.values[0] if len(fact.values) == 1 else [*fact.values]}, speech
    )
    if fact.told in ("all", "any"):
        return slot.model_copy(update={"noun": fact.noun})
    return slot.model_copy(update={"name": f"{fact.told}_{fact.field}", "label": f"{fact.told} {slot.label}"})


def _hint_for(slot: Slot, hints: Mapping[str, str]) -> str:
    return "" if slot.form == "duration" else hints.get(slot.name, "")


def _of(noun: str, slot: Slot, name: str) -> Slot:
    """Return a slot under a new name, as a part of another thing than the request is about."""
    as_a_name = {"label": "name", "hint": ""} if slot.label == label_of("query") else {}
    return slot.model_copy(update={"name": name, "noun": noun, "owner": noun} | as_a_name)
