"""Bring a world up to date and keep the user's edits, by comparing it with how it was last built."""

from collections.abc import Iterator, Mapping
from typing import Any

from synth.world.folder import as_document, from_document
from synth.world.records import generate_records, key_text, known_fields
from synth.world.spec import Behaviour, Entity, PolicySentence, WorldSettings, WorldSpec
from toolchat.identity import content_id
from toolchat.records import Json, Record, Tool

_MISSING: Any = object()
_FILE_DEPTH, _WHOLE_DEPTH = 1, 3
"""Below a file are its keys, and then single fields or arguments, each of which is taken whole."""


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
    entities = {
        name: from_document(Entity, document, f"entities/{name}.yaml")
        for name, document in _merge(base.entities, theirs.entities, new.entities).items()
    }
    documents = _merge(base.behaviours, theirs.behaviours, new.behaviours)
    behaviours = {
        name: from_document(Behaviour, _fitted(documents[name], tool), f"tools/{name}.yaml")
        for name, tool in built.tools.items()
    }
    settings = WorldSettings(seed=edited.settings.seed, policy=_merge_policy(built, edited, base))
    return WorldSpec(built.tools, entities, behaviours, settings), new


def with_records(world: WorldSpec, edited: WorldSpec | None, base: AsBuilt) -> dict[str, dict[str, str]]:
    """Give a world its records, with the edits made by hand. Return their digests before those edits."""
    edited = edited or WorldSpec({}, {}, {})
    digests, deleted = {}, _deleted_keys(edited, base)
    for name, records in generate_records(world.entities, world.settings.seed, deleted).items():
        entity = world.entities[name]
        rows = {key_text(record[entity.key]): record for record in records}
        digests[name] = dict.fromkeys(deleted.get(name, ()), "") | {
            key: record_digest(rows[key]) for key in rows
        }
        if name in edited.entities and edited.entities[name].key == entity.key:
            for record in edited.records[name]:
                key = key_text(record[entity.key])
                if base.records.get(name, {}).get(key) != record_digest(record):
                    rows[key] = rows.get(key, {}) | known_fields(record, entity)
        world.records[name] = list(rows.values())
    return digests


def describe_changes(old: Mapping[str, Tool], new: Mapping[str, Tool]) -> Iterator[tuple[str, list[str]]]:
    """Yield the names of the tools that were `added`, `changed` and `removed`, where there are any."""
    found = {
        "added": [name for name in new if name not in old],
        "changed": [name for name in new if name in old and _interface(new[name]) != _interface(old[name])],
        "removed": [name for name in old if name not in new],
    }
    return ((kind, names) for kind, names in found.items() if names)


def _deleted_keys(edited: WorldSpec, base: AsBuilt) -> dict[str, set[str]]:
    """Return the keys of the records that were deleted by hand. A file with none left is made anew."""
    deleted = {}
    for name, entity in edited.entities.items():
        if left := {key_text(record.get(entity.key)) for record in edited.records[name]}:
            deleted[name] = base.records.get(name, {}).keys() - left
    return deleted


def _interface(tool: Tool) -> Json:
    return tool.model_dump(exclude={"equivalents", "cost"})


def _documents(world: WorldSpec) -> AsBuilt:
    return AsBuilt(
        entities={name: as_document(entity) for name, entity in world.entities.items()},
        behaviours={name: as_document(behaviour) for name, behaviour in world.behaviours.items()},
        policy={sentence.text: as_document(sentence) for sentence in world.settings.policy},
    )


def _merge(base: Any, theirs: Any, new: Any, depth: int = 0) -> Any:
    """Return `new` with the changes from `base` to `theirs`. A deleted file is made anew."""
    if theirs == base or (theirs is _MISSING and depth == _FILE_DEPTH):
        return new
    if depth == _WHOLE_DEPTH or not (isinstance(theirs, dict) and isinstance(new, dict)):
        return theirs
    sides = (base if isinstance(base, dict) else {}, theirs, new)
    merged = {}
    for key in new | theirs:
        was, edit, built = (side.get(key, _MISSING) for side in sides)
        if (value := _merge(was, edit, built, depth + 1)) is not _MISSING:
            merged[key] = value
    return merged


def _merge_policy(built: WorldSpec, edited: WorldSpec, base: AsBuilt) -> list[PolicySentence]:
    """Return the sentences that the prompt has now, as they were edited, and those added by hand."""
    sentences = {sentence.text: sentence for sentence in built.settings.policy}
    for sentence in edited.settings.policy:
        before = base.policy.get(sentence.text)
        if before is None or (sentence.text in sentences and as_document(sentence) != before):
            sentences[sentence.text] = sentence
    return list(sentences.values())


def _fitted(behaviour: Json, tool: Tool) -> Json:
    """Return a behaviour without the arguments that its tool no longer has."""
    arguments = behaviour.get("arguments", {})
    return behaviour | {"arguments": {name: arguments[name] for name in arguments if name in tool.properties}}


def record_digest(record: Json) -> str:
    return content_id(record)[:8]
