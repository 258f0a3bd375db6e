"""What a user has changed by hand: values that the catalogue would refuse, and edits that have no place."""

import json
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from synth.world.folder import as_document, file_names
from synth.world.merging import AsBuilt, record_digest
from synth.world.paths import SETTINGS_FILE
from synth.world.records import key_text
from synth.world.spec import Entity, WorldSpec
from toolchat.errors import InputError, did_you_mean
from toolchat.expressions import day_of
from toolchat.records import Json
from toolchat.schemas import fields_of, is_valid, listed_options

_TEXT = r"""(?:'[^'\\]*'|"[^"\\]*")"""
_COMPARISON = re.compile(rf"(\w+)\.(\w+)\s*(?:[=!]=\s*({_TEXT})|in\s*\[([^\]]*)\])")


class _WrittenValue(NamedTuple):
    file: str
    key: str
    entity: str
    field: str
    value: Any


def check_edited_values(edited: WorldSpec, base: AsBuilt, folder: Path) -> None:
    """Raise `InputError` for the first value, written by hand, that no result could show."""
    schemas_of = cache(partial(_schemas_showing, edited))
    for file, key, entity, field, value in _written_values(edited, base):
        spec = edited.entities[entity].fields.get(field)
        # A result puts a link, a list or an object in the shape that its schema wants.
        if not spec or spec.link or spec.length or not isinstance(value, str | int | float):
            continue
        schemas = [] if spec.days else schemas_of(entity).get(field, [])
        if spec.days and spec.format != "time" and not _is_a_moment(value):
            remedy = "Write it like 2026-06-25."
        elif schemas and not any(is_valid(form, each) for each in schemas for form in (value, str(value))):
            options = [str(option) for schema in schemas for option in listed_options(schema)]
            remedy = did_you_mean(str(value), options) or f"Its schema is {json.dumps(schemas[0]):.200}."
        else:
            continue
        raise InputError(folder / file, f"{key} has {value}, which a {entity}'s {field} cannot be", remedy)


def displaced_edits(world: WorldSpec, edited: WorldSpec, base: AsBuilt) -> Iterator[tuple[str, str]]:
    """Yield each edited file that an update would lose all or part of, with the cause."""
    stems, texts = file_names(edited.tools), {sentence.text for sentence in world.settings.policy}
    for name, behaviour in edited.behaviours.items():
        if name not in world.tools and as_document(behaviour) != base.behaviours.get(name):
            yield f"tools/{stems.get(name, name)}.yaml", f"the catalogue no longer has {name}"
    for name in edited.entities.keys() - world.entities.keys():
        if next(_edited_records(name, edited, base), None):
            yield f"records/{name}.jsonl", f"the world no longer has a {name}"
    for sentence in edited.settings.policy:
        if sentence.text not in texts and as_document(sentence) != base.policy.get(sentence.text):
            yield SETTINGS_FILE, f'the system prompt no longer says "{sentence.text}"'


def _written_values(edited: WorldSpec, base: AsBuilt) -> Iterator[_WrittenValue]:
    for name, entity in edited.entities.items():
        yield from _in_an_entity(name, entity, base.entities.get(name, {}))
        for record in _edited_records(name, edited, base):
            file, key = f"records/{name}.jsonl", f"the record {record[entity.key]}"
            yield from (_WrittenValue(file, key, name, field, value) for field, value in record.items())
    for file, key, expression in _edited_expressions(edited, base):
        for entity_name, field, single, several in _COMPARISON.findall(expression):
            for text in re.findall(_TEXT, single or several) if entity_name in edited.entities else ():
                yield _WrittenValue(file, key, entity_name, field, text[1:-1])


def _in_an_entity(name: str, entity: Entity, built: Json) -> Iterator[_WrittenValue]:
    for field, spec in entity.fields.items():
        before = built.get("fields", {}).get(field, {}).get("values", [])
        for value in (value for value in spec.values or () if value not in before):
            yield _WrittenValue(f"entities/{name}.yaml", f"fields.{field}.values", name, field, value)


def _edited_records(name: str, edited: WorldSpec, base: AsBuilt) -> Iterator[Json]:
    key, digests = edited.entities[name].key, base.records.get(name, {})
    return (row for row in edited.records[name] if digests.get(key_text(row[key])) != record_digest(row))


def _edited_expressions(edited: WorldSpec, base: AsBuilt) -> Iterator[tuple[str, str, str]]:
    """Yield each one's file and key. A formula in `sets` is given as a comparison with its target."""
    stems = file_names(edited.tools)
    for name, behaviour in edited.behaviours.items():
        file, built = f"tools/{stems.get(name, name)}.yaml", base.behaviours.get(name, {})
        for number, condition in enumerate(behaviour.requires):
            if condition.model_dump() not in built.get("requires", ()):
                yield file, f"requires.{number}.that", condition.that
        for target, formula in behaviour.sets.items():
            if formula != built.get("sets", {}).get(target) and re.fullmatch(_TEXT, formula):
                yield file, f"sets.{target}", f"{target} == {formula}"
    for number, sentence in enumerate(edited.settings.policy):
        if as_document(sentence) != base.policy.get(sentence.text):
            yield from ((SETTINGS_FILE, f"policy.{number}", rule.that or "") for rule in sentence.rules)


def _schemas_showing(world: WorldSpec, entity: str) -> dict[str, list[Json]]:
    """Return, for each field of an entity, its schema in each result that shows it."""
    schemas: dict[str, list[Json]] = {}
    for name, behaviour in world.behaviours.items():
        if behaviour.shown_entity == entity and (tool := world.tools.get(name)) and tool.output:
            shown = fields_of(tool.output)
            for field in world.entities[entity].fields:
                if schema := shown.get(f"{behaviour.rows}.{field}".lstrip(".")):
                    schemas.setdefault(field, []).append(schema)
    return schemas


def _is_a_moment(value: Any) -> bool:
    try:
        day_of(value)
    except (TypeError, ValueError, OverflowError, OSError):
        return False
    return True
