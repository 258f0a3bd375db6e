"""label and scrub."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toolchat.signals import stopping_on_signals
from toolhone.api import logs as api
from toolhone.cli.options import ConfigOption, OutOption, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, format_command, listed, output, print_table

if TYPE_CHECKING:
    from loops.logs.records import CommonMistake

app = typer.Typer()

_MISTAKES_SHOWN = 5


@app.command(cls=TakesOverrides)
def label(
    logs: Annotated[str, typer.Argument(metavar="LOGS", help="Conversations: a file, or a folder of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder. The same command resumes.")],
    config: ConfigOption = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="A reward model, or a run folder.")
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Label only N logs, chosen at random.")
    ] = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Say what it would take, and stop.")] = False,
    overrides: SetOption = None,
) -> None:
    """Find an agent's mistakes in its logs, and the right reply to each turn."""
    from data_cards.tables import usage_table

    if estimate:
        output.print(
            api.estimate_labels(logs, config=config, overrides=overrides or (), sample=sample).describe()
        )
        return
    with stopping_on_signals():
        result = api.label(logs, out, config=config, model=model, overrides=overrides or (), sample=sample)
    lines = {
        "logs": f"{result.logs:,} of {counted(result.read, 'row')}, with {counted(result.cases, 'case')}",
        "left out": listed(result.rejected),
        "cut short": listed(result.cut_short),
        "replaced": listed(result.personal_data),
        "verdicts": listed(result.verdicts),
        "labelled by": listed(result.decided) or "nothing",
        "logged reply": listed(result.logged),
        "faults": listed(result.faults),
        "to learn from": f"{counted(result.dialogues, 'dialogue')} and {counted(result.pairs, 'pair')}",
    }
    output.print("\n".join(f"{name:<15}{line}" for name, line in lines.items() if line))
    print_table(*usage_table(result.usage))
    _print_mistakes(result.mistakes)
    output.print(f"\nEach conversation's verdict is in {out / 'conversations.jsonl'}.")
    if result.undecided:
        hint = "" if result.usage else " A `teacher` in the config would decide more."
        command = format_command("review", "push", out)
        output.print(f"Left for review: {counted(result.undecided, 'case')}.{hint} To send them:{command}")


def _print_mistakes(mistakes: Sequence["CommonMistake"]) -> None:
    if mistakes:
        output.print("\nWhat the agent gets wrong most")
    for mistake in mistakes[:_MISTAKES_SHOWN]:
        example, tool = mistake.examples[0], f" ({mistake.tool})" if mistake.tool else ""
        size = f"{counted(mistake.turns, 'turn')} in {counted(mistake.logs, 'log')}"
        output.print(f"\n{size}: {mistake.meaning}{tool}. In {example.log}, at message {example.turn}:")
        lines = {"user": example.user, "assistant": example.reply, "why": example.why}
        output.print("\n".join(f"  {name:<11}{line}" for name, line in lines.items() if line))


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
