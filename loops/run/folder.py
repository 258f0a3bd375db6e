"""The run folder: where everything lies, and what has been finished."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from data_cards.record import RunRecord
from loops.run.edits import RECORDS, OutputWriter
from loops.run.files import file_digests
from loops.run.integrity import holds_weights, is_replaced_model, is_well_formed, line_count
from toolchat.errors import InputError
from toolchat.models.response_cache import usage_in
from toolchat.models.spending import Usage, total_by_model
from toolchat.records import Json, Record

R = TypeVar("R", bound=Record)

SETUP = 0
"""The round before the first, which builds the index and the held-out sets."""
_CLAIM_SECONDS = 120


class Marker(Record):
    """Written last: this shard is done, with these settings, from inputs with this digest."""

    format_version: Literal[1] = 1
    settings: Json
    inputs: str
    files: list[str]
    digests: dict[str, str] = {}
    """Of each file, with those in its folders. Markers from before this field have none."""
    read: int
    kept: int
    reasons: dict[str, int]
    facts: Json
    seconds: float
    usage: dict[str, Usage] = {}
    """By model."""
    skipped: list[str] = []

    def digests_of(self, name: str) -> dict[str, str]:
        """Return the digests of one of `files`, named as `file_digests` names them."""
        own = (path for path in map(Path, self.digests) if path.is_relative_to(name))
        return {str(path.relative_to(name)): self.digests[str(path)] for path in own}


@dataclass(frozen=True)
class StageFolder:
    path: Path

    def file(self, shard: int, kind: str) -> Path:
        return self.path / f"{shard:05}.{kind}"

    def shards(self, kind: str = "jsonl") -> list[Path]:
        """This kind of file, from each shard that is marked done."""
        return [self.file(int(marker.stem), kind) for marker in sorted(self.path.glob("*.done"))]

    @contextmanager
    def claimed(self, shard: int) -> Iterator[None]:
        """A worker that has been told to stop may still be saving its work, so this waits a while."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / f".{shard:05}.lock").acquire(timeout=_CLAIM_SECONDS)
        except Timeout as error:
            cause = f"another process is working on shard {shard}"
            raise InputError(self.path, cause, "Wait for it, or stop it.") from error
        with lock:
            yield

    def marker(self, shard: int) -> Marker | None:
        path = self.file(shard, "done")
        return read_versioned(Marker, path) if path.exists() else None

    def markers(self) -> list[Marker]:
        return [read_versioned(Marker, path) for path in self.shards("done")]

    def kept(self) -> int:
        return sum(marker.kept for marker in self.markers())

    def rows(self, record: type[R], kind: str = "jsonl") -> Iterator[R]:
        return map(record.model_validate_json, self._lines(self.shards(kind)))

    def rows_in(self, span: range, record: type[R]) -> Iterator[R]:
        """Of the kept rows. The files before them are not opened."""
        first = 0
        for path, marker in zip(self.shards(), self.markers(), strict=True):
            start, stop = max(span.start - first, 0), min(span.stop - first, marker.kept)
            if start < stop:
                yield from map(record.model_validate_json, islice(self._lines([path]), start, stop))
            first += marker.kept

    def rows_of(self, shard: int, record: type[R]) -> Iterator[R]:
        return map(record.model_validate_json, self._lines([self.file(shard, "jsonl")]))

    def damaged_files(self, shard: int) -> list[Path]:
        """Return the files and folders of a finished shard that are missing, or not as they were written.

        A whole model that the user has put in the place of a trained one is no damage.
        """
        marker = read_versioned(Marker, self.file(shard, "done"))
        return [self.path / name for name in marker.files if not self._is_sound(self.path / name, marker)]

    def edited_files(self, shard: int) -> list[Path]:
        """Return the files that redoing this shard would take from the user."""
        if not (marker := self.marker(shard)):
            return []
        paths = [
            path
            for path in (self.path / name for name in marker.files)
            if (
                file_digests(path) != marker.digests_of(path.name)
                if marker.digests
                else holds_weights(path) or not self._is_sound(path, marker)
            )
        ]
        return [path / name for path in paths for name in file_digests(path)]

    def _is_sound(self, path: Path, marker: Marker) -> bool:
        if marker.digests:
            written = marker.digests_of(path.name)
            return written.items() <= file_digests(path).items() or is_replaced_model(path, written)
        counts = {"jsonl": marker.kept, "rejects.jsonl": sum(marker.reasons.values())}
        count = counts.get(path.name.partition(".")[2])
        return is_well_formed(path) and (count is None or line_count(path) == count)

    def _lines(self, paths: Iterable[Path]) -> Iterator[bytes]:
        for path in paths:
            marker = read_versioned(Marker, self.path / f"{path.name.partition('.')[0]}.done")
            if not self._is_sound(path, marker):
                remedy = "Resume the run, which rebuilds it."
                raise InputError(path, "this is missing, or has changed since it was written", remedy)
            with path.open("rb") as file:
                yield from file


@dataclass(frozen=True)
class RunFolder:
    root: Path

    @property
    def outputs(self) -> OutputWriter:
        """The writer of every file here that a user may have edited."""
        return OutputWriter(self.root)

    @property
    def config(self) -> Path:
        return self.root / "config.yaml"

    @property
    def summary(self) -> Path:
        return self.root / "summary.json"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def hub(self) -> Path:
        return self.root / "hub"

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def model(self) -> Path:
        return self.root / "model"

    @property
    def student(self) -> Path:
        return self.root / "student"

    @property
    def experience(self) -> Path:
        return self.root / "experience"

    @property
    def comparison(self) -> Path:
        return self.root / "comparison"

    @property
    def slurm(self) -> Path:
        return self.root / "slurm"

    @property
    def slurm_record(self) -> Path:
        return self.slurm / "jobs.json"

    @property
    def ledger(self) -> Path:
        return self.root / "ledger.txt"

    @property
    def review_queue(self) -> Path:
        return self.root / "review" / "queue.jsonl"

    @property
    def review_cases(self) -> Path:
        return self.root / "review" / "cases.jsonl"

    def stage(self, round_number: int, name: str) -> StageFolder:
        return StageFolder(self._round(round_number) / name)

    def export_stamp(self, round_number: int) -> Path:
        """It is there once the round's work has reached `data/` and `model/`."""
        return self._round(round_number) / "exported"

    def marker_files(self) -> list[Path]:
        return [*sorted(self.root.glob("setup/*/*.done")), *sorted(self.root.glob("rounds/*/*/*.done"))]

    def markers(self) -> Iterator[Marker]:
        return (read_versioned(Marker, path) for path in self.marker_files())

    def usage(self) -> dict[str, Usage]:
        """By model, with that of shards that were stopped halfway."""
        journals = (
            path for pattern in ("setup/*", "rounds/*/*") for path in self.root.glob(f"{pattern}/*.journal")
        )
        unfinished = (usage_in(path) for path in journals if not path.with_suffix(".done").exists())
        return total_by_model([*(marker.usage for marker in self.markers()), *unfinished])

    def last_round_begun(self) -> int:
        return max((int(marker.parents[1].name) for marker in self.root.glob("rounds/*/*/*.done")), default=0)

    def has_its_sources(self) -> bool:
        """Once it has begun to plan, a run holds its own copy of the catalogue and the seeds."""
        return bool(self.stage(SETUP, "plan").shards())

    def read_summary(self) -> RunRecord:
        if not self.summary.is_file():
            raise InputError(self.root, "this is not a run folder", "Name the --out of a `toolhone run`.")
        return read_versioned(RunRecord, self.summary)

    def check_usable(self) -> None:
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
        try:
            with FileLock(self._lock_file, blocking=False):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases the lock with its process, so a dead run blocks nothing."""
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

    def _round(self, number: int) -> Path:
        return self.root / ("setup" if number == SETUP else f"rounds/{number:02}")

    @property
    def _lock_file(self) -> Path:
        return self.root / ".lock"


def read_versioned(record: type[R], path: Path) -> R:
    try:
        return record.model_validate_json(path.read_bytes())
    except ValidationError as error:
        cause = "this file is damaged, or was written by a newer toolhone"
        raise InputError(path, cause, "Upgrade toolhone, or delete the file and run again.") from error
