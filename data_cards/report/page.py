"""report.html: one page that needs no other file and no network."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from data_cards.dataset_stats import REJECTED_SIDES, labeller_of, writer_of
from data_cards.estimates import robustness_by_model, student_estimates
from data_cards.failure_groups import groups_by_round
from data_cards.report_data import ReportData
from data_cards.views import template_variables
from toolchat.identity import content_id
from toolchat.records import Json

SAMPLE_SIZE = 100
"""The dialogues that the page shows, and the pairs."""
MIN_ROBUSTNESS_CASES = 10


class RowsView(NamedTuple):
    """Where the browser has the rows behind a chart's bars."""

    kind: str
    facet: str
    names: Mapping[str, str] = {}
    """The facet's value for a bar, where that is not the bar's name."""


_VIEWS = {
    "Turns by right action": RowsView("dialogues", "action"),
    "Pairs by rejected reply": RowsView(
        "pairs", "source", {name: key for key, name in REJECTED_SIDES.items()}
    ),
    "Pairs by earliest fault": RowsView("pairs", "fault"),
    "Perturbations": RowsView("dialogues", "perturbation"),
    "Dialogues by who worded them": RowsView("dialogues", "source"),
    "Dialogues by origin": RowsView("dialogues", "origin"),
    "Calls in training": RowsView("dialogues", "tool"),
}

_PLAYED_STATES = {"mastered": "always passed", "borderline": "sometimes", "failed": "never"}

PAGES = Environment(
    loader=PackageLoader("data_cards.report", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES.filters |= {"n": "{:,}".format, "labeller": labeller_of, "writer": writer_of}


def report_page(data: ReportData, title: str) -> str:
    records = (data.run.setup, *data.run.rounds)
    seconds = sum((Counter(record.seconds) for record in records), Counter[str]())
    robustness = {
        name: report
        for name, report in robustness_by_model(data.run).items()
        if sum(rate.count for rate in report.by_action.values()) >= MIN_ROBUSTNESS_CASES
    }
    return PAGES.get_template("report.html.jinja").render(
        template_variables(data),
        title=title,
        robustness=robustness,
        views=_VIEWS,
        task_success=list(student_estimates(data.run, "tasks").values()),
        played={record.round: record.played_tasks for record in data.run.rounds if record.played_tasks},
        played_states=_PLAYED_STATES,
        failures=groups_by_round(data),
        seconds={stage: round(time) for stage, time in seconds.most_common()},
        dialogues=_stable_sample(data.rows("dialogues", "train")),
        pairs=_stable_sample(data.rows("pairs", "train")),
    )


def _stable_sample(rows: Iterable[Json]) -> list[Json]:
    return heapq.nsmallest(SAMPLE_SIZE, rows, key=lambda row: content_id(row["id"], "sample"))
