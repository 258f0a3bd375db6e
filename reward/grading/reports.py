"""The rows that `grade` writes: one for each row read, whether graded, undecided or unusable."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from retrieval.catalogue.policy import with_rules
from reward.grading.checks import repeated, violations
from reward.grading.grounding.sources import ValueSources
from reward.grading.meaning import is_free_text
from reward.grading.policy import Breach
from reward.grading.rows import prompt_of, read_case, read_reply, read_tools
from reward.grading.settings import GradingSettings, JudgeSettings
from reward.judging.judge import grade_all, judged_breaches
from toolchat.batching import batched
from toolchat.errors import Unreadable
from toolchat.formats.fields import mapping
from toolchat.formats.rows import Row
from toolchat.models.spending import until_budget
from toolchat.records import Case, Grade, Json, Message, Note, Rule, Tool, Ungraded

_Read = tuple[Json, str, Case, Message]
_ROWS_AT_ONCE, _ROWS_FOR_A_JUDGE = 32, 1024
_PASSED_ON = ("model", "source")
_NO_GRADE: Json = {"score": None, "correct": None, "faults": [], "dimensions": {}}


class Graded(NamedTuple):
    row: Json
    place: str
    case: Case
    reply: Message
    grade: Grade | Ungraded


class UnusableRow(NamedTuple):
    row: Json
    place: str
    cause: str


def grade_rows(
    rows: Iterable[Row | Note],
    settings: GradingSettings,
    judge: JudgeSettings | None,
    policy: Sequence[Rule] = (),
) -> Iterator[Graded | UnusableRow]:
    """In order, and a few at a time, so that memory stays flat."""

    def graded(batch: Sequence[_Read | UnusableRow]) -> list[Graded | UnusableRow]:
        usable = [(read[2], read[3]) for read in batch if not isinstance(read, UnusableRow)]
        grades = iter(grade_all(usable, settings, judge))
        return [read if isinstance(read, UnusableRow) else Graded(*read, next(grades)) for read in batch]

    for batch in batched((_read(row, policy) for row in rows), _ROWS_FOR_A_JUDGE if judge else _ROWS_AT_ONCE):
        yield from until_budget(graded, batch)


def report_row(result: Graded | UnusableRow) -> Json:
    if isinstance(result, Graded):
        return _labelled(result.row, grade_fields(result.grade, result.reply))
    return _labelled(result.row, {**_NO_GRADE, "calls": [], "error": f"{result.place}: {result.cause}"})


def checked_rows(
    results: Iterable[Graded | UnusableRow], judge: JudgeSettings | None, policy: Sequence[Rule] = ()
) -> Iterator[Json]:
    """Yield each result's report with its checks, which a row with no reference gets too."""

    def checked(batch: Sequence[Graded | UnusableRow]) -> list[Json]:
        opened = [_opened(result, policy) for result in batch]
        found = iter(judged_breaches([turn for _, turn in opened if turn], judge))
        return [report | {"checks": check(*turn, next(found))} if turn else report for report, turn in opened]

    for batch in batched(results, _ROWS_FOR_A_JUDGE if judge else _ROWS_AT_ONCE):
        yield from until_budget(checked, batch)


def _opened(
    result: Graded | UnusableRow, policy: Sequence[Rule]
) -> tuple[Json, tuple[Sequence[Tool], Sequence[Message], Message] | None]:
    """Return a result's report, with its tools, prompt and reply if they can be read."""
    if isinstance(result, Graded):
        return report_row(result), (result.case.tools, result.case.prompt, result.reply)
    row = result.row
    if not row or row.get("reference") is not None:
        return report_row(result), None
    try:
        tools = with_rules(read_tools(row.get("tools")), policy)
        prompt, reply = prompt_of(row), read_reply(row, tools)
    except Unreadable as error:
        return report_row(result._replace(cause=str(error))), None
    report = _labelled(row, {**_NO_GRADE, "calls": reply.calls, "undecided": result.cause})
    return report, (tools, prompt, reply)


def _labelled(row: Json, fields: Json) -> Json:
    return {"id": row.get("id"), **fields, **{key: row[key] for key in _PASSED_ON if key in row}}


def grade_fields(grade: Grade | Ungraded, reply: Message) -> Json:
    actions = {"expected_action": grade.expected_action, "action": grade.action}
    if isinstance(grade, Ungraded):
        return {**_NO_GRADE, "calls": reply.calls, "undecided": grade.reason, **actions}
    return {
        "score": grade.score,
        "correct": grade.correct,
        "faults": grade.faults,
        "dimensions": grade.dimensions,
        "calls": reply.calls,
        "stage": grade.stage,
        "overall": grade.overall,
        **actions,
        "grader": grade.grader,
    }


def check(
    tools: Sequence[Tool], prompt: Sequence[Message], reply: Message, breaches: Sequence[Breach]
) -> Json:
    """All that can be said with no reference. `call` is a position among the reply's calls."""
    problems: list[Json] = [
        {"call": None, "kind": "malformed", "argument": "", "detail": each.reason} for each in reply.malformed
    ]
    problems += [
        {"call": each.call, "kind": each.fault, "argument": each.rule.argument or "", "detail": each.detail}
        for each in breaches
    ]
    values: list[Json] = []
    grounds, repeats = ValueSources(prompt), set(repeated(reply.calls))
    for at, call in enumerate(reply.calls):
        problems += [{"call": at, **each._asdict()} for each in (violations(call, tools) if tools else [])]
        if at in repeats:
            problems.append(
                {"call": at, "kind": "duplicate_call", "argument": "", "detail": "it repeats an earlier call"}
            )
        tool = next((tool for tool in tools if tool.name == call.name), None)
        for argument, value, source in grounds.sources(call, tool):
            is_own_wording = isinstance(value, str) and " " in value and is_free_text(argument, {}, value)
            values.append(
                {
                    "call": at,
                    "argument": argument,
                    "value": value,
                    "source": source or ("composed" if is_own_wording else None),
                }
            )
    return {"problems": problems, "values": values}


def _read(row: Row | Note, policy: Sequence[Rule]) -> _Read | UnusableRow:
    if isinstance(row, Note):
        return UnusableRow({}, row.place, row.cause)
    fields: Json = {}
    try:
        fields = mapping(row.value, "the row")
        case = read_case(fields)
        case = case.model_copy(update={"tools": with_rules(case.tools, policy)}) if policy else case
        reply = read_reply(fields, case.tools)
    except Unreadable as error:
        return UnusableRow(fields, row.place, str(error))
    return fields, row.place, case, reply
