"""All that a run would fetch, fetched beforehand, for nodes that have no network."""

from collections.abc import Container

from loops.config import Config
from reward.grading.settings import GradingSettings
from toolchat.errors import InputError
from toolchat.formats.dialogues.sources import dialogue_files, is_hub_id
from toolchat.models.availability import fetch_model
from toolchat.models.chat import ModelSettings
from toolchat.progress import console


def fetch_models(config: Config, elsewhere: Container[ModelSettings]) -> None:
    """The roles `elsewhere` have a server that brings its own weights."""
    roles = {key: role for key, role in config.roles.items() if not (role.base_url or role.distilabel)}
    models = {f"{key}.model": role.model for key, role in roles.items() if role not in elsewhere}
    for place, name in {
        "embedder": config.embedder,
        "reward.backbone": config.reward.backbone,
        **models,
    }.items():
        fetch_model(name, place)
    if name := config.grading.entailment_model or "":
        try:
            fetch_model(name, "grading.entailment_model")
        except InputError as error:
            if name != GradingSettings().entailment_model:
                raise
            console.print(f"{error} Until then, composed text that differs is undecided.")


def fetch_datasets(config: Config) -> None:
    for source in filter(
        is_hub_id, [*config.seed_dialogues, *config.verify.decontaminate, *config.execution.replay]
    ):
        dialogue_files(source)
