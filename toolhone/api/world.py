"""Build a world, and check one."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from toolhone.api.outputs import check_outside

if TYPE_CHECKING:
    from synth.tasks.world_check import WorldReport


def build_world(config: str | Path, out: str | Path, overrides: Sequence[str] = ()) -> "WorldReport":
    """Build a config's world in the folder `out`, or bring that one up to date, and check it."""
    from loops.run.config_file import load_config
    from loops.world_building import build_world_folder

    settings = load_config(Path(config), overrides)
    check_outside(Path(out), settings.tools)
    build_world_folder(settings, Path(out))
    return check_world(out)


def check_world(world: str | Path) -> "WorldReport":
    """Return what a world models, what it does not, and whether its tasks pass their self-tests."""
    from synth.tasks.world_check import check_tasks
    from synth.world.building import read_as_edited
    from synth.world.world import World

    return check_tasks(World(read_as_edited(Path(world))))
