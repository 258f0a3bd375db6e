"""The settings that may hold a secret: left out where a config is stored, and read again where it is used."""

import json
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from retrieval.catalogue.sources import MCP_PREFIX, describe, is_live, with_absolute_paths
from toolchat.errors import InputError
from toolchat.formats.settings import read_mapping
from toolchat.records import Json
from toolchat.secrets import finding
from toolchat.secrets.placeholders import VARIABLE, has_placeholder, placeholder_for
from toolchat.secrets.redaction import MASK

_OPTIONS = ("extra_body", "init", "generate")
"""Mappings that go to someone else's code as they are."""
_ADDRESSES = ("tools", "live", "base_url")
"""Commands and URLs."""
_REST = "withheld"
"""The entry of a mapping that stands for all those that were left out."""
_MAX_SAVED_NUMBER = 100_000


class _SensitiveValue(NamedTuple):
    """One value that may hold a secret."""

    key: str
    value: Any
    section: Json


def without_secrets(settings: Json) -> Json:
    """Return settings with a placeholder for each value that may be secret. A placeholder stays as it is."""
    return _map_sensitive_values(settings, lambda entry: value_without_secret(entry.value))


def private_values(settings: Json) -> Json:
    """Return the values that `without_secrets` would replace, by their dotted keys."""
    return {
        entry.key: entry.value
        for entry in _sensitive_values(settings)
        if value_without_secret(entry.value) != entry.value
    }


def credentials_in(settings: Json) -> set[str]:
    """Return the keys and passwords that can be recognised in these settings."""
    return {secret for value in private_values(settings).values() for secret in _credentials(value)}


def secrets_environment(settings: Json) -> dict[str, str]:
    """Return the environment in which a worker or a job finds what its saved config lacks."""
    values = private_values(settings)
    return {VARIABLE: json.dumps(values)} if values else {}


def with_secrets(settings: Json) -> Json:
    """Return settings with the real values from the environment, or else from `secrets_from`.

    A placeholder that neither fits stays, since most commands need none of these values."""
    if not has_placeholder(settings):
        return settings
    handed, stated = (
        json.loads(os.environ.get(VARIABLE) or "{}"),
        _sensitive_values_in_file(settings["secrets_from"]),
    )

    def restore(entry: _SensitiveValue) -> Any:
        """Return the real value for a placeholder, or the placeholder if none fits."""
        own = stated.get(entry.key)
        candidates = [handed.get(entry.key), own.value if own and _is_for_same_provider(own, entry) else None]
        if isinstance(entry.value, dict):  # `--set` may have given it again, entry by entry.
            candidates.append({name: option for name, option in entry.value.items() if name != _REST})
        return next(
            filter(None, (_fill_placeholder(entry.value, value) for value in candidates if value)),
            entry.value,
        )

    return _map_sensitive_values(
        settings, lambda entry: restore(entry) if has_placeholder(entry.value) else entry.value
    )


def value_without_secret(value: Any) -> Any:
    """Return a mapping of options, a command or a URL as it may be stored."""
    if has_placeholder(value) and (isinstance(value, str) or list(_private_entries(value)) == [_REST]):
        return value
    if isinstance(value, dict):
        private = _private_entries(value)
        saved = {name: option for name, option in value.items() if name not in private}
        return saved | {_REST: placeholder_for(private, _credentials(private))} if private else value
    if not is_live(value):
        return value
    shown = describe(value)
    if value.removeprefix(MCP_PREFIX).strip().startswith(("http://", "https://")):
        is_whole = shown.removeprefix(MCP_PREFIX) == value.removeprefix(MCP_PREFIX).strip()
        return value if is_whole else f"{shown}#{placeholder_for(value, _credentials(value))}"
    if not shown.endswith(MASK):
        return value
    return shown.removesuffix(MASK) + placeholder_for(_command_words(value), _credentials(value))


def _private_entries(options: Json) -> Json:
    """Return the options that may be secret, and so are not saved."""
    return {name: option for name, option in options.items() if not _may_be_saved(name, option)}


def _may_be_saved(name: str, option: Any) -> bool:
    """Return whether an option has only switches and small numbers, as `{top_k: 20}` does."""
    if not finding.is_plain(name) or finding.may_name_credential(name):
        return False
    if isinstance(option, dict):
        return all(_may_be_saved(*entry) for entry in option.items())
    return option is None or (isinstance(option, int | float) and abs(option) < _MAX_SAVED_NUMBER)


def _credentials(value: Any) -> Iterator[str]:
    return finding.in_fields(value) if isinstance(value, dict) else finding.in_command(_command_words(value))


def _command_words(source: str) -> list[str]:
    """Return a command split into words as a shell would, or at spaces if it cannot be."""
    try:
        return shlex.split(source.removeprefix(MCP_PREFIX))
    except ValueError:
        return source.split()


def _fill_placeholder(saved: Any, real: Any) -> Any:
    """Return a saved value with its placeholder filled in, or None if that stands for something else."""
    if isinstance(saved, dict) and isinstance(real, dict):
        overridden = {name: option for name, option in saved.items() if name != _REST}
        fits = value_without_secret(real).get(_REST) == saved.get(_REST)
        return _merge_options(_private_entries(real), overridden) if fits else None
    return real if value_without_secret(real) == saved else None


def _merge_options(options: Json, overridden: Json) -> Json:
    """Return options with overrides merged in at any depth, as `--set` may reach into an entry."""
    shared = (
        name for name in options if isinstance(options[name], dict) and isinstance(overridden.get(name), dict)
    )
    return options | overridden | {name: _merge_options(options[name], overridden[name]) for name in shared}


def _is_for_same_provider(own: _SensitiveValue, saved: _SensitiveValue) -> bool:
    """Whether the user's config still names the saved server or model, so its key may go there."""
    is_same_server = own.section.get("base_url") in (None, saved.section.get("base_url"))
    return is_same_server or own.section.get("model") == saved.section.get("model")


def _sensitive_values_in_file(name: str | None) -> dict[str, _SensitiveValue]:
    """Return a config file's values that may hold a secret, as `load_config` would give them.

    The file may be valid only with its overrides, so it is not validated.
    """
    if not (name and (path := Path(name)).is_file()):
        return {}

    def as_loaded(entry: _SensitiveValue) -> Any:
        """Return a value from the file as loading would normalise it."""
        if isinstance(entry.value, dict):
            return entry.value
        return (
            entry.value.rstrip("/")
            if ".base_url." in entry.key
            else with_absolute_paths(entry.value, path.parent)
        )

    with suppress(InputError):
        return {
            entry.key: entry
            for entry in _sensitive_values(_map_sensitive_values(read_mapping(path), as_loaded))
        }
    return {}


def _sensitive_values(settings: Json) -> list[_SensitiveValue]:
    found: list[_SensitiveValue] = []
    _map_sensitive_values(settings, found.append)
    return found


def _map_sensitive_values(section: Json, change: Callable[[_SensitiveValue], Any], above: str = "") -> Json:
    """Return a copy of a section, in which each value that may hold a secret is changed."""

    def child(key: str, value: Any, name: str) -> Any:
        """Return one entry of the section, with `change` applied to whatever in it may hold a secret."""
        if isinstance(value, dict):
            return (
                change(_SensitiveValue(key, value, section))
                if name in _OPTIONS
                else _map_sensitive_values(value, change, f"{key}.")
            )
        if isinstance(value, list):
            return [child(f"{key}.{number}", item, name) for number, item in enumerate(value)]
        if name in _ADDRESSES and isinstance(value, str):
            # One may be named without a list around it.
            return change(_SensitiveValue(key if key[-1].isdecimal() else f"{key}.0", value, section))
        return value

    return {name: child(above + name, value, name.rpartition(".")[2]) for name, value in section.items()}
