"""What every template is given. The report and the cards show the same facts, each in its own markup."""

from collections import Counter
from typing import Any, NamedTuple

from rich.table import Table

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
from data_cards.review import review_lines
from data_cards.tables import mix_table, usage_table
from toolchat.models.spending import total_by_model

_FUNNEL = {
    "plan": "plans",
    "write": "drafts",
    "verify": "dialogues",
    "sample": "replies",
    "grade": "grades",
    "pair": "pairs",
}
_MEASURES: dict[Measure, str] = {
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


class Grid(NamedTuple):
    headers: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, table: Table) -> "Grid":
        columns = (map(str, column.cells) for column in table.columns)
        return cls([str(each.header) for each in table.columns], list(map(list, zip(*columns, strict=True))))


def view_of(dossier: ReportData) -> dict[str, Any]:
    run, census = dossier.run, DatasetStats.of(dossier)
    usage = total_by_model({public_name(model): used} for model, used in run.usage.items())
    return {
        "run": run,
        "round": dossier.last_round,
        "recipe": dossier.recipe,
        "census": census,
        "findings": [findings.is_the_data_good(run, census), findings.did_the_loop_help(run)],
        "audit": findings.audit_of(run),
        "review": list(review_lines(run.review.model_copy(update={"refused": [], "audit_errors": None}))),
        "decontamination": list(findings.decontamination_of(dossier)),
        "limits": list(findings.limits_of(dossier, census)),
        "reward_results": [*reward_model_estimates(run).values(), *baseline_estimates(run)],
        "student_results": _student_results(run),
        "breakdowns": _breakdowns(dossier),
        "funnel": _funnel(run),
        "labellers": {_LABELLERS[name]: count for name, count in census.labellers.most_common()},
        "distributions": _distributions(census),
        "sizes": _sizes(run, census),
        "mix": Grid.of(mix_table(run)),
        "usage": Grid.of(usage_table(usage)),
    }


def _sizes(run: RunRecord, census: DatasetStats) -> Grid:
    sizes = {split: (census.dialogues[split], census.pairs[split], len(run.tools[split])) for split in SPLITS}
    rows = [[split, *(f"{count:,}" for count in counts)] for split, counts in sizes.items()]
    return Grid(["split", "dialogues", "pairs", "tools"], rows)


def _student_results(run: RunRecord) -> dict[str, list[Estimate]]:
    exams = {title: list(student_estimates(run, measure).values()) for measure, title in _MEASURES.items()}
    return {title: estimates for title, estimates in exams.items() if len(estimates) > 1}


def _breakdowns(dossier: ReportData) -> dict[str, list[Estimate]]:
    """Of the reward model that was kept, with its weakest kinds first."""
    metrics = dossier.round(dossier.run.best_round or 1).metrics
    assert metrics, "a round is exported only once it has been evaluated"
    parts = {
        "by the right action": metrics.by_action,
        "by the rejected reply's source": metrics.by_source,
        "by fault": metrics.by_fault,
        "by its parts": {"evidence alone": metrics.evidence, "network alone": metrics.network},
    }
    return {
        title: sorted((Estimate.of(*each, "earlier") for each in part.items()), key=lambda each: each.share)
        for title, part in parts.items()
    }


def _funnel(run: RunRecord) -> dict[str, Counts]:
    """Over all rounds."""
    funnel = {}
    for stage, rows in _FUNNEL.items():
        own = [record.counts[stage] for record in run.rounds]
        reasons = sum((Counter(each.reasons) for each in own), Counter[str]())
        funnel[rows] = Counts(
            read=sum(each.read for each in own),
            kept=sum(each.kept for each in own),
            rejected=reasons.total(),
            reasons=dict(reasons.most_common()),
        )
    return funnel


def _distributions(census: DatasetStats) -> dict[str, dict[str, int]]:
    tallies = {
        "Turns by right action": census.actions,
        "Pairs by rejected reply": census.rejected_sides,
        "Pairs by earliest fault": census.faults,
        "Perturbations": census.perturbations,
        "Dialogues by who worded them": census.writers,
        "Dialogues by origin": census.origins,
        "Dialogues by source of tool results": census.results,
    }
    return {title: dict(tally.most_common()) for title, tally in tallies.items() if tally}
