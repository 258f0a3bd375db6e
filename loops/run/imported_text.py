"""The real text that a run imports, and whether its personal data was replaced on the way in."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple, get_args

from loops.run.config import Config
from loops.run.folder import SETUP, Marker, RunFolder
from loops.run.tables import DIALOGUES, DRAFTS, SEEDS, Table
from toolchat.progress import console
from toolchat.records import Split

Treatment = Literal["scrubbed", "public", "raw"]


class ImportedSource(NamedTuple):
    role: str
    source: str
    treatment: Treatment
    split: Split | None = None
    """For an evaluation file, the only split that holds its text."""


def names_model_of(config: Config) -> str | None:
    """Return the model that finds names, if the run will load it."""
    privacy = config.privacy
    return (
        privacy.names_model if privacy and not all(map(privacy.is_public, config.sources_to_scrub)) else None
    )


def imports_of(config: Config, folder: RunFolder) -> Iterator[ImportedSource]:
    """Yield each source of real text, with what the stages that are done did to it."""

    def treatment(source: str, markers: Iterable[Marker]) -> Treatment:
        """Return whether a source was scrubbed, is public or was taken in raw, given its shards' markers."""
        if config.privacy and config.privacy.is_public(source):
            return "public"
        return "scrubbed" if config.privacy and all(map(_has_scrubbed, markers)) else "raw"

    def markers_of(table: Table[Any]) -> list[Marker]:
        rounds = range(folder.last_round_begun() + 1)
        return [marker for number in rounds for marker in folder.table(number, table).stage.markers()]

    for source in config.seed_dialogues:
        yield ImportedSource("seed dialogues", source, treatment(source, markers_of(SEEDS)))
    if config.logs:
        yield ImportedSource("labelled logs", config.logs, treatment(config.logs, ()))
    for split, source in config.held_out.files.items():
        yield ImportedSource(
            f"{split} set", source, treatment(source, folder.table(SETUP, DIALOGUES).stage.markers()), split
        )
    for source in (*config.execution.replay, *config.execution.live):
        yield ImportedSource("tool results", source, treatment(source, markers_of(DRAFTS)))


def roles_by_treatment(imports: Iterable[ImportedSource]) -> dict[str, list[str]]:
    """Return which kinds of imported text, such as seed dialogues, are scrubbed, public and raw."""
    roles: dict[str, list[str]] = {treatment: [] for treatment in get_args(Treatment)}
    for role, treatment in dict.fromkeys((found.role, found.treatment) for found in imports):
        roles[treatment].append(role)
    return roles


def has_raw_seeds(config: Config, folder: RunFolder) -> bool:
    """Return whether the run stored its seeds as they came, although its config now asks for privacy."""
    if not config.privacy or all(map(config.privacy.is_public, config.seed_dialogues)):
        return False
    return not all(map(_has_scrubbed, folder.table(SETUP, SEEDS).stage.markers()))


def warn_of_raw_imports(config: Config, folder: RunFolder) -> None:
    """Print a warning if finished stages hold personal data that the config wants replaced."""
    roles = roles_by_treatment(imports_of(config, folder))["raw"]
    if roles and config.privacy:
        console.print(
            f"This run took in its {' and '.join(roles)} without replacing personal data. Its finished work "
            "keeps that data, and `publish` will not send it. Start a new --out to have it replaced."
        )


def _has_scrubbed(marker: Marker) -> bool:
    """Whether a finished shard was made with `privacy` on. Version 0.1.0 used it in no stage."""
    return any(key.startswith("privacy.") for key in marker.settings)
