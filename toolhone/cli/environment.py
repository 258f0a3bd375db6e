"""env serve, env play and env export."""

from pathlib import Path
from typing import Annotated

import typer

from toolhone.api import environment as api
from toolhone.cli.options import OutOption, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, listed, output

app = typer.Typer(help="Use the world and its tasks as an RL environment.", no_args_is_help=True)

_Source = Annotated[str, typer.Argument(metavar="RUN_OR_CONFIG", help="Or a published dataset's Hub id.")]


@app.command(cls=TakesOverrides)
def serve(
    source: _Source,
    host: Annotated[str, typer.Option(help="Beyond loopback, set TOOLHONE_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8500,
    max_clients: Annotated[int, typer.Option(metavar="N", help="Each has an episode of its own.")] = 256,
    idle_timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Until a silent client is dropped.")
    ] = 600,
    overrides: SetOption = None,
) -> None:
    """Serve the environment to OpenEnv and MCP clients."""
    api.serve_environment(
        source, host, port, max_clients=max_clients, idle_timeout=idle_timeout, overrides=overrides or ()
    )


@app.command(cls=TakesOverrides)
def play(
    source: _Source,
    out: OutOption,
    model: Annotated[
        str | None, typer.Option(help="A Hub id, a folder, MODEL@URL or `tuned`. By default, the student.")
    ] = None,
    tasks: Annotated[int | None, typer.Option(metavar="N", help="By default, all for training.")] = None,
    samples: Annotated[int, typer.Option(metavar="N", help="Episodes of each task.")] = 4,
    overrides: SetOption = None,
) -> None:
    """Write a model's episodes with their rewards, for `train` and `eval`."""
    played = api.play_episodes(
        source, out, model=model, tasks=tasks, samples=samples, overrides=overrides or ()
    )
    output.print(
        f"{played.passed:,} of {counted(played.episodes, 'episode')} passed. "
        f"They are in {out}, with the solutions of their {counted(played.tasks, 'task')}."
    )


@app.command(cls=TakesOverrides)
def export(
    source: _Source,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    overrides: SetOption = None,
) -> None:
    """Write the tasks as verl's Parquet rows, with a reward function."""
    counts = api.export_verl(source, out, overrides or ())
    output.print(f"Wrote {listed(counts)} rows to {out}. The reward function is {out / 'reward.py'}.")
