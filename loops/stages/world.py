"""world: build `RUN/world`, or bring a copy of the configured one up to date. The original is left alone."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from loops.run.files import digest
from loops.run.round import Round
from loops.run.tables import TOOLS, Table
from loops.stages.describe import ANSWERS, OBSERVED, needs_a_world, starting_world, world_draft
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from synth.environment.simulation import Simulation, playable_tasks
from synth.task import Task
from synth.tasks.checks import why_outdated
from synth.wording.phrasebook import Phrasebook
from synth.world.building import update_folder, world_of_tools
from synth.world.folder import read_world
from synth.world.merging import describe_changes
from synth.world.paths import is_world, world_paths
from synth.world.world import World
from toolchat.progress import console, first_few
from toolchat.records import Record, Reject

_NAMES_SHOWN = 8


class ModelledTool(Record):
    name: str
    does: str
    entity: str | None


class WorldMetrics(StageMetrics):
    digest: str = ""
    """Of the world's files, as this stage left them."""

    NOT_IN_SUMMARY = {"digest"}


def world(shard: Shard) -> Iterator[Batch[ModelledTool, WorldMetrics]]:
    """Write the run's world, and keep a row for each tool that it models."""
    round, folder = shard.round, shard.round.folder.world
    source, draft = starting_world(round), world_draft(round)
    answers = {answer.id: answer for answer in round[ANSWERS]}
    built, earlier = update_folder(folder, draft, answers, source)
    for change, names in describe_changes(earlier.tools, built.tools) if earlier else ():
        console.print(f"Tools {change} since {source} was built: {first_few(names, _NAMES_SHOWN)}")
    if earlier and source == folder and round.folder.last_round_begun():
        console.print(f"{folder} has changed. The rounds that are planned already stay as they are.")
    results = [
        ModelledTool(name=name, does=behaviour.does, entity=behaviour.entity)
        if behaviour.does
        else Reject(id=name, reason="not_modelled", detail=behaviour.reason or "")
        for name, behaviour in built.behaviours.items()
    ]
    yield Batch(len(results), results, WorldMetrics(digest=digest(world_paths(folder))))


def world_of(round: Round) -> World:
    """Return the run's world. A run of 0.1.0 that has none gets one from its tools."""
    folder = round.folder.world
    if not is_world(folder):
        return world_of_tools(list(round.setup[TOOLS]))
    return _load(folder, digest(world_paths(folder)))


def phrasebook_of(round: Round) -> Phrasebook:
    return Phrasebook.read(round.folder.world)


def simulation_of(round: Round, tasks: Iterable[Task]) -> Simulation:
    """Return the environment of those tasks that the run's world can play, as it now is."""
    config, current = round.config, world_of(round)
    playable = playable_tasks([task for task in tasks if not why_outdated(task, current)], current)
    return Simulation(current, playable, config.agent_prompt, phrasebook_of(round), config.environment)


@lru_cache(maxsize=1)
def _load(folder: Path, _digest: str) -> World:
    return World(read_world(folder))


def _is_unedited(shard: Shard) -> bool:
    metrics = STAGE.read_metrics(shard.round)
    return bool(metrics and metrics.digest == digest(world_paths(shard.round.folder.world)))


STAGE: Stage[ModelledTool, WorldMetrics] = Stage(
    world,
    Table("world", ModelledTool),
    WorldMetrics,
    inputs=[*OBSERVED, Input(ANSWERS)],
    keys=("world", "system_prompt"),
    is_wanted=needs_a_world,
    still_holds=_is_unedited,
)
