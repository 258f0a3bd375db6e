"""Convert annotation tasks to Argilla's dataset settings and records, and its responses back."""

from html import escape
from importlib.resources import files
from typing import Any

import argilla as rg

from loops.review.annotation_tasks import AnnotationTask, ReviewerChoice, ReviewerResponse
from loops.review.page import page_of

_CHOICES: dict[ReviewerChoice, str] = {
    "A": "A",
    "B": "B",
    "tie": "Tie: both right",
    "both_wrong": "Both wrong",
}
_FAULTS = {
    "wrong_tool": "Wrong tool",
    "wrong_value": "Wrong value",
    "invented_value": "Made up a value",
    "dropped_argument": "Left out an argument",
    "dropped_call": "Left out a call",
    "needless_call": "Needless call",
    "missed_call": "Should have called",
    "unconfirmed_call": "Should have confirmed",
    "ignored_error": "Ignored an error",
    "unsupported_answer": "Untrue answer",
}


def settings_for(reviewers: int) -> rg.Settings:
    return rg.Settings(
        guidelines=files("loops.review").joinpath("guidelines.md").read_text(encoding="utf-8"),
        # A chat field drops calls. A custom one pastes the whole record, answers and all, into a script.
        fields=[rg.TextField("case", title="Case", use_markdown=True)],
        questions=[
            rg.LabelQuestion("choice", _CHOICES, title="Which reply is right?"),
            rg.TextQuestion("correction", title="Corrected call", required=False),
            rg.MultiLabelQuestion("faults", _FAULTS, title="Faults", required=False),
            rg.TextQuestion("note", title="Note", required=False),
        ],
        metadata=[
            *(rg.TermsMetadataProperty(name) for name in ("reason", "tool", "origin")),
            *(rg.IntegerMetadataProperty(name) for name in ("position", "round", "turn")),
            rg.FloatMetadataProperty("closeness"),
        ],
        distribution=rg.TaskDistribution(min_submitted=reviewers),
    )


def record_of(task: AnnotationTask, position: int) -> rg.Record:
    filters = task.filters.model_dump(mode="json")
    filters |= {"tool": list(map(escape, task.filters.tool)), "position": position}
    return rg.Record(
        id=task.id,
        fields={"case": page_of(task)},
        metadata={name: value for name, value in filters.items() if value not in (None, [])},
        suggestions=[rg.Suggestion("choice", task.suggestion, type="model")] if task.suggestion else [],
    )


def response_of(response: Any) -> ReviewerResponse:
    """Convert a response from Argilla's SDK. It records the reviewer's id, never their name."""
    if response.status != "submitted":
        return ReviewerResponse(reviewer=str(response.user_id), choice=None)
    answers = {name: answer["value"] for name, answer in response.values.items() if answer["value"]}
    return ReviewerResponse(reviewer=str(response.user_id), **answers)
