"""init, run and solve."""

from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from toolchat.signals import stopping_on_signals
from toolhone.api import runs as api
from toolhone.cli.options import ConfigArgument, OutOption, RunArgument, SetOption, TakesOverrides
from toolhone.cli.status import print_results
from toolhone.cli.terminal import format_command, output

app = typer.Typer()


class _TakesSeveralTools(TyperCommand):
    """A command whose `--tools` takes several values."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parse `--tools a b` as `--tools a --tools b`, since the parser gives an option one value."""
        start = args.index("--tools") + 2 if "--tools" in args else len(args)
        sources = list(takewhile(lambda word: not word.startswith("-"), args[start:]))
        repeated = [word for source in sources for word in ("--tools", source)]
        return super().parse_args(ctx, [*args[:start], *repeated, *args[start + len(sources) :]])


@app.command(cls=_TakesSeveralTools)
def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(),
    tools: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE...", help="Catalogues, as for `tools import`.")
    ] = None,
) -> None:
    """Write a commented toolhone.yaml that runs as it is."""
    config = api.init(folder, tools or ())
    commands = format_command("preview", config) + format_command("run", config, "--out", "runs/first")
    output.print(f"Wrote {config}. Next:{commands}")


@app.command(cls=TakesOverrides)
def run(
    config: ConfigArgument,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run folder. The same command resumes it.")],
    overrides: SetOption = None,
) -> None:
    """Run the loop, or resume it."""
    with stopping_on_signals():
        print_results(api.run(config, out, overrides or ()), out)


@app.command(cls=TakesOverrides)
def solve(
    run: RunArgument,
    source: Annotated[Path, typer.Argument(metavar="FILE", help="Rows of tools and prompt.")],
    out: OutOption,
    overrides: SetOption = None,
) -> None:
    """Have the run's student reply to each row, with its solved examples and a vote among samples."""
    counts = api.solve(run, source, out, overrides or ())
    output.print(f"Replied to {counts.kept:,} of {counts.read:,} rows in {out}")
