"""The records and requests that a world bars from new tasks, as people have found them absurd or unfair."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from synth.task import PlannedCall, Task
from synth.tasks.traits import traits_of_request
from synth.world.folder import from_document, read_rows
from synth.world.paths import EXCLUDED_FILE
from synth.world.records import key_text
from synth.world.world import World
from toolchat.errors import InputError
from toolchat.settings import Settings


class RecordName(NamedTuple):
    entity: str
    key: str


class Exclusion(Settings):
    """One row of a world's `excluded.jsonl`. It names a record, or all the traits of a request."""

    entity: str = ""
    key: str | int = ""
    request: list[str] = []
    note: str = ""
    case: str = ""
    """The reviewed conversation that it comes from."""


def read_exclusions(world: Path) -> list[Exclusion]:
    path, found = world / EXCLUDED_FILE, []
    for number, row in enumerate(read_rows(path), 1):
        found.append(exclusion := from_document(Exclusion, row, place := f"{path}, row {number}"))
        if not exclusion.request and "" in (exclusion.entity, exclusion.key):
            raise InputError(place, "it excludes nothing", "Give an `entity` and a `key`, or a `request`.")
    return found


def why_excluded(task: Task, world: World, exclusions: Sequence[Exclusion]) -> str | None:
    """Return which excluded record a task's solution shows, or that it has an excluded request."""
    if not exclusions:
        return None
    shown = {name for names in records_by_step(task, world, task.solution) for name in names}
    requests = [request_traits(task, position) for position in range(len(task.needs))]
    for exclusion in exclusions:
        if RecordName(exclusion.entity, str(exclusion.key)) in shown:
            return f"it shows the {exclusion.entity} {exclusion.key}"
        if sorted(exclusion.request) in requests:
            return f"it has a request with {', '.join(exclusion.request)}"
    return None


def request_traits(task: Task, position: int) -> list[str]:
    return sorted(traits_of_request(task.needs[position], {tool.name: tool for tool in task.targets}))


def records_by_step(task: Task, world: World, steps: Iterable[PlannedCall]) -> list[list[RecordName]]:
    """Run these calls in a task's state, and return the records that each shows."""
    state, shown = world.start(task.today, task.state), []
    for step in steps:
        entity = world.behaviour_for(step.call).shown_entity if world.models(step.tool) else None
        records = world.call(state, step.call).page.records if world.models(step.tool) else ()
        key = world.entities[entity].key if entity else ""
        shown.append([RecordName(entity, key_text(row[key])) for row in records if entity and key in row])
    return shown
