"""train, eval, score, filter and serve."""

from pathlib import Path
from typing import Annotated

import typer

from toolchat.progress import console
from toolhone.api import reward as api
from toolhone.cli.options import JsonOption, OutOption, PairsArgument, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, listed, output

app = typer.Typer()

ModelArgument = Annotated[
    Path, typer.Argument(metavar="MODEL", help="What `train` wrote, a run folder or a Hub id.")
]


@app.command(cls=TakesOverrides)
def train(
    pairs: PairsArgument,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="A folder. The same command resumes.")],
    config: Annotated[
        Path | None, typer.Option("--config", metavar="CONFIG", help="For its reward section.")
    ] = None,
    overrides: SetOption = None,
) -> None:
    """Train a reward model on preference pairs."""
    if not (done := api.train(pairs, out, config=config, overrides=overrides or ())):
        return
    left_out = listed({reason: count for reason, count in done.left_out.items() if count})
    console.print(
        f"Weighed the evidence on {counted(done.pairs, 'pair')}. The network got {done.network_pairs:,}"
        f"{f' (not {left_out})' if left_out else ''}, in {counted(done.steps, 'step')} on {done.engine}.\n"
        f"{done.shortened_share:.0%} of its inputs were shortened, "
        f"by {counted(done.lost_tokens, 'token')} in all.\n"
        f"Saved to {out}. Logs and rejected rows are in {out}.training."
    )


@app.command("eval")
def evaluate(model: ModelArgument, pairs: PairsArgument, as_json: JsonOption = False) -> None:
    """Measure a reward model by kind and action, beside the baselines."""
    from data_cards.scoring import accuracy_table, calibration_line

    evaluation = api.evaluate(model, pairs)
    if as_json:
        output.print(evaluation.model_dump_json())
    else:
        output.print(accuracy_table(evaluation.scorers), calibration_line(evaluation), soft_wrap=False)


@app.command()
def score(
    model: ModelArgument,
    source: Annotated[Path, typer.Argument(metavar="FILE", help="Rows of id, tools, prompt and reply.")],
    out: OutOption,
) -> None:
    """Score replies with no reference, and say what looks wrong."""
    done = api.score(model, source, out)
    unusable = f" {done.read - done.kept:,} could not be read, and say why under `error`."
    console.print(f"Wrote {counted(done.read, 'row')} to {out}.{unusable if done.kept < done.read else ''}")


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
    done = api.filter_dialogues(model, source, out, keep=keep, min_score=min_score, tools=tools or ())
    rest = f" {done.rejects} says why the others were not." if done.rejects and done.kept < done.read else ""
    console.print(f"{done.kept:,} of {counted(done.read, 'row')} were kept in {out}.{rest}")


@app.command()
def serve(
    model: ModelArgument,
    host: Annotated[str, typer.Option(help=f"Beyond loopback, set {api.TOKEN_VARIABLE}.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8400,
) -> None:
    """Score replies over HTTP."""
    api.serve(model, host, port)
