"""A config from its YAML file and `--set` overrides, with errors that name the key."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from loops.config import Config
from toolchat.errors import InputError
from toolchat.formats.documents import parse_yaml, read_text
from toolchat.records import Json

_MODEL_KEYS = ("embedder", "writer.model", "student.model", "reward.backbone")


def load_config(path: Path, overrides: Sequence[str] = ()) -> Config:
    """A relative path starts at the file's folder, or, in an override, at the working directory."""
    document = parse_yaml(read_text(path), path) or {}
    if not isinstance(document, dict):
        raise InputError(path, "this is not a mapping of settings", "`toolhone init` writes one that runs.")
    overridden = [_apply(override, document) for override in overrides]

    def is_overridden(key: str) -> bool:
        return any(
            f"{key}.".startswith(f"{prefix}.") or prefix.startswith(f"{key}.") for prefix in overridden
        )

    def anchor(key: str, name: str) -> Path:
        return ((Path.cwd() if is_overridden(key) else path.parent) / Path(name).expanduser()).resolve()

    try:
        settings = Config.model_validate(document).model_dump()
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and is the better thing to report.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        key = ".".join(str(part) for part in first["loc"] if part != "[key]")
        raise InputError("--set" if is_overridden(key) else path, *_explain(key, first)) from None

    settings["tools"] = [str(anchor("tools", name)) for name in settings["tools"]]
    for key in _MODEL_KEYS:
        parent, _, leaf = key.rpartition(".")
        section = settings[parent] if parent else settings
        if section and not section.get("base_url") and anchor(key, section[leaf]).is_dir():
            section[leaf] = str(anchor(key, section[leaf]))
    return Config.model_validate(settings)


def _apply(override: str, document: Json) -> str:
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


def _explain(key: str, error: ErrorDetails) -> tuple[str, str]:
    if error["type"] == "extra_forbidden":
        known = _keys_of(error["loc"][:-1])
        nearest = get_close_matches(str(error["loc"][-1]), known, n=1)
        remedy = f"Did you mean {nearest[0]}?" if nearest else f"The keys here are {', '.join(known)}."
        return f"{key} is not a setting", remedy
    if error["type"] == "missing":
        return f"{key} is missing", "Add it; `toolhone init` writes an example."
    rule = error["msg"].partition("should ")[2] or error["msg"]
    if error["type"] == "model_type":
        rule = "be a section of its own, such as {model: NAME}"
    # A refused address may hold a key.
    value = "not usable" if key.endswith("base_url") else f"{error['input']!r:.60}"
    return f"{key} is {value}", f"It should {rule}."


def _keys_of(section: Sequence[Any]) -> list[str]:
    model: type[BaseModel] = Config
    for name in section:
        annotation: Any = model.model_fields[name].annotation
        model = (get_args(annotation) or [annotation])[0]
    return list(model.model_fields)
