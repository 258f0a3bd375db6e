"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

ConfigArgument = Annotated[Path, typer.Argument(help="A YAML config; `toolhone init` writes one.")]
RunArgument = Annotated[Path, typer.Argument(help="A run folder.")]
PairsArgument = Annotated[
    Path, typer.Argument(metavar="PAIRS", help="Rows of tools, prompt, chosen and rejected.")
]
OutOption = Annotated[Path, typer.Option(metavar="FILE", help="JSON Lines, or an array if it ends in .json.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE...", help="Override settings. VALUE is YAML: rounds=3"),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
ConfigOption = Annotated[Path | None, typer.Option("--config", metavar="CONFIG", help="As for `run`.")]


class TakesOverrides(TyperCommand):
    """The parser gives an option one value, so in `--set a=1 b=2` the second is left over."""

    allow_extra_args = True

    def invoke(self, ctx: Any) -> Any:
        ctx.params["overrides"] = [*(ctx.params["overrides"] or ()), *ctx.args]
        return super().invoke(ctx)
