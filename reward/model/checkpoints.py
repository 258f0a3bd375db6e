"""Checkpoints for resuming training. One is complete once its progress file exists."""

import shutil
from pathlib import Path
from typing import Literal

from reward.model import ranks
from reward.model.engines import Engine
from toolchat.errors import InputError
from toolchat.progress import console
from toolchat.records import Record

_PROGRESS = "progress.json"


class _Progress(Record):
    format_version: Literal[1] = 1
    fingerprint: str
    ranks: int
    losses: list[float]


class Checkpoints:
    def __init__(self, folder: Path, fingerprint: str) -> None:
        """Use the checkpoints in a folder whose fingerprint, a hash of data and settings, matches."""
        self.folder, self.fingerprint = folder, fingerprint

    def resume(self, engine: Engine) -> list[float]:
        """Load the latest matching checkpoint into the engine, and return the losses of its steps."""
        found = {
            file.parent: _Progress.model_validate_json(file.read_bytes())
            for file in self.folder.glob(f"step-*/{_PROGRESS}")
        }
        own = [(folder, saved) for folder, saved in found.items() if saved.fingerprint == self.fingerprint]
        if not own:
            _print_on_first_rank(
                "The checkpoints are of other data or settings, so training starts afresh." if found else ""
            )
            return []
        folder, progress = max(own, key=lambda entry: len(entry[1].losses))
        if progress.ranks != ranks.world_size():
            cause = (
                f"this checkpoint is split for {progress.ranks} ranks, and now there are {ranks.world_size()}"
            )
            raise InputError(folder, cause, f"Resume on {progress.ranks}, or delete it to start afresh.")
        engine.load(folder)
        _print_on_first_rank(f"Resuming after step {len(progress.losses)}.")
        return progress.losses

    def save(self, engine: Engine, losses: list[float]) -> None:
        """Write a checkpoint of the steps so far, and delete the earlier ones."""
        folder = self.folder / f"step-{len(losses)}"
        (folder / _PROGRESS).unlink(missing_ok=True)
        engine.save(folder)
        ranks.all_reduce_sum(0)
        if ranks.rank() == 0:
            progress = _Progress(fingerprint=self.fingerprint, ranks=ranks.world_size(), losses=losses)
            (unfinished := folder / f".{_PROGRESS}").write_text(progress.model_dump_json())
            unfinished.replace(folder / _PROGRESS)
            for earlier in set(self.folder.glob("step-*")) - {folder}:
                shutil.rmtree(earlier)
        # A rank that ended now would bring the first one down before it has written that.
        ranks.all_reduce_sum(0)


def _print_on_first_rank(text: str) -> None:
    if text and ranks.rank() == 0:
        console.print(text)
