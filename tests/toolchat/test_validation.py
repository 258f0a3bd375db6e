"""Synthesis and grading ask one validator, so they cannot disagree on a value."""

import pytest

from reward.grading.checks import violations
from toolchat.records import Call, Tool
from toolchat.schemas import is_valid

DATE, DATE_TIME = ({"type": "string", "format": name} for name in ("date", "date-time"))
CENTS = {"type": "number", "multipleOf": 0.01}


@pytest.mark.parametrize(
    ("value", "schema", "kinds"),
    [
        ("tomorrow", DATE, ["wrong_format"]),
        ("2026-02-30", DATE, ["wrong_format"]),
        ("2026-02-28", DATE, []),
        ("2026-02-28T09:30:00", DATE_TIME, []),
        ("2026-02-28", DATE_TIME, ["wrong_format"]),
        ("anything", {"type": "string", "format": "a-vendors-own"}, []),
        (19.99, CENTS, []),
        (0.07, CENTS, []),
        (19.995, CENTS, ["invalid_value"]),
    ],
)
def test_a_value_is_valid_exactly_when_grading_finds_no_violation(value, schema, kinds):
    tool = Tool(name="book", parameters={"type": "object", "properties": {"value": schema}})
    found = violations(Call(name="book", arguments={"value": value}), [tool])
    assert [violation.kind for violation in found] == kinds
    assert is_valid(value, schema) == (not kinds)
