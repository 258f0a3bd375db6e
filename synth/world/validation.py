"""Check that a world's files agree with each other, and name the file, key and remedy where they do not."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from retrieval.catalogue.policy import Policy
from synth.world.fakes import FAKES
from synth.world.records import key_text, keys_in
from synth.world.spec import CHANGES, Behaviour, Entity, ValueSpec, WorldSpec
from toolchat.errors import InputError, Unreadable, did_you_mean
from toolchat.expressions import check_syntax, members_in, variables_in
from toolchat.records import Json, Tool
from toolchat.text.patterns import schema_pattern

_SOURCES = ("link", "copy_of", "formula", "values", "between", "days", "pattern", "fake", "fields")
_ROLES_WITH_A_FIELD = ("identifies", "equals", "at_least", "at_most", *CHANGES)
_MAX_DAYS = 100_000
_MAX_NAMES_LISTED = 12
_RECORDS_SAMPLED = 50


class Problem(NamedTuple):
    cause: str
    """It starts with the key."""
    remedy: str


def check_behaviours(world: WorldSpec, folder: Path, file_names: Mapping[str, str]) -> None:
    """Raise `InputError` for the first mistake in a world's entities, tools or rules."""
    for name, entity in world.entities.items():
        _raise_first(folder / f"entities/{name}.yaml", _entity_problems(entity, world))
    for name, behaviour in world.behaviours.items():
        file = folder / f"tools/{file_names.get(name, name)}.yaml"
        _raise_first(file, _unknown("the file's name", name, "a tool", world.tools))
        _raise_first(file, behaviour_problems(behaviour, world.tools[name], world))
    _check_rules(world, folder / "world.yaml")


def check_record_keys(world: WorldSpec, folder: Path) -> None:
    """Raise `InputError` for the first record that lacks a key, repeats one, or has a misspelt field."""
    for name, entity in world.entities.items():
        _raise_first(folder / f"entities/{name}.yaml", _unknown("key", entity.key, "a field", entity.fields))
        _raise_first(folder / f"records/{name}.jsonl", _record_problems(entity, world.records[name]))


def check_records(world: WorldSpec, folder: Path) -> None:
    """Raise `InputError` for the first record with a wrong key, or a link to no record."""
    check_record_keys(world, folder)
    keys = {
        name: {key_text(row[entity.key]) for row in world.records[name]}
        for name, entity in world.entities.items()
    }
    for name, entity in world.entities.items():
        _raise_first(folder / f"records/{name}.jsonl", _link_problems(entity, world.records[name], keys))


@contextmanager
def naming_formulas(world: WorldSpec, folder: Path) -> Iterator[None]:
    """Turn the failure of a field's formula, which only its records can show, into an `InputError`."""
    try:
        yield
    except Unreadable as error:
        places = (
            (folder / f"entities/{name}.yaml", f"fields.{field}.formula")
            for name, entity in world.entities.items()
            for field, spec in entity.fields.items()
            if f"`{spec.formula}`" in str(error)
        )
        file, key = next(places, (folder / "entities", "a formula"))
        raise InputError(file, f"in {key}, {error}", "Correct the formula.") from error


def readable_entities(behaviour: Behaviour) -> list[str]:
    """Return the entities whose records a tool's conditions can read."""
    named = (argument.names for argument in behaviour.arguments.values())
    subject = behaviour.entity if behaviour.does in ("read", "update", "delete") else None
    return list(dict.fromkeys(filter(None, [subject, behaviour.about, *named])))


def behaviour_problems(behaviour: Behaviour, tool: Tool, world: WorldSpec) -> Iterator[Problem]:
    """Yield the mistakes in a behaviour. Take only the first, since each check relies on those before it."""
    has_odd_recording = any(row.keys() != {"arguments", "result"} for row in behaviour.recordings)
    if behaviour.does == "replay" and has_odd_recording:
        yield Problem("recordings has a row of another shape", "Give each its `arguments` and its `result`.")
    if behaviour.does in (None, "replay"):
        return
    yield from _subject_problems(behaviour, world)
    yield from _argument_problems(behaviour, tool, world)
    for number, condition in enumerate(behaviour.requires):
        yield from condition_problems(f"requires.{number}.that", condition.that, tool.name, world)
    holders = (behaviour.about, behaviour.entity)
    for target, formula in behaviour.sets.items():
        settable = [f"{name}.{field}" for name in holders for field in _fields_of(name, world)]
        yield from _unknown("sets", target, "a field", settable)
        yield from condition_problems(f"sets.{target}", formula, tool.name, world)


def condition_problems(key: str, expression: str, tool: str, world: WorldSpec) -> Iterator[Problem]:
    """Yield the mistakes in an expression over a tool's arguments and the records that its calls concern."""
    fields = {name: world.entities[name].fields for name in readable_entities(world.behaviours[tool])}
    yield from _expression_problems(key, expression, {**fields, "args": world.tools[tool].properties})


def _raise_first(place: object, problems: Iterator[Problem]) -> None:
    if problem := next(problems, None):
        raise InputError(place, *problem)


def _check_rules(world: WorldSpec, file: Path) -> None:
    """Check the rules that were made from prose, and then the policy's own."""
    _raise_first(file, _sentence_problems(world))
    entries = [entry for sentence in world.settings.policy for entry in sentence.rules]
    Policy(rules=entries).check_in(file, list(world.tools.values()))
    for number, sentence in enumerate(world.settings.policy):
        for at, entry in enumerate(sentence.rules):
            key = f"policy.{number}.rules.{at}.that"
            _raise_first(file, condition_problems(key, entry.that or "true", entry.tool, world))
    for rule in (rule for tool in world.tools.values() for rule in tool.rules):
        if rule.that:
            key = f"the condition on {rule.tool}"
            _raise_first("the policy", condition_problems(key, rule.that, rule.tool, world))


def _sentence_problems(world: WorldSpec) -> Iterator[Problem]:
    """Yield what would have a sentence count as checked, though nothing is held against it."""
    for number, sentence in enumerate(world.settings.policy):
        key = f"policy.{number}"
        if sentence.kept_by == "rules" and not sentence.rules:
            yield Problem(f"{key} is kept by rules, and has none", "Add a rule, or set `kept_by: model`.")
        if sentence.kept_by != "rules" and sentence.rules:
            yield Problem(f"{key} has rules, and is not kept by them", "Set `kept_by: rules`.")
        for name in sentence.tools:
            yield from _unknown(f"{key}.tools", name, "a tool", world.tools)


def _fields_of(entity: str | None, world: WorldSpec) -> dict[str, ValueSpec]:
    return world.entities[entity].fields if entity else {}


def _entity_problems(entity: Entity, world: WorldSpec) -> Iterator[Problem]:
    yield from _unknown("key", entity.key, "a field", entity.fields)
    yield from _unknown("label", entity.label, "a field", entity.fields)
    for name in entity.grouped_by:
        yield from _unknown("grouped_by", name, "a field", entity.fields)
    for name, spec in entity.fields.items():
        yield from _spec_problems(f"fields.{name}", spec, entity.fields, world)
    for number, example in enumerate(entity.examples):
        for name in example:
            yield from _unknown(f"examples.{number}", name, "a field", entity.fields)


def _spec_problems(
    key: str, spec: ValueSpec, siblings: Mapping[str, ValueSpec], world: WorldSpec
) -> Iterator[Problem]:
    yield from _source_problems(key, spec)
    yield from _unknown(f"{key}.link", spec.link, "an entity", world.entities)
    yield from _unknown(f"{key}.after", spec.after, "a field", siblings)
    yield from _unknown(f"{key}.depends_on", spec.depends_on, "a field", siblings)
    if spec.copy_of is not None:
        link, _, field = spec.copy_of.partition(".")
        links = {name: sibling.link for name, sibling in siblings.items() if sibling.link in world.entities}
        yield from _unknown(f"{key}.copy_of", link, "a link", links)
        yield from _unknown(f"{key}.copy_of", field, "a field", _fields_of(links[link], world))
    if spec.formula is not None:
        yield from _expression_problems(f"{key}.formula", spec.formula, {"record": siblings})
    for name, child in (spec.fields or {}).items():
        yield from _spec_problems(f"{key}.fields.{name}", child, spec.fields or {}, world)
    for name, child in spec.cases.items():
        yield from _spec_problems(f"{key}.cases.{name}", child, siblings, world)


def _source_problems(key: str, spec: ValueSpec) -> Iterator[Problem]:
    """Yield the mistakes that a spec has by itself, whatever the rest of the world says."""
    sources = [name for name in _SOURCES if getattr(spec, name) is not None]
    if len(sources) != 1 and sources != ["link", "copy_of"]:
        listed = " and ".join(sources) or "no source of values"
        yield Problem(f"{key} has {listed}", f"Give one of {', '.join(_SOURCES)}.")
    yield from _unknown(f"{key}.fake", spec.fake, "a kind of value", FAKES)
    for name, bounds in (("between", spec.between), ("days", spec.days), ("length", spec.length)):
        if bounds and bounds[0] > bounds[1]:
            yield Problem(f"{key}.{name} starts above its end", "Swap the two.")
    if spec.days and max(map(abs, spec.days)) > _MAX_DAYS:
        yield Problem(f"{key}.days is too far from today", "Give days, such as [-30, 0].")
    if spec.pattern is not None and schema_pattern(spec.pattern) is None:
        yield Problem(f"{key}.pattern is not a regular expression", "Correct it.")


def _subject_problems(behaviour: Behaviour, world: WorldSpec) -> Iterator[Problem]:
    """Yield the mistakes in the keys that say which records a behaviour works on."""
    if not behaviour.entity:
        yield Problem("entity is missing", "Name an entity.")
    if behaviour.returns == "about" and not behaviour.about:
        yield Problem("about is missing", "Name an entity.")
    yield from _unknown("entity", behaviour.entity, "an entity", world.entities)
    yield from _unknown("about", behaviour.about, "an entity", world.entities)
    for value, choice in behaviour.choices.items():
        yield from _unknown(f"choices.{value}.entity", choice.entity, "an entity", world.entities)
    own = _fields_of(behaviour.entity, world)
    yield from _unknown("via", behaviour.via, "a field", [*own, *_fields_of(behaviour.about, world)])
    if behaviour.by or behaviour.does == "count":
        yield from _unknown("by", behaviour.by or "", "a field", own)


def _argument_problems(behaviour: Behaviour, tool: Tool, world: WorldSpec) -> Iterator[Problem]:
    own, abouts = _fields_of(behaviour.entity, world), _fields_of(behaviour.about, world)
    schemas = tool.properties
    holders: dict[str, Collection[str]] = {"identifies": abouts, "repeats": schemas}
    specs = own | {name: argument.values for name, argument in behaviour.arguments.items() if argument.values}
    for name, argument in behaviour.arguments.items():
        key = f"arguments.{name}"
        yield from _unknown("arguments", name, "an argument", schemas)
        yield from _unknown(f"{key}.names", argument.names, "an entity", world.entities)
        yield from _unknown(f"{key}.by", argument.by, "a field", _fields_of(argument.names, world))
        yield from _unknown(f"{key}.up_to", argument.up_to, "a field of `about`", abouts)
        yield from _unknown(f"{key}.field", argument.field, "a field", holders.get(argument.role, own))
        if not argument.field and argument.role in _ROLES_WITH_A_FIELD:
            yield Problem(f"{key}.field is missing", "Name the field, or set `role: unused`.")
        is_about_given = argument.field == behaviour.via and argument.names == behaviour.about
        if behaviour.about and is_about_given and argument.role == "writes":
            yield Problem(
                f"{key} writes the link to `about`", "Give it `role: identifies`, and that key's `field`."
            )
        if argument.values:
            yield from _spec_problems(f"{key}.values", argument.values, specs, world)


def _record_problems(entity: Entity, records: list[Json]) -> Iterator[Problem]:
    seen: set[str] = set()
    known = set(entity.fields)
    if len(records) > 1:
        # A field that every record has was removed from the entity, and goes when they are made again.
        known |= set(records[0]).intersection(*records[1:_RECORDS_SAMPLED])
    for number, record in enumerate(records, 1):
        if type(record.get(entity.key)) not in (str, int):
            yield Problem(f"record {number} has no {entity.key}", "Give it one, as a text or a whole number.")
        if (key := key_text(record[entity.key])) in seen:
            yield Problem(f"record {number} repeats the {entity.key} {key}", "Give it its own.")
        seen.add(key)
        for name in record.keys() - known:
            yield from _unknown(f"record {number}", name, "a field", entity.fields)


def _link_problems(entity: Entity, records: list[Json], keys: Mapping[str, set[str]]) -> Iterator[Problem]:
    for name, target in entity.links.items():
        for record in records:
            for key in keys_in(record.get(name)):
                if key_text(key) not in keys[target]:
                    cause = f"in the record {record[entity.key]}, {name} is {key}, which is no {target}"
                    yield Problem(cause, f"Correct it, or add that {target}.")


def _expression_problems(
    key: str, expression: str, fields: Mapping[str, Collection[str]]
) -> Iterator[Problem]:
    try:
        check_syntax(expression)
    except Unreadable as error:
        yield Problem(f"in {key}, {error}", "Write it in CEL, with text in quotes.")
    readable = [*fields, "today", "calls"]
    for variable in (variable for variable in variables_in(expression) if variable not in readable):
        remedy = did_you_mean(variable, readable) or f"It can read {', '.join(readable)}. Put text in quotes."
        yield Problem(f"{key} has {variable}, which is not something that it can read", remedy)
    for variable, field in members_in(expression):
        yield from _unknown(key, variable, "something that it can read", fields)
        members = [f"{variable}.{name}" for name in fields[variable]]
        yield from _unknown(key, f"{variable}.{field}", "a field", members)


def _unknown(key: str, name: str | None, kind: str, known: Collection[str]) -> Iterator[Problem]:
    """Yield a problem if a name is given, and is not among those known."""
    if name is not None and name not in known:
        listed = f"There are {', '.join(list(known)[:_MAX_NAMES_LISTED])}." if known else "There is none."
        yield Problem(
            f"{key} has {name or 'nothing'}, which is not {kind}", did_you_mean(name, known) or listed
        )
