"""The rows that `grade` writes: one for each row read, whether graded, undecided or unusable."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from retrieval.catalogue.policy import with_rules
from reward.grading.checks import repeated, tool_named, violations
from reward.grading.grounding.sources import ValueSources
from reward.grading.meaning import is_free_text
from reward.grading.policy import Breach
from reward.grading.rows import prompt_of, read_case, read_reply, read_tools
from reward.grading.settings import GradingSettings, JudgeSettings
from reward.judging.consent import ReplyInContext, judge_breaches
from reward.judging.grading import grade_all
from toolchat.batching import batched
from toolchat.errors import Unreadable
from toolchat.formats.dialects.table import unknown_format
from toolchat.formats.dialogues.reading import is_whole_dialogue
from toolchat.formats.fields import mapping
from toolchat.formats.rows import Row
from toolchat.formats.tools import catalogue_row
from toolchat.models.spending import until_budget
from toolchat.records import Case, Grade, Json, Message, Note, Rule, Tool, Ungraded

_ROWS_AT_ONCE, _ROWS_FOR_A_JUDGE = 32, 1024
_NO_REFERENCE = "the row has no `reference`"
_ONLY_CHECKS = "a whole dialogue has no `reference` to be graded against; --checks needs none"
_COPIED_KEYS = ("model", "source")
_NO_GRADE: Json = {"score": None, "correct": None, "faults": [], "dimensions": {}}


class _ParsedRow(NamedTuple):
    row: Json
    place: str
    case: Case
    reply: Message


class GradedRow(NamedTuple):
    row: Json
    place: str
    case: Case
    reply: Message
    grade: Grade | Ungraded


class UnusableRow(NamedTuple):
    row: Json
    place: str
    cause: str


class _Problem(NamedTuple):
    call: int | None
    kind: str
    argument: str
    detail: str


def grade_rows(
    rows: Iterable[Row | Note],
    settings: GradingSettings,
    judge: JudgeSettings | None,
    policy: Sequence[Rule] = (),
) -> Iterator[GradedRow | UnusableRow]:
    """Yield each row's grade, or why it is unusable, in order. Batches keep memory flat."""

    def grade_batch(batch: Sequence[_ParsedRow | UnusableRow]) -> list[GradedRow | UnusableRow]:
        usable = [(row.case, row.reply) for row in batch if isinstance(row, _ParsedRow)]
        grades = iter(grade_all(usable, settings, judge))
        return [GradedRow(*row, next(grades)) if isinstance(row, _ParsedRow) else row for row in batch]

    parsed = (_parse_row(row, policy) for row in rows)
    for batch in batched(parsed, _ROWS_FOR_A_JUDGE if judge else _ROWS_AT_ONCE):
        yield from until_budget(grade_batch, batch)


def report_row(result: GradedRow | UnusableRow) -> Json:
    """Return the output row for one result: its grade, or the error that made it unusable."""
    if isinstance(result, GradedRow):
        return _with_row_id(result.row, grade_fields(result.grade, result.reply))
    return _with_row_id(result.row, {**_NO_GRADE, "calls": [], "error": f"{result.place}: {result.cause}"})


def checked_rows(
    results: Iterable[GradedRow | UnusableRow], judge: JudgeSettings | None, policy: Sequence[Rule] = ()
) -> Iterator[Json]:
    """Yield each result's report with its checks, which a row with no reference gets too."""

    def check_batch(batch: Sequence[GradedRow | UnusableRow]) -> list[Json]:
        reports = [_report_and_replies(result, policy) for result in batch]
        replies = [(report, *placed) for report, own in reports for placed in own.items()]
        found = judge_breaches([reply for *_, reply in replies], judge)
        for (report, position, reply), breaches in zip(replies, found, strict=True):
            place = {} if position is None else {"turn": position}
            for name, rows in _check_without_reference(
                reply.tools, reply.prompt, reply.reply, breaches
            ).items():
                report.setdefault("checks", {}).setdefault(name, []).extend(place | row for row in rows)
        return [report for report, _ in reports]

    for batch in batched(results, _ROWS_FOR_A_JUDGE if judge else _ROWS_AT_ONCE):
        yield from until_budget(check_batch, batch)


def _report_and_replies(
    result: GradedRow | UnusableRow, policy: Sequence[Rule]
) -> tuple[Json, dict[int | None, ReplyInContext]]:
    """Return a result's report, and the replies to check. Those of a whole log are under their positions."""
    if isinstance(result, GradedRow):
        return report_row(result), {None: ReplyInContext(result.case.tools, result.case.prompt, result.reply)}
    row = result.row
    if not row or row.get("reference") is not None:
        return report_row(result), {}
    try:
        replies = _replies_in(row, policy)
    except Unreadable as error:
        return report_row(result._replace(cause=str(error))), {}
    calls = tuple(call for each in replies.values() for call in each.reply.calls)
    return _with_row_id(row, {**_NO_GRADE, "calls": calls, "undecided": _NO_REFERENCE}), replies


def _replies_in(row: Json, policy: Sequence[Rule]) -> dict[int | None, ReplyInContext]:
    if "reply" in row or not is_whole_dialogue(row):
        if row.keys().isdisjoint(("prompt", "reply")):
            raise unknown_format(row)
        tools = with_rules(read_tools(row.get("tools")), policy)
        return {None: ReplyInContext(tools, prompt_of(row), read_reply(row, tools))}
    from reward.reading import read_run  # It is slow to import, and most files have no whole logs.

    run = read_run(row)
    resolved = read_tools(list(map(catalogue_row, run.tools)))  # A transcript's schemas keep their `$ref`s.
    run = replace(run, tools=with_rules(resolved, policy))
    if not run.turns:
        raise Unreadable("the assistant has not replied")
    return {at: ReplyInContext(run.tools, context.prompt, reply) for at, context, reply in run.turns}


def _with_row_id(row: Json, fields: Json) -> Json:
    """Return `fields` with the input row's id, and its model and source if it names them."""
    return {"id": row.get("id"), **fields, **{key: row[key] for key in _COPIED_KEYS if key in row}}


def grade_fields(grade: Grade | Ungraded, reply: Message) -> Json:
    """Return a grade as the fields of an output row. An undecided one has no score, and says why."""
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


def _check_without_reference(
    tools: Sequence[Tool], prompt: Sequence[Message], reply: Message, breaches: Sequence[Breach]
) -> Json:
    """Return a reply's problems, and where each of its values comes from. `call` is a call's position."""
    problems = [_Problem(None, "malformed", "", call.reason) for call in reply.malformed]
    problems += [
        _Problem(breach.call, breach.fault, breach.rule.argument or "", breach.detail) for breach in breaches
    ]
    values: list[Json] = []
    value_sources, repeats = ValueSources(prompt), set(repeated(reply.calls))
    for index, call in enumerate(reply.calls):
        problems += [_Problem(index, *found) for found in violations(call, tools) if tools]
        if index in repeats:
            problems.append(_Problem(index, "duplicate_call", "", "it repeats an earlier call"))
        for argument, value, source in value_sources.sources(call, tool_named(call.name, tools)):
            is_own_wording = isinstance(value, str) and " " in value and is_free_text(argument, {}, value)
            source_name = source or ("composed" if is_own_wording else None)
            values.append({"call": index, "argument": argument, "value": value, "source": source_name})
    return {"problems": [problem._asdict() for problem in problems], "values": values}


def _parse_row(row: Row | Note, policy: Sequence[Rule]) -> _ParsedRow | UnusableRow:
    """Return a row's case, under the policy, and its reply, or why they cannot be read."""
    if isinstance(row, Note):
        return UnusableRow({}, row.place, row.cause)
    fields: Json = {}
    try:
        fields = mapping(row.value, "the row")
        if fields.keys().isdisjoint(("prompt", "reply", "reference")):
            raise Unreadable(_ONLY_CHECKS) if is_whole_dialogue(fields) else unknown_format(fields)
        case = read_case(fields)
        case = case.model_copy(update={"tools": with_rules(case.tools, policy)}) if policy else case
        reply = read_reply(fields, case.tools)
    except Unreadable as error:
        return UnusableRow(fields, row.place, str(error))
    return _ParsedRow(fields, row.place, case, reply)
