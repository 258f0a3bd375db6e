"""Convert annotation tasks to Argilla's dataset settings and records, and its responses back."""

from html import escape
from importlib.resources import files
from typing import Any

import argilla as rg

from loops.review.annotation_tasks import Response, ReviewerChoice, ReviewerResponse
from loops.review.conversations import ConversationChoice, ConversationResponse, ConversationTask
from loops.review.page import conversation_page, page_of
from loops.review.queue import QueuedTask

_CHOICES: dict[ReviewerChoice, str] = {
    "A": "A",
    "B": "B",
    "tie": "Tie: both right",
    "both_wrong": "Both wrong",
}
_OUTCOMES: dict[ConversationChoice, str] = {
    "passed": "It did",
    "failed": "It did not",
    "unfair_task": "The task is unfair",
    "absurd_record": "A record is absurd",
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


def settings_for(first: QueuedTask) -> rg.Settings:
    """Return the settings of the dataset for tasks of this kind."""
    if isinstance(first, ConversationTask):
        guidelines, terms, numbers = "conversation_guidelines.md", ["tool"], ["position", "round"]
        questions = [
            rg.LabelQuestion("choice", _OUTCOMES, title="Did the assistant do its job?"),
            rg.TextQuestion("record", title="Record", required=False),
        ]
    else:
        guidelines, terms, numbers = (
            "guidelines.md",
            ["reason", "tool", "origin"],
            ["position", "round", "turn"],
        )
        questions = [
            rg.LabelQuestion("choice", _CHOICES, title="Which reply is right?"),
            rg.TextQuestion("correction", title="Corrected call", required=False),
            rg.MultiLabelQuestion("faults", _FAULTS, title="Faults", required=False),
        ]
    return rg.Settings(
        guidelines=files("loops.review").joinpath(guidelines).read_text(encoding="utf-8"),
        # A chat field drops calls. A custom one pastes the whole record, answers and all, into a script.
        fields=[rg.TextField("case", title="Case", use_markdown=True)],
        questions=[*questions, rg.TextQuestion("note", title="Note", required=False)],
        metadata=[
            *map(rg.TermsMetadataProperty, terms),
            *map(rg.IntegerMetadataProperty, numbers),
            *([] if isinstance(first, ConversationTask) else [rg.FloatMetadataProperty("closeness")]),
        ],
        distribution=rg.TaskDistribution(min_submitted=first.reviewers),
    )


def record_of(task: QueuedTask, position: int) -> rg.Record:
    filters = task.filters.model_dump(mode="json")
    filters |= {"tool": list(map(escape, task.filters.tool)), "position": position}
    page, suggestion = (
        (conversation_page(task), None)
        if isinstance(task, ConversationTask)
        else (page_of(task), task.suggestion)
    )
    return rg.Record(
        id=task.id,
        fields={"case": page},
        metadata={name: value for name, value in filters.items() if value not in (None, [])},
        suggestions=[rg.Suggestion("choice", suggestion, type="model")] if suggestion else [],
    )


def response_of(response: Any, first: QueuedTask) -> Response:
    """Convert a response to a task of this kind. It records the reviewer's id, never their name."""
    kind = ConversationResponse if isinstance(first, ConversationTask) else ReviewerResponse
    if response.status != "submitted":
        return kind(reviewer=str(response.user_id), choice=None)
    answers = {name: answer["value"] for name, answer in response.values.items() if answer["value"]}
    return kind(reviewer=str(response.user_id), **answers)
