"""Several models on one frozen set, as a record and as a table for the terminal."""

from typing import Literal

from rich.table import Table
from rich.text import Text

from data_cards.record import Rate
from data_cards.tables import plain_table, rate_cell
from toolchat.records import Record

MEASURES = {
    "exact_steps": "exact steps",
    "exact_calls": "  where a call is due",
    "calls_when_due": "calls at all when due",
    "steps_breaking_policy": "steps that break the policy",
    "rash_steps": "unconfirmed destructive steps",
    "tasks_completed": "tasks completed",
    "tasks_breaking_policy": "tasks that break the policy",
    "rash_tasks": "unconfirmed destructive tasks",
}


class Difference(Record):
    """From the first model's rate on the same dialogues, with a 95% bootstrap interval."""

    points: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


class ModelResult(Record):
    model: str
    rates: dict[str, Rate]
    """By the keys of `MEASURES`. One that the set or the config gives no occasion for is left out."""
    differences: dict[str, Difference]
    no_reply: int
    """Steps at which its reply was cut off."""
    ungraded: int
    """Steps that neither rules nor a judge could grade. Both kinds count as not exact."""
    refused_steps: int = 0
    refused_tasks: int = 0
    """Those with a request that was refused for its content. They are left out of its rates."""


class Comparison(Record):
    format_version: Literal[1] = 1
    dialogues: int
    steps: int
    results: dict[str, ModelResult]


def comparison_table(comparison: Comparison) -> Table:
    table, results = plain_table(), comparison.results
    table.add_column("")
    for name in results:
        table.add_column(Text(name), justify="right", overflow="fold")
    for key, label in MEASURES.items():
        if any(key in each.rates for each in results.values()):
            table.add_row(label, *(_cell(each, key) for each in results.values()))
    table.add_row("steps with no whole reply", *(f"{each.no_reply:,} " for each in results.values()))
    table.add_row("steps left ungraded", *(f"{each.ungraded:,} " for each in results.values()))
    if any(result.refused_steps or result.refused_tasks for result in results.values()):
        table.add_row(
            "steps refused, left out", *(f"{result.refused_steps:,} " for result in results.values())
        )
        table.add_row(
            "tasks refused, left out", *(f"{result.refused_tasks:,} " for result in results.values())
        )
    table.caption = Text(
        f"{comparison.steps:,} steps of {comparison.dialogues:,} tasks, with 95% intervals. "
        f"* Differs from {next(iter(results))} on the same tasks."
    )
    return table


def _cell(result: ModelResult, key: str) -> str:
    difference = result.differences.get(key)
    return rate_cell(result.rates.get(key)) + ("*" if difference and difference.is_clear else " ")
