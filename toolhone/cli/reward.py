"""train, eval, score, filter and serve."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table

from toolchat.progress import console
from toolhone.api import reward as api
from toolhone.api.listening import TOKEN_VARIABLE
from toolhone.cli.options import (
    JsonOption,
    OutOption,
    PairsArgument,
    SetOption,
    TakesOverrides,
    config_option,
)
from toolhone.cli.terminal import counted, listed, output, print_json

if TYPE_CHECKING:
    from reward.model.accuracy import Accuracy, Breakdown
    from reward.model.evaluation import Evaluation
    from reward.model.run_evaluation import RunEvaluation

app = typer.Typer()

ModelArgument = Annotated[
    Path, typer.Argument(metavar="MODEL", help="What `train` wrote, a run folder or a Hub id.")
]


@app.command(cls=TakesOverrides)
def train(
    pairs: PairsArgument,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="A folder. The same command resumes.")],
    config: Annotated[Path | None, config_option("reward section")] = None,
    overrides: SetOption = None,
) -> None:
    """Train a reward model on preference pairs, or on dialogues that have a reward."""
    if not (result := api.train(pairs, out, config=config, overrides=overrides or ())):
        return
    left_out = listed({reason: count for reason, count in result.left_out.items() if count})
    tested, of_runs = ", with no real mistakes to test it on", ""
    if held := result.held_out:
        tested = (
            f". On {counted(held.pairs, 'held-out real mistake')}, the evidence gets {held.evidence:.1%}, "
            f"and {held.with_network:.1%} with all of it"
        )
    if result.longer_run_wins is not None:
        of_runs = (
            f"Fitted the weights for whole runs on {counted(result.run_pairs, 'pair')}. "
            f"The longer run won {result.longer_run_wins:.0%}, which was weighted to half.\n"
        )
    console.print(
        f"Fitted the feature weights on {counted(result.pairs, 'pair')}. "
        f"The network got {result.network_pairs:,}{f' (not {left_out})' if left_out else ''}, "
        f"in {counted(result.steps, 'step')} on {result.engine}.\n"
        f"{result.shortened_share:.0%} of its inputs were shortened, "
        f"by {counted(result.lost_tokens, 'token')} in all.\n"
        f"{result.mix:.0%} of its output counts{tested}.\n{of_runs}"
        f"Saved to {out}. Logs and rejected rows are in {out}.training."
    )


@app.command("eval")
def evaluate(model: ModelArgument, pairs: PairsArgument, as_json: JsonOption = False) -> None:
    """Measure a reward model by kind and action, beside the baselines."""
    evaluation = api.evaluate(model, pairs)
    if as_json:
        print_json(evaluation)
    else:
        print_evaluation(evaluation)


@app.command()
def score(
    model: ModelArgument,
    source: Annotated[Path, typer.Argument(metavar="FILE", help="Replies to prompts, or dialogues.")],
    out: OutOption,
) -> None:
    """Score replies or whole dialogues with no reference, and say what looks wrong."""
    result = api.score(model, source, out)
    unusable = f" {result.read - result.kept:,} could not be read, and say why under `error`."
    console.print(
        f"Wrote {counted(result.read, 'row')} to {out}.{unusable if result.kept < result.read else ''}"
    )


@app.command("filter")
def filter_dialogues(
    model: ModelArgument,
    source: Annotated[str, typer.Argument(metavar="FILE", help="Dialogues: a file, a folder or a Hub id.")],
    out: OutOption,
    keep: Annotated[float | None, typer.Option(metavar="SHARE", help="By default, half.")] = None,
    min_score: Annotated[float | None, typer.Option(help="Keep those that score this or more.")] = None,
    tools: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="For rows that list none.")
    ] = None,
) -> None:
    """Keep the best dialogues of a data set."""
    result = api.filter_dialogues(model, source, out, keep=keep, min_score=min_score, tools=tools or ())
    rest = (
        f" {result.rejects} says why the others were not."
        if result.rejects and result.kept < result.read
        else ""
    )
    console.print(f"{result.kept:,} of {counted(result.read, 'row')} were kept in {out}.{rest}")


@app.command()
def serve(
    model: ModelArgument,
    host: Annotated[str, typer.Option(help=f"Beyond loopback, set {TOKEN_VARIABLE}.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8400,
) -> None:
    """Score replies and dialogues over HTTP."""
    api.serve(model, host, port)


def print_evaluation(evaluation: "Evaluation") -> None:
    calibration = (
        f"Scored alone, with a threshold of 0, {evaluation.threshold_accuracy:.1%} of sides are "
        f"classified correctly, with a calibration error of {evaluation.calibration_error:.3f}. "
        f"Context was shortened for {evaluation.shortened_share:.0%}, "
        f"and {evaluation.unread:,} were too long for the network."
    )
    print_accuracy(evaluation.scorers, calibration)
    if evaluation.runs:
        _print_runs(evaluation.runs)


def _print_runs(runs: "RunEvaluation") -> None:
    aucs = (
        f"{name.replace('_', ' ')} {100 * auc.auc:.1f} ({100 * auc.low:.0f}-{100 * auc.high:.0f})"
        for name, auc in runs.auc.items()
    )
    output.print(f"{runs.passed:,} of {counted(runs.runs, 'dialogue')} passed. AUC: {', '.join(aucs)}.")
    if best := runs.best_of:
        picks = {"random": best.random, **best.picked, "oracle": best.oracle}
        rewards = (f"{name.replace('_', ' ')} {reward:.3f}" for name, reward in picks.items())
        output.print(
            f"Mean reward of one run for each of {counted(best.tasks, 'task')}: {', '.join(rewards)}."
        )
    if runs.wrong_turns:
        output.print(
            f"It names the wrong turn in {runs.wrong_turns_named:,} of {runs.wrong_turns:,} that failed."
        )


def print_accuracy(scorers: Mapping[str, "Breakdown"], footer: str) -> None:
    """Print each scorer's accuracy by kind and action. Only the first has room for its intervals."""
    first = next(iter(scorers.values()))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0, caption_justify="left")
    table.add_column("", overflow="fold")
    for header in ("pairs", *scorers):
        table.add_column(header.replace("_", "\n"), justify="right", no_wrap=True)

    def add_row(label: str, main: "Accuracy", *others: "Accuracy") -> None:
        interval = f"{100 * main.accuracy:.1f} {100 * main.low:3.0f}-{100 * main.high:<3.0f}"
        table.add_row(label, f"{main.pairs:,}", interval, *(f"{100 * rate.accuracy:.1f}" for rate in others))

    add_row("all", *(scorer.overall for scorer in scorers.values()))
    add_row("mean of kinds", *(scorer.mean_of_kinds for scorer in scorers.values()))
    for field, suffix in (("by_kind", ""), ("by_action", " is due")):
        table.add_section()
        for name in (name for name in getattr(first, field) if name != "run" or not suffix):
            add_row(name + suffix, *(getattr(scorer, field)[name] for scorer in scorers.values()))
    table.caption = "Percent of pairs ranked correctly, with the first column's 95% interval."
    output.print(table, footer, soft_wrap=False)
