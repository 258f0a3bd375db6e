"""Bring a world up to date and keep the user's edits, by comparing it with how it was last built."""

from collections.abc import Iterator, Mapping
from typing import Any

from synth.world.folder import as_document, from_document
from synth.world.records import generate_records, key_text
from synth.world.spec import Behaviour, Entity, WorldSettings, WorldSpec
from toolchat.identity import content_id
from toolchat.records import Json, Record, Tool

_MISSING: Any = object()


class AsBuilt(Record):
    """A world before anyone edited it."""

    entities: dict[str, Json] = {}
    behaviours: dict[str, Json] = {}
    policy: dict[str, Json] = {}
    """By the sentence's text."""
    records: dict[str, dict[str, str]] = {}
    """A digest of each, by its entity and its key."""


def merge_worlds(built: WorldSpec, edited: WorldSpec | None, base: AsBuilt) -> tuple[WorldSpec, AsBuilt]:
    """Return the newly built world with the edits that were made to `base`, and the next base."""
    edited = edited or WorldSpec({}, {}, {}, built.settings)
    new, theirs = _documents(built), _documents(edited)
    behaviours = {
        name: from_document(Behaviour, _fitted(document, built.tools[name]), f"tools/{name}.yaml")
        for name, document in _merge(
            base.behaviours, theirs.behaviours, new.behaviours, may_delete=False
        ).items()
        if name in built.tools
    }
    merged = _merge(base.entities, theirs.entities, new.entities, may_delete=False)
    entities = {
        name: from_document(Entity, document, f"entities/{name}.yaml") for name, document in merged.items()
    }
    own = [
        sentence
        for sentence in edited.settings.policy
        if as_document(sentence) != base.policy.get(sentence.text)
    ]
    sentences = {sentence.text: sentence for sentence in (*built.settings.policy, *own)}
    policy = [
        sentence for text, sentence in sentences.items() if text in new.policy or text not in base.policy
    ]
    settings = WorldSettings(seed=edited.settings.seed, policy=policy)
    world = WorldSpec(built.tools, entities, {name: behaviours[name] for name in built.tools}, settings)
    return world, new


def with_records(world: WorldSpec, edited: WorldSpec | None, base: AsBuilt) -> dict[str, dict[str, str]]:
    """Give a world its records, with the edits made by hand. Return their digests before those edits."""
    digests, deleted = {}, _deleted_keys(edited, base) if edited else {}
    for name, records in generate_records(world.entities, world.settings.seed, deleted).items():
        key, fields = world.entities[name].key, world.entities[name].fields
        rows = {key_text(record[key]): record for record in records}
        before = base.records.get(name, {})
        digests[name] = dict.fromkeys(deleted.get(name, ()), "") | {
            text: _digest(record) for text, record in rows.items()
        }
        for record in (
            edited.records[name]
            if edited and name in edited.entities and edited.entities[name].key == key
            else ()
        ):
            if before.get(text := key_text(record[key])) != _digest(record):
                rows[text] = rows.get(text, {}) | {
                    field: record[field] for field in record if field in fields
                }
        world.records[name] = list(rows.values())
    return digests


def describe_changes(old: Mapping[str, Tool], new: Mapping[str, Tool]) -> Iterator[tuple[str, list[str]]]:
    """Yield the names of the tools that were `added`, `changed` and `removed`, where there are any."""
    changed = [name for name in new if name in old and _interface(new[name]) != _interface(old[name])]
    found = {"added": [name for name in new if name not in old], "changed": changed}
    found["removed"] = [name for name in old if name not in new]
    return ((kind, names) for kind, names in found.items() if names)


def _deleted_keys(edited: WorldSpec, base: AsBuilt) -> dict[str, set[str]]:
    """Return the keys of the records that were deleted by hand. A file with none left is made anew."""
    return {
        name: base.records.get(name, {}).keys()
        - {key_text(record.get(entity.key)) for record in edited.records[name]}
        for name, entity in edited.entities.items()
        if edited.records[name]
    }


def _interface(tool: Tool) -> Json:
    return tool.model_dump(exclude={"equivalents", "cost"})


def _documents(world: WorldSpec) -> AsBuilt:
    return AsBuilt(
        entities={name: as_document(entity) for name, entity in world.entities.items()},
        behaviours={name: as_document(behaviour) for name, behaviour in world.behaviours.items()},
        policy={sentence.text: as_document(sentence) for sentence in world.settings.policy},
    )


def _merge(base: Any, theirs: Any, new: Any, *, may_delete: bool = True, depth: int = 0) -> Any:
    """Return `new` with the changes from `base` to `theirs`. One field's or argument's keys stay together."""
    if theirs == base or (theirs is _MISSING and not may_delete):
        return new
    if depth > 2 or not all(isinstance(side, dict) for side in (theirs, new)):
        return theirs
    base = base if isinstance(base, dict) else {}
    merged = (
        (
            key,
            _merge(
                *(side.get(key, _MISSING) for side in (base, theirs, new)),
                may_delete=depth > 0,
                depth=depth + 1,
            ),
        )
        for key in {**new, **theirs}
    )
    return {key: value for key, value in merged if value is not _MISSING}


def _fitted(behaviour: Json, tool: Tool) -> Json:
    """Return a behaviour without the arguments that its tool no longer has."""
    arguments = behaviour.get("arguments", {})
    return behaviour | {"arguments": {name: arguments[name] for name in arguments if name in tool.properties}}


def _digest(record: Json) -> str:
    return content_id(record)[:8]
