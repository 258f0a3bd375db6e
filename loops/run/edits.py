"""Outputs that a user may edit. One that is no longer as it was written is kept aside, not replaced."""

import json
import shutil
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TextIO

from loops.run import files
from toolchat.progress import console, first_few

RECORDS = ".written"
"""The folder with the digests of each output as it was written."""
_NAMES_SHOWN = 3


@dataclass(frozen=True)
class OutputWriter:
    """Writes as `loops.run.files` does, after moving the user's edits to `root/edited/`."""

    root: Path
    """It holds the outputs, or is the work folder beside one."""

    def write_lines(self, path: Path, lines: Iterable[str]) -> None:
        files.write_lines(path, lines, self._install)

    def write_rows(self, path: Path, rows: Iterable[object]) -> None:
        files.write_rows(path, rows, self._install)

    def writing_file(self, path: Path) -> AbstractContextManager[TextIO]:
        return files.writing_file(path, self._install)

    def writing_folder(self, path: Path) -> AbstractContextManager[Path]:
        return files.writing_folder(path, self._install)

    def copy_folder(self, source: Path, target: Path) -> None:
        """Copy a folder, unless the target has all its files. What the user has added there then stays."""
        wanted = files.file_digests(source)
        if wanted.items() <= files.file_digests(target).items():
            files.write_lines(self._digest_files(target)[0], [json.dumps(wanted)])
            return
        with self.writing_folder(target) as copy:
            shutil.copytree(source, copy, dirs_exist_ok=True)

    def has_written(self, path: Path) -> bool:
        """Whether there is a record of the digests that this output was written with."""
        return any(record.exists() for record in self._digest_files(path))

    def keep_aside(self, paths: Sequence[Path], why: str) -> None:
        """Move files to the first `edited/N/` that has none of their names, and print where they went."""
        names = [self._relative_path(path) for path in paths]
        folders = (self.root / "edited" / str(number) for number in count(1))
        folder = next(free for free in folders if not any((free / name).exists() for name in names))
        for path, name in zip(paths, names, strict=True):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, folder / name)
        console.print(f"{why}. Kept aside: {first_few([str(folder / name) for name in names], _NAMES_SHOWN)}")

    def _install(self, new: Path, target: Path) -> None:
        """Put a new output in place and record its digests, after moving aside any edited files."""
        # Both records count until the target is in place, so that a kill never makes it look edited.
        record, next_record = self._digest_files(target)
        incoming = files.file_digests(new)
        known = {*incoming.items(), *_read_digests(record), *_read_digests(next_record)}
        present = files.file_digests(target).items()
        if edited := [target / name for name, digest in present if (name, digest) not in known]:
            finding = "was edited" if record.exists() else "may have been edited"
            self.keep_aside(edited, f"{target} {finding}, and is written anew")
        files.write_lines(next_record, [json.dumps(incoming)])
        files.replace(new, target)
        next_record.replace(record)

    def _digest_files(self, target: Path) -> tuple[Path, Path]:
        """Return the files with an output's digests: as it was last written, and as it is being written."""
        stem = self.root / RECORDS / self._relative_path(target)
        return Path(f"{stem}.sha256"), Path(f"{stem}.next")

    def _relative_path(self, path: Path) -> Path:
        """Return an output's path from the root, or from the root's parent if it lies outside."""
        path, root = path.absolute(), self.root.absolute()
        return path.relative_to(root if path.is_relative_to(root) else root.parent)


def _read_digests(record: Path) -> Iterable[tuple[str, str]]:
    """Return each file's name and digest. With no readable record, every file counts as edited."""
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(record.read_bytes())).items()
    return ()
