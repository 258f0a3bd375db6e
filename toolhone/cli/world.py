"""world build and world check."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toolchat.progress import first_few
from toolchat.signals import stopping_on_signals
from toolhone.api import world as api
from toolhone.cli.options import ConfigArgument, SetOption, TakesOverrides
from toolhone.cli.terminal import output

if TYPE_CHECKING:
    from synth.tasks.world_check import WorldReport
    from synth.world.spec import PolicySentence

app = typer.Typer(help="Build and check a small working copy of your product.", no_args_is_help=True)

_NAMES_SHOWN = 12
_KEPT_BY = {
    "model": "no rule could be made, so the writer checks each dialogue",
    "nothing": "unchecked: that takes a writer that can read it, or a rule in world.yaml",
    "not_needed": "restricts no call",
}


@app.command(cls=TakesOverrides)
def build(
    config: ConfigArgument,
    out: Annotated[
        Path, typer.Option(metavar="WORLD", help="The folder. Edits to one that exists are kept.")
    ],
    overrides: SetOption = None,
) -> None:
    """Build a world from a config's tools, or bring one up to date. The same command resumes."""
    with stopping_on_signals():
        _print_report(api.build_world(config, out, overrides or ()))
    output.print(f"To use it, set `world: {out}` in the config.")


@app.command()
def check(world: Annotated[Path, typer.Argument(metavar="WORLD", help="A world's folder.")]) -> None:
    """Show what is modelled, what is not, and whether the tasks pass their self-tests."""
    _print_report(api.check_world(world))


def print_policy(sentences: Sequence["PolicySentence"]) -> None:
    """Print how each sentence of the system prompt is kept."""
    from retrieval.catalogue.policy import rule_as_sentence

    if sentences:
        output.print("The system prompt:")
    for sentence in sentences:
        rules = (
            f"{entry.tool} only if {entry.that}" if entry.that else rule_as_sentence(entry.rule)
            for entry in sentence.rules
        )
        how = _KEPT_BY.get(sentence.kept_by) or f"rule: {' '.join(rules)}"
        output.print("".join(filter(str.isprintable, f"  {sentence.text}")) + f"\n    {how}")


def _print_report(report: "WorldReport") -> None:
    total, does = len(report.modelled) + len(report.not_modelled), Counter(report.modelled.values())
    output.print(f"{report.entities:,} entities, with {report.records:,} records.")
    output.print(f"{len(report.modelled):,} of {total:,} tools are modelled: {_counts(does.most_common())}.")
    for name, reason in report.not_modelled.items():
        output.print(f"  {name} is not: {reason}.")
    if report.not_modelled:
        output.print(
            "  With no recording, real tool or execution.model to answer it, such a tool gets no tasks."
        )
    passed = report.tasks - len(report.failed)
    output.print(
        f"{passed:,} of {report.tasks:,} tasks pass their self-tests: {_counts(report.kinds.items())}."
    )
    for cause in dict.fromkeys(cause for _, cause in report.failed):
        names = list(dict.fromkeys(name for name, its_cause in report.failed if its_cause == cause))
        output.print(f"  Dropped, as {cause}: {first_few(names, _NAMES_SHOWN)}")
    for name, cause in report.without_tasks.items():
        output.print(f"  No task for {name}: {cause}.")
    print_policy(report.policy)


def _counts(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts) or "none"
