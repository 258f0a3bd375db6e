"""A comparison as tables of text, for the terminal and for its page."""

from collections.abc import Callable, Iterator

from data_cards.estimates import Estimate
from data_cards.record import Rate
from data_cards.report.comparison import TextTable
from loops.evaluation.comparison import Breakdown, Comparison, ModelResult
from loops.evaluation.measures import Difference

_STEP_RATES = {
    "exact_steps": "exact steps",
    "exact_calls": "  where a call is due",
    "calls_when_due": "calls at all when due",
    "steps_breaking_policy": "steps that break the policy",
    "rash_steps": "unconfirmed destructive steps",
}
_BREACHES = {
    "tasks_breaking_policy": "tasks that break the policy",
    "rash_tasks": "unconfirmed destructive tasks",
}
_MEANS = {
    "turns": ("turns a task", ",.1f"),
    "tokens": ("tokens a task", ",.0f"),
    "cost": ("cost of a task", ".3g"),
}


def comparison_tables(comparison: Comparison) -> list[TextTable]:
    """Return the measures, and then the completed tasks by kind and by tool."""
    names = tuple(comparison.results)
    steps = f"{comparison.steps:,} steps of " if comparison.steps else ""
    trials = f", {comparison.trials} times each" if comparison.trials > 1 else ""
    star = f" * Differs from {names[0]} on the same tasks." if names[1:] else ""
    caption = f"{steps}{comparison.tasks:,} tasks{trials}, with 95% intervals.{star}"
    tables = [
        TextTable(("", *names), list(_measure_rows(comparison)), caption),
        TextTable(("completed, by kind", *names), _breakdown_rows(comparison, lambda result: result.by_kind)),
        TextTable(("completed, by tool", *names), _breakdown_rows(comparison, lambda result: result.by_tool)),
    ]
    return [table for table in tables if table.rows]


def _measure_rows(comparison: Comparison) -> Iterator[tuple[str, ...]]:
    results = comparison.results.values()
    repeats = {f"pass^{k}": f"  in all of {k} trials (pass^{k})" for k in range(2, comparison.trials + 1)}
    for key, label in (_STEP_RATES | {"tasks_completed": "tasks completed"} | repeats | _BREACHES).items():
        if any(key in result.rates for result in results):
            yield label, *(_cell(result.rates.get(key), result.differences.get(key)) for result in results)
    for key, (label, form) in _MEANS.items():
        if any(key in result.means for result in results):
            yield label, *(_mean_cell(result, key, form) for result in results)
    counts = {
        "steps left ungraded": "ungraded",
        "steps cut off, left out": "no_reply",
        "tasks cut off, left out": "cut_off_tasks",
        "steps refused, left out": "refused_steps",
        "tasks refused, left out": "refused_tasks",
    }
    for label, key in counts.items():
        if any(getattr(result, key) for result in results):
            yield label, *(f"{getattr(result, key):,} " for result in results)


def _breakdown_rows(
    comparison: Comparison, parts_of: Callable[[ModelResult], dict[str, Breakdown]]
) -> list[tuple[str, ...]]:
    by_model = [parts_of(result) for result in comparison.results.values()]

    def cell(part: Breakdown | None) -> str:
        if not part:
            return ""
        rate = part.completed
        # With few tasks, a bootstrap of equal gaps has no width, and would earn a star.
        star = _star(part.difference if rate.count > 5 else None)
        return f"{round(rate.share * rate.count)} of {rate.count}{star}"

    return [
        (key, *(cell(parts.get(key)) for parts in by_model))
        for key in sorted({key for parts in by_model for key in parts})
    ]


def _cell(rate: Rate | None, difference: Difference | None) -> str:
    return f"{Estimate.of('', rate)}{_star(difference)}" if rate else ""


def _mean_cell(result: ModelResult, key: str, form: str) -> str:
    return (
        f"{found.mean:{form}}{_star(result.differences.get(key))}" if (found := result.means.get(key)) else ""
    )


def _star(difference: Difference | None) -> str:
    return "*" if difference and difference.is_clear else " "
