"""A world as a folder of files that a person can read and correct."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from synth.world.paths import ANSWERS_FILE, CATALOGUE_FILE, SETTINGS_FILE, is_world, visible_files
from synth.world.questions.answers import Answer
from synth.world.spec import Behaviour, Entity, WorldSettings, WorldSpec
from synth.world.validation import check_behaviours, check_records
from toolchat.errors import InputError, Unreadable
from toolchat.formats.documents import decode_json, dump_yaml, read_text
from toolchat.formats.settings import explain_invalid_setting, read_mapping
from toolchat.identity import content_id
from toolchat.records import Json, Tool
from toolchat.settings import Settings

S = TypeVar("S", bound=Settings)
M = TypeVar("M", bound=BaseModel)

_REMEDY = "Name the --out of a `toolhone world build`, or a run's `world` folder."


def read_world(folder: Path) -> WorldSpec:
    """Return the world in a folder, or raise an `InputError` that names the file and key of a wrong edit."""
    world = read_unchecked(folder)
    for name in world.tools.keys() - world.behaviours.keys():
        world.behaviours[name] = Behaviour(does=None, reason="its file was deleted")
    check_behaviours(world, folder, file_names(world.tools))
    check_records(world, folder)
    return world


def read_unchecked(folder: Path) -> WorldSpec:
    """Return what a world's files say, without checking them against each other."""
    if not is_world(folder):
        raise InputError(folder, "this is not a world", _REMEDY)
    if (version := read_mapping(folder / SETTINGS_FILE).get("format_version", 1)) != 1:
        raise InputError(folder / SETTINGS_FILE, f"format_version is {version!r:.20}", "Upgrade toolhone.")
    tools = {tool.name: tool for tool in _read_built(Tool, folder / CATALOGUE_FILE)}
    by_stem = {stem: name for name, stem in file_names(tools).items()}
    behaviours = {
        by_stem.get(path.stem, path.stem): _read(Behaviour, path)
        for path in visible_files(folder, "tools/*.yaml")
    }
    entities = {path.stem: _read(Entity, path) for path in visible_files(folder, "entities/*.yaml")}
    records = {name: read_rows(folder / "records" / f"{name}.jsonl") for name in entities}
    return WorldSpec(tools, entities, behaviours, _read(WorldSettings, folder / SETTINGS_FILE), records)


def read_answers(folder: Path) -> dict[str, Answer]:
    """Return what a model has said about a world, by each answer's id."""
    return {answer.id: answer for answer in _read_built(Answer, folder / ANSWERS_FILE)}


def read_rows(path: Path) -> list[Json]:
    """Return the objects in a JSON Lines file. One that is missing has none."""
    lines = read_text(path).split("\n") if path.exists() else []
    return [_read_row(line, path, number) for number, line in enumerate(lines, 1) if line.strip()]


def world_files(world: WorldSpec, unchanged: WorldSpec | None = None) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each file. Those that say what `unchanged` does keep their comments."""
    old, stems = unchanged or WorldSpec({}, {}, {}), file_names(world.tools)
    for name, entity in world.entities.items():
        if entity != old.entities.get(name):
            yield f"entities/{name}.yaml", _as_yaml(entity)
        if world.records[name] != old.records.get(name, []):
            yield f"records/{name}.jsonl", as_lines(world.records[name])
    for name, behaviour in world.behaviours.items():
        if behaviour != old.behaviours.get(name):
            yield f"tools/{stems[name]}.yaml", _as_yaml(behaviour)
    if world.tools != old.tools:
        rows = (tool.model_dump(mode="json", exclude_defaults=True) for tool in world.tools.values())
        yield CATALOGUE_FILE, as_lines(rows)
    if not unchanged or world.settings != old.settings:
        yield SETTINGS_FILE, f"format_version: 1\n{_as_yaml(world.settings).removeprefix('{}')}"


def outdated_files(world: WorldSpec, old: WorldSpec) -> Iterator[str]:
    """Yield the paths of an earlier world's files that this one does not have."""
    stems, old_stems = set(file_names(world.tools).values()), file_names(old.tools)
    for name in old.entities.keys() - world.entities.keys():
        yield from (f"entities/{name}.yaml", f"records/{name}.jsonl")
    yield from (f"tools/{stem}.yaml" for stem in old_stems.values() if stem not in stems)


def file_names(tools: Mapping[str, Any]) -> dict[str, str]:
    """Return each tool's file name. Some file systems take names that differ only in case for one."""
    counts = Counter(map(str.casefold, tools))
    return {
        name: name if counts[name.casefold()] == 1 else f"{name}-{content_id(name)[:6]}" for name in tools
    }


def as_lines(rows: Iterable[Json]) -> str:
    return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)


def as_document(settings: Settings) -> Json:
    """Return what a file says: every key that is not at its default."""
    return settings.model_dump(mode="json", exclude_defaults=True)


def from_document(kind: type[S], document: Json, place: object) -> S:
    """Return what a file says as settings, or raise an `InputError` that names its place and key."""
    try:
        return kind.model_validate(document)
    except ValidationError as error:
        _, cause, remedy = explain_invalid_setting(kind, error)
        raise InputError(place, cause, "Add it." if cause.endswith("is missing") else remedy) from None


def _read(kind: type[S], path: Path) -> S:
    return from_document(kind, read_mapping(path), path)


def _read_built(kind: type[M], path: Path) -> list[M]:
    """Return the rows of a file that only the program writes."""
    try:
        return [kind.model_validate(row) for row in read_rows(path)]
    except ValidationError as error:
        raise InputError(path, "this file is damaged", "Delete it, and build again.") from error


def _read_row(line: str, path: Path, number: int) -> Json:
    try:
        if isinstance(row := decode_json(line), dict):
            return row
        raise Unreadable("this is not a JSON object")
    except Unreadable as error:
        raise InputError(f"{path}, line {number}", str(error), "Write one JSON object to a line.") from error


def _as_yaml(settings: Settings) -> str:
    return f"{dump_yaml(as_document(settings), inline_from=2)}\n"
