"""An environment's world and tasks: a run's, a config's, or those in a folder or on the Hub."""

import tempfile
from pathlib import Path

from huggingface_hub import snapshot_download

from loops import preflight
from loops.environment.folder import FOLDER, MANIFEST, read_environment
from loops.executors.shard import run_shard
from loops.run.config import Config
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.tables import TASKS
from loops.stages import index, plan, seed, world
from loops.stages.exclusions import excluded_tasks
from loops.stages.feedback import review_store
from synth.environment.simulation import Simulation
from synth.settings import EnvironmentSettings
from synth.world.paths import is_world
from toolchat.errors import InputError
from toolchat.models.availability import HUB_ERRORS
from toolchat.progress import console


def simulation_of_run(config: Config, folder: RunFolder) -> Simulation:
    """Return a run's world with its tasks. A run that has none gets some, as its config would."""
    return stored_tasks_of(config, folder) or simulation_of_config(with_world_of(config, folder))


def stored_tasks_of(config: Config, folder: RunFolder) -> Simulation | None:
    """Return the tasks that a run has planned, or None if it had no world to plan them in."""
    rounds = [Round(config, folder, number) for number in range(folder.last_round_begun() + 1)]
    tasks = [task for round in (*rounds[1:], rounds[0]) for task in round[TASKS] if task.checks]
    if not (tasks and is_world(folder.world)):
        return None
    excluded = excluded_tasks(rounds[-1], review_store(rounds[-1]).conversation_reviews())
    simulation = world.simulation_of(rounds[-1], (task for task in tasks if task.id not in excluded))
    if left_out := len(tasks) - len(simulation.tasks):
        console.print(
            f"Left out {left_out:,} of {len(tasks):,} tasks, which the run's world cannot play as it now is."
        )
    return simulation


def with_world_of(config: Config, folder: RunFolder) -> Config:
    return config.model_copy(update={"world": str(folder.world)}) if is_world(folder.world) else config


def simulation_of_config(config: Config) -> Simulation:
    """Return the first round's tasks and the held-out ones, in the config's world. No writer is run."""
    if config.writer and not config.world:
        console.print(
            "The config names no `world`, so records and wording are plain, and only the policy's `rules` "
            "are checked. `toolhone world build` writes a better one."
        )
    changes = {
        "writer": None,
        "teacher": None,
        "grow": None,
        "shards": 1,
        "execution": config.execution.model_copy(update={"live": [], "model": None}),
        "held_out": config.held_out.model_copy(update={"validation_file": None, "test_file": None}),
        "verify": config.verify.model_copy(
            update={"decontaminate": config.evaluation_sources * config.has_seeds}
        ),
    }
    config = config.model_copy(update=changes)
    preflight.check_sources(config)
    with tempfile.TemporaryDirectory() as name:
        setup = Round(config, RunFolder(Path(name)), SETUP)
        steps = [(stage, setup) for stage in (index.STAGE, seed.STAGE, world.STAGE, plan.STAGE)]
        for stage, round in (*steps, (plan.STAGE, setup.at(1))):
            if stage.is_wanted(round):
                with console.status(stage.name):
                    run_shard(stage.shards(round)[0])
        return world.simulation_of(setup, [*setup.at(1)[TASKS], *setup[TASKS]])


def stored_environment(folder: Path) -> Path | None:
    """Return the environment that a folder is, or that it holds as an export or a published dataset does."""
    return next((path for path in (folder, folder / FOLDER) if (path / MANIFEST).is_file()), None)


def simulation_on_hub(name: str, settings: EnvironmentSettings) -> Simulation:
    """Return the environment of a dataset that `publish` has uploaded, named as `ID` or `ID@TAG`."""
    repo, _, revision = name.partition("@")
    try:
        root = snapshot_download(
            repo, repo_type="dataset", revision=revision or None, allow_patterns=f"{FOLDER}/*"
        )
    except HUB_ERRORS as error:
        cause = "this is no run or config, and the Hugging Face Hub has no such dataset"
        raise InputError(
            name, cause, "Check its name and your connection; a private one needs HF_TOKEN."
        ) from error
    if not (folder := stored_environment(Path(root))):
        raise InputError(name, "this dataset holds no environment", "Publish its run again.")
    return read_environment(folder, settings)
