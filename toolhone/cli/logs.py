"""label and scrub."""

from pathlib import Path
from typing import Annotated

import typer

from toolchat.signals import stopping_on_signals
from toolhone.api import logs as api
from toolhone.cli.options import ConfigOption, OutOption, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, format_command, listed, output, print_table

app = typer.Typer()


@app.command(cls=TakesOverrides)
def label(
    logs: Annotated[str, typer.Argument(metavar="LOGS", help="Conversations: a file, or a folder of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder. The same command resumes.")],
    config: ConfigOption = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="A reward model, or a run folder.")
    ] = None,
    overrides: SetOption = None,
) -> None:
    """Find the right reply to each turn of an agent's logs, and so its mistakes."""
    from data_cards.tables import usage_table

    with stopping_on_signals():
        result = api.label(logs, out, config=config, model=model, overrides=overrides or ())
    lines = {
        "logs": f"{result.logs:,} of {counted(result.read, 'row')}, with {counted(result.cases, 'case')}",
        "left out": listed(result.rejected),
        "cut short": listed(result.cut_short),
        "replaced": listed(result.personal_data),
        "labelled by": listed(result.decided) or "nothing",
        "logged reply": listed(result.logged),
        "faults": listed(result.faults),
        "to learn from": f"{counted(result.dialogues, 'dialogue')} and {counted(result.pairs, 'pair')}",
    }
    output.print("\n".join(f"{name:<15}{line}" for name, line in lines.items() if line))
    print_table(*usage_table(result.usage))
    if result.undecided:
        hint = "" if result.usage or model else " A teacher, or a reward model as --model, would decide more."
        command = format_command("review", "push", out)
        output.print(f"\nLeft for review: {counted(result.undecided, 'case')}.{hint} To send them:{command}")


@app.command(cls=TakesOverrides)
def scrub(
    source: Annotated[str, typer.Argument(metavar="FILE", help="Dialogues: a file, a folder or a Hub id.")],
    out: OutOption,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Replace the personal data in dialogues, as `label` does."""
    result = api.scrub(source, out, config=config, overrides=overrides or ())
    output.print(f"Wrote {result.kept:,} of {counted(result.read, 'row')} to {out}.")
