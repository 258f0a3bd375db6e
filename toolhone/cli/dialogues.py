"""convert."""

from typing import Annotated

import typer

from toolchat.progress import console
from toolhone.api import dialogues as api
from toolhone.api.outputs import check_output
from toolhone.cli.options import OutOption
from toolhone.cli.terminal import NotesOption, counted, report_notes

app = typer.Typer()


@app.command()
def convert(
    source: Annotated[
        str, typer.Argument(metavar="FILE", help="A file, a folder, a run or a Hub dataset id.")
    ],
    to: Annotated[
        str,
        typer.Option(
            metavar="FORMAT",
            help="openai, trl-sft, trl-preference, sharegpt, hermes, turns, roles or python.",
        ),
    ],
    out: OutOption,
    tools: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="A catalogue, for rows that list no tools.")
    ] = None,
    safe_names: Annotated[
        bool, typer.Option("--safe-names", help="Change names that OpenAI would refuse.")
    ] = False,
    strip_reasoning: Annotated[bool, typer.Option("--strip-reasoning", help="Leave reasoning out.")] = False,
    notes: NotesOption = None,
) -> None:
    """Write a dialogue file in another format, with every value as it was."""
    if notes:
        check_output(notes, [source, out], trees=tools or ())
    result = api.convert(
        source, to, out, tools=tools or (), safe_names=safe_names, strip_reasoning=strip_reasoning
    )
    report_notes(result.notes, notes)
    skipped = sum(note.kind == "skipped" for note in result.notes)
    if result.split:
        shape = "have `prompt` and `completion`" if to == "trl-sft" else "quote them in a user turn"
        console.print(f"Trainers ignore `weight: 0`. To keep such turns out of the loss, rows {shape}.")
    console.print(f"Wrote {counted(result.written, 'dialogue')} to {out}. Skipped {skipped:,}.")
