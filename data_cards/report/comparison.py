"""comparison.html: the models side by side, and each failure with its transcript."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from data_cards.report.page import PAGES
from toolchat.records import Json


class TextTable(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""


def comparison_page(tables: Sequence[TextTable], failed: Sequence[Json], errors: Mapping[str, str]) -> str:
    """Return the page. `failed` has the transcripts' rows of the episodes that did not pass."""
    return PAGES.get_template("comparison.html.jinja").render(tables=tables, failed=failed, errors=errors)
