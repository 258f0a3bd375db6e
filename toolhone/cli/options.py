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
    """A command whose `--set` takes several values, as in `--set a=1 b=2`."""

    allow_extra_args = True

    def invoke(self, ctx: Any) -> Any:
        """Run the command, with the leftover arguments added to `--set`. The parser gives it only one."""
        ctx.params["overrides"] = [*(ctx.params["overrides"] or ()), *ctx.args]
        return super().invoke(ctx)


def config_option(sections: str) -> Any:
    """Return the `--config` option of a command that reads only these sections of a config."""
    return typer.Option("--config", metavar="CONFIG", help=f"For its {sections}.")
