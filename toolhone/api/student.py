"""Train a student on its own, and compare it with other models."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError
from toolchat.formats.opened import tracking_inputs
from toolhone.api.inputs import (
    configured_files,
    configured_tools,
    is_run,
    load_command_config,
    open_run,
    print_rejects,
    read_labelled_dialogues,
    read_training_pairs,
    training_source,
    without_overlaps,
)
from toolhone.api.outputs import check_model_folder, check_output, write_rejects
from toolhone.api.reward import reward_model_folder

if TYPE_CHECKING:
    from loops.evaluation.comparison import Comparison
    from loops.executors.slurm.submission import TeachingJob
    from loops.run.config import Config
    from loops.run.folder import RunFolder
    from loops.student.training import StudentTrainingMetrics
    from synth.world.world import World
    from toolchat.records import Dialogue, Tool


@tracking_inputs()
def teach(
    data: str | Path,
    out: str | Path,
    *,
    config: str | Path | None = None,
    model: str | Path | None = None,
    overrides: Sequence[str] = (),
) -> "StudentTrainingMetrics | None":
    """Train a student on dialogues, pairs or a run, or resume. Only the first rank returns metrics."""
    from loops import preflight
    from loops.student.training_data import TrainingData
    from loops.teaching import as_pair, train_and_promote
    from toolchat.models.client import ModelClient
    from toolchat.records import Pair, Reject

    settings, file, work = _prepare_training(data, Path(out), config, overrides)
    assert settings.student and settings.student.train
    method, catalogue = settings.student.train.method, configured_tools(settings)
    reward_model = None
    if method == "grpo" and settings.student.train.reward == "model":
        if not (named := model or (data if is_run(data) else None)):
            raise InputError(
                "student.train.reward", "it is `model`, and none is named", "Name one as --model."
            )
        reward_model = reward_model_folder(named)
    # A run has checked its own data for overlaps.
    evaluation_sources = [] if is_run(data) else settings.evaluation_sources
    if method == "dpo":
        preferences, rejects = read_training_pairs(file, evaluation_sources)
        pairs = [as_pair(preference, settings.rules) for preference in preferences]
        print_rejects([*rejects, *(pair for pair in pairs if isinstance(pair, Reject))])
        training_data = TrainingData([], [pair for pair in pairs if isinstance(pair, Pair)])
    else:
        dialogues = read_labelled_dialogues(file, "train", catalogue, settings)
        dialogues, rejects = without_overlaps(
            dialogues, lambda dialogue: dialogue.messages, evaluation_sources
        )
        print_rejects(rejects)
        training_data = TrainingData(dialogues, [])
    held_out = settings.held_out.validation_file
    validation = read_labelled_dialogues(held_out, "validation", catalogue, settings) if held_out else []
    preflight.check_role("student", settings.student)
    if validation:
        preflight.check_grading(settings)

    with ModelClient.resuming(settings.budget, work / "exams.journal"):
        result = train_and_promote(
            settings, training_data, validation, reward_model, Path(out).resolve(), work
        )
    if not result:
        return None
    write_rejects(work / "rejects.jsonl", (row for row in result.results if isinstance(row, Reject)))
    return result.facts


def submit_teaching(
    data: str | Path,
    out: str | Path,
    site: str | Path,
    *,
    config: str | Path | None = None,
    model: str | Path | None = None,
    overrides: Sequence[str] = (),
    dry_run: bool = False,
) -> "TeachingJob":
    """Submit `teach` as one Slurm job, with the resources that `site` gives the teach stage."""
    from loops.executors.slurm import submission
    from loops.executors.slurm.site import load_site
    from loops.run.folder import RunFolder

    settings, file, work = _prepare_training(data, Path(out), config, overrides)
    if not Path(file).exists():
        raise InputError(file, "there is no such file", "Name one that every node can reach.")
    arguments = [
        str(Path(data).resolve()),
        *([f"--model={reward_model_folder(model).resolve()}"] if model else []),
    ]
    return submission.submit_teaching(
        settings, arguments, Path(out), RunFolder(work), load_site(site), is_dry_run=dry_run
    )


def compare(
    source: str | Path,
    *,
    on: str | Path | None = None,
    models: Sequence[str] = (),
    out: str | Path | None = None,
    overrides: Sequence[str] = (),
) -> "Comparison":
    """Evaluate several models on the same dialogues, and return their results side by side.

    `source` is a run folder or a config. Each of `models` is a Hub id, a folder or `MODEL@URL`.
    """
    from loops import preflight
    from loops.evaluation.comparison import EvalRun, compare_runs, evaluate_models, transcript_rows
    from loops.evaluation.models import comparison_cache, models_to_compare
    from loops.run.config_file import load_config
    from loops.run.edits import OutputWriter
    from toolchat.models.client import ModelClient, check_price
    from toolchat.models.spending import BudgetReached

    config, run = (
        open_run(source, overrides) if Path(source).is_dir() else (load_config(Path(source), overrides), None)
    )
    catalogue, dialogues = _comparison_dialogues(config, run, on)
    compared = models_to_compare(config, run, models)
    folder = Path(out) if out else run.comparison if run else None
    if folder and folder.is_file():
        raise InputError(folder, "this is a file", "Name a folder.")
    if folder:
        check_output(folder / "transcripts.jsonl", [on or config.held_out.test_file])
    preflight.check_grading(config)
    for name, model in compared.items():
        check_price(model, config.budget)
        preflight.check_role(name, model.model_copy(update={"model": model.source}))
    runs: dict[str, EvalRun] = {}
    world = _comparison_world(config, run, [*catalogue, *_other_tools(dialogues, catalogue)])

    def save() -> "Comparison":
        """Compare the models that have finished, and write the results and transcripts."""
        comparison = compare_runs(compared, runs, dialogues)
        if folder:
            OutputWriter(folder).write_rows(folder / "transcripts.jsonl", transcript_rows(runs, dialogues))
            OutputWriter(folder).write_lines(
                folder / "comparison.json", [comparison.model_dump_json(indent=1)]
            )
        return comparison

    try:
        with ModelClient.resuming(config.budget, folder and comparison_cache(folder, run)):
            runs.update(evaluate_models(compared, dialogues, world, config))
    except BudgetReached:
        if runs:
            save()
        raise
    return save()


def _prepare_training(
    data: str | Path, out: Path, config: str | Path | None, overrides: Sequence[str]
) -> tuple["Config", str | Path, Path]:
    """Return the checked config, the file to train on, and the work folder for `teach`.

    A run supplies its own config and validation set.
    """
    from loops.run.folder import RunFolder
    from loops.settings.student import StudentSettings, TrainSettings
    from loops.student.serving import MANIFEST

    run = RunFolder(Path(data)) if is_run(data) else None
    settings = load_command_config(config or (run.config if run else None), overrides)
    student = settings.student or StudentSettings()
    if student.base_url or student.distilabel:
        raise InputError("student", "a model behind a server cannot be trained", "Name a Hub id or a folder.")
    train_settings, held_out = student.train or TrainSettings(), settings.held_out
    file = training_source(data, "pairs" if train_settings.method == "dpo" else "dialogues")
    if run:
        exported = str(run.data.resolve() / "validation_dialogues.jsonl")
        held_out = held_out.model_copy(update={"validation_file": held_out.validation_file or exported})
    changes = {"student": student.model_copy(update={"train": train_settings}), "held_out": held_out}
    work = check_model_folder(out, MANIFEST, [data, config, student.model, *configured_files(settings)])
    return settings.model_copy(update=changes), file, work


def _comparison_dialogues(
    config: "Config", run: "RunFolder | None", on: str | Path | None
) -> tuple[list["Tool"], list["Dialogue"]]:
    """Return the tools and the dialogues to compare models on: the file `on`, or else the test set."""
    from loops.run.folder import SETUP
    from loops.run.tables import DIALOGUES, TOOLS

    catalogue = list(run.table(SETUP, TOOLS)) if run else configured_tools(config)
    if run and not on:
        if tested := [dialogue for dialogue in run.table(SETUP, DIALOGUES) if dialogue.split == "test"]:
            return catalogue, tested
        raise InputError(run.root, "it has no test set yet", "Let its setup finish, or name a file as --on.")
    if not (file := on or config.held_out.test_file):
        raise InputError(
            "--on", "there is nothing to compare on", "Name a file of dialogues, or set held_out.test_file."
        )
    return catalogue, read_labelled_dialogues(file, "test", catalogue, config)


def _comparison_world(config: "Config", run: "RunFolder | None", catalogue: Sequence["Tool"]) -> "World":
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
