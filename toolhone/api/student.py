"""Train a student on its own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from toolchat.errors import InputError
from toolchat.formats.opened import tracking_inputs
from toolhone.api.environment import open_simulation
from toolhone.api.inputs import (
    configured_files,
    configured_tools,
    is_run,
    load_command_config,
    open_run,
    print_rejects,
    read_labelled_dialogues,
    read_pairs,
    training_source,
    without_overlaps,
)
from toolhone.api.outputs import check_model_folder, write_rejects
from toolhone.api.reward import reward_model_folder

if TYPE_CHECKING:
    from loops.executors.slurm.submission import TeachingJob
    from loops.run.config import Config
    from loops.student.training import StudentTrainingMetrics


@tracking_inputs()
def teach(
    data: str | Path,
    out: str | Path,
    *,
    config: str | Path | None = None,
    model: str | Path | None = None,
    overrides: Sequence[str] = (),
) -> "StudentTrainingMetrics | None":
    """Train a student on dialogues, pairs or tasks, or resume. Only the first rank returns metrics."""
    from loops import preflight
    from loops.student.training_data import TrainingData
    from loops.teaching import as_pair, train_and_promote
    from toolchat.models.client import ModelClient
    from toolchat.records import Pair, Reject

    settings, file, work = _prepare_training(data, Path(out), config, overrides)
    assert settings.student and settings.student.train
    train, catalogue, reward_model = settings.student.train, configured_tools(settings), None
    if train.reward_model_weight:
        if not (named := model or (data if is_run(data) else None)):
            cause = f"it is `{train.reward}`, and no reward model is named"
            raise InputError("student.train.reward", cause, "Name one as --model.")
        reward_model = reward_model_folder(named)
    # A run has checked its own data for overlaps.
    evaluation_sources = [] if is_run(data) else settings.evaluation_sources
    if train.episodes:
        training_data = TrainingData(
            simulation=replace(open_simulation(data, overrides), settings=settings.environment)
        )
    elif train.method == "dpo":
        preferences, rejects = read_pairs(file, for_training=True, evaluation_sources=evaluation_sources)
        pairs = [as_pair(preference, settings.rules) for preference in preferences]
        print_rejects([*rejects, *(pair for pair in pairs if isinstance(pair, Reject))])
        training_data = TrainingData([], [pair for pair in pairs if isinstance(pair, Pair)])
    else:
        dialogues = read_labelled_dialogues(file, "train", catalogue, settings)
        if (
            is_run(data)
            and (on_policy := Path(file).with_name("on_policy.jsonl")).is_file()
            and on_policy.stat().st_size
        ):
            dialogues += read_labelled_dialogues(on_policy, "train", catalogue, settings)
        dialogues, rejects = without_overlaps(
            dialogues, lambda dialogue: dialogue.messages, evaluation_sources
        )
        print_rejects(rejects)
        training_data = TrainingData(dialogues, [])
    held_out = None if train.episodes else settings.held_out.validation_file
    validation = read_labelled_dialogues(held_out, "validation", catalogue, settings) if held_out else []
    preflight.check_role("student", settings.student)
    if train.episodes and settings.environment.voice:
        preflight.check_role("environment.voice", settings.environment.voice)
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
        # The job's copy of a config has the overrides in it.
        str((RunFolder(work).config if _is_config(data) and not config else Path(data)).resolve()),
        *([f"--model={reward_model_folder(model).resolve()}"] if model else []),
    ]
    return submission.submit_teaching(
        settings, arguments, Path(out), RunFolder(work), load_site(site), is_dry_run=dry_run
    )


def _prepare_training(
    data: str | Path, out: Path, config: str | Path | None, overrides: Sequence[str]
) -> tuple["Config", str | Path, Path]:
    """Return the checked config, the file to train on, and the work folder for `teach`.

    A run supplies its own config and validation set.
    """
    from loops.exports import export_edits
    from loops.run.folder import RunFolder
    from loops.settings.student import StudentSettings, TrainSettings
    from loops.student.serving import MANIFEST

    if run := RunFolder(Path(data)) if is_run(data) else None:
        export_edits(*open_run(data))
    settings = load_command_config(
        config or (run.config if run else data if _is_config(data) else None), overrides
    )
    student = settings.student or StudentSettings()
    if student.base_url or student.distilabel:
        raise InputError("student", "a model behind a server cannot be trained", "Name a Hub id or a folder.")
    train_settings, held_out = student.train or TrainSettings(), settings.held_out
    if _is_config(data) and not train_settings.episodes:
        raise InputError(
            data, "a config has tasks, and no dialogues", "Set student.train.episodes=true, or name a run."
        )
    if train_settings.episodes and Path(data).is_file() and not _is_config(data):
        raise InputError(data, "episodes need tasks, and this file has none", "Name a run or a config.")
    kind: Literal["dialogues", "pairs"] = "pairs" if train_settings.method == "dpo" else "dialogues"
    file = data if train_settings.episodes else training_source(data, kind)
    if run:
        exported = str(run.data.resolve() / "validation_dialogues.jsonl")
        held_out = held_out.model_copy(update={"validation_file": held_out.validation_file or exported})
    changes = {"student": student.model_copy(update={"train": train_settings}), "held_out": held_out}
    work = check_model_folder(out, MANIFEST, [data, config, student.model, *configured_files(settings)])
    return settings.model_copy(update=changes), file, work


def _is_config(data: str | Path) -> bool:
    return Path(data).suffix.lower() in (".yaml", ".yml")
