"""The rows that `grade` writes: one for each row read, whether graded, undecided or unusable."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from retrieval.policy import with_rules
from reward.grading.checks import repeated, violations
from reward.grading.grounding.sources import Grounds
from reward.grading.judge import grade_all
from reward.grading.meaning import is_composed
from reward.grading.policy import breaches
from reward.grading.rows import prompt_of, read_case, read_reply, read_tools
from reward.grading.settings import GradingSettings, JudgeSettings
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


class Unusable(NamedTuple):
    row: Json
    place: str
    cause: str


def grade_rows(
    rows: Iterable[Row | Note],
    settings: GradingSettings,
    judge: JudgeSettings | None,
    policy: Sequence[Rule] = (),
) -> Iterator[Graded | Unusable]:
    """In order, and a few at a time, so that memory stays flat."""

    def graded(batch: Sequence[_Read | Unusable]) -> list[Graded | Unusable]:
        usable = [(read[2], read[3]) for read in batch if not isinstance(read, Unusable)]
        grades = iter(grade_all(usable, settings, judge))
        return [read if isinstance(read, Unusable) else Graded(*read, next(grades)) for read in batch]

    for batch in batched((_read(row, policy) for row in rows), _ROWS_FOR_A_JUDGE if judge else _ROWS_AT_ONCE):
        yield from until_budget(graded, batch)


def report_row(result: Graded | Unusable, *, with_checks: bool = False, policy: Sequence[Rule] = ()) -> Json:
    row = result.row
    labels = {key: row[key] for key in _PASSED_ON if key in row}
    if isinstance(result, Graded):
        report = {"id": row.get("id"), **grade_fields(result.grade, result.reply), **labels}
        return (
            report | {"checks": check(result.case.tools, result.case.prompt, result.reply)}
            if with_checks
            else report
        )
    report = {"id": row.get("id"), **_NO_GRADE, "calls": []}
    if with_checks and row and row.get("reference") is None:
        try:
            tools = with_rules(read_tools(row.get("tools")), policy)
            prompt, reply = prompt_of(row), read_reply(row, tools)
            checked = {"calls": reply.calls, "undecided": result.cause, "checks": check(tools, prompt, reply)}
            return report | checked | labels
        except Unreadable as error:
            result = result._replace(cause=str(error))
    return report | {"error": f"{result.place}: {result.cause}"} | labels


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


def check(tools: Sequence[Tool], prompt: Sequence[Message], reply: Message) -> Json:
    """All that can be said with no reference. `call` is a position among the reply's calls."""
    problems: list[Json] = [
        {"call": None, "kind": "malformed", "argument": "", "detail": each.reason} for each in reply.malformed
    ]
    problems += [
        {"call": each.call, "kind": each.fault, "argument": each.rule.argument or "", "detail": each.detail}
        for each in breaches(tools, prompt, reply)
    ]
    values: list[Json] = []
    grounds, repeats = Grounds(prompt), set(repeated(reply.calls))
    for at, call in enumerate(reply.calls):
        problems += [{"call": at, **each._asdict()} for each in (violations(call, tools) if tools else [])]
        if at in repeats:
            problems.append(
                {"call": at, "kind": "duplicate_call", "argument": "", "detail": "it repeats an earlier call"}
            )
        tool = next((tool for tool in tools if tool.name == call.name), None)
        for argument, value, source in grounds.sources(call, tool):
            is_own_wording = isinstance(value, str) and " " in value and is_composed(argument, {}, value)
            values.append(
                {
                    "call": at,
                    "argument": argument,
                    "value": value,
                    "source": source or ("composed" if is_own_wording else None),
                }
            )
    return {"problems": problems, "values": values}


def _read(row: Row | Note, policy: Sequence[Rule]) -> _Read | Unusable:
    if isinstance(row, Note):
        return Unusable({}, row.place, row.cause)
    fields: Json = {}
    try:
        fields = mapping(row.value, "the row")
        case = read_case(fields)
        case = case.model_copy(update={"tools": with_rules(case.tools, policy)}) if policy else case
        reply = read_reply(fields, case.tools)
    except Unreadable as error:
        return Unusable(fields, row.place, str(error))
    return fields, row.place, case, reply
