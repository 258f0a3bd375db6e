"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Pairs = Annotated[Path, typer.Argument(metavar="PAIRS", help="Rows of tools, prompt, chosen and rejected.")]
Out = Annotated[Path, typer.Option(metavar="FILE", help="JSON Lines, or an array if it ends in .json.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE...", help="Override settings. VALUE is YAML.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
Settings = Annotated[Path | None, typer.Option("--config", metavar="CONFIG", help="As for `run`.")]
