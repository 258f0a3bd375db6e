"""The assistant's report of what its calls returned. It says nothing that is not in the results."""

from collections.abc import Sequence
from itertools import islice
from random import Random
from typing import Any

from reward.grading.history import failure_kind
from synth.phrasing.details import field_label, quoted
from synth.task import Fact
from synth.world.errors import error_message
from synth.world.reading import descriptors, flags, main_rows, objects_in
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Call, Json, Tool
from toolchat.text.words import join_and

_DONE = ("Done.", "That's done.", "All set.", "That went through.")
_FOUND = ("Here is what I found:", "I checked:", "I looked it up:")
_MAX_FINDINGS, _MAX_ROWS = 3, 3


def findings(call: Call, result: Any) -> Json:
    """Of its first row: what the user has not said themselves, and would want to hear."""
    rows = main_rows(result)
    news = [
        field
        for field in descriptors(rows[0] if rows else {}).items()
        if field[1] not in call.arguments.values()
    ]
    return dict(news[:_MAX_FINDINGS])


def report(exchanges: Sequence[tuple[Tool, Call, Any, Sequence[Fact]]], rng: Random) -> str:
    lines = [_report_one(*exchange, rng) for exchange in exchanges]
    if len(lines) == 1:
        return lines[0]
    return " ".join(
        f"For the {place}, {line[0].lower() if line[1] != ' ' else line[0]}{line[1:]}"
        for place, line in zip(("first", "second", "third"), lines, strict=False)
    )


def apology_for(error: Any) -> str:
    reason = error_message(error).rstrip(".")
    return f"Sorry, that failed: {reason[:1].lower()}{reason[1:]}."


def _report_asked(asked: Sequence[Fact], rng: Random) -> str:
    first = asked[0]
    if first.told not in ("all", "any"):
        return f"The {first.told} {field_label(first.field)} is {quoted(first.values[0])}."
    if len(first.keys) == 1:
        return f"{rng.choice(_FOUND)} t{_sentence({fact.field: fact.values[0] for fact in asked})[1:]}"
    listed = join_and([quoted(value) for value in first.values])
    return (
        f"I found {len(first.keys)} results: {listed}."
        if first.told == "all"
        else f"The results include {listed}."
    )


def _report_one(tool: Tool, call: Call, result: Any, asked: Sequence[Fact], rng: Random) -> str:
    if failure_kind(as_text(result)):
        return apology_for(result)
    if asked:
        return _report_asked(asked, rng)
    rows, facts = main_rows(result), findings(call, result)
    if tool.risk != "read":
        state = {
            name: value for name, value in facts.items() if field_label(name) in ("status", "total", "amount")
        }
        return f"{rng.choice(_DONE)} {_sentence(state)}".strip()
    if len(rows) > 1:
        listed = "; ".join(filter(None, (_briefly(findings(call, row)) for row in rows[:_MAX_ROWS])))
        return f"I found {len(rows)} results" + (f": {listed}." if listed else ".")
    if facts := facts or dict(islice(flags(rows[0] if rows else {}).items(), _MAX_FINDINGS)):
        return f"{rng.choice(_FOUND)} t{_sentence(facts)[1:]}"
    if isinstance(result, str) and result.strip():
        return f"It says: {' '.join(result.split())[:200]}"
    is_empty = result in ([], None, "") or any([] in row.values() for row in objects_in(result))
    return "I found nothing." if is_empty else "That worked, but no details came back."


def _sentence(facts: Json) -> str:
    stated = join_and([f"the {field_label(name)} is {quoted(value)}" for name, value in facts.items()])
    return f"T{stated[1:]}." if stated else ""


def _briefly(facts: Json) -> str:
    return ", ".join(f"{field_label(name)} {quoted(value)}" for name, value in list(facts.items())[:2])
