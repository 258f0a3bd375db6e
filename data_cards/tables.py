"""A run at a glance, for the terminal."""

from collections.abc import Mapping

from rich import box
from rich.table import Table
from rich.text import Text

from data_cards.estimates import Estimate
from data_cards.record import Rate, RoundRecord, RunRecord
from reward.model.accuracy import Accuracy
from toolchat.models.spending import Usage
from toolchat.records import ORIGINS


def results_table(run: RunRecord) -> Table:
    table = plain_table(
        "round", "dialogues", "pairs", "hard cases", "reward model", "heuristic", "schema only"
    )
    for record in run.rounds:
        if metrics := record.metrics:
            model = metrics.reward_model
            table.add_row(
                f"{'*' if record.round == run.best_round else ''}{record.round}",
                f"{record.counts['verify'].kept:,}",
                f"{record.counts['pair'].kept:,}",
                f"{record.hard_cases:,}",
                rate_cell(model),
                f"{metrics.heuristic.accuracy:.1%}",
                f"{metrics.schema_only.accuracy:.1%}",
            )
            table.caption = f"Accuracy on {model.pairs:,} test pairs (95% interval). * Best on validation."
    return table


def student_table(run: RunRecord) -> Table:
    has_policy = bool(run.setup.exam and run.setup.exam.breaks_policy)
    table = plain_table(
        "student", "exact calls", "no call where none is due", "all right", *["breaks policy"] * has_policy
    )
    for record in (run.setup, *run.rounds):
        if exam := record.exam:
            name = f"{'*' if record.round == run.best_student else ''}round {record.round}"
            rates = (exam.exact_calls, exam.no_call, exam.correct, *[exam.breaks_policy] * has_policy)
            table.add_row(name if record.round else "untrained", *map(rate_cell, rates))
    return table


def mix_table(run: RunRecord) -> Table:
    table = plain_table("round", *ORIGINS, "repaired", "dropped", "tools", "phrases")
    for record in run.rounds:
        if variety := record.diversity:
            checks = (record.label_checks.get(each, {}) for each in ("label_wrong", "both_wrong"))
            counts = [*(record.mix[origin] for origin in ORIGINS), *(sum(each.values()) for each in checks)]
            spread = (f"{variety.effective_tools:,.0f}", f"{variety.distinct_phrases:.0%}")
            table.add_row(str(record.round), *(f"{count:,}" for count in counts), *spread)
    table.caption = "Dialogues by origin, wrong labels, evenly used tools and distinct phrases."
    return table


def stages_table(run: RunRecord) -> Table:
    """Rows kept of rows read, for each finished stage."""
    records = [run.setup, *run.rounds]
    table = plain_table("kept / read", "setup", *(f"round {record.round}" for record in run.rounds))
    for stage in dict.fromkeys(stage for record in records for stage in record.counts):
        table.add_row(stage, *(_funnel(record, stage) for record in records))
    return table


def usage_table(usage: Mapping[str, Usage]) -> Table:
    table = plain_table("model", "requests", "tokens in", "tokens out", "cost")
    for model, used in usage.items():
        counts = (f"{count:,}" for count in (used.requests, used.input_tokens, used.output_tokens))
        table.add_row(
            Text(model), *counts, f"{used.cost:,.{2 if used.cost >= 1 else 4}f}" if used.cost else ""
        )
    return table


def rate_cell(rate: Rate | Accuracy | None) -> str:
    return str(Estimate.of("", rate)) if rate else ""


def _funnel(record: RoundRecord, stage: str) -> str:
    counts = record.counts.get(stage)
    return f"{counts.kept:,} / {counts.read:,}" if counts else ""


def plain_table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, caption_justify="left", pad_edge=False, collapse_padding=True)
    for header in headers:
        table.add_column(header, justify="right")
    return table
