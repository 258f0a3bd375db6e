"""The variables that the templates get. The report and the cards show the same facts in different markup."""

from collections import Counter
from statistics import fmean, median_low
from typing import Any

from data_cards import findings
from data_cards.dataset_stats import DatasetStats
from data_cards.estimates import (
    Estimate,
    Measure,
    baseline_estimates,
    reward_model_estimates,
    student_estimates,
)
from data_cards.record import Counts, RunRecord
from data_cards.report_data import SPLITS, ReportData, public_name
from data_cards.tables import TextTable, mix_table, review_lines, usage_table
from toolchat.models.spending import total_by_model

_LINES_SHOWN, _MAX_LINE = 5, 160
_FUNNEL = {
    "plan": "plans",
    "write": "drafts",
    "verify": "dialogues",
    "sample": "replies",
    "grade": "grades",
    "pair": "pairs",
}
_MEASURES: dict[Measure, str] = {
    "tasks": "test tasks passed",
    "correct": "test turns right",
    "exact_calls": "exact calls, where one is due",
    "no_call": "words, where no call is due",
    "breaks_policy": "turns that break the policy",
}
_LABELLERS = {
    "rules": "rules: a program fixed the tools, arguments and action",
    "models": "models: model-labelled by a teacher, or in a repair",
    "people": "people: reviewers confirmed or corrected a turn",
    "source": "their source: a seed's replies are taken as given",
}


def template_variables(data: ReportData) -> dict[str, Any]:
    """Return the findings, tables and charts' data that the report's and the cards' templates use."""
    run, stats = data.run, DatasetStats.of(data)
    usage = total_by_model({public_name(model): used} for model, used in run.usage.items())
    sizes = {split: (stats.dialogues[split], stats.pairs[split], len(run.tools[split])) for split in SPLITS}
    size_rows = [[split, *(f"{count:,}" for count in counts)] for split, counts in sizes.items()]
    return {
        "run": run,
        "round": data.last_round,
        "recipe": data.recipe,
        "stats": stats,
        "findings": [findings.did_the_loop_help(run), findings.is_the_data_good(run, stats)],
        "audit": findings.audit_sentence(run),
        "review": list(review_lines(run.review.model_copy(update={"refused": [], "audit_errors": None}))),
        "decontamination": list(findings.decontamination_notes(data)),
        "limits": list(findings.limitations(data, stats)),
        "reward_results": [*reward_model_estimates(run).values(), *baseline_estimates(run)],
        "student_results": _student_results(run),
        "breakdowns": _accuracy_breakdowns(data),
        "funnel": _funnel(run),
        "labellers": {_LABELLERS[name]: count for name, count in stats.labellers.most_common()},
        "distributions": _distributions(stats),
        "conversations": _conversations(stats),
        "sizes": TextTable(["split", "dialogues", "pairs", "tools"], size_rows),
        "mix": mix_table(run),
        "usage": usage_table(usage),
    }


def _student_results(run: RunRecord) -> dict[str, list[Estimate]]:
    """Return the student's results by round for each measure, if it was evaluated more than once."""
    by_measure = {
        title: list(student_estimates(run, measure).values()) for measure, title in _MEASURES.items()
    }
    return {title: estimates for title, estimates in by_measure.items() if len(estimates) > 1}


def _accuracy_breakdowns(data: ReportData) -> dict[str, list[Estimate]]:
    """Return the best reward model's accuracy by action, source, fault and component, weakest first."""
    metrics = data.round(data.run.best_round or 1).metrics
    if not metrics:
        return {}
    parts = {
        "by the right action": metrics.by_action,
        "by the rejected reply's source": metrics.by_source,
        "by fault": metrics.by_fault,
        "by its parts": {"evidence alone": metrics.evidence, "network alone": metrics.network},
    }
    return {
        title: sorted(
            (Estimate.of(*entry, "earlier") for entry in part.items()), key=lambda estimate: estimate.share
        )
        for title, part in parts.items()
    }


def _funnel(run: RunRecord) -> dict[str, Counts]:
    """Return the rows that each stage read, kept and rejected, summed over all rounds."""
    funnel = {}
    for stage, rows in _FUNNEL.items():
        rounds = [record.counts[stage] for record in run.rounds]
        reasons = sum((Counter(record.reasons) for record in rounds), Counter[str]())
        funnel[rows] = Counts(
            read=sum(record.read for record in rounds),
            kept=sum(record.kept for record in rounds),
            rejected=reasons.total(),
            reasons=dict(reasons.most_common()),
        )
    return funnel


def _conversations(stats: DatasetStats) -> dict[str, TextTable]:
    """Return tables on how the training dialogues take turns, and how much they repeat themselves."""
    shares = [
        [
            action,
            *(f"{counts[action] / (counts.total() or 1):.0%}" for counts in (stats.actions, stats.replies)),
        ]
        for action, _ in stats.actions.most_common()
    ]
    turns = sorted(stats.lengths.elements()) or [0]
    lengths = [f"{fmean(turns):.1f}", *(str(count) for count in (turns[0], median_low(turns), turns[-1]))]
    tables = {
        "Share of turns by action": TextTable(["action", "all turns", "after a user's message"], shares),
        "Assistant turns in a dialogue": TextTable(["mean", "fewest", "median", "most"], [lengths]),
    }
    for speaker in stats.lines:
        rows = [
            [text[:_MAX_LINE], f"{share:.1%}"] for text, share in stats.commonest_lines(speaker, _LINES_SHOWN)
        ]
        tables[f"The {speaker}'s commonest lines"] = TextTable(["of over four words", "share"], rows)
    return tables


def _distributions(stats: DatasetStats) -> dict[str, dict[str, int]]:
    """Return the training data's counts by category under each chart's title, largest first."""
    counters = {
        "Turns by right action": stats.actions,
        "Pairs by rejected reply": stats.rejected_sides,
        "Pairs by earliest fault": stats.faults,
        "Perturbations": stats.perturbations,
        "Dialogues by who worded them": stats.writers,
        "Dialogues by origin": stats.origins,
        "Dialogues by source of tool results": stats.results,
    }
    return {title: dict(counter.most_common()) for title, counter in counters.items() if counter}
