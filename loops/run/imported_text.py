"""The real text that a run imports, and whether its personal data was replaced on the way in."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from loops.run.config import Config
from loops.run.folder import SETUP, Marker, RunFolder
from toolchat.progress import console
from toolchat.records import Split

Treatment = Literal["scrubbed", "public", "raw"]


class Import(NamedTuple):
    role: str
    source: str
    treatment: Treatment
    split: Split | None = None
    """For an evaluation file, the only split that holds its text."""


def sources_to_scrub(config: Config) -> list[str]:
    """Return the sources that `privacy` applies to in a run. Logs were scrubbed by `label`."""
    execution = config.execution
    return [*config.seed_dialogues, *config.held_out.files.values(), *execution.replay, *execution.live]


def names_model_of(config: Config) -> str | None:
    """Return the model that finds names, if the run will load it."""
    privacy = config.privacy
    return (
        privacy.names_model if privacy and not all(map(privacy.is_public, sources_to_scrub(config))) else None
    )


def imports_of(config: Config, folder: RunFolder) -> Iterator[Import]:
    """Yield each source of real text, with what the stages that are done did to it."""

    def treatment(source: str, markers: Iterable[Marker]) -> Treatment:
        if config.privacy and config.privacy.is_public(source):
            return "public"
        return "scrubbed" if config.privacy and all(map(_has_scrubbed, markers)) else "raw"

    def markers_of(stage: str) -> list[Marker]:
        rounds = range(folder.last_round_begun() + 1)
        return [marker for number in rounds for marker in folder.stage(number, stage).markers()]

    for source in config.seed_dialogues:
        yield Import("seed dialogues", source, treatment(source, markers_of("seed")))
    if config.logs:
        yield Import("labelled logs", config.logs, treatment(config.logs, ()))
    for split, source in config.held_out.files.items():
        yield Import(
            f"{split} set", source, treatment(source, folder.stage(SETUP, "verify").markers()), split
        )
    for source in (*config.execution.replay, *config.execution.live):
        yield Import("tool results", source, treatment(source, markers_of("write")))


def roles_by_treatment(imports: Iterable[Import]) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {treatment: [] for treatment in get_args(Treatment)}
    for role, treatment in dict.fromkeys((found.role, found.treatment) for found in imports):
        roles[treatment].append(role)
    return roles


def has_raw_seeds(config: Config, folder: RunFolder) -> bool:
    """Return whether the run stored its seeds as they came, although its config now asks for privacy."""
    if not config.privacy or all(map(config.privacy.is_public, config.seed_dialogues)):
        return False
    return not all(map(_has_scrubbed, folder.stage(SETUP, "seed").markers()))


def warn_of_raw_imports(config: Config, folder: RunFolder) -> None:
    roles = roles_by_treatment(imports_of(config, folder))["raw"]
    if roles and config.privacy:
        console.print(
            f"This run took in its {' and '.join(roles)} without replacing personal data. Its finished work "
            "keeps that data, and `publish` will not send it. Start a new --out to have it replaced."
        )


def _has_scrubbed(marker: Marker) -> bool:
    """A marker holds the settings that its stage used. Earlier versions used none of `privacy`."""
    return any(key.startswith("privacy.") for key in marker.settings)
