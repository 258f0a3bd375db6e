"""Check that a world's files agree with each other, and name the file, key and remedy where they do not."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from retrieval.catalogue.policy import Policy
from synth.world.fakes import FAKES
from synth.world.records import key_text
from synth.world.spec import CHANGES, Behaviour, Entity, ValueSpec, WorldSpec
from toolchat.errors import InputError, Unreadable, did_you_mean
from toolchat.expressions import check_syntax, members_in
from toolchat.records import Json, Tool
from toolchat.text.patterns import schema_pattern

_Problem = tuple[str, str]
"""A cause, which starts with the key, and a remedy."""
_SOURCES = ("link", "copy_of", "formula", "values", "between", "days", "pattern", "fake", "fields")


def check_behaviours(world: WorldSpec, folder: Path, file_names: Mapping[str, str]) -> None:
    """Raise `InputError` for the first mistake in a world's entities, tools or rules."""
    for name, entity in world.entities.items():
        _raise_first(folder / f"entities/{name}.yaml", _entity_problems(entity, world))
    for name, behaviour in world.behaviours.items():
        file = folder / f"tools/{file_names.get(name, name)}.yaml"
        _raise_first(file, _unknown("the file's name", name, "a tool", world.tools))
        _raise_first(file, _behaviour_problems(behaviour, world.tools[name], world))
    rules = [rule for sentence in world.settings.policy for rule in sentence.rules]
    Policy(rules=rules).check_in(folder / "world.yaml", list(world.tools.values()))
    for entry in (entry for entry in rules if entry.that):
        _raise_first(folder / "world.yaml", condition_problems("that", entry.that or "", entry.tool, world))
    for rule in (rule for tool in world.tools.values() for rule in tool.rules if rule.that):
        _raise_first(
            "the policy",
            condition_problems(f"the condition on {rule.tool}", rule.that or "", rule.tool, world),
        )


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


def _raise_first(place: object, problems: Iterator[_Problem]) -> None:
    for cause, remedy in problems:
        raise InputError(place, cause, remedy)


def readable_entities(behaviour: Behaviour) -> list[str]:
    """Return the entities whose records a tool's conditions can read."""
    named = (argument.names for argument in behaviour.arguments.values())
    subject = behaviour.entity if behaviour.does in ("read", "update", "delete") else None
    return list(dict.fromkeys(filter(None, [subject, behaviour.about, *named])))


def condition_problems(key: str, expression: str, tool: str, world: WorldSpec) -> Iterator[_Problem]:
    behaviour = world.behaviours[tool]
    fields: dict[str, Collection[str]] = {
        name: world.entities[name].fields for name in readable_entities(behaviour)
    }
    yield from _expression_problems(key, expression, fields | {"args": world.tools[tool].properties})


def _entity_problems(entity: Entity, world: WorldSpec) -> Iterator[_Problem]:
    for key, name in [
        ("key", entity.key),
        ("label", entity.label),
        *(("grouped_by", name) for name in entity.grouped_by),
    ]:
        yield from _unknown(key, name, "a field", entity.fields)
    for name, spec in entity.fields.items():
        yield from _spec_problems(f"fields.{name}", spec, entity.fields, world)
    for number, example in enumerate(entity.examples):
        for name in example:
            yield from _unknown(f"examples.{number}", name, "a field", entity.fields)


def _spec_problems(
    key: str, spec: ValueSpec, siblings: Mapping[str, ValueSpec], world: WorldSpec
) -> Iterator[_Problem]:
    sources = [name for name in _SOURCES if getattr(spec, name) is not None]
    if len(sources) != 1 and sources != ["link", "copy_of"]:
        yield (
            f"{key} has {' and '.join(sources) or 'no source of values'}",
            f"Give one of {', '.join(_SOURCES)}.",
        )
    yield from _unknown(f"{key}.link", spec.link, "an entity", world.entities)
    yield from _unknown(f"{key}.fake", spec.fake, "a kind of value", FAKES)
    yield from _unknown(f"{key}.after", spec.after, "a field", siblings)
    yield from _unknown(f"{key}.depends_on", spec.depends_on, "a field", siblings)
    for name, bounds in (("between", spec.between), ("days", spec.days), ("length", spec.length)):
        if bounds and bounds[0] > bounds[1]:
            yield f"{key}.{name} starts above its end", "Swap the two."
    if spec.days and max(map(abs, spec.days)) > 100_000:
        yield f"{key}.days is too far from today", "Give days, such as [-30, 0]."
    if spec.pattern is not None and schema_pattern(spec.pattern) is None:
        yield f"{key}.pattern is not a regular expression", "Correct it."
    if spec.copy_of is not None:
        link, _, field = spec.copy_of.partition(".")
        links = {name: sibling.link for name, sibling in siblings.items() if sibling.link in world.entities}
        yield from _unknown(f"{key}.copy_of", link, "a link", links)
        yield from _unknown(f"{key}.copy_of", field, "a field", world.entities[links[link] or ""].fields)
    if spec.formula is not None:
        yield from _expression_problems(f"{key}.formula", spec.formula, {"record": siblings})
    for name, child in (spec.fields or {}).items():
        yield from _spec_problems(f"{key}.fields.{name}", child, spec.fields or {}, world)
    for name, child in spec.cases.items():
        yield from _spec_problems(f"{key}.cases.{name}", child, siblings, world)


def _behaviour_problems(behaviour: Behaviour, tool: Tool, world: WorldSpec) -> Iterator[_Problem]:
    if behaviour.does == "replay" and not all(
        row.keys() == {"arguments", "result"} for row in behaviour.recordings
    ):
        yield "recordings has a row of another shape", "Give each its `arguments` and its `result`."
    if behaviour.does in (None, "replay"):
        return
    if not behaviour.entity or (behaviour.returns == "about" and not behaviour.about):
        yield f"{'about' if behaviour.entity else 'entity'} is missing", "Name an entity."
    for key, name in (("entity", behaviour.entity), ("about", behaviour.about)):
        yield from _unknown(key, name, "an entity", world.entities)
    for value, choice in behaviour.choices.items():
        yield from _unknown(f"choices.{value}.entity", choice.entity, "an entity", world.entities)
    own = world.entities[behaviour.entity or ""].fields
    abouts = world.entities[behaviour.about].fields if behaviour.about else {}
    yield from _unknown("via", behaviour.via, "a field", [*own, *abouts])
    yield from _unknown("by", behaviour.by or ("" if behaviour.does == "count" else None), "a field", own)
    specs = {name: argument.values for name, argument in behaviour.arguments.items() if argument.values}
    for name, argument in behaviour.arguments.items():
        key = f"arguments.{name}"
        yield from _unknown("arguments", name, "an argument", tool.properties)
        yield from _unknown(f"{key}.names", argument.names, "an entity", world.entities)
        yield from _unknown(
            f"{key}.by",
            argument.by,
            "a field",
            world.entities[argument.names].fields if argument.names else (),
        )
        yield from _unknown(f"{key}.up_to", argument.up_to, "a field of `about`", abouts)
        holder = {"identifies": abouts, "repeats": tool.properties}.get(argument.role, own)
        yield from _unknown(f"{key}.field", argument.field, "a field", holder)
        if not argument.field and argument.role in ("identifies", "equals", "at_least", "at_most", *CHANGES):
            yield f"{key}.field is missing", "Name the field, or set `role: unused`."
        if argument.values:
            yield from _spec_problems(f"{key}.values", argument.values, own | specs, world)
    for number, condition in enumerate(behaviour.requires):
        yield from condition_problems(f"requires.{number}.that", condition.that, tool.name, world)
    for target, formula in behaviour.sets.items():
        holders = {behaviour.about: abouts, behaviour.entity: own}
        yield from _unknown(
            "sets", target, "a field", [f"{name}.{field}" for name in holders for field in holders[name]]
        )
        yield from condition_problems(f"sets.{target}", formula, tool.name, world)


def _record_problems(entity: Entity, records: list[Json]) -> Iterator[_Problem]:
    seen: set[str] = set()
    # A field that every record has was removed from the entity, and goes when they are made again.
    known = (
        entity.fields.keys() | set.intersection(*map(set, records[:50]))
        if len(records) > 1
        else entity.fields.keys()
    )
    for number, record in enumerate(records, 1):
        if type(record.get(entity.key)) not in (str, int):
            yield f"record {number} has no {entity.key}", "Give it one, as a text or a whole number."
        if (key := key_text(record[entity.key])) in seen:
            yield f"record {number} repeats the {entity.key} {key}", "Give it its own."
        seen.add(key)
        for name in record.keys() - known:
            yield from _unknown(f"record {number}", name, "a field", entity.fields)


def _link_problems(entity: Entity, records: list[Json], keys: Mapping[str, set[str]]) -> Iterator[_Problem]:
    for name, target in ((name, spec.link) for name, spec in entity.fields.items() if spec.link):
        for record in records:
            held = record.get(name)
            for key in held if isinstance(held, list) else [] if held is None else [held]:
                if key_text(key) not in keys[target]:
                    cause = f"in the record {record[entity.key]}, {name} is {key}, which is no {target}"
                    yield cause, f"Correct it, or add that {target}."


def _expression_problems(
    key: str, expression: str, fields: Mapping[str, Collection[str]]
) -> Iterator[_Problem]:
    try:
        check_syntax(expression)
    except Unreadable as error:
        yield f"in {key}, {error}", "Write it in CEL, with text in quotes."
    for variable, field in members_in(expression):
        yield from _unknown(key, variable, "something that it can read", fields)
        yield from _unknown(
            key, f"{variable}.{field}", "a field", [f"{variable}.{name}" for name in fields[variable]]
        )


def _unknown(key: str, name: str | None, kind: str, known: Collection[str]) -> Iterator[_Problem]:
    if name is not None and name not in known:
        listed = f"There are {', '.join(list(known)[:12])}." if known else "There is none."
        yield f"{key} has {name or 'nothing'}, which is not {kind}", did_you_mean(name, known) or listed
