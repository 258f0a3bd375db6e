"""teach and compare."""

from pathlib import Path
from typing import Annotated

import typer

from toolchat.signals import stopping_on_signals
from toolhone.api import student as api
from toolhone.cli.options import AsJson, Overrides
from toolhone.cli.terminal import output

app = typer.Typer()


@app.command(context_settings={"allow_extra_args": True})
def compare(
    context: typer.Context,
    source: Annotated[
        Path, typer.Argument(metavar="RUN_OR_CONFIG", help="Its students and teacher take part.")
    ],
    on: Annotated[
        str | None, typer.Option(metavar="FILE", help="Dialogues. By default, the test set.")
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", metavar="MODEL[@URL]", help="One more: a Hub id, a folder or a served model."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the transcripts. By default, RUN/comparison.")
    ] = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Compare models on a frozen set: exact steps, completed tasks, policy breaches and rash calls."""
    from data_cards.comparison import comparison_table

    with stopping_on_signals():
        done = api.compare(
            source, on=on, models=models or (), out=out, overrides=[*(overrides or []), *context.args]
        )
    output.print(done.model_dump_json() if as_json else comparison_table(done), soft_wrap=as_json)
