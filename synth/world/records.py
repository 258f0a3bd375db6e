"""Each entity's records: its known ones first, then its examples and value specs in new combinations."""

import math
from collections.abc import Collection, Mapping
from random import Random
from typing import Any

from synth.world.fakes import Faking
from synth.world.spec import Entity
from synth.world.values import RecordDraft, stable_hash
from toolchat.records import Json

GROUP_SIZE = 3
_TRIES_FOR_A_KEY = 8


def generate_records(
    entities: Mapping[str, Entity], seed: int, deleted: Mapping[str, Collection[str]] = {}
) -> dict[str, list[Json]]:
    """Return the records of every entity, without those that have the `deleted` keys, or links to them.

    A change to one field's spec leaves the other fields' values as they were.
    """
    generator = _Generator(entities, seed, deleted)
    return {name: generator.records_of(name) for name in entities}


def key_text(key: Any) -> str:
    """Return a key as tables hold it. An id of 7 may be sent as 7, 7.0 or "7"."""
    if type(key) is str:
        return key
    return str(int(key)) if type(key) is float and key.is_integer() else str(key)


def keys_in(link: Any) -> list[Any]:
    """Return the keys that a link holds: none, one or a list."""
    if link is None:
        return []
    return link if isinstance(link, list) else [link]


def known_fields(row: Json, entity: Entity) -> Json:
    """Return a row without the fields that an entity lacks."""
    return {name: value for name, value in row.items() if name in entity.fields}


def combinable_examples(entity: Entity) -> list[Json]:
    """Return the examples that are no records of their own, with those of one group side by side."""
    examples = [example for example in entity.examples if entity.key not in example]
    return sorted(examples, key=lambda example: [str(example.get(name)) for name in entity.grouped_by])


class _Generator:
    """Draws every key first, so that any record can link to any other, and read its fields."""

    def __init__(
        self, entities: Mapping[str, Entity], seed: int, deleted: Mapping[str, Collection[str]]
    ) -> None:
        self._entities, self._seed, self._deleted, self._rng = entities, seed, deleted, Random(0)
        self._known = {
            name: [example for example in entity.examples if entity.key in example]
            for name, entity in entities.items()
        }
        self._examples = {name: combinable_examples(entity) for name, entity in entities.items()}
        self._keys = {name: self._draw_keys(name) for name in entities}
        self._positions = {
            name: {key_text(key): at for at, key in enumerate(keys)} for name, keys in self._keys.items()
        }
        self._drafts: dict[tuple[str, int], RecordDraft] = {}

    def records_of(self, name: str) -> list[Json]:
        gone = self._deleted.get(name, ())
        return [
            self._draft(name, at).whole()
            for at, key in enumerate(self._keys[name])
            if key_text(key) not in gone
        ]

    def pick_key(self, entity: str, rng: Random) -> Any:
        return self._key_from(entity, rng.randrange(len(self._keys[entity]))) if self._keys[entity] else None

    def field_of(self, entity: str, key: Any, field: str) -> Any:
        position = self._positions[entity].get(key_text(key))
        return None if position is None else self._draft(entity, position)[field]

    def _key_from(self, entity: str, position: int) -> Any:
        """Return the key at a position, or the next one that has not been deleted."""
        keys, gone = self._keys[entity], self._deleted.get(entity, ())
        following = (keys[at % len(keys)] for at in range(position, position + len(keys)))
        return next((key for key in following if not gone or key_text(key) not in gone), None)

    def _draw_keys(self, name: str) -> list[Any]:
        """Return distinct keys: as many as `count`, or as the key's spec has."""
        entity, rng = self._entities[name], Random(stable_hash(f"{self._seed}.{name}"))
        keys = {key_text(known[entity.key]): known[entity.key] for known in self._known[name]}
        for _ in range(_TRIES_FOR_A_KEY * entity.count):
            if len(keys) >= entity.count:
                break
            key = RecordDraft(entity.fields, Faking(rng, rng.getrandbits(32)))[entity.key]
            if key is not None:
                keys.setdefault(key_text(key), key)
        return list(keys.values())

    def _draft(self, name: str, position: int) -> RecordDraft:
        """Return one record's draft. The first of a group leads it, and the others share its values."""
        if (name, position) in self._drafts:
            return self._drafts[name, position]
        entity, known, examples = self._entities[name], self._known[name], self._examples[name]
        size = GROUP_SIZE if entity.grouped_by else 1
        leader = position - position % size
        # Each time round, an example is in the next place, so no city has two of one restaurant.
        lap, turn = divmod(position, math.ceil(len(examples) / size) * size) if examples else (0, position)
        example = examples[turn % len(examples)] if examples else {}
        given = {entity.key: self._keys[name][position]} | self._parents(name, position)
        if leader != position:
            shared = (field for field in entity.grouped_by if field not in example and field != entity.key)
            given |= {field: self._draft(name, leader)[field] for field in shared}
        seed = f"{self._seed}.{name}.{position}"
        place_seed = stable_hash(f"{self._seed}.{name}.{turn - turn % size}.place") + lap
        self._drafts[name, position] = RecordDraft(
            entity.fields,
            Faking(self._rng, stable_hash(seed), place_seed),
            given=given | (known[position] if position < len(known) else {}),
            example=example,
            linked=self,
            seed=seed,
        )
        return self._drafts[name, position]

    def _parents(self, name: str, position: int) -> Json:
        """Return a record's single links. They go round, so every parent has children.

        Two entities that link to each other are paired off by position.
        """
        links = {}
        for field, spec in self._entities[name].fields.items():
            if spec.link and not (spec.length or spec.copy_of) and (keys := self._keys[spec.link]):
                is_mutual = spec.link != name and self._entities[spec.link].link_to(name)
                lap = 0 if is_mutual else stable_hash(f"{name}.{field}.{position // len(keys)}")
                links[field] = self._key_from(spec.link, position + lap)
        return links
