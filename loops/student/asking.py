"""A student's replies to cases. Its first is greedy and unaided, and so shows what it knows."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from loops.settings.student import RespondentSettings
from loops.student.experience.few_shot_index import FewShotIndex
from toolchat.identity import content_id, seed_from, seeded
from toolchat.models.chat import ChatResult, ModelSettings, Request, RequestFailure
from toolchat.models.client import complete_all
from toolchat.records import Case, Reject, Reply

REFUSED = "student_failed"
"""Why a request that was refused for its content gave no reply."""


def cases_to_answer(student: RespondentSettings, cases: Iterable[Case], seed: int) -> list[Case]:
    """One draw decides for all students, so a case that one of them answers is answered by the others too."""
    return [case for case in cases if seeded(seed, "asked", case.id).random() < student.share_of(case.split)]


def is_refusal(result: Reply | Reject) -> bool:
    return isinstance(result, Reject) and result.reason == REFUSED


def reply_id(case: Case, position: int = 0, number: int = 0) -> str:
    """By default, of the first student's greedy reply."""
    return content_id(case.id, position, number)


def greedy_replies(
    student: ModelSettings, cases: Sequence[Case], journal: Path | None, position: int = 0
) -> list[Reply | Reject]:
    requests = [Request(messages=case.prompt, tools=case.tools, wants_log_prob=True) for case in cases]
    outcomes = complete_all(student.model_copy(update={"temperature": 0}), requests, journal)
    return [
        _result(reply_id(case, position), case, outcome, student.model)
        for case, outcome in zip(cases, outcomes, strict=True)
    ]


def sample_extra_replies(
    student: RespondentSettings,
    cases: Sequence[Case],
    journal: Path | None,
    position: int,
    seed: int,
    bank: FewShotIndex | None,
) -> Iterator[tuple[Case, Reply | Reject]]:
    """With solved examples, so that a hard case is not taken for one that nobody can solve."""
    if student.samples == 1:
        return
    prompts = (
        bank.add_examples([(case.tools, case.prompt) for case in cases])
        if bank
        else [case.prompt for case in cases]
    )
    tries = [
        (case, prompt, reply_id(case, position, number))
        for case, prompt in zip(cases, prompts, strict=True)
        for number in range(1, student.samples)
    ]
    requests = [
        Request(messages=prompt, tools=case.tools, seed=seed_from(seed, own_id))
        for case, prompt, own_id in tries
    ]
    for (case, _, own_id), outcome in zip(tries, complete_all(student, requests, journal), strict=True):
        yield case, _result(own_id, case, outcome, student.model)


def _result(own_id: str, case: Case, outcome: ChatResult, author: str) -> Reply | Reject:
    if isinstance(outcome, RequestFailure):
        return Reject(id=own_id, reason=REFUSED, detail=outcome.reason)
    if outcome.cut_off:  # Our limit ended it, so whatever is missing is not the student's mistake.
        return Reject(id=own_id, reason="cut_off", row=outcome.message.model_dump(mode="json"))
    return Reply(
        id=own_id,
        case_id=case.id,
        message=outcome.message,
        source="student",
        author=author,
        log_prob=outcome.log_prob,
    )
