"""A run's or a config's world as an RL environment: in this process, served, or exported."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError
from toolchat.progress import console
from toolhone.api.inputs import configured_files, is_run, load_command_config, open_run, print_rejects
from toolhone.api.listening import listen_on, serve_app
from toolhone.api.outputs import check_output, within_budget, write_rows

if TYPE_CHECKING:
    from synth.environment.environment import Environment
    from synth.environment.simulation import Simulation
    from toolchat.records import Json, LabelledEpisode, Split


@dataclass(frozen=True)
class PlayedEpisodes:
    tasks: int
    episodes: int
    """The model's. The file also has each task's solution."""
    passed: int


def load_environment(source: str | Path, overrides: Sequence[str] = ()) -> "Environment":
    """Return the environment of a run folder, a config, an export or a published dataset's Hub id."""
    from loops import preflight
    from synth.environment.environment import Environment

    simulation = open_simulation(source, overrides)
    if simulation.settings.voice:
        preflight.check_role("environment.voice", simulation.settings.voice)
    return Environment(simulation)


def serve_environment(
    source: str | Path,
    host: str = "127.0.0.1",
    port: int = 8500,
    *,
    max_clients: int = 256,
    idle_timeout: float = 600,
    overrides: Sequence[str] = (),
) -> None:
    """Serve an environment over OpenEnv and MCP until stopped. Beyond loopback, it needs TOOLHONE_TOKEN."""
    if max_clients < 1 or not 0 < idle_timeout < float("inf"):
        raise InputError("--max-clients and --idle-timeout", "each should be above 0", "Give such numbers.")
    with listen_on(host, port, "use the environment") as address:
        from loops.environment.serving.app import build_app, speaks_openenv

        environment = load_environment(source, overrides)
        app = build_app(environment, address.token, max_clients, idle_timeout)
        openenv = (
            f"OpenEnv at {address.url}" if speaks_openenv() else "For OpenEnv, install toolhone[openenv]"
        )
        console.print(
            f"Serving {len(environment.simulation.tasks):,} tasks. MCP at {address.url}/mcp. {openenv}"
        )
        serve_app(app, address)


def play_episodes(
    source: str | Path,
    out: str | Path,
    *,
    model: str | None = None,
    tasks: int | None = None,
    samples: int = 4,
    overrides: Sequence[str] = (),
) -> "PlayedEpisodes":
    """Write a model's episodes on the training tasks, and the solutions', with the checks' labels.

    `model` is a Hub id, a folder or `MODEL@URL`. By default it is the student."""
    from loops import preflight
    from loops.evaluation.labelled_episodes import episode_row, play_and_label
    from loops.evaluation.models import models_to_compare
    from toolchat.identity import seeded
    from toolchat.models.client import check_price
    from toolchat.records import SOLUTION, Reject

    if samples < 1 or (tasks is not None and tasks < 1):
        raise InputError("--tasks and --samples", "each should be 1 or more", "Give such numbers.")
    config_file = source if Path(source).is_file() else None
    config, run = (
        open_run(source, overrides) if is_run(source) else (load_command_config(config_file, overrides), None)
    )
    check_output(Path(out), [config_file, *configured_files(config)])
    player = next(iter(models_to_compare(config, run, [model or "base"]).values()))
    check_price(player, config.budget)
    preflight.check_role("--model", player.model_copy(update={"model": player.source}))
    simulation = open_simulation(source, overrides)
    chosen = simulation.tasks_of("train")
    chosen = seeded(config.seed, "play").sample(chosen, min(tasks or len(chosen), len(chosen)))
    rewards, rejects = [], []

    def rows(results: Iterable["LabelledEpisode | Reject"]) -> Iterator["Json"]:
        for result in results:
            if isinstance(result, Reject):
                rejects.append(result)
                continue
            rewards.extend([result.reward] if result.author != SOLUTION else [])
            yield episode_row(result)

    played = (episode for episode, _ in play_and_label(player, simulation, chosen, samples, config.seed))
    with within_budget(played, config.budget, Path(out)) as results:
        write_rows(Path(out), rows(results))
    print_rejects(rejects)
    return PlayedEpisodes(len(chosen), len(rewards), rewards.count(1))


def export_verl(source: str | Path, out: str | Path, overrides: Sequence[str] = ()) -> dict["Split", int]:
    """Write the tasks as verl's Parquet files, with a reward function. Returns the rows of each split."""
    from loops.environment.verl import REWARD_FILE, write_verl_export
    from loops.run.files import writing_folder

    if Path(out).exists() and (not Path(out).is_dir() or any(Path(out).iterdir())):
        has_an_export = Path(out, REWARD_FILE).exists()
        cause = "this holds an export already" if has_an_export else "this exists, and is not an empty folder"
        raise InputError(out, cause, "Delete it, or choose another --out.")
    simulation = open_simulation(source, overrides)
    with writing_folder(Path(out).resolve()) as folder:
        return write_verl_export(simulation, folder)


def verl_reward(environment: str | Path, solution_str: str, ground_truth: str) -> float:
    """Return the reward of a reply to an exported row. The export's `reward.py` calls it."""
    from loops.environment.verl import turn_reward

    return turn_reward(Path(environment), solution_str, ground_truth)


def open_simulation(source: str | Path, overrides: Sequence[str] = ()) -> "Simulation":
    """Return the world and the tasks of a run folder, a config, a stored environment or a Hub id."""
    from loops.environment import loading
    from loops.environment.folder import read_environment
    from loops.run.config_file import load_config
    from toolchat.formats.dialogues.sources import is_hub_id

    path = Path(source)
    if is_run(path):
        simulation = loading.simulation_of_run(*open_run(path, overrides))
    elif stored := loading.stored_environment(path):
        simulation = read_environment(stored, load_command_config(None, overrides).environment)
    elif path.is_dir():
        raise InputError(
            source, "this folder is not a run", "Name a run, or a config with this as its `world`."
        )
    elif not path.exists() and is_hub_id(str(source)):
        simulation = loading.simulation_on_hub(str(source), load_command_config(None, overrides).environment)
    else:
        simulation = loading.simulation_of_config(load_config(path, overrides))
    if not simulation.tasks:
        remedy = "See why with `toolhone world build CONFIG --out FOLDER`."
        raise InputError(source, "its world gives no tasks", remedy)
    return simulation
