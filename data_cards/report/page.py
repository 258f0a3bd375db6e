"""report.html: one page that needs no other file and no network."""

import heapq
from collections import Counter
from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from data_cards.dataset_stats import labeller_of, writer_of
from data_cards.record import Robustness
from data_cards.report_data import ReportData
from data_cards.robustness import reports_of
from data_cards.views import view_of
from toolchat.identity import content_id
from toolchat.records import Json

SAMPLE = 100
"""Dialogues, and as many pairs."""
MIN_TRIES = 10
"""A robustness grid of fewer says nothing."""

_PAGES = Environment(
    loader=PackageLoader("data_cards"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters |= {"n": "{:,}".format, "labeller": labeller_of, "writer": writer_of}


def report_page(dossier: ReportData, title: str) -> str:
    records = (dossier.run.setup, *dossier.run.rounds)
    seconds = sum((Counter(record.seconds) for record in records), Counter[str]())
    return _PAGES.get_template("report.html.jinja").render(
        view_of(dossier),
        title=title,
        robustness=_telling(reports_of(dossier.run)),
        seconds={stage: round(time) for stage, time in seconds.most_common()},
        dialogues=_sample(dossier.rows("dialogues", "train")),
        pairs=_sample(dossier.rows("pairs", "train")),
    )


def _telling(reports: dict[str, Robustness]) -> dict[str, Robustness]:
    tried = {name: sum(rate.count for rate in each.by_action.values()) for name, each in reports.items()}
    return {name: each for name, each in reports.items() if tried[name] >= MIN_TRIES}


def _sample(rows: Iterable[Json]) -> list[Json]:
    return heapq.nsmallest(SAMPLE, rows, key=lambda row: content_id(row["id"], "sample"))
