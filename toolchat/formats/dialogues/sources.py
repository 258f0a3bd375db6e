"""The files behind a dialogue source: a file, a folder, or a dataset on the Hugging Face Hub."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from toolchat.errors import InputError, Unreadable
from toolchat.formats.dialogues.joining import join_requests
from toolchat.formats.dialogues.reading import DatasetContext, DialogueRow, is_dialogue, read_transcript
from toolchat.formats.held_out import HELD_OUT, held_out_files, without_held_out_rows
from toolchat.formats.rows import LINE_SUFFIXES, Row, read_rows
from toolchat.formats.unread import scalars
from toolchat.identity import content_id
from toolchat.records import Message, Note, Record, Tool, Transcript

SUFFIXES = (".json", ".parquet", *LINE_SUFFIXES)
_EXPECTED = "docs/dialogues.md lists the formats."
_HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]*))?(?::(\w+))?")
"""OWNER/NAME, then perhaps :CONFIG, then perhaps :SPLIT."""


def read_transcripts(path: Path, catalogue: Sequence[Tool] = ()) -> Iterator[DialogueRow | Note]:
    """Yield each of a file's dialogues, or the reason that a row was skipped."""
    by_name = {name: tool for tool in catalogue for name in (tool.original_name, tool.name) if name}
    context = DatasetContext(path, by_name)
    for row in join_requests(read_rows(path)):
        if isinstance(row, Note):
            yield row
            continue
        causes: list[str] = []
        try:
            transcript = read_transcript(row.value, causes.append, context)
        except Unreadable as error:
            yield Note(kind="skipped", place=row.place, cause=str(error))
        else:
            notes = (Note(kind="simplified", place=row.place, cause=text) for text in dict.fromkeys(causes))
            yield DialogueRow(row.place, transcript, tuple(notes), row.value)


def read_dialogues(source: str) -> Iterator[DialogueRow | Note]:
    """Yield each row's transcript, or why it was skipped."""
    return _require_a_dialogue(chain.from_iterable(map(read_transcripts, dialogue_files(source))), source)


def read_training_dialogues(source: str, catalogue: Sequence[Tool] = ()) -> Iterator[DialogueRow | Note]:
    """Yield as `read_dialogues` does, but skip validation and test rows that lie among others.

    `catalogue` serves rows that list no tools."""
    files, left_out = training_files(source)
    read = (entry for file in files for entry in read_transcripts(file, catalogue))
    entries = without_held_out_rows(read, lambda entry: entry.row)
    return _require_a_dialogue(chain(left_out, entries), source)


def training_files(source: str) -> tuple[list[Path], list[Note]]:
    """Return a source's files to train on, and a note for each that is named as held out."""
    files = dialogue_files(source)
    held_out = held_out_files(files)
    notes = [Note(kind="skipped", place=str(file), cause=HELD_OUT) for file in held_out]
    return [file for file in files if file not in held_out], notes


def _require_a_dialogue(entries: Iterable[DialogueRow | Note], source: str) -> Iterator[DialogueRow | Note]:
    """Yield the entries, and then raise `InputError` if none of them was a dialogue."""
    first_skip, has_dialogue = None, False
    for entry in entries:
        has_dialogue |= isinstance(entry, DialogueRow)
        first_skip = first_skip or (entry if isinstance(entry, Note) else None)
        yield entry
    if not has_dialogue:
        why = f" that can be read ({first_skip.place}: {first_skip.cause})" if first_skip else ""
        raise InputError(source, f"there are no dialogues{why}", _EXPECTED)


def evaluation_entries(sources: Iterable[str]) -> Iterator[DialogueRow]:
    """Yield the rows that training data must not overlap. In an unreadable one, any text is a request."""
    for source in sources:
        rows = (row for file in dialogue_files(source) for row in join_requests(read_rows(file)))
        entries = (row if isinstance(row, Note) else _evaluation_entry(row) for row in rows)
        yield from (entry for entry in _require_a_dialogue(entries, source) if isinstance(entry, DialogueRow))


def _evaluation_entry(row: Row) -> DialogueRow | Note:
    """Return a row as a dialogue. If it cannot be read as one, each of its texts is a user's request."""
    try:
        transcript = read_transcript(row.value, lambda _: None)
    except Unreadable as error:
        if not (is_dialogue(row.value) or isinstance(row.value, list)):
            return Note(kind="skipped", place=row.place, cause=str(error))
        requests = (
            Message(role="user", content=text) for text in scalars(row.value) if isinstance(text, str)
        )
        transcript = Transcript(tools=(), messages=tuple(requests))
    return DialogueRow(row.place, transcript, (), row.value)


def is_hub_id(source: str, base: Path = Path()) -> bool:
    """Whether a source names a Hub repository. A mistyped path must not be sent to the Hub."""
    looks_local = source.lower().endswith(SUFFIXES) or (base / source.partition("/")[0]).exists()
    return bool(_HUB_ID.fullmatch(source)) and not looks_local


def dialogue_files(source: str) -> list[Path]:
    """Return the local files of a file, a folder or a Hub dataset, which is downloaded."""
    if is_hub_id(source):
        return _hub_files(source)
    if not Path(source).is_dir():
        return [Path(source)]
    return dialogue_files_in(Path(source))


def dialogue_files_in(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES)
    if not files:
        raise InputError(folder, "the folder has no JSON, JSON Lines or Parquet files", "Name another.")
    return files


class _CachedHubFiles(Record):
    format_version: Literal[1] = 1
    files: list[Path]


def _hub_files(source: str) -> list[Path]:
    """Return a Hub dataset's local files.

    `datasets` cannot find a split's files offline, so their places in the cache are noted for then."""
    from huggingface_hub import cached_assets_path, is_offline_mode

    noted = cached_assets_path("toolhone") / f"{content_id(source)}.json"
    if is_offline_mode() and noted.exists():
        return _CachedHubFiles.model_validate_json(noted.read_bytes()).files
    files = _download(source)
    noted.write_text(
        _CachedHubFiles(files=[file.absolute() for file in files]).model_dump_json(), encoding="utf-8"
    )
    return files


def _download(source: str) -> list[Path]:
    """Download the raw files of a Hub dataset's split. The loaders of `datasets` change dates and numbers."""
    import datasets
    from huggingface_hub import HfFileSystem, hf_hub_download

    repository, config, split = _HUB_ID.findall(source)[0]
    # Either would call a host besides the Hub.
    datasets.config.USE_PARQUET_EXPORT = datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    try:
        splits = datasets.load_dataset_builder(repository, config or None).config.data_files
        split = split or ("train" if len(splits) > 1 else next(iter(splits)))
        if split not in splits:
            remedy = f"Write {repository}:{config}:SPLIT, with one of {', '.join(map(str, splits))}."
            raise InputError(source, f"the dataset has no split {split}", remedy)
        files: list[Any] = [HfFileSystem().resolve_path(url) for url in splits[split]]
        if not all(file.path_in_repo.lower().endswith(SUFFIXES) for file in files):
            raise InputError(source, "its files are not JSON, JSON Lines or Parquet", "Export it as one.")
        return [
            Path(hf_hub_download(repository, file.path_in_repo, repo_type="dataset", revision=file.revision))
            for file in files
        ]
    except (OSError, ValueError, RuntimeError) as error:
        cause = f"this is no file, and could not be fetched from the Hugging Face Hub: {error!s:.300}"
        remedy = "Write OWNER/NAME[:CONFIG[:SPLIT]]; a private dataset needs HF_TOKEN."
        raise InputError(source, cause, remedy) from error
