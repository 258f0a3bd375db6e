"""Every change to the run folder's format. A folder of any earlier format is migrated as it is read.

Reading changes nothing on disk, and no shard is ever moved or rewritten. A run that resumes stores each
migrated marker, with its own version, so a kill at any point leaves a folder that opens.
"""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from loops.run.config import Config
from loops.run.files import file_digest, file_digests
from loops.run.fingerprint import data_settings, flatten_settings
from loops.run.integrity import holds_weights, is_well_formed
from loops.run.secret_settings import private_values, without_secrets
from toolchat.records import Json

_UNKNOWN_DIGEST = ""
_NEW_DEFAULTS = ("plan.nested", "writer.values")
"""These have other defaults than in format 1. They are dropped from its markers, so that its runs resume."""
_FIRST_DEFAULTS = {
    "writer.model": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "reward.backbone": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "reward.learning_rate": 1e-4,
}
"""So is each of these, if it was that format's default."""


@dataclass(frozen=True)
class Migration:
    """What changed between the format before `version`, and `version`. An old name is never used again."""

    version: int
    stages: Mapping[str, str] = field(default_factory=dict)
    """New names, by old ones."""
    outputs: Mapping[str, str] = field(default_factory=dict)
    """The same, for tables and artefacts."""
    config_keys: Mapping[str, str | None] = field(default_factory=dict)
    """The same, for dotted config keys. None drops one."""
    marker: Callable[[Json, Path, Config | None], Json] = lambda marker, *_: marker
    """Any other change to a marker, given its stage's folder and, if the run is resumed, the config."""


def migrate_marker(marker: Json, stage_folder: Path, config: Config | None = None) -> Json:
    """Return a stored marker in today's format. Its settings can be compared only if `config` is given."""
    for migration in _migrations_after(marker):
        settings = _flatten_sections(_rename_keys(_nest_sections(marker["settings"]), migration))
        marker = marker | {"format_version": migration.version, "settings": settings}
        marker = migration.marker(marker, stage_folder, config)
    return marker


def migrate_summary(summary: Json) -> Json:
    for migration in _migrations_after(summary):
        summary = deepcopy(summary) | {"format_version": migration.version}
        for record in (summary["setup"], *summary["rounds"]):
            for key in ("counts", "seconds"):
                record[key] = {migration.stages.get(name, name): value for name, value in record[key].items()}
    return summary


def migrate_config(settings: Json) -> Json:
    """Return a run's saved config with today's keys."""
    for migration in MIGRATIONS:
        settings = _rename_keys(settings, migration)
    return settings


def is_from_later_version(stored: Json) -> bool:
    """Whether a marker or a summary has a format that this toolhone does not know."""
    return bool(stored["format_version"] > MIGRATIONS[-1].version)


def stage_path(round_folder: Path, stage: str) -> Path:
    """Return a stage's folder, under an old name if that is how it was stored."""
    old_names = _old_names(stage, lambda migration: migration.stages)
    return next(filter(Path.exists, (round_folder / name for name in old_names)), round_folder / stage)


def output_path(name: str, path_of: Callable[[str], Path]) -> Path:
    """Return the path of a table's file or of an artefact, under an old name if that is how it was stored."""
    old_names = _old_names(name, lambda migration: migration.outputs)
    return next(filter(Path.exists, map(path_of, old_names)), path_of(name))


def _migrations_after(stored: Json) -> list[Migration]:
    """Return the migrations that a marker or a summary has not had yet."""
    return [migration for migration in MIGRATIONS if migration.version > stored["format_version"]]


def _old_names(name: str, renames_of: Callable[[Migration], Mapping[str, str]]) -> Iterator[str]:
    """Yield the names that earlier formats had for this one, latest first."""
    for migration in reversed(MIGRATIONS):
        for old, new in renames_of(migration).items():
            if new == name:
                yield (name := old)


def _rename_keys(settings: Json, migration: Migration) -> Json:
    """Return a copy of nested settings with a migration's config keys moved or dropped."""
    settings = deepcopy(settings)
    for old, new in migration.config_keys.items():
        *parents, leaf = old.split(".")
        section = settings
        for parent in parents:
            section = section.get(parent) or {}
        if leaf not in section:
            continue
        value, section = section.pop(leaf), settings
        if new:
            *parents, leaf = new.split(".")
            for parent in parents:
                section = section.setdefault(parent, {})
            section[leaf] = value
    return settings


def _nest_sections(settings: Json) -> Json:
    """Return a marker's `section.key` settings as nested mappings."""
    nested: Json = {}
    for key, value in settings.items():
        section, _, name = key.partition(".")
        nested[section] = nested.get(section, {}) | {name: value} if name else value
    return nested


def _flatten_sections(settings: Json) -> Json:
    """Return nested settings by `section.key`, as a marker holds them."""
    flat: Json = {}
    for key, value in settings.items():
        is_section = isinstance(value, dict)
        flat |= {f"{key}.{name}": inner for name, inner in value.items()} if is_section else {key: value}
    return flat


def _marker_to_format_2(marker: Json, stage_folder: Path, config: Config | None) -> Json:
    """Return a marker of format 1 with typed metrics, with its files' digests, and without secrets."""
    metrics = {name: value for name, value in marker["facts"].items() if name != "validation"}
    if "standing" in metrics:
        metrics["validation"] = metrics.pop("standing")
    return {name: value for name, value in marker.items() if name != "facts"} | {
        "metrics": metrics,
        "settings": _scrub_settings(marker["settings"], config),
        "digests": marker.get("digests") or dict(_digests_of_whole_files(marker, stage_folder)),
    }


def _scrub_settings(settings: Json, config: Config | None) -> Json:
    """Return format 1's settings with placeholders for secrets, also where a secret went into a hash."""
    is_default = {key: settings.get(key) == value for key, value in _FIRST_DEFAULTS.items()}
    is_default |= dict.fromkeys(_NEW_DEFAULTS, True)
    settings = without_secrets({key: value for key, value in settings.items() if not is_default.get(key)})
    hashed = settings.keys() & {"tools", "execution.live"}
    if hashed and config and private_values(config.model_dump(include={"tools", "execution"})):
        as_stored, current = flatten_settings(config), data_settings(config)
        settings |= {key: current[key] for key in hashed if settings[key] == as_stored[key]}
    return settings


def _digests_of_whole_files(marker: Json, stage_folder: Path) -> Iterator[tuple[str, str]]:
    """Yield each file's name and digest for a marker that has none, if it parses and has all its rows.

    Any other gets a digest that nothing matches, so its shard is rebuilt. So does a model, which may be the
    user's own: it then counts as a replaced one, which stands if it is whole and is never overwritten.
    """
    row_counts = {"jsonl": marker["kept"], "rejects.jsonl": sum(marker["reasons"].values())}
    for name in marker["files"]:
        path, rows = stage_folder / name, row_counts.get(name.partition(".")[2])
        is_whole = not holds_weights(path) and is_well_formed(path)
        if is_whole and (rows is None or rows == _count_lines(path, file_digest(path))):
            yield from ((str(Path(name, inner)), digest) for inner, digest in file_digests(path).items())
        else:
            yield name, _UNKNOWN_DIGEST


@cache
def _count_lines(file: Path, _digest: str) -> int:
    with file.open("rb") as lines:
        return sum(1 for _ in lines)


MIGRATIONS: tuple[Migration, ...] = (Migration(2, marker=_marker_to_format_2),)
"""In order. With a new one, raise `format_version` in `Marker` and `RunRecord`, and add to tests/stored."""
