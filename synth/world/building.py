"""Build a world: infer a draft, add what real calls and a model's answers say, and keep the user's edits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import ValidationError

from synth.world.comments import with_comments_of
from synth.world.edits import check_edited_values, displaced_edits
from synth.world.folder import as_lines, file_names, outdated_files, read_answers, read_unchecked, world_files
from synth.world.inference.drafting import RECORDS, draft_world
from synth.world.merging import AsBuilt, merge_worlds, with_records
from synth.world.observations import Observation, add_fallbacks, add_observations
from synth.world.paths import (
    ANSWERS_FILE,
    BUILT_FILE,
    EXCLUDED_FILE,
    PHRASEBOOK_FILE,
    SET_ASIDE_FOLDER,
    SETTINGS_FILE,
    world_paths,
)
from synth.world.questions.answers import Answer
from synth.world.questions.table import apply_answers, subjects_of
from synth.world.spec import Behaviour, PolicySentence, WorldSettings, WorldSpec
from synth.world.thresholds import widen_ranges
from synth.world.validation import check_behaviours, check_record_keys, check_records, naming_formulas
from synth.world.world import World
from toolchat.errors import InputError, did_you_mean
from toolchat.formats.documents import read_text
from toolchat.identity import content_id
from toolchat.progress import console
from toolchat.records import Tool
from toolchat.text.words import sentences


@dataclass(frozen=True)
class WorldSources:
    """What a world is built from."""

    tools: Sequence[Tool]
    prose: str = ""
    """The system prompt, without the sentences that were written from rules."""
    observations: Iterable[Observation] = field(default_factory=tuple)
    seed: int = 0
    records: int = RECORDS


def draft_from(sources: WorldSources) -> WorldSpec:
    """Return the world as it is before any model is asked, with no records yet."""
    world = draft_world(sources.tools, sources.records)
    add_observations(world, sources.observations)
    lines = (sentence for line in _paragraphs(sources.prose) for sentence in sentences(line))
    policy = [PolicySentence(text=text, kept_by="nothing") for text in dict.fromkeys(lines)]
    world.settings = WorldSettings(seed=sources.seed, policy=policy)
    return world


def world_of_tools(tools: Sequence[Tool]) -> World:
    """Return a world from a catalogue alone."""
    world = draft_from(WorldSources(tools))
    widen_ranges(world)
    with_records(world, None, AsBuilt())
    return World(world)


def update_folder(
    folder: Path, draft: WorldSpec, answers: Mapping[str, Answer], source: Path | None
) -> tuple[WorldSpec, WorldSpec | None]:
    """Write a draft's whole world, with the answers and the edits that `source` holds. That may be `folder`.

    Return it, and the world that `source` held.
    """
    edited, base = _read_edits(source) if source else (None, AsBuilt())
    answers = (read_answers(source) if source else {}) | dict(answers)
    subjects = subjects_of(draft) if answers else {}
    described = apply_answers(draft, subjects, answers)
    widen_ranges(described)
    world, as_built = merge_worlds(described, edited, base)
    add_fallbacks(world, draft.recordings)  # For the tools that an edit has left unmodelled.
    check_behaviours(world, source or folder, file_names(world.tools))
    with naming_formulas(world, source or folder):
        as_built = as_built.model_copy(update={"records": with_records(world, edited, base)})
    check_records(world, source or folder)

    files = dict(world_files(world, edited))
    for name in (name for name in files if name.endswith(".yaml")):
        if source and (source / name).is_file() and "#" in (old := read_text(source / name)):
            files[name] = with_comments_of(old, files[name])
    if source and source != folder:  # Copied as text, so that the comments stay.
        files = {str(path.relative_to(source)): read_text(path) for path in world_paths(source)} | files
        growing = (name for name in (PHRASEBOOK_FILE, EXCLUDED_FILE) if (source / name).is_file())
        files |= {name: read_text(source / name) for name in growing}
    files[ANSWERS_FILE] = as_lines(answers[key].model_dump() for key in subjects if key in answers)
    files[BUILT_FILE] = as_built.model_dump_json()
    outdated = set(outdated_files(world, edited)) if edited else set()
    for name, cause in displaced_edits(world, edited, base) if edited and source else ():
        _set_aside(name, cause, source or folder, folder)
    for name in sorted(files.keys() - outdated, key=_writing_order):
        _write(folder / name, files[name])
    for name in outdated:
        (folder / name).unlink(missing_ok=True)
    return world, edited


def read_as_edited(folder: Path) -> WorldSpec:
    """Return the world that a run would make of a folder: with its records drawn from its edited entities."""
    edited, base = _read_edits(folder)
    reason = "its file was deleted, and `world build` writes it again"
    deleted = {name: Behaviour(does=None, reason=reason) for name in edited.tools}
    world = replace(edited, behaviours=deleted | edited.behaviours, records={})
    check_behaviours(world, folder, file_names(world.tools))
    with naming_formulas(world, folder):
        with_records(world, edited, base)
    check_records(world, folder)
    return world


def _read_edits(folder: Path) -> tuple[WorldSpec, AsBuilt]:
    """Return a world as its files have it, and as it was built. With no record, all counts as edited."""
    edited, path = read_unchecked(folder), folder / BUILT_FILE
    check_record_keys(edited, folder)
    if edited.tools and (unknown := edited.behaviours.keys() - edited.tools.keys()):
        name = min(unknown)
        remedy = did_you_mean(name, edited.tools) or "Delete it."
        raise InputError(folder / "tools" / f"{name}.yaml", "the catalogue has no tool of this name", remedy)
    try:
        base = AsBuilt.model_validate_json(read_text(path)) if path.exists() else AsBuilt()
    except ValidationError as error:
        raise InputError(
            path, "this file is damaged", "Delete it. Every file then counts as edited."
        ) from error
    if path.exists():
        check_edited_values(edited, base, folder)
    return edited, base


def _set_aside(name: str, cause: str, source: Path, folder: Path) -> None:
    """Keep a copy of an edited file that an update would lose, and say so."""
    text = read_text(source / name)
    copy = folder / SET_ASIDE_FOLDER / content_id(text)[:8] / name
    _write(copy, text)
    console.print(f"Your edit to {name} no longer applies, as {cause}. It is kept in {copy}.")


def _writing_order(name: str) -> tuple[bool, bool]:
    """The file that marks a folder as a world goes last, and the record of the build just before it."""
    return name == SETTINGS_FILE, name.startswith("built")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.tmp")
    unfinished.write_text(text, encoding="utf-8")
    unfinished.replace(path)


def _paragraphs(prose: str) -> list[str]:
    """Return a prompt's paragraphs, headings and list items, each on one line."""
    paragraphs: list[str] = []
    for line in map(str.strip, prose.splitlines()):
        is_wrapped = paragraphs and paragraphs[-1] and line[:1].islower()
        if is_wrapped:
            paragraphs[-1] += f" {line}"
        else:
            paragraphs.append(line.lstrip("-*#• "))
    return paragraphs
