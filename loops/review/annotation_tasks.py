"""A hard case as a reviewer sees it, blind to which reply is the label, and the reviewers' responses."""

from collections.abc import Iterable
from typing import Any, Generic, Literal, Self, TypeVar

from pydantic import Field

from loops.review.cases import HardCase, Reason
from reward.judging.judge import Right
from reward.pairs.candidates import strip_metadata
from toolchat.formats.openai import without_reasoning
from toolchat.identity import seeded
from toolchat.records import Message, Origin, Record, Tool

ReviewerChoice = Literal["A", "B", "tie", "both_wrong"]


class Response(Record):
    reviewer: str = Field(min_length=1)
    choice: str | None
    """None for a draft or a discarded response, which does not count."""
    note: str = ""


class ReviewerResponse(Response):
    choice: ReviewerChoice | None
    correction: str = ""
    faults: tuple[str, ...] = ()


class Filters(Record):
    round: int
    reason: tuple[Reason, ...]
    origin: Origin
    tool: tuple[str, ...]
    """Those that either reply calls."""
    turn: int
    closeness: float | None
    """The margin without its sign, which would give the label away."""


R = TypeVar("R", bound=Response)


class Answerable(Record, Generic[R]):
    """What every row of a review queue has."""

    format_version: Literal[1] = 1
    id: str
    dataset: str
    reviewers: int
    responses: tuple[R, ...] = ()

    @property
    def labels(self) -> list[R]:
        """Return the responses that were submitted with a choice."""
        return [response for response in self.responses if response.choice]

    @property
    def is_answered(self) -> bool:
        return len(self.labels) >= self.reviewers

    def with_responses(self, responses: Iterable[Any]) -> Self:
        """Return the task with these responses added. A reviewer's new response replaces their old one."""
        latest = {response.reviewer: response for response in (*self.responses, *responses)}
        return self.model_copy(update={"responses": tuple(latest[name] for name in sorted(latest))})


class AnnotationTask(Answerable[ReviewerResponse]):
    tools: tuple[Tool, ...]
    prompt: tuple[Message, ...]
    omitted: int = 0
    """The messages of a long log that `prompt` leaves out."""
    a: Message
    b: Message
    filters: Filters
    suggestion: ReviewerChoice | None = None


def choice_meanings(case_id: str) -> dict[ReviewerChoice, Right]:
    """Return which replies each choice calls right. A and B are in a random order, fixed for the case."""
    sides: list[Right] = ["first", "second"]
    a, b = seeded("order", case_id).sample(sides, 2)
    return {"A": a, "B": b, "tie": "both", "both_wrong": "neither"}


def annotation_task_of(
    hard: HardCase, dataset: str, reviewers: int = 1, *, suggests: bool = False
) -> AnnotationTask:
    """Return a hard case as a blind A/B task. With `suggests`, a model's pick is preselected."""
    case, meanings = hard.case, choice_meanings(hard.id)
    sides = {"first": strip_metadata(case.reference), "second": strip_metadata(hard.rival.message)}
    preferred = hard.opinions.get("judge") or hard.opinions.get("reward_model")
    suggestion = next((choice for choice, right in meanings.items() if right == preferred), None)
    return AnnotationTask(
        id=hard.id,
        dataset=dataset,
        reviewers=reviewers,
        tools=case.tools,
        prompt=tuple(without_reasoning(case.prompt)),
        omitted=hard.omitted,
        a=sides[meanings["A"]],
        b=sides[meanings["B"]],
        filters=Filters(
            round=hard.round,
            reason=hard.reasons,
            origin=hard.dialogue.provenance.origin,
            tool=tuple(sorted({call.name for side in sides.values() for call in side.calls})),
            turn=hard.earlier_turns + hard.turn + 1,
            closeness=None if hard.margin is None else abs(hard.margin),
        ),
        suggestion=suggestion if suggests and not hard.is_audit else None,
    )
