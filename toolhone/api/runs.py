"""Start a config, run it, and ask how far it has come."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from data_cards.preview import Preview
    from data_cards.record import RunRecord


def init(folder: str | Path = ".", tools: Sequence[str | Path] = ()) -> Path:
    """Write a commented `toolhone.yaml`, and return its path. With no `tools`, it uses an example."""
    from toolhone.starter import write_starter

    return write_starter(Path(folder), [str(source) for source in tools])


def run(config: str | Path, out: str | Path, overrides: Sequence[str] = ()) -> "RunRecord":
    """Run or resume, and return what `summary.json` holds. Each override is `KEY=VALUE`, as for `--set`."""
    from loops.config_file import load_config
    from loops.folder import RunFolder
    from loops.run import run_loop

    return run_loop(load_config(Path(config), overrides), RunFolder(Path(out)))


def preview(config: str | Path, overrides: Sequence[str] = (), count: int = 4) -> "Preview":
    """A few dialogues, and what the whole run would take. Nothing is kept."""
    from loops.config_file import load_config
    from loops.preview import make_preview

    return make_preview(load_config(Path(config), overrides), count)


def status(run: str | Path) -> "RunRecord":
    """What `summary.json` holds, for a run that is finished, stopped or under way."""
    from loops.folder import RunFolder

    return RunFolder(Path(run)).read_summary()
