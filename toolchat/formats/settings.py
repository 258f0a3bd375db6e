"""A YAML file of settings, and errors that name the key."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError

from toolchat.errors import InputError, did_you_mean
from toolchat.formats.documents import parse_yaml, read_text
from toolchat.records import Json
from toolchat.settings import Settings

S = TypeVar("S", bound=Settings)

_MAY_HOLD_A_KEY = re.compile(
    r"^tools(?:\.\d+)?$|\b(?:live|base_url|extra_body|distilabel|env|setup|container|srun|sbatch|command)\b"
)


def read_mapping(path: Path) -> Json:
    """Return a YAML file of settings as a dict."""
    document = parse_yaml(read_text(path), path) or {}
    if not isinstance(document, dict):
        raise InputError(path, "this is not a mapping of settings", "Write one `key: value` to a line.")
    return document


def read_settings(model: type[S], path: Path) -> S:
    """Return a YAML file as validated settings, or raise an `InputError` that names the wrong key."""
    try:
        return model.model_validate(read_mapping(path))
    except ValidationError as error:
        raise InputError(path, *explain_invalid_setting(model, error)[1:]) from None


def explain_invalid_setting(model: type[Settings], error: ValidationError) -> tuple[str, str, str]:
    """Return the dotted key that is wrong, the cause and the remedy."""
    # A misspelt key also leaves the right one missing, and is the better thing to report.
    first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
    key = ".".join(str(part) for part in first["loc"] if part != "[key]")
    if first["type"] == "extra_forbidden":
        known = _keys_of(model, first["loc"][:-1])
        remedy = did_you_mean(str(first["loc"][-1]), known) or f"The keys here are {', '.join(known)}."
        return key, f"{key} is not a setting", remedy
    if first["type"] == "missing":
        return key, f"{key} is missing", "Add it; `toolhone init` writes an example."
    rule = first["msg"].partition("should ")[2] or first["msg"]
    if first["type"] == "model_type":
        rule = f"be a section of its own, such as {{{_keys_of(model, first['loc'])[0]}: ...}}"
    given = f"{first['input']!r:.60}"
    value = "not usable" if _MAY_HOLD_A_KEY.search(key) or _MAY_HOLD_A_KEY.search(given) else given
    return key, f"{key} is {value}", f"It should {rule}."


def _keys_of(model: type[BaseModel], section: Sequence[Any]) -> list[str]:
    """Return the keys that are allowed in a nested section of the settings."""
    kind: Any = model
    for name in section:
        if isinstance(name, int):  # An item of a list.
            continue
        if get_origin(kind) is dict:
            kind = get_args(kind)[1]
        else:
            kind = kind.model_fields[name].annotation
            kind = kind if get_origin(kind) is dict else (get_args(kind) or [kind])[0]
            kind = get_args(kind)[0] if get_origin(kind) is list else kind
    return list(kind.model_fields)
