"""The run folder: where everything lies, and what has been finished."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from filelock import FileLock, Timeout

from data_cards.record import RunRecord
from loops.run.config import Config
from loops.run.edits import RECORDS, OutputWriter
from loops.run.files import file_digests, write_lines
from loops.run.integrity import is_replaced_model
from loops.run.migrations import (
    MIGRATIONS,
    is_from_later_version,
    migrate_marker,
    migrate_summary,
    output_path,
    stage_path,
)
from loops.run.tables import TASKS, Artefact, Table
from toolchat.errors import InputError
from toolchat.models.response_cache import usage_in
from toolchat.models.spending import Usage, total_by_model
from toolchat.records import Json, Record

R = TypeVar("R", bound=Record)

SETUP = 0
"""The round before the first, which builds the index and the held-out sets."""
_SHARD_LOCK_SECONDS = 120


class Marker(Record):
    """Written last: this shard is done, with these settings, from inputs with this digest."""

    format_version: Literal[2] = 2
    settings: Json
    inputs: str
    files: list[str]
    digests: dict[str, str]
    """Of each file, with those in its folders."""
    read: int
    kept: int
    reasons: dict[str, int]
    metrics: Json
    """The stage's `StageMetrics`."""
    seconds: float
    usage: dict[str, Usage] = {}
    """By model."""
    skipped: list[str] = []

    def digests_of(self, name: str) -> dict[str, str]:
        """Return the digests of one of `files`, named as `file_digests` names them."""
        inside = (path for path in map(Path, self.digests) if path.is_relative_to(name))
        return {str(path.relative_to(name)): self.digests[str(path)] for path in inside}

    def is_intact(self, path: Path) -> bool:
        """Whether one of `files` is as it was written, or is a whole model that the user has put there."""
        written = self.digests_of(path.name)
        return written.items() <= file_digests(path).items() or is_replaced_model(path, written)


@dataclass(frozen=True)
class StageFolder:
    path: Path

    def shard_file(self, shard: int, suffix: str) -> Path:
        """Return the path of one of a shard's files, such as `00000.done`."""
        return self.path / f"{shard:05}.{suffix}"

    def marker_file(self, shard: int) -> Path:
        return self.shard_file(shard, "done")

    def cache_file(self, shard: int) -> Path:
        return self.shard_file(shard, "journal")

    def table_file(self, shard: int, table: Table[R]) -> Path:
        return output_path(table.name, lambda name: self.shard_file(shard, f"{name}.jsonl".lstrip(".")))

    def artefact_path(self, artefact: Artefact) -> Path:
        return output_path(artefact.name, self.path.joinpath)

    def finished_shards(self) -> list[int]:
        return sorted(int(marker.stem) for marker in self.path.glob("*.done"))

    @contextmanager
    def lock_shard(self, shard: int) -> Iterator[None]:
        """Hold a shard's lock. A worker that was told to stop may still be saving, so this waits a while."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / f".{shard:05}.lock").acquire(timeout=_SHARD_LOCK_SECONDS)
        except Timeout as error:
            cause = f"another process is working on shard {shard}"
            raise InputError(self.path, cause, "Wait for it, or stop it.") from error
        with lock:
            yield

    def marker(self, shard: int) -> Marker | None:
        """Return a shard's marker, or None if it is not finished."""
        path = self.marker_file(shard)
        return read_marker(path) if path.exists() else None

    def markers(self) -> list[Marker]:
        return [read_marker(self.marker_file(shard)) for shard in self.finished_shards()]

    def write_marker(self, shard: int, marker: Marker) -> None:
        write_lines(self.marker_file(shard), [marker.model_dump_json(indent=1)])

    def edited_files(self, shard: int) -> list[Path]:
        """Return the files that differ from a shard's marker, and would be lost if it were redone."""
        if not (marker := self.marker(shard)):
            return []
        found = {name: file_digests(self.path / name) for name in marker.files}
        edited = (name for name in marker.files if found[name] != marker.digests_of(name))
        return [self.path / name / inner for name in edited for inner in found[name]]


@dataclass(frozen=True)
class StoredTable(Generic[R]):
    """The rows of a table in one round, from the shards that have finished."""

    stage: StageFolder
    table: Table[R]

    def __iter__(self) -> Iterator[R]:
        return chain.from_iterable(map(self.rows_of_shard, self._shards()))

    def files(self) -> list[Path]:
        return [self.stage.table_file(shard, self.table) for shard in self._shards()]

    def count_kept(self) -> int:
        """Return how many rows the stage has kept, from its markers."""
        return sum(marker.kept for marker in self.stage.markers())

    def rows_in(self, span: range) -> Iterator[R]:
        """Yield a main table's rows at these positions, without opening the files before them."""
        first = 0
        for shard, marker in zip(self.stage.finished_shards(), self.stage.markers(), strict=True):
            start, stop = max(span.start - first, 0), min(span.stop - first, marker.kept)
            if start < stop:
                yield from self.rows_of_shard(shard, start, stop)
            first += marker.kept

    def rows_of_shard(self, shard: int, start: int = 0, stop: int | None = None) -> Iterator[R]:
        """Yield one shard's rows, or raise if its file is not as it was written."""
        path = self.stage.table_file(shard, self.table)
        if not read_marker(self.stage.marker_file(shard)).is_intact(path):
            remedy = "Resume the run, which rebuilds it."
            raise InputError(path, "this is missing, or has changed since it was written", remedy)
        with path.open("rb") as lines:
            yield from map(self.table.record.model_validate_json, islice(lines, start, stop))

    def _shards(self) -> list[int]:
        """Return the finished shards that have this table. A stage may have gained it since they ran."""
        stage = self.stage
        return [
            shard
            for shard in stage.finished_shards()
            if (path := stage.table_file(shard, self.table)).exists()
            or path.name in read_marker(stage.marker_file(shard)).files
        ]


@dataclass(frozen=True)
class PathInFolder:
    """An attribute that is a fixed path below its owner's `root`."""

    relative: str

    def __get__(self, folder: Any, _: type) -> Path:
        return Path(folder.root, self.relative)


@dataclass(frozen=True)
class RunFolder:
    root: Path

    config = PathInFolder("config.yaml")
    summary = PathInFolder("summary.json")
    report = PathInFolder("report.html")
    hub = PathInFolder("hub")
    data = PathInFolder("data")
    model = PathInFolder("model")
    student = PathInFolder("student")
    experience = PathInFolder("experience")
    comparison = PathInFolder("comparison")
    slurm = PathInFolder("slurm")
    slurm_record = PathInFolder("slurm/jobs.json")
    ledger = PathInFolder("ledger.txt")
    review_queue = PathInFolder("review/queue.jsonl")
    review_episodes = PathInFolder("review/episodes.jsonl")
    review_edits = PathInFolder("review/edits.jsonl")
    review_cases = PathInFolder("review/cases.jsonl")
    _lock_file = PathInFolder(".lock")

    @property
    def world(self) -> Path:
        return self.root / "world"

    @property
    def outputs(self) -> OutputWriter:
        """The writer for every file here that a user may have edited."""
        return OutputWriter(self.root)

    def stage(self, round_number: int, name: str) -> StageFolder:
        return StageFolder(stage_path(self._round_folder(round_number), name))

    def table(self, round_number: int, table: Table[R]) -> StoredTable[R]:
        return StoredTable(self.stage(round_number, table.stage), table)

    def export_stamp(self, round_number: int) -> Path:
        """Return the file that exists once a round's work has reached `data/` and `model/`."""
        return self._round_folder(round_number) / "exported"

    def marker_files(self) -> list[Path]:
        return [*sorted(self.root.glob("setup/*/*.done")), *sorted(self.root.glob("rounds/*/*/*.done"))]

    def store_migrated_markers(self, config: Config) -> None:
        """Rewrite each marker of an earlier format in today's, one at a time."""
        for path in self.marker_files():
            if json.loads(path.read_bytes())["format_version"] < MIGRATIONS[-1].version:
                stage, shard = StageFolder(path.parent), int(path.stem)
                with stage.lock_shard(shard):
                    stage.write_marker(shard, read_marker(path, config))

    def usage(self) -> dict[str, Usage]:
        """Return the requests, tokens and cost by model, with those of shards that were stopped halfway."""
        caches = (
            path for pattern in ("setup/*", "rounds/*/*") for path in self.root.glob(f"{pattern}/*.journal")
        )
        unfinished = (usage_in(path) for path in caches if not path.with_suffix(".done").exists())
        return total_by_model([*(read_marker(path).usage for path in self.marker_files()), *unfinished])

    def last_round_begun(self) -> int:
        """Return the number of the last round that has a finished shard, or 0."""
        return max((int(marker.parents[1].name) for marker in self.root.glob("rounds/*/*/*.done")), default=0)

    def has_copied_sources(self) -> bool:
        """Whether the run holds its own copy of the catalogue and the seeds, as it does once it plans."""
        return bool(self.table(SETUP, TASKS).files())

    def read_summary(self) -> RunRecord:
        """Return what `summary.json` holds, or raise if this is not a run folder."""
        if not self.summary.is_file():
            raise InputError(self.root, "this is not a run folder", "Name the --out of a `toolhone run`.")
        return read_versioned(RunRecord, self.summary, migrate_summary)

    def check_usable(self) -> None:
        """Raise unless a run may write here: the folder is new, empty, or a run of a known format."""
        with suppress(OSError, ValueError, KeyError, TypeError):  # A damaged summary is written anew.
            if is_from_later_version(json.loads(self.summary.read_bytes())):
                raise InputError(self.root, "this run was written by a newer toolhone", "Upgrade toolhone.")
        has_run = (self.root / "setup" / "index").is_dir() or self.outputs.has_written(self.config)
        if not (has_run or self._has_summary() or self._is_unused()):
            cause = "this exists, and is neither a run folder nor an empty one"
            raise InputError(self.root, cause, "Choose another --out.")

    def _is_unused(self) -> bool:
        """Whether it is missing, is empty, or holds only what a run leaves that is killed as it starts."""
        if not self.root.is_dir():
            return not self.root.exists()
        names = {path.name for path in self.root.iterdir()}
        leftovers = {RECORDS, self._lock_file.name, f".{self.config.name}.tmp"}
        return not names or (RECORDS in names and names <= leftovers)

    def _has_summary(self) -> bool:
        try:
            return bool(self.read_summary())
        except InputError:
            return False

    def is_running(self) -> bool:
        """Whether another process holds the folder's lock."""
        try:
            with FileLock(self._lock_file, blocking=False):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock. The system releases it with the process, so a dead run blocks nothing."""
        try:
            (self.root / RECORDS).mkdir(parents=True, exist_ok=True)
            lock = FileLock(self._lock_file).acquire(timeout=1)
        except Timeout as error:
            cause = "another run is writing this folder"
            raise InputError(self.root, cause, "Wait for it, or choose another --out.") from error
        except OSError as error:
            raise InputError(
                self.root, f"cannot be written: {error.strerror}", "Choose another --out."
            ) from error
        with lock:
            yield

    def _round_folder(self, number: int) -> Path:
        return self.root / ("setup" if number == SETUP else f"rounds/{number:02}")


def read_marker(path: Path, config: Config | None = None) -> Marker:
    """Return a stored marker in today's format. Give the config if its settings are to be compared."""
    return read_versioned(Marker, path, lambda stored: migrate_marker(stored, path.parent, config))


def read_versioned(record: type[R], path: Path, migrate: Callable[[Json], Json] | None = None) -> R:
    """Return the record in a JSON file with a `format_version`. Refuse a damaged or a later one."""
    stored = path.read_bytes()
    try:
        return record.model_validate_json(json.dumps(migrate(json.loads(stored))) if migrate else stored)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = "this file is damaged, or was written by a newer toolhone"
        raise InputError(path, cause, "Upgrade toolhone, or delete the file and run again.") from error
