"""Sample a student's replies to cases. The first reply is greedy and gets no examples."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from loops.settings.student import RespondentSettings
from loops.student.experience.few_shot_index import FewShotIndex
from toolchat.identity import content_id, seed_from, seeded
from toolchat.models.chat import ChatResult, ModelSettings, Request, RequestFailure
from toolchat.models.client import complete_all
from toolchat.records import Case, Reject, Reply

REFUSED = "student_failed"
"""The reject reason of a request that the server refused for its content."""


def cases_to_answer(student: RespondentSettings, cases: Iterable[Case], seed: int) -> list[Case]:
    """Return the random share of the cases that this student answers.

    All students use the same draw, so those with equal shares answer the same cases.
    """
    return [case for case in cases if seeded(seed, "asked", case.id).random() < student.share_of(case.split)]


def is_refusal(result: Reply | Reject) -> bool:
    """Whether the server refused this request for its content."""
    return isinstance(result, Reject) and result.reason == REFUSED


def reply_id(case: Case, position: int = 0, number: int = 0) -> str:
    """Return the id of sample `number` from the student at `position`. The default is the greedy reply."""
    return content_id(case.id, position, number)


def greedy_replies(
    student: ModelSettings, cases: Sequence[Case], cache: Path | None, position: int = 0
) -> list[Reply | Reject]:
    """Return the student's reply to each case at temperature 0, or a reject where there is none."""
    requests = [Request(messages=case.prompt, tools=case.tools, wants_log_prob=True) for case in cases]
    results = complete_all(student.model_copy(update={"temperature": 0}), requests, cache)
    return [
        _as_reply(reply_id(case, position), case, result, student.model)
        for case, result in zip(cases, results, strict=True)
    ]


def sample_extra_replies(
    student: RespondentSettings,
    cases: Sequence[Case],
    cache: Path | None,
    position: int,
    seed: int,
    few_shot: FewShotIndex | None,
) -> Iterator[tuple[Case, Reply | Reject]]:
    """Yield the student's further samples for each case, after the greedy one.

    Their prompts include solved examples, so that a hard case is not mistaken for an unsolvable one.
    """
    if student.samples == 1:
        return
    prompts = [case.prompt for case in cases]
    if few_shot:
        prompts = few_shot.add_examples([(case.tools, case.prompt) for case in cases])
    samples = [
        (case, prompt, reply_id(case, position, number))
        for case, prompt in zip(cases, prompts, strict=True)
        for number in range(1, student.samples)
    ]
    requests = [
        Request(messages=prompt, tools=case.tools, seed=seed_from(seed, identifier))
        for case, prompt, identifier in samples
    ]
    for (case, _, identifier), result in zip(samples, complete_all(student, requests, cache), strict=True):
        yield case, _as_reply(identifier, case, result, student.model)


def _as_reply(identifier: str, case: Case, result: ChatResult, author: str) -> Reply | Reject:
    """Return a completion as a student's reply, or as a reject if it failed or was cut off."""
    if isinstance(result, RequestFailure):
        return Reject(id=identifier, reason=REFUSED, detail=result.reason)
    if result.cut_off:  # Our limit ended it, so whatever is missing is not the student's mistake.
        return Reject(id=identifier, reason="cut_off", row=result.message.model_dump(mode="json"))
    return Reply(
        id=identifier,
        case_id=case.id,
        message=result.message,
        source="student",
        author=author,
        log_prob=result.log_prob,
    )
