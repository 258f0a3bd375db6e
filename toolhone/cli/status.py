"""status and robustness: the commands that print a run's results."""

import json
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from toolhone.api import runs as api
from toolhone.cli.options import JsonOption, RunArgument
from toolhone.cli.terminal import (
    counted,
    format_command,
    format_rate,
    listed,
    output,
    print_json,
    print_messages,
    print_table,
)

if TYPE_CHECKING:
    from data_cards.record import Rate, Robustness, RunRecord
    from loops.run.folder import RunFolder

app = typer.Typer()

_DIALOGUES_TO_CHOOSE_FROM = 100


@app.command()
def status(run: RunArgument) -> None:
    """Show how far a run has come, and its results so far."""
    from loops.run.folder import RunFolder

    summary, folder = api.status(run), RunFolder(run)
    if summary.next_stage is None:
        output.print(f"Complete: {len(summary.rounds)} of {summary.planned_rounds} rounds.")
    elif folder.is_running():
        output.print(f"Running: {summary.next_stage}.")
    elif folder.slurm_record.exists():
        command = format_command("slurm", "status", run)
        output.print(f"Submitted to Slurm, and next is {summary.next_stage}. For its jobs:{command}")
    else:
        command = format_command("run", folder.config, "--out", run)
        output.print(f"Stopped at {summary.next_stage}. To resume:{command}")
    _print_stage_counts(summary)
    _print_what_is_left(folder)
    print_results(summary, run)


@app.command()
def robustness(run: RunArgument, as_json: JsonOption = False) -> None:
    """Show the models' accuracy by perturbation site and severity, mixed and alone, and by action."""
    reports = api.robustness(run)
    if as_json:
        print_json(reports, indent=1)
        return
    for model, report in reports.items():
        _print_robustness(model, report)
    output.print("Percent right on the test set, its 95% interval, and (in brackets) how many were tried.")


def print_results(run: "RunRecord", root: Path) -> None:
    from data_cards.tables import mix_table, review_lines, usage_table
    from loops.run.folder import RunFolder
    from loops.student.serving import serve_command

    folder = RunFolder(root)
    print_table(*usage_table(run.usage))
    if run.best_round or (run.rounds and not run.next_stage):
        print_table(*mix_table(run))
        if run.best_round:
            _print_reward_model_results(run)
        if any(record.exam and record.exam.correct for record in run.rounds):
            _print_student_results(run)
        if run.has_plateaued:
            output.print(
                "Stopped early, as no model is gaining on validation. To go on, raise stop.patience."
            )
        if run.review.answered:
            output.print("\n".join(review_lines(run.review)))
        output.print()
    outputs = {
        "report": folder.report,
        "dialogues": folder.data / "dialogues.jsonl",
        "pairs": folder.data / "pairs.jsonl",
        "tools": folder.data / "tools.jsonl",
        "reward model": folder.model,
        "student": folder.student,
        "examples": folder.experience,
        "ledger": folder.ledger,
        "hard cases": folder.review_queue,
        "summary": folder.summary,
    }
    for name, path in outputs.items():
        if path.exists() and (path.is_dir() or path.stat().st_size):
            output.print(f"{name:<14}{path}")
    if folder.student.exists():
        output.print(f"\nTo serve the student:\n  {serve_command(folder.student)}")


def print_a_dialogue(root: Path) -> None:
    """Print one of the first training dialogues: of those with the most kinds of turn, the shortest."""
    from loops.run.folder import RunFolder
    from toolchat.formats.dialogues.reading import read_transcript

    if not (file := RunFolder(root).data / "dialogues.jsonl").exists() or not file.stat().st_size:
        return
    with file.open("rb") as lines:
        rows = list(map(json.loads, islice(lines, _DIALOGUES_TO_CHOOSE_FROM)))
    chosen = max(rows, key=lambda row: (len(set(row["actions"])), -len(row["messages"])))
    messages = read_transcript(chosen, report=lambda _: None).messages
    output.print(f"\nOne of the dialogues, {chosen['id']}:\n")
    print_messages(message for message in messages if message.role != "system")
    output.print()


def _print_what_is_left(folder: "RunFolder") -> None:
    """Print how many rows the training files have, and what people have dropped or corrected."""
    from loops.review.edits import EditLog, latest_edits

    sizes = []
    for noun in ("dialogue", "pair"):
        if (file := folder.data / f"{noun}s.jsonl").exists():
            with file.open("rb") as lines:
                sizes.append(counted(sum(1 for _ in lines), noun))
    edits = latest_edits((log := EditLog(folder.review_edits)).read()).values()
    changes = Counter(
        "dropped" if edit.is_dropped else "corrected" for edit in edits if edit.is_dropped or edit.messages
    )
    if sizes:
        output.print(
            f"Left to train on: {' and '.join(sizes)}."
            + f" Rows that you changed: {listed(changes)}." * bool(changes)
        )
    if not (log.is_exported or folder.is_running()):
        command = format_command("run", folder.config, "--out", folder.root)
        output.print(f"The latest changes are not in those files yet. Stop the browser, or:{command}")
    output.print()


def _print_stage_counts(run: "RunRecord") -> None:
    """Print how many rows each finished stage kept of those it read, by round."""
    records, rows = [run.setup, *run.rounds], []
    for stage in dict.fromkeys(stage for record in records for stage in record.counts):
        by_round = (record.counts.get(stage) for record in records)
        rows.append((stage, *(f"{counts.kept:,} / {counts.read:,}" if counts else "" for counts in by_round)))
    print_table(("kept / read", "setup", *(f"round {record.round}" for record in run.rounds)), rows)


def _print_reward_model_results(run: "RunRecord") -> None:
    rows, caption = [], ""
    for record in run.rounds:
        if metrics := record.metrics:
            model = metrics.reward_model
            name = f"{'*' if record.round == run.best_round else ''}{record.round}"
            counts = (record.counts["verify"].kept, record.counts["pair"].kept, record.hard_cases)
            baselines = (f"{metrics.heuristic.accuracy:.1%}", f"{metrics.schema_only.accuracy:.1%}")
            rows.append((name, *(f"{count:,}" for count in counts), format_rate(model), *baselines))
            caption = f"Accuracy on {model.pairs:,} test pairs (95% interval). * Best on validation."
    headers = ("round", "dialogues", "pairs", "hard cases", "reward model", "heuristic", "schema only")
    print_table(headers, rows, caption)


def _print_student_results(run: "RunRecord") -> None:
    measures = {"exact calls": "exact_calls", "no call where none is due": "no_call", "all right": "correct"}
    if run.setup.exam and run.setup.exam.breaks_policy:
        measures["breaks policy"] = "breaks_policy"
    if run.setup.exam and run.setup.exam.tasks:
        measures["tasks passed"] = "tasks"
    rows = []
    for record in (run.setup, *run.rounds):
        if record.exam:
            name = f"{'*' if record.round == run.best_student else ''}round {record.round}"
            rates = (format_rate(getattr(record.exam, field)) for field in measures.values())
            rows.append((name if record.round else "untrained", *rates))
    print_table(("student", *measures), rows)
    if cut_off := sum(record.exam.cut_off for record in (run.setup, *run.rounds) if record.exam):
        output.print(f"These rates leave out {cut_off:,} replies that student.max_tokens cut off.")
    if not run.best_student:
        output.print("No student was promoted: each is worse on validation. They are in rounds/NN/teach.")


def _print_robustness(model: str, report: "Robustness") -> None:
    sites = [
        (site, _rate_cell(rates.clean), *(_rate_cell(rates.by_severity.get(level)) for level in (1, 2, 3)))
        for site, rates in report.sites.items()
    ]
    print_table((model.capitalize(), "clean", "severity 1", "severity 2", "severity 3"), sites)
    mixed = []
    for mix in report.mixed:
        alone = (report.sites[site].alone for site in mix.sites)
        parts = " + ".join(_percent(rate.share if rate else None) for rate in alone)
        mixed.append((" + ".join(mix.sites), _rate_cell(mix.together), parts, _percent(mix.expected)))
    print_table(("mixed", "together", "each alone", "if independent"), mixed)
    print_table(
        ("action", "right"), ((action, _rate_cell(rate)) for action, rate in report.by_action.items())
    )


def _rate_cell(rate: "Rate | None") -> str:
    """Return a rate, its interval and its count, such as "94 45-100 (17)"."""
    return (
        f"{_percent(rate.share)} {_percent(rate.low)}-{_percent(rate.high)} ({rate.count})" if rate else "-"
    )


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.0f}"
