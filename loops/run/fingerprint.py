"""A config as the markers of finished work hold it, so that a changed setting can be refused by name."""

from collections.abc import Callable
from pathlib import Path

from loops.run.config import Config
from loops.run.files import digest, write_lines
from loops.run.folder import Marker, RunFolder, read_versioned
from loops.run.imported_text import sources_to_scrub
from loops.run.secret_settings import private_values, withheld, withheld_value
from retrieval.catalogue.sources import catalogue_files
from toolchat.formats.dialogues.sources import dialogue_files_in
from toolchat.identity import content_id
from toolchat.models.chat import ModelSettings
from toolchat.records import Json
from toolchat.settings import Settings


def data_settings(config: Config) -> Json:
    """Return each setting that can shape data, by its dotted key, and without what may be secret.

    A file counts by content, not by path. A credential does not count, so it may be replaced."""
    execution = config.execution.model_copy(update={"live": list(map(withheld_value, config.execution.live))})
    sources = {"tools": list(map(withheld_value, config.tools)), "execution": execution}
    return withheld(_flattened(config.model_copy(update=sources)))


def marked_settings(marker: Marker, config: Config) -> Json:
    """Return a marker's settings as they would be written now. Earlier versions withheld nothing."""
    settings = withheld(marker.settings)
    sources = settings.keys() & {"tools", "execution.live"}
    if sources and private_values(config.model_dump(include={"tools", "execution"})):
        earlier, current = _flattened(config), data_settings(config)
        settings |= {key: current[key] for key in sources if settings[key] == earlier[key]}
    return settings


def upgrade_markers(config: Config, folder: RunFolder) -> None:
    """Take the secrets out of the markers that an earlier version wrote."""
    for path in folder.marker_files():
        marker = read_versioned(Marker, path)
        if (settings := marked_settings(marker, config)) != marker.settings:
            write_lines(path, [marker.model_copy(update={"settings": settings}).model_dump_json(indent=1)])


def _flattened(config: Config) -> Json:
    settings: Json = {}
    for key, value in config:
        if key == "privacy" and not sources_to_scrub(config):
            continue
        if isinstance(value, ModelSettings):
            section = value.model_dump(exclude=value.TRANSPORT)
        elif isinstance(value, Settings):
            section = value.model_dump()
        else:
            settings[key] = value
            continue
        settings |= {f"{key}.{name}": each for name, each in section.items()}
    return settings | {
        "tools": content_id([_fingerprint(source, catalogue_files) for source in config.tools]),
        "extra_students": [each.model_dump(exclude=each.TRANSPORT) for each in config.extra_students],
        "execution.model": (player := config.execution.model) and player.model_dump(exclude=player.TRANSPORT),
        "execution.live": content_id(config.execution.live),
        "execution.replay": [_fingerprint(source, dialogue_files_in) for source in config.execution.replay],
        "verify.decontaminate": [
            _fingerprint(source, dialogue_files_in) for source in config.verify.decontaminate
        ],
        "overlay": config.overlay and digest([Path(config.overlay)]),
        "policy": config.policy and content_id(config.loaded_policy),
        "logs": config.logs and digest([Path(config.logs, "logs.jsonl")]),
        **{
            f"held_out.{split}_file": _fingerprint(path, dialogue_files_in)
            for split, path in config.held_out.files.items()
        },
        "seed_dialogues": [_fingerprint(source, dialogue_files_in) for source in config.seed_dialogues],
    }


def _fingerprint(source: str, files_in: Callable[[Path], list[Path]]) -> str:
    """A server or a Hub dataset counts by its name. The run keeps what it read there at the start."""
    path = Path(source)
    if not path.is_absolute():
        return content_id(source)
    return digest(files_in(path) if path.is_dir() else [path])
