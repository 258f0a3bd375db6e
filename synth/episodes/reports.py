"""What the planned agent says of a call: its confirmation, the rows that it offers, and its report."""

from collections.abc import Iterator, Sequence
from typing import Any

import inflection

from reward.grading.history import failure_kind
from synth.episodes.agenda import Wish, fact_slot, rows_of, step_slot
from synth.lines import Line, Lines, Slot
from synth.task import Fact, PlannedCall
from synth.wording.context import names_several
from synth.wording.slots import field_slot, label_of, phrase_slot, value_slot
from synth.wording.spoken import ENGLISH, Speech, spoken_list
from synth.world.dates import default_on
from synth.world.errors import error_message
from synth.world.reading import (
    descriptors,
    findings,
    flags,
    headline,
    is_a_name,
    is_speakable_id,
    main_rows,
    objects_in,
)
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Json
from toolchat.schemas import is_id_field

MAX_ROWS_SHOWN = 3
_MAX_LISTED_WHOLE, _FLAGS_SHOWN, _MAX_TEXT = 5, 2, 200
_OUTCOMES = ("status", "total", "amount")


def confirmation(wish: Wish, step: PlannedCall, speech: Speech) -> Line:
    """Return the summary of a call, with the defaults that it relies on. A record whose id nobody would say
    goes by its name."""
    tool, slots = wish.task.target(step), dict[str, Slot]()
    values = {
        name: default_on(wish.task.today, tool.properties[name]) for name in step.defaulted
    } | step.arguments
    step = step.model_copy(
        update={"arguments": {name: values[name] for name in tool.properties if name in values}}
    )
    for name, value in step.arguments.items():
        link, noun = step.links.get(name), step.nouns.get(name, "")
        is_key = bool(noun and (is_id_field(name) or name in step.from_context)) and not is_speakable_id(
            value
        )
        if is_key and link and (field := next(iter(descriptors(link.row)), None)):
            slot = field_slot(field, link.row, speech)
            slots[name] = slot.model_copy(update={"name": name, "label": f"{link.noun}'s {slot.label}"})
        elif is_key:
            which = "the selected ones" if names_several(step, name) else f"this {noun}"
            slots[name] = Slot(name=name, label=noun, meaning=which)
        elif name not in step.from_context and not (
            link and link.argument == name.removeprefix("body_") != name
        ):
            slots[name] = step_slot(tool, step, name, speech)
    return wish.line("confirm", *slots.values(), step=step)


def offers(wish: Wish, step: PlannedCall, speech: Speech, *, at_once: bool) -> list[Line]:
    """Return a line for each row to offer, in the result's order. No other sounds like the wanted one."""
    rows, wanted = rows_of(step), wish.wanted_row(step)
    fields = _fields_to_show(wish, step, rows, wanted)
    at = rows.index(wanted) if wanted in rows else 0

    def differs(row: Json) -> bool:
        return all(name in row for name in fields) and any(row[name] != wanted[name] for name in fields)

    shown = [*[row for row in rows[:at] if differs(row)][: MAX_ROWS_SHOWN - 1], wanted]
    if at_once:
        count = MAX_ROWS_SHOWN if step.is_look_up else speech.rng.randint(2, MAX_ROWS_SHOWN)
        shown += [row for row in rows[at + 1 :] if differs(row)][: max(count - len(shown), 0)]
    first, *others = ([field_slot(name, row, speech) for name in fields] for row in shown)
    return [
        wish.line("offer", *first, step=step),
        *(wish.line("offer_next", *slots, step=step) for slots in others),
    ]


def count_of(step: PlannedCall, speech: Speech) -> list[Line]:
    """Return the line that says how many rows a step has found, if it shows several and they are all."""
    count = 0 if step.has_more else len(rows_of(step))
    return (
        [Line(kind="found", slots=(value_slot("_count", "count", count, speech, {}),))] if count > 1 else []
    )


def can_offer(wish: Wish, step: PlannedCall) -> bool:
    """Whether a step has found rows, and the one that the user is after has something to say for itself."""
    return (
        step.is_offered
        and bool(findings(step.arguments, wish.wanted_row(step)))
        and not _is_empty(step.world_result)
    )


def report(wish: Wish, step: PlannedCall, speech: Speech) -> Lines:
    """Return what is said of a goal's result. It says nothing that the result does not."""
    result, rows = step.world_result, rows_of(step)
    news = findings(step.arguments, rows[0]) if rows else {}

    def told(slot: Slot) -> Line:
        return wish.line("tell", slot, step=step)

    if failure_kind(as_text(result)):
        return (failure(result),)
    if wish.task.target(step).risk != "read":
        outcomes = [
            name
            for name in news
            if label_of(name) in _OUTCOMES and name not in (fact.field for fact in wish.request.questions)
            if not (step.nouns and label_of(name) == "status")  # That of an old record is no news.
        ]
        changed = (step_slot(wish.task.target(step), step, name, speech) for name in step.replacing)
        return (
            wish.line("done", *changed, step=step),
            *(told(field_slot(name, rows[0], speech)) for name in [*_unsaid_id(step), *outcomes[:1]]),
        )
    if step.is_search and len(rows) == 1 and news:
        fields = [_name_of(step, rows[0]), *(fact.field for fact in step.facts)]
        slots = (field_slot(name, rows[0], speech) for name in dict.fromkeys([*fields, next(iter(news))]))
        ids = (field_slot(name, rows[0], speech) for name in _unsaid_id(step) if name not in fields)
        return (wish.line("offer", *slots, step=step), *map(told, ids))
    if step.facts and len(step.facts[0].values) == 1:
        facts = (slot for fact in step.facts for slot in _telling(fact, step, speech))
        return (*_names_of_rows(wish, step, speech), *map(told, facts))
    if len(rows) > 1 and descriptors(rows[0]):
        # The user can later pick a row only by what they have been told of it.
        picked_by = (name for link in wish.links_from(step).values() for name in link.description)
        fields = [_name_of(step, rows[0]), *(fact.field for fact in step.facts[:1])]
        fields += [name for name in picked_by if name in rows[0]]
        listings = ((name, _listing(name, step, speech)) for name in dict.fromkeys(fields))
        lines = (
            wish.line("listing", listed, step=step)
            if listed.value[1:]
            else wish.line("offer", field_slot(name, rows[0], speech), step=step)
            for name, listed in listings
        )
        return (*count_of(step, speech), *lines)
    if rows and (fields := headline(step.arguments, rows[0]) or list(flags(rows[0]))[:_FLAGS_SHOWN]):
        return tuple(told(field_slot(name, rows[0], speech)) for name in fields)
    if isinstance(result, str) and result.strip():
        return (
            told(
                Slot(
                    name="text",
                    label="text",
                    value=result,
                    text=f'"{" ".join(result.split())[:_MAX_TEXT]}"',
                    form="quote",
                )
            ),
        )
    return (Line(kind="nothing_found") if _is_empty(result) else wish.line("done", step=step),)


def reports(wish: Wish, speech: Speech) -> Iterator[Line]:
    """Yield the report of each goal. Where one tool has several, each says first what it is about."""
    goals = wish.request.goals
    for goal in goals:
        own = (slot for slot in wish.slots_of(goal) if slot.text)
        distinct = [
            slot for slot in own if sum(slot.value in other.arguments.values() for other in goals) == 1
        ]
        if sum(other.tool == goal.tool for other in goals) > 1 and distinct:
            yield Line(kind="regarding", slots=(phrase_slot("_value", distinct[0].text, distinct[0].value),))
        yield from report(wish, goal, speech)


def failure(error: Any) -> Line:
    reason = error_message(error).rstrip(".")
    return Line(
        kind="failed",
        slots=(Slot(name="_reason", label="reason", value=reason, text=f'"{reason}"', form="quote"),),
    )


def _name_of(step: PlannedCall, row: Json) -> str:
    """Return the field that a row goes by: its name, or an id that people read out, or its most telling."""
    ids = (name for name, value in row.items() if is_id_field(name) and is_speakable_id(value))
    spoken = [name for name in ids if row[name] not in step.arguments.values()]
    return next(
        iter(
            [*filter(is_a_name, descriptors(row)), *spoken, *findings(step.arguments, row), *descriptors(row)]
        )
    )


def _names_of_rows(wish: Wish, step: PlannedCall, speech: Speech) -> list[Line]:
    """Return the line that lists a step's rows, if they go by several names."""
    rows = rows_of(step)
    if len(rows) < 2 or not descriptors(rows[0]):
        return []
    names = _listing(_name_of(step, rows[0]), step, speech)
    return [wish.line("listing", names, step=step)] if len(names.value) > 1 else []


def _telling(fact: Fact, step: PlannedCall, speech: Speech) -> Iterator[Slot]:
    """Yield a fact and, where it is the lowest or the highest, which row has it."""
    yield fact_slot(fact, speech)
    rows = [row for row in rows_of(step) if row.get(fact.field) == fact.values[0]]
    if fact.told in ("lowest", "highest") and len(rows) == 1 and descriptors(rows[0]):
        names = {_name_of(step, rows[0])} - {fact.field}
        yield from (field_slot(name, rows[0], speech) for name in names)


def _listing(field: str, step: PlannedCall, speech: Speech) -> Slot:
    rows, things = rows_of(step), step.noun if is_a_name(field) else ""
    by_text = {as_text(row[field]): row for row in rows if field in row}
    values = [*by_text] if len(by_text) <= _MAX_LISTED_WHOLE else [*by_text][:MAX_ROWS_SHOWN]
    slots = [field_slot(field, by_text[value], speech) for value in values]
    is_partial = (step.has_more or len(by_text) > len(values)) and speech.language == ENGLISH
    said = [*(slot.text or slot.meaning for slot in slots), *["others"] * is_partial]
    return Slot(
        name=field,
        label=inflection.pluralize(things or label_of(field)),
        value=[slot.value for slot in slots],
        **spoken_list(said, speech.language)._asdict(),
    )


def _unsaid_id(step: PlannedCall) -> list[str]:
    """Return the id field of the record that a call has made or found, if people would read that id out."""
    row = next(iter(rows_of(step)), {})
    name = next(filter(is_id_field, row), None)
    if not name or step.replacing:
        return []
    is_its_own = f"{step.noun} ID".endswith(label_of(name, step.noun))
    is_news = row[name] not in step.arguments.values()
    return [name] if is_its_own and is_news and is_speakable_id(row[name]) else []


def _fields_to_show(wish: Wish, step: PlannedCall, rows: Sequence[Json], wanted: Json) -> list[str]:
    """Return a row's headline, what a later call takes from it, and whatever tells it from the others."""
    news, links = findings(step.arguments, wanted), wish.links_from(step)
    fields = [*headline(step.arguments, wanted), *(name for name in links if name in news)]
    fields = [name for name in fields if wanted[name] != step.noun] or fields
    name = _name_of(step, wanted)
    is_telling = is_id_field(name) or (is_a_name(name) and any(row.get(name) != wanted[name] for row in rows))
    fields = [name, *fields] if is_telling else fields
    if any(row != wanted and all(row.get(name) == wanted[name] for name in fields) for row in rows):
        fields += [name for link in links.values() for name in link.description if name in wanted]
    return list(dict.fromkeys(fields))


def _is_empty(result: Any) -> bool:
    return result in ([], None, "") or (
        not any(map(descriptors, main_rows(result))) and any([] in row.values() for row in objects_in(result))
    )
