"""`world build`: a run's first stages, with the world and its phrasebook written to a folder of its own."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from loops import preflight
from loops.executors.local import run_locally
from loops.run.config import Config
from loops.run.files import explaining_a_full_disk
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.stages import describe, index, phrase, plan, seed, world
from synth.world.paths import is_world
from toolchat.errors import InputError

_WORK = ".building"
"""Holds the model's replies until the world is written, so that a stopped build resumes."""


@dataclass(frozen=True)
class _WorkFolder(RunFolder):
    @property
    def world(self) -> Path:
        return self.root.parent


def build_world_folder(config: Config, out: Path) -> None:
    """Build a world, or bring the one in `out` up to date with its edits kept."""
    folder = _WorkFolder(out / _WORK)
    is_empty = not out.exists() or (out.is_dir() and not any(out.iterdir()))
    if not (is_empty or is_world(out) or folder.root.is_dir()):
        raise InputError(
            out, "this exists, and is neither a world nor an empty folder", "Choose another --out."
        )
    config = config.model_copy(update={"shards": 1, "split": "conversations", "start_from": None})
    preflight.check_sources(config)
    if writer := config.roles.get("writer"):
        preflight.check_role("writer", writer)
    with explaining_a_full_disk(out), folder.locked():
        for marker in folder.marker_files():  # The config may have changed since a build that was stopped.
            marker.unlink()
        round = Round(config, folder, SETUP)
        for stage in (index.STAGE, seed.STAGE, describe.STAGE, world.STAGE):
            if stage.is_wanted(round):
                run_locally(stage, round)
        if phrase.STAGE.is_wanted(first := round.at(1)):  # The tasks show which lines are needed.
            run_locally(plan.STAGE, first)
            run_locally(phrase.STAGE, first)
    shutil.rmtree(folder.root)
