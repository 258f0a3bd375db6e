"""An environment as a folder that needs nothing else: its world, its phrasebook and its tasks."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from loops.run.files import write_lines
from synth.environment.simulation import Simulation
from synth.settings import EnvironmentSettings
from synth.task import Task
from synth.wording.phrasebook import Phrasebook
from synth.world.folder import as_lines, read_rows, read_world, world_files
from synth.world.paths import PHRASEBOOK_FILE
from synth.world.world import World
from toolchat.errors import InputError
from toolchat.formats.settings import read_mapping
from toolchat.records import Json, Record

FOLDER, MANIFEST, TASKS_FILE = "environment", "environment.json", "tasks.jsonl"
_WORLD = "world"
_REMEDY = "Export or publish it again, or upgrade toolhone."


class _Manifest(Record):
    format_version: Literal[1] = 1
    system_prompt: str


def write_environment(simulation: Simulation, folder: Path, redact: Callable[[str], str] = str) -> None:
    for name, text in _files_of(simulation):
        write_lines(folder / name, redact(text).split("\n")[:-1])


def read_environment(folder: Path, settings: EnvironmentSettings) -> Simulation:
    try:
        manifest = _Manifest.model_validate(read_mapping(folder / MANIFEST))
    except ValidationError as error:
        raise InputError(folder / MANIFEST, "this is not an environment's manifest", _REMEDY) from error
    world, path = World(read_world(folder / _WORLD)), folder / TASKS_FILE
    tasks = (_restored(row, world, f"{path}, row {number}") for number, row in enumerate(read_rows(path), 1))
    by_id = {task.id: task for task in tasks}
    if not by_id:
        raise InputError(path, "there are no tasks", _REMEDY)
    return Simulation(world, by_id, manifest.system_prompt, Phrasebook.read(folder / _WORLD), settings)


def _files_of(simulation: Simulation) -> Iterator[tuple[str, str]]:
    yield MANIFEST, _Manifest(system_prompt=simulation.system_prompt).model_dump_json(indent=1) + "\n"
    yield TASKS_FILE, as_lines(map(_stored, simulation.tasks.values()))
    yield from ((f"{_WORLD}/{name}", text) for name, text in world_files(simulation.world.spec))
    if kept := [wording for wording in simulation.phrasebook.wordings if not wording.rejected]:
        yield f"{_WORLD}/{PHRASEBOOK_FILE}", as_lines(row.model_dump(exclude_defaults=True) for row in kept)


def _stored(task: Task) -> Json:
    """Return a task with its tools by name, since the world defines them."""
    row = task.model_dump(mode="json", exclude_defaults=True, exclude={"tools", "targets"})
    return row | {
        "tools": [tool.name for tool in task.tools],
        "targets": [tool.name for tool in task.targets],
    }


def _restored(row: Json, world: World, place: str) -> Task:
    try:
        tools = {
            "tools": [world.tools[name].as_offered() for name in row["tools"]],
            "targets": [world.tools[name] for name in row["targets"]],
        }
        task = Task.model_validate(row | tools)
    except (KeyError, TypeError, ValidationError) as error:
        raise InputError(place, "this is not a task of the world beside it", _REMEDY) from error
    if not (task.checks and task.needs):
        raise InputError(place, "this task has no checks, or no request", _REMEDY)
    return task
