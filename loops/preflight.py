"""Everything that can be found wrong before any work, cheapest first."""

from collections import defaultdict
from collections.abc import Container, Sequence
from pathlib import Path

from loops.logs.folder import LabelFolder
from loops.logs.records import LabelSummary
from loops.review.server import ArgillaServer
from loops.run.config import Config
from loops.run.fingerprint import data_settings
from loops.run.folder import SETUP, RunFolder, read_marker, read_versioned
from loops.run.imported_text import names_model_of
from loops.run.tables import TOOLS
from loops.stages.index import read_configured_catalogue
from retrieval.catalogue.reading import Catalogue
from reward.grading.meaning import check_entailment_model
from reward.grading.settings import GradingSettings
from reward.model.settings import deepspeed_is_installed
from synth.world.folder import read_unchecked
from toolchat.errors import InputError
from toolchat.formats.dialogues.reading import DialogueRow
from toolchat.formats.dialogues.sources import evaluation_entries, read_dialogues
from toolchat.models.availability import check_chat_model, check_model
from toolchat.models.chat import ModelSettings
from toolchat.models.client import check_price
from toolchat.privacy.settings import PrivacySettings
from toolchat.progress import console, first_few, show_notes
from toolchat.records import Note, Tool

MIN_TOOLS_TO_SPLIT = 5
"""One for validation, one for the test, and enough left to be each other's distractors."""
_NAMES_SHOWN = 30
_MAY_CHANGE = {"execution.allow", "writer.wordings"}
"""These hold for the work that is left. A permission can be given or taken back at any time."""
_BY_CONTENT = {
    "tools": "a catalogue",
    "overlay": "an overlay",
    "policy": "a policy",
    "world": "a world",
    "start_from": "a run",
    "logs": "a set of labels",
    **dict.fromkeys(
        ("seed_dialogues", "held_out.validation_file", "held_out.test_file"), "a set of dialogues"
    ),
}


def check_sources(config: Config) -> Catalogue:
    """Return the catalogue, or raise if it or another source of data cannot be used."""
    catalogue = read_configured_catalogue(config)
    count = len(catalogue.tools)
    if config.world:
        read_unchecked(Path(config.world))
    if config.start_from:
        RunFolder(Path(config.start_from)).read_summary()
    if config.logs:
        LabelFolder(Path(config.logs)).check_finished()
        check_logs_are_scrubbed(config.logs, config.privacy)
    if config.split == "tools" and count < MIN_TOOLS_TO_SPLIT and not config.grow:
        cause = f"holding tools out takes {MIN_TOOLS_TO_SPLIT} or more, and there are {count}"
        raise InputError("tools", cause, "Add tools, or set split: conversations.")
    if config.split == "tools" and config.logs:
        cause = "logs use every tool, and `tools` holds some out of training"
        raise InputError("split", cause, "Set split: conversations.")
    if unknown := set(config.execution.allow) - {tool.name for tool in catalogue.tools}:
        raise InputError(
            "execution.allow", f"{min(unknown)} is not a tool", "`toolhone tools import` shows the names."
        )
    if config.grow and not config.writer:
        raise InputError("grow", "new tools are the writer's work, and there is none", "Set writer.")
    for source in (*config.seed_dialogues, *config.held_out.files.values()):
        # A source with no dialogue in it is refused when its last row has been tried.
        next(entry for entry in read_dialogues(source) if isinstance(entry, DialogueRow))
    for source in config.verify.decontaminate:
        next(evaluation_entries([source]))
    recordings = (entry for source in config.execution.replay for entry in read_dialogues(source))
    show_notes([*catalogue.notes, *(entry for entry in recordings if isinstance(entry, Note))])
    return catalogue


def check_logs_are_scrubbed(logs: str, privacy: PrivacySettings | None) -> None:
    """Refuse labels that were made without `privacy`, in a run that has it on."""
    summary = read_versioned(LabelSummary, LabelFolder(Path(logs)).summary)
    if privacy and not privacy.is_public(logs) and not summary.is_scrubbed:
        cause = "these logs were labelled under `privacy: null`, so they keep their personal data"
        raise InputError(logs, cause, "Label them again with `privacy` on, or name them in privacy.public.")


def check_unchanged(config: Config, folder: RunFolder) -> None:
    """Raise if a setting or a source differs from the one that finished shards were made with."""
    markers = [read_marker(path, config) for path in folder.marker_files()]
    current = data_settings(config) if markers else {}
    remedy = "Put it back, or use a new --out."
    for marker in markers:
        for key, before in marker.settings.items():
            if key in _MAY_CHANGE or (key in current and current[key] == before):
                continue
            if key == "dialogues" and current[key] > before:
                continue
            if key in _BY_CONTENT:
                raise InputError(
                    folder.root, f"{key} names {_BY_CONTENT[key]} that differs from this run's", remedy
                )
            if key not in current:
                change = "off" if "." in key else "on"
                raise InputError(folder.root, f"{key.split('.')[0]} has been turned {change}", remedy)
            cause = f"{key} is {current[key]!r:.60}, but finished data was made with {before!r:.60}"
            raise InputError(folder.root, cause, remedy)


def check_models(config: Config, served: Container[ModelSettings] = (), *, run_here: bool = True) -> None:
    """Raise if a model cannot be reached, loaded or priced. The `served` ones are not started yet."""
    if config.review.auto:
        ArgillaServer.from_environment()
    for settings in config.roles.values():
        check_price(settings, config.budget)
    if config.budget.cost is not None and not any(role.price for role in config.roles.values()):
        remedy = "Give each paid model one, such as writer.price: {input: 0.15, output: 0.6}."
        raise InputError("budget.cost", "no model has a price, so nothing would count", remedy)
    check_model(config.embedder, "embedder")
    if config.reward:
        check_model(config.reward.backbone, "reward.backbone")
    elif config.student and (train := config.student.train) and train.reward_model_weight:
        raise InputError(
            "student.train.reward", f"it is `{train.reward}`, and `reward` is null", "Change either."
        )
    if names_model := names_model_of(config):
        check_model(names_model, "privacy.names_model")
    for role, settings in config.roles.items():
        if settings not in served:
            check_role(role, settings, runs_here=run_here)
    _check_entailment(config)
    if config.student and config.student.train:
        config.student.train.check_ranks(config.student.train.ranks)
    if config.reward and config.reward.engine == "deepspeed" and not deepspeed_is_installed():
        raise InputError("reward.engine", "DeepSpeed is not installed", "Install it, or set this to auto.")


def check_grading(config: Config) -> None:
    """Raise if the judge or the entailment model cannot be used."""
    if config.judge:
        check_price(config.judge, config.budget)
        check_role("judge", config.judge)
    _check_entailment(config)


def _check_entailment(config: Config) -> None:
    """Raise if a custom entailment model cannot be used. The default waits until it is needed."""
    if (name := config.grading.entailment_model) and name != GradingSettings().entailment_model:
        check_entailment_model(name)


def check_role(role: str, settings: ModelSettings, *, runs_here: bool = True) -> None:
    """Raise if the language model in this role, such as `writer`, cannot be reached or loaded."""
    key = "distilabel" if settings.distilabel else "base_url" if settings.base_url else "model"
    check_chat_model(settings, f"{role}.{key}", runs_here=runs_here)


def check_live_tools(config: Config, folder: RunFolder) -> None:
    """Refuse a permission that could reach the wrong tool, and name the tools that are simulated instead."""
    if not config.execution.live:
        return
    tools = list(folder.table(SETUP, TOOLS)) or read_configured_catalogue(config).tools
    if not set(config.tools) <= set(config.execution.live):
        _check_shared_source_names(tools, config)
    if simulated := [tool.name for tool in tools if not config.execution.permits(tool)]:
        names = first_few(simulated, _NAMES_SHOWN)
        console.print(
            f"These tools are simulated instead of run, since they are not declared read-only: {names}. "
            "To run one for real, name it in execution.allow. Before a new run, you can also declare a read "
            "with MCP's readOnlyHint, or with `risk: read` in the overlay."
        )


def _check_shared_source_names(tools: Sequence[Tool], config: Config) -> None:
    """Raise if a permitted and a forbidden live tool have the same name at their sources."""
    namesakes: dict[str, dict[bool, str]] = defaultdict(dict)
    for tool in tools:
        namesakes[tool.source_name][config.execution.permits(tool)] = tool.name
    for name, by_permission in namesakes.items():
        if len(by_permission) > 1:
            permitted, other = by_permission[True], by_permission[False]
            cause = f"{permitted} may run and {other} may not, but their sources call both {name}"
            remedy = "Exclude the one that is not live in an overlay, or name both in execution.allow."
            raise InputError("execution.live", cause, remedy)
