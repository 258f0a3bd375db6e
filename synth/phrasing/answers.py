"""The assistant's report of what its calls returned. It says nothing that is not in the results."""

from collections.abc import Sequence
from itertools import islice
from random import Random
from typing import Any

from synth.phrasing.details import field_label, quoted
from synth.values.results import descriptors, flags, listed_in, main_rows, objects_in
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


def report(exchanges: Sequence[tuple[Tool, Call, Any]], rng: Random) -> str:
    lines = [_report_one(*exchange, rng) for exchange in exchanges]
    if len(lines) == 1:
        return lines[0]
    return " ".join(
        f"For the {place}, {line[0].lower() if line[1] != ' ' else line[0]}{line[1:]}"
        for place, line in zip(("first", "second", "third"), lines, strict=False)
    )


def _report_one(tool: Tool, call: Call, result: Any, rng: Random) -> str:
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
    is_empty = result in ([], None, "") or [] in map(listed_in, objects_in(result))
    return "I found nothing." if is_empty else "That worked, but no details came back."


def _sentence(facts: Json) -> str:
    stated = join_and([f"the {field_label(name)} is {quoted(value)}" for name, value in facts.items()])
    return f"T{stated[1:]}." if stated else ""


def _briefly(facts: Json) -> str:
    return ", ".join(f"{field_label(name)} {quoted(value)}" for name, value in list(facts.items())[:2])
