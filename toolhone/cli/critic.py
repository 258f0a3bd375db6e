"""critic export, train and eval."""

from pathlib import Path
from typing import Annotated

import typer

from toolchat.progress import console
from toolhone.api import critic as api
from toolhone.cli.options import (
    JsonOption,
    OutOption,
    PairsArgument,
    SetOption,
    TakesOverrides,
    config_option,
)
from toolhone.cli.reward import print_accuracy
from toolhone.cli.terminal import counted, listed, print_json

app = typer.Typer(help="A language model that critiques two replies, and chooses.", no_args_is_help=True)

CriticConfigOption = Annotated[Path | None, config_option("critic section")]


@app.command()
def export(pairs: PairsArgument, out: OutOption) -> None:
    """Write each pair as two critique tasks, with their answers."""
    console.print(f"Wrote {counted(api.export_critiques(pairs, out), 'task')} to {out}.")


@app.command(cls=TakesOverrides)
def train(
    pairs: PairsArgument,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="A folder.")],
    config: CriticConfigOption = None,
    overrides: SetOption = None,
) -> None:
    """Train a critic through TRL's GRPO."""
    result = api.train_critic(pairs, out, config=config, overrides=overrides or ())
    console.print(
        f"Saved to {out}, after {counted(len(result.rewards), 'step')} on {counted(result.tasks, 'task')} "
        f"({result.too_long:,} more were too long). "
        f"The reward went from {result.rewards[0]:.2f} to {result.rewards[-1]:.2f}."
    )
    if result.idle_share > 0.9:
        console.print(
            f"On {result.idle_share:.0%} of the tasks all critiques earned the same reward: no gradient."
        )


@app.command("eval", cls=TakesOverrides)
def evaluate(
    pairs: PairsArgument,
    config: CriticConfigOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure any chat model as a critic, in both orders."""
    result = api.evaluate_critic(pairs, config=config, overrides=overrides or ())
    if as_json:
        print_json(result)
    else:
        print_accuracy({"both_orders": result.accuracy}, f"Pairs: {listed(result.outcomes)}.")
