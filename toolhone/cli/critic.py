"""critic export, train and eval."""

from pathlib import Path
from typing import Annotated

import typer

from toolchat.progress import console
from toolhone.api import critic as api
from toolhone.cli.options import JsonOption, OutOption, PairsArgument, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, listed, output

app = typer.Typer(help="A language model that critiques two replies, and chooses.", no_args_is_help=True)

ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="CONFIG", help="For its critic section.")
]


@app.command()
def export(pairs: PairsArgument, out: OutOption) -> None:
    """Write each pair as two critique tasks, with their answers."""
    console.print(f"Wrote {counted(api.export_critiques(pairs, out), 'task')} to {out}.")


@app.command(cls=TakesOverrides)
def train(
    pairs: PairsArgument,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="A folder.")],
    config: ConfigFile = None,
    overrides: SetOption = None,
) -> None:
    """Train a critic through TRL's GRPO."""
    done = api.train_critic(pairs, out, config=config, overrides=overrides or ())
    console.print(
        f"Saved to {out}, after {counted(len(done.rewards), 'step')} on {counted(done.tasks, 'task')} "
        f"({done.too_long:,} more were too long). "
        f"The reward went from {done.rewards[0]:.2f} to {done.rewards[-1]:.2f}."
    )
    if done.idle_share > 0.9:
        console.print(
            f"On {done.idle_share:.0%} of the tasks all critiques earned the same, which teaches nothing."
        )


@app.command("eval", cls=TakesOverrides)
def evaluate(
    pairs: PairsArgument,
    config: ConfigFile = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure any chat model as a critic, in both orders."""
    from data_cards.scoring import accuracy_table

    done = api.evaluate_critic(pairs, config=config, overrides=overrides or ())
    if as_json:
        output.print(done.model_dump_json())
    else:
        outcomes = listed(done.outcomes)
        output.print(accuracy_table({"both_orders": done.accuracy}), f"Pairs: {outcomes}.", soft_wrap=False)
