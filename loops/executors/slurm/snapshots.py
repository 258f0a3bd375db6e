"""All that a run would fetch, fetched beforehand, for nodes that have no network."""

from collections.abc import Container

from loops.executors.slurm.site import ServeResources
from loops.run.config import Config
from loops.run.imported_text import names_model_of
from reward.grading.consent.model import fetch_consent_model
from reward.grading.settings import GradingSettings
from synth.verification.readers import TOPIC_MODEL
from toolchat.errors import InputError
from toolchat.formats.dialogues.sources import dialogue_files, is_hub_id
from toolchat.models.availability import check_model, fetch_model
from toolchat.models.chat import ModelSettings
from toolchat.progress import console


def fetch_models(config: Config, served: Container[ModelSettings]) -> None:
    """Download the models that jobs load in process, once the preflight has checked them."""
    if config.reward:
        fetch_model(config.reward.backbone, "reward.backbone")
    for key, role in config.roles.items():
        if not (role.base_url or role.distilabel or role in served):
            fetch_model(role.model, f"{key}.model")
    fetch_model(config.embedder, "embedder")
    if "writer" in config.roles:
        fetch_model(TOPIC_MODEL, "writer")
    if names_model := names_model_of(config):
        fetch_model(names_model, "privacy.names_model")
    _fetch_grading_models(config)


def fetch_student(model: str, config: Config) -> None:
    """Download a student, and the models that its evaluation may need."""
    _check_and_fetch(model, "student.model")
    _check_and_fetch(config.embedder, "embedder")
    _fetch_grading_models(config)


def _fetch_grading_models(config: Config) -> None:
    """Download the entailment and consent models. If that fails for a default one, only warn."""
    if name := config.grading.entailment_model:
        try:
            _check_and_fetch(name, "grading.entailment_model")
        except InputError as error:
            if name != GradingSettings().entailment_model:
                raise
            console.print(f"{error} Until then, free text that differs is undecided.")
    try:
        fetch_consent_model()
    except InputError as error:
        console.print(f"{error} Until then, a job fails if it meets a call that needs consent.")


def fetch_served_model(model: str, serve: ServeResources) -> None:
    """Download the served model's whole repository, unless the serve command brings its own."""
    if any("{model}" in word for word in serve.command):
        _check_and_fetch(model, "writer.model", is_whole=True)


def _check_and_fetch(name: str, place: str, *, is_whole: bool = False) -> None:
    check_model(name, place)
    fetch_model(name, place, is_whole=is_whole)


def fetch_datasets(config: Config) -> None:
    for source in filter(
        is_hub_id, [*config.seed_dialogues, *config.verify.decontaminate, *config.execution.replay]
    ):
        dialogue_files(source)
