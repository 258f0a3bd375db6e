"""init, run, solve and preview."""

from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from toolchat.progress import duration, first_few
from toolchat.signals import stopping_on_signals
from toolhone.api import runs as api
from toolhone.cli.options import ConfigArgument, OutOption, RunArgument, SetOption, TakesOverrides
from toolhone.cli.status import print_a_dialogue, print_results
from toolhone.cli.terminal import format_command, output, print_messages, print_table
from toolhone.cli.world import print_policy

if TYPE_CHECKING:
    from loops.forecast import StepForecast
    from loops.preview import PromptLengths

app = typer.Typer()

_TOOLS_SHOWN = 4
_MAX_SHARE_TOO_LONG = 0.5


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
        summary = api.run(config, out, overrides or ())
    print_a_dialogue(out)
    print_results(summary, out)
    output.print(f"\nNext, read and correct the data:{format_command('browse', out)}")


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


@app.command(cls=TakesOverrides)
def preview(
    config: ConfigArgument,
    count: Annotated[int, typer.Option("-n", min=1, max=100, help="How many dialogues to write.")] = 4,
    overrides: SetOption = None,
) -> None:
    """Show a few dialogues, the run's estimated time, tokens and cost, and the tools that need an overlay."""
    result = api.preview(config, overrides or (), count)
    for dialogue in result.dialogues:
        notes = [dialogue.provenance.writer, *(change.name for change in dialogue.provenance.perturbations)]
        output.print(f"── {' > '.join(turn.action for turn in dialogue.turns)} ({', '.join(notes)})")
        print_messages(dialogue.messages)
        output.print()
    for reject in result.rejects:
        output.print(f"── rejected as {reject.reason}: {reject.detail}\n")
    output.print(f"For the run's {result.planned:,} dialogues, held-out ones included, roughly:")
    _print_forecast(result.steps)
    _print_prompt_lengths(result.lengths)
    print_policy(result.policy)
    output.print("An overlay should:" if result.advice else "No tool needs an overlay.")
    for remedy, names in result.advice.items():
        output.print(f"  {remedy}: {first_few(names, _TOOLS_SHOWN)}")


def _print_forecast(steps: list["StepForecast"]) -> None:
    from data_cards.tables import usage_cells
    from toolchat.models.spending import Usage

    total = ("in all", "", sum((step.usage for step in steps), Usage()), sum(step.seconds for step in steps))
    rows = [
        (
            step,
            model.rpartition("/")[2],
            *(usage_cells(usage) if usage.requests else [""] * 4),
            duration(seconds),
        )
        for step, model, usage, seconds in [
            *((row.step, row.model, row.usage, row.seconds) for row in steps),
            total,
        ]
    ]
    print_table(
        ("step", "model", "requests", "tokens in", "tokens out", "cost", "time"), rows, label_columns=2
    )


def _print_prompt_lengths(models: list["PromptLengths"]) -> None:
    rows = []
    for model in models:
        limit = (f"{model.limit:,}", f"{model.over:.0%}") if model.limit else ()
        rows.append((model.role, f"{model.median:,}", f"{model.longest:,}", *limit))
    print_table(("prompt tokens", "median", "longest", "limit", "over it"), rows)
    for model in models:
        if model.over > _MAX_SHARE_TOO_LONG and model.role != "reward model":
            output.print(
                f"Most prompts are too long for the {model.role}. Their tools will be abridged, and those "
                f"that still do not fit left out. To avoid that, raise {model.role}.max_prompt_tokens.\n"
            )
