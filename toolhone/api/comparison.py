"""Compare models on the same tasks."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError, WorkError
from toolchat.progress import console
from toolhone.api.inputs import configured_tools, open_run, read_labelled_dialogues
from toolhone.api.outputs import check_output

if TYPE_CHECKING:
    from loops.evaluation.comparison import Comparison, EvalRun, Workload
    from loops.run.config import Config
    from loops.run.folder import RunFolder
    from synth.world.world import World
    from toolchat.models.chat import ModelSettings
    from toolchat.models.spending import Usage
    from toolchat.records import Dialogue, Tool


def compare(
    source: str | Path,
    *,
    on: str | Path | None = None,
    models: Sequence[str] = (),
    out: str | Path | None = None,
    overrides: Sequence[str] = (),
    tasks: int | None = None,
    trials: int = 1,
    dry_run: bool = False,
) -> "Comparison":
    """Evaluate several models on the same tasks, and return their results side by side.

    `source` is a run folder or a config. Each of `models` is a Hub id, a folder or `MODEL@URL`.
    """
    from loops import preflight
    from loops.evaluation.comparison import Comparison, compare_runs
    from loops.evaluation.models import comparison_cache, models_to_compare
    from loops.run.config_file import load_config
    from toolchat.models.client import ModelClient, check_price
    from toolchat.models.spending import BudgetReached

    config, run = (
        open_run(source, overrides) if Path(source).is_dir() else (load_config(Path(source), overrides), None)
    )
    compared = models_to_compare(config, run, models)
    folder = Path(out) if out else run.comparison if run else None
    if folder and folder.is_file():
        raise InputError(folder, "this is a file", "Name a folder.")
    if folder:
        check_output(folder / "transcripts.jsonl", [on or config.held_out.test_file])
    for model in compared.values():
        check_price(model, config.budget)
    workload = _workload(config, run, on, tasks, trials)
    comparison = Comparison(
        dialogues=len(workload.dialogues),
        steps=workload.steps,
        tasks=len(workload.tasks or workload.dialogues),
        trials=trials,
        estimates=_print_estimates(workload.estimate(), compared),
        results={},
    )
    if dry_run:
        return comparison
    if workload.dialogues:
        preflight.check_grading(config)
    if workload.tasks and config.environment.voice:
        preflight.check_role("environment.voice", config.environment.voice)
    runs: dict[str, EvalRun] = {}
    errors: dict[str, Exception] = {}
    try:
        with ModelClient.resuming(config.budget, folder and comparison_cache(folder, run)):
            _run_models(compared, workload, config, runs, errors)
    except BudgetReached:
        if runs and folder:
            _save(
                comparison.model_copy(update={"results": compare_runs(compared, runs, workload)}),
                runs,
                workload,
                folder,
            )
        raise
    if not runs:
        raise next(reversed(errors.values()))
    reasons = {name: str(error) for name, error in errors.items()}
    comparison = comparison.model_copy(
        update={"results": compare_runs(compared, runs, workload), "errors": reasons}
    )
    if folder:
        _save(comparison, runs, workload, folder)
    return comparison


def _run_models(
    models: dict[str, "ModelSettings"],
    workload: "Workload",
    config: "Config",
    runs: dict[str, "EvalRun"],
    errors: dict[str, Exception],
) -> None:
    """Add each model's run, or else its error. All are checked before the first is paid for."""
    from loops import preflight
    from toolchat.models.spending import BudgetReached

    for is_check in (True, False):
        for name, model in ((name, model) for name, model in models.items() if name not in errors):
            try:
                if is_check:
                    preflight.check_role(name, model.model_copy(update={"model": model.source}))
                else:
                    console.print(f"Asking {name}.")
                    runs[name] = workload.run(model, config)
            except BudgetReached:
                raise
            except (InputError, WorkError) as error:
                errors[name] = error
                if len(errors) < len(models):
                    console.print(f"{name} is left out. {error}")


def _print_estimates(usage: "Usage", models: dict[str, "ModelSettings"]) -> dict[str, "Usage"]:
    estimates = {name: usage.at(model.price) for name, model in models.items()}
    costs = [f"{name} {estimates[name].cost:,.3g}" for name, model in models.items() if model.price]
    console.print(
        f"A model that gets everything right needs about {usage.requests:,} requests, "
        f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out, before any reasoning."
        + (f" Cost: {', '.join(costs)}." if costs else "")
    )
    return estimates


def _save(comparison: "Comparison", runs: dict[str, "EvalRun"], workload: "Workload", folder: Path) -> None:
    from data_cards.report.comparison import comparison_page
    from loops.evaluation.comparison import PAGE, transcript_rows
    from loops.evaluation.tables import comparison_tables
    from loops.run.edits import OutputWriter

    writer, rows = OutputWriter(folder), list(transcript_rows(runs, workload))
    page = comparison_page(
        comparison_tables(comparison), [row for row in rows if row["failure"]], comparison.errors
    )
    writer.write_rows(folder / "transcripts.jsonl", rows)
    writer.write_lines(folder / "comparison.json", [comparison.model_dump_json(indent=1)])
    writer.write_lines(folder / PAGE, [page])


def _workload(
    config: "Config", run: "RunFolder | None", on: str | Path | None, count: int | None, trials: int
) -> "Workload":
    """Return the file of dialogues if there is one, or else the test tasks, with a run's dialogues."""
    from loops.environment.loading import simulation_of_config, with_world_of
    from loops.evaluation.comparison import Workload
    from loops.run.folder import SETUP
    from loops.run.round import Round
    from loops.run.tables import DIALOGUES, TASKS, TOOLS
    from loops.stages.world import simulation_of
    from synth.environment.simulation import Simulation

    for option, number in (("--tasks", count), ("--trials", trials)):
        if number is not None and number < 1:
            raise InputError(option, f"it is {number}", "Give 1 or more.")
    if on and count:
        raise InputError("--tasks", "the file that --on names takes the place of tasks", "Leave out either.")
    setup = Round(config, run, SETUP) if run else None
    stored = [task for task in setup[TASKS] if task.split == "test" and task.checks] if setup else []
    dialogues = [dialogue for dialogue in setup[DIALOGUES] if dialogue.split == "test"] if setup else []
    if run and not (on or count or dialogues):
        raise InputError(run.root, "it has no test set yet", "Let its setup finish, or name a file as --on.")
    if not count and (on or config.held_out.test_file or (run and not stored)):
        if trials > 1:
            raise InputError(
                "--trials", "a recorded user says the same each time", "Add --tasks N, without --on."
            )
        catalogue = list(setup[TOOLS]) if setup else configured_tools(config)
        if on or not run:
            dialogues = read_labelled_dialogues(
                on or config.held_out.files["test"], "test", catalogue, config
            )
        world = _world_for_dialogues(config, run, [*catalogue, *_other_tools(dialogues, catalogue)])
        return Workload(Simulation(world, {}), dialogues)
    simulation = simulation_of(setup, stored) if setup and stored else None
    if not simulation or len(simulation.tasks) < (count or 1):
        # Some plans give no task.
        held_out = (
            config.held_out.model_copy(update={"test_dialogues": 2 * count}) if count else config.held_out
        )
        planned = config.model_copy(update={"held_out": held_out})
        simulation = simulation_of_config(with_world_of(planned, run) if run else planned)
    if not (tasks := simulation.tasks_of("test")[:count]):
        remedy = "See why with `toolhone world build CONFIG --out FOLDER`."
        raise InputError("tools", "no task can be made for the test", remedy)
    return Workload(simulation, [] if count else dialogues, tasks, trials)


def _world_for_dialogues(config: "Config", run: "RunFolder | None", catalogue: Sequence["Tool"]) -> "World":
    """Return the world for calls that have no recording: the run's, the config's, or one from the tools."""
    from synth.world.building import read_as_edited, world_of_tools
    from synth.world.folder import read_world
    from synth.world.paths import is_world
    from synth.world.world import World

    if run and is_world(run.world):
        return World(read_world(run.world))
    return World(read_as_edited(Path(config.world))) if config.world else world_of_tools(catalogue)


def _other_tools(dialogues: Sequence["Dialogue"], catalogue: Sequence["Tool"]) -> list["Tool"]:
    """Return the tools that a file of dialogues brings with it."""
    known = {tool.name for tool in catalogue}
    offered = {tool.name: tool for dialogue in dialogues for tool in dialogue.tools if not tool.disguises}
    return [tool for name, tool in offered.items() if name not in known]
