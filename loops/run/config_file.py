"""A config from its YAML file and `--set` overrides, with errors that name the key."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from loops.run.config import Config
from loops.run.folder import RunFolder
from loops.run.migrations import migrate_config
from loops.run.secret_settings import private_values, with_secrets
from retrieval.catalogue.sources import is_live, with_absolute_paths
from toolchat.errors import InputError
from toolchat.formats.dialogues.sources import is_hub_id
from toolchat.formats.documents import parse_yaml
from toolchat.formats.settings import explain_invalid_setting, read_mapping
from toolchat.records import Json

NO_TOOLS = os.devnull
"""The catalogue of a config that needs none."""

_PATH_KEYS = (
    "overlay",
    "policy",
    "world",
    "start_from",
    "logs",
    "held_out.validation_file",
    "held_out.test_file",
)
_DIALOGUE_KEYS = ("seed_dialogues", "verify.decontaminate", "execution.replay")
_MODEL_KEYS = (
    "embedder",
    "writer.model",
    "student.model",
    "judge.model",
    "teacher.model",
    "execution.model.model",
    "environment.voice.model",
    "grading.entailment_model",
    "reward.backbone",
    "critic.model",
    "privacy.names_model",
)


def load_config(path: Path | None, overrides: Sequence[str] = (), *, needs_tools: bool = True) -> Config:
    """Return the validated config from a YAML file and `KEY=VALUE` overrides.

    A relative path starts at the file's folder, or, in an override, at the working directory.
    """
    document = ({} if needs_tools else {"tools": NO_TOOLS}) | (read_config_file(path) if path else {})
    if path and private_values(document) and not document.get("secrets_from"):
        document["secrets_from"] = path.name
    overridden = [_apply_override(override, document) for override in overrides]

    def is_overridden(key: str) -> bool:
        """Whether an override sets this key, a section above it or a key below it."""
        return any(
            f"{key}.".startswith(f"{prefix}.") or prefix.startswith(f"{key}.") for prefix in overridden
        )

    try:
        settings = Config.model_validate(document).model_dump()
    except ValidationError as error:
        key, cause, remedy = explain_invalid_setting(Config, error)
        raise InputError("--set" if is_overridden(key) else path, cause, remedy) from None

    def base(key: str) -> Path:
        """Return the folder that a relative path under this key starts at."""
        return Path.cwd() if is_overridden(key) or not path else path.parent

    _make_paths_absolute(settings, base)
    if settings["secrets_from"]:
        # Links are not followed, since the paths in that config start beside its name.
        origin = (base("secrets_from") / Path(settings["secrets_from"]).expanduser()).absolute()
        settings["secrets_from"] = str(origin)
    return Config.model_validate(with_secrets(settings))


def read_config_file(path: Path) -> Json:
    """Return a config file's settings, with old keys migrated if it is the copy that a run has saved."""
    folder, settings = RunFolder(path.parent), read_mapping(path)
    return migrate_config(settings) if path == folder.config and folder.summary.exists() else settings


def _make_paths_absolute(settings: Json, base: Callable[[str], Path]) -> None:
    """Make each path in the settings absolute, from the folder that `base` gives for its key."""

    def anchor(key: str, name: str) -> Path:
        return (base(key) / Path(name).expanduser()).resolve()

    settings["tools"] = [with_absolute_paths(source, base("tools")) for source in settings["tools"]]
    for key, section, leaf in _locate_keys(_PATH_KEYS, settings):
        section[leaf] = section[leaf] and str(anchor(key, section[leaf]))
    for key, section, leaf in _locate_keys(["execution.live"], settings):
        section[leaf] = [
            with_absolute_paths(source, base(key)) if is_live(source) else source for source in section[leaf]
        ]
    for key, section, leaf in _locate_keys(_DIALOGUE_KEYS, settings):
        section[leaf] = [
            source if is_hub_id(source, base(key)) else str(anchor(key, source)) for source in section[leaf]
        ]
    students = (("extra_students", student, "model") for student in settings["extra_students"])
    for key, section, leaf in (*students, *_locate_keys(_MODEL_KEYS, settings)):
        if section[leaf] and not section.get("base_url") and anchor(key, section[leaf]).is_dir():
            section[leaf] = str(anchor(key, section[leaf]))


def _locate_keys(keys: Iterable[str], settings: Json) -> Iterator[tuple[str, Json, str]]:
    """Yield each dotted key with the section that holds it and its name there, unless that is off."""
    for key in keys:
        *parents, leaf = key.split(".")
        section = settings
        for parent in parents:
            section = section[parent]
        if section:
            yield key, section, leaf


def _apply_override(override: str, document: Json) -> str:
    """Set one `KEY=VALUE` in the document, and return the key."""
    key, equals, text = override.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set {override}", "this is not KEY=VALUE", "Write it like --set rounds=3.")
    *parents, leaf = key.strip().split(".")
    section = document
    for parent in parents:
        if section.get(parent) is None:
            section[parent] = {}
        section = section[parent]
        if not isinstance(section, dict):
            raise InputError(f"--set {key}", f"{parent} has no keys of its own", f"Set {parent} as a whole.")
    section[leaf] = parse_yaml(text, f"--set {key}")
    return key.strip()
