"""A config as the markers of finished work hold it, so that a changed setting can be refused by name."""

from collections.abc import Callable
from pathlib import Path

from loops.run.config import Config
from loops.run.files import digest
from loops.run.secret_settings import value_without_secret, without_secrets
from retrieval.catalogue.sources import catalogue_files
from synth.world.paths import world_paths
from toolchat.formats.dialogues.sources import dialogue_files_in
from toolchat.identity import content_id
from toolchat.models.chat import ModelSettings
from toolchat.records import Json
from toolchat.settings import Settings


def data_settings(config: Config) -> Json:
    """Return each setting that can shape data, by its dotted key, and without what may be secret.

    A file counts by content, not by path. A credential does not count, so it may be replaced."""
    execution = config.execution.model_copy(
        update={"live": list(map(value_without_secret, config.execution.live))}
    )
    sources = {"tools": list(map(value_without_secret, config.tools)), "execution": execution}
    return without_secrets(flatten_settings(config.model_copy(update=sources)))


def flatten_settings(config: Config) -> Json:
    """Return the settings by `section.key`, with digests for files, and without those of transport."""
    settings: Json = {}
    for key, value in config:
        if key == "privacy" and not config.sources_to_scrub:
            continue
        if isinstance(value, ModelSettings):
            section = value.model_dump(exclude=value.TRANSPORT)
        elif isinstance(value, Settings):
            section = value.model_dump()
        else:
            settings[key] = value
            continue
        settings |= {f"{key}.{name}": setting for name, setting in section.items()}
    return settings | {
        "tools": content_id([_source_digest(source, catalogue_files) for source in config.tools]),
        "extra_students": [role.model_dump(exclude=role.TRANSPORT) for role in config.extra_students],
        "execution.model": (tool_model := config.execution.model)
        and tool_model.model_dump(exclude=tool_model.TRANSPORT),
        "environment.voice": (voice := config.environment.voice)
        and voice.model_dump(exclude=voice.TRANSPORT),
        "execution.live": content_id(config.execution.live),
        "execution.replay": [_source_digest(source, dialogue_files_in) for source in config.execution.replay],
        "verify.decontaminate": [
            _source_digest(source, dialogue_files_in) for source in config.verify.decontaminate
        ],
        "overlay": config.overlay and digest([Path(config.overlay)]),
        "policy": config.policy and content_id(config.loaded_policy),
        "world": config.world and digest(world_paths(Path(config.world))),
        "start_from": config.start_from
        and digest(sorted(Path(config.start_from).glob("setup/index/*.jsonl"))),
        "logs": config.logs and digest([Path(config.logs, "logs.jsonl")]),
        **{
            f"held_out.{split}_file": _source_digest(path, dialogue_files_in)
            for split, path in config.held_out.files.items()
        },
        "seed_dialogues": [_source_digest(source, dialogue_files_in) for source in config.seed_dialogues],
    }


def _source_digest(source: str, files_in: Callable[[Path], list[Path]]) -> str:
    """Return a digest of a local source's files, or of the name of a server or a Hub dataset."""
    path = Path(source)
    if not path.is_absolute():
        return content_id(source)
    return digest(files_in(path) if path.is_dir() else [path])
