"""stage: the command that a run's local workers and Slurm jobs run."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from toolchat.errors import InputError, WorkError
from toolchat.signals import end_with_parent, stopping_on_signals
from toolhone.cli.options import RunArgument

app = typer.Typer()


@app.command()
def stage(
    run: RunArgument,
    round: Annotated[int, typer.Argument(help="0 is the setup.")],
    name: Annotated[str, typer.Argument(metavar="STAGE", help="Such as write, or export.")],
    shards: Annotated[list[int] | None, typer.Option("--shard", help="By default, every shard.")] = None,
    server: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Wait for the writer's server, whose address is here.")
    ] = None,
    wait_minutes: Annotated[float, typer.Option(min=0, help="How long to wait for it.")] = 30,
    is_child: Annotated[bool, typer.Option("--child", hidden=True)] = False,
) -> None:
    """Work on one stage of a run. `run` and `slurm submit` do this for you."""
    if is_child:
        end_with_parent(sys.stdin.fileno())
    with stopping_on_signals():
        from loops.executors.serving import AwaitedServer
        from loops.executors.slurm.logs import FAILED
        from loops.executors.worker import run_stage
        from loops.run.folder import RunFolder

        awaited = AwaitedServer(server, wait_minutes) if server else None
        try:
            run_stage(RunFolder(run), round, name, shards or (), awaited, is_child=is_child)
        except Exception as error:
            # torchrun and srun add lines of their own, so `slurm status` looks for this one.
            is_expected = isinstance(error, InputError | WorkError | OSError)
            print(FAILED + " ".join((str(error) if is_expected else repr(error)).split()), file=sys.stderr)
            if is_expected:
                raise typer.Exit(2 if isinstance(error, InputError) else 1) from error
            raise
