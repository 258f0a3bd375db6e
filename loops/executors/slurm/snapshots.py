"""All that a run would fetch, fetched beforehand, for nodes that have no network."""

from collections.abc import Container

from loops.config import Config
from loops.executors.slurm.site import Serve
from reward.grading.settings import GradingSettings
from toolchat.errors import InputError
from toolchat.formats.dialogues.sources import dialogue_files, is_hub_id
from toolchat.models.availability import fetch_model
from toolchat.models.chat import ModelSettings
from toolchat.progress import console


def fetch_models(config: Config, served: Container[ModelSettings]) -> None:
    """Those that jobs load in process."""
    fetch_model(config.reward.backbone, "reward.backbone")
    for key, role in config.roles.items():
        if not (role.base_url or role.distilabel or role in served):
            fetch_model(role.model, f"{key}.model")
    fetch_graders(config)


def fetch_graders(config: Config) -> None:
    """Those that a student's exam may need."""
    fetch_model(config.embedder, "embedder")
    if name := config.grading.entailment_model:
        try:
            fetch_model(name, "grading.entailment_model")
        except InputError as error:
            if name != GradingSettings().entailment_model:
                raise
            console.print(f"{error} Until then, composed text that differs is undecided.")


def fetch_served_model(model: str, serve: Serve) -> None:
    """Offline, vLLM asks for the whole repository. A command that does not name the model brings its own."""
    if any("{model}" in word for word in serve.command):
        fetch_model(model, "writer.model", is_whole=True)


def fetch_datasets(config: Config) -> None:
    for source in filter(
        is_hub_id, [*config.seed_dialogues, *config.verify.decontaminate, *config.execution.replay]
    ):
        dialogue_files(source)
