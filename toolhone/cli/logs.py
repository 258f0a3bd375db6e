"""label and scrub."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from toolchat.signals import stopping_on_signals
from toolhone.api import logs as api
from toolhone.cli.options import ConfigOption, OutOption, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, listed, output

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
        done = api.label(logs, out, config=config, model=model, overrides=overrides or ())
    lines = {
        "logs": f"{done.logs:,} of {counted(done.read, 'row')}, with {counted(done.cases, 'case')}",
        "left out": listed(done.rejected),
        "cut short": listed(done.cut_short),
        "replaced": listed(done.personal_data),
        "labelled by": listed(done.decided) or "nothing",
        "logged reply": listed(done.logged),
        "faults": listed(done.faults),
        "to learn from": f"{counted(done.dialogues, 'dialogue')} and {counted(done.pairs, 'pair')}",
    }
    output.print("\n".join(f"{name:<15}{line}" for name, line in lines.items() if line))
    if done.usage:
        output.print(usage_table(done.usage), soft_wrap=False)
    if done.undecided:
        hint = "" if done.usage or model else " A teacher, or a reward model as --model, would decide more."
        command = shlex.join(["toolhone", "review", "push", str(out)])
        output.print(
            f"\nLeft for review: {counted(done.undecided, 'case')}.{hint} To send them:\n  {command}"
        )


@app.command(cls=TakesOverrides)
def scrub(
    source: Annotated[str, typer.Argument(metavar="FILE", help="Dialogues: a file, a folder or a Hub id.")],
    out: OutOption,
    config: ConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Replace the personal data in dialogues, as `label` does."""
    done = api.scrub(source, out, config=config, overrides=overrides or ())
    output.print(f"Wrote {done.kept:,} of {counted(done.read, 'row')} to {out}.")
