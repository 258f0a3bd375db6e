"""Conditions and formulas in CEL, the Common Expression Language, which cannot loop or reach outside."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

import cel

from toolchat.errors import Unreadable

MAX_LENGTH = 2000
_UNITS_PER_DOLLAR = {
    "EUR": 0.91, "GBP": 0.78, "CHF": 0.87, "CAD": 1.37, "AUD": 1.52, "NZD": 1.66, "SEK": 10.4, "NOK": 10.7,
    "JPY": 149, "CNY": 7.2, "INR": 85, "SGD": 1.33, "HKD": 7.8, "KRW": 1380, "BRL": 5.5, "MXN": 18.6,
}  # fmt: skip
_RESERVED = frozenset(
    """true false null in as break const continue else for function if import let loop package namespace
    return var void while""".split()
)
_TEXT = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*["]"""
_TEXT_OR_MEMBER = re.compile(rf"{_TEXT}|(?<![\w.])([A-Za-z_]\w*)\.(\w+)\b(?!\()")
_TEXT_OR_VARIABLE = re.compile(rf"{_TEXT}|(?<![\w.])\w+(?=\.\w)")
_MACRO_VARIABLE = re.compile(r"\.(?:map|filter|all|exists|exists_one)\(\s*(\w+)")
_TYPES = {"bool", "int", "uint", "double", "string", "list", "map"}


def evaluate(expression: str, variables: Mapping[str, Any]) -> Any:
    """Return an expression's value, or None if it reads a variable or a field that is missing or null.

    Raise `Unreadable` if it is not valid, or applies an operator to the wrong types.
    """
    program, names, functions = _compile(expression)
    given = {name: _without_nulls(variables[name]) for name in names if name in variables}
    try:
        return program.execute(given | {name: FUNCTIONS[name] for name in functions})
    except KeyError:
        return None
    except (TypeError, ValueError, ArithmeticError, LookupError, RuntimeError) as error:
        if any(f"Undefined variable or function: '{name}'" in str(error) for name in names):
            return None
        raise Unreadable(f"`{expression}` cannot be evaluated: {error}") from error


def check_syntax(expression: str) -> None:
    """Raise `Unreadable` unless this is an expression."""
    _compile(expression)


def variables_in(expression: str) -> list[str]:
    """Return the variables that an expression must be given."""
    bound = {*_MACRO_VARIABLE.findall(expression), *_TYPES}
    _, names, _ = _compile(expression)
    return [name for name in names if name not in bound]


def members_in(expression: str) -> Iterator[tuple[str, str]]:
    """Yield each `variable.field` that an expression reads, but not those of a macro's own variables."""
    bound = set(_MACRO_VARIABLE.findall(expression))
    for variable, field in _TEXT_OR_MEMBER.findall(expression):
        if variable and variable not in bound:
            yield variable, field


@lru_cache(maxsize=4096)
def words_in(expression: str) -> frozenset[str]:
    """Return every word in an expression, and so every field that it can read by name."""
    return frozenset(re.findall(r"\w+", expression))


def is_name(text: str) -> bool:
    """Whether an expression can use this as the name of a variable or a field."""
    return text.isascii() and text.isidentifier() and text not in _RESERVED


def with_variables_renamed(expression: str, names: Mapping[str, str]) -> str:
    """Return an expression with a new name for the variable in each `variable.field`. Quoted text stays."""
    return _TEXT_OR_VARIABLE.sub(lambda found: names.get(found[0], found[0]), expression)


def day_of(moment: str | float) -> date:
    """Return the day of an ISO date or time, or of a Unix time."""
    if isinstance(moment, str) and moment[4:5] == "-":
        return date.fromisoformat(moment[:10])
    return datetime.fromtimestamp(float(moment), UTC).date()


def _exchange(amount: float, source: str, target: str) -> float:
    """Convert money at a rough, fixed rate. An unknown currency is worth a dollar."""
    rate = _UNITS_PER_DOLLAR.get(target.upper(), 1) / _UNITS_PER_DOLLAR.get(source.upper(), 1)
    return round(float(amount) * rate, 2)


FUNCTIONS: dict[str, Any] = {
    "days": lambda start, end: (day_of(end) - day_of(start)).days,
    "sum": lambda numbers: sum(map(float, numbers)),
    "exchange": _exchange,
}
"""Beside CEL's own."""


@lru_cache(maxsize=4096)
def _compile(expression: str) -> tuple[cel.Program, list[str], list[str]]:
    """Return an expression's program, its variables, and those of our functions that it calls."""
    if len(expression) > MAX_LENGTH:
        raise Unreadable(f"an expression is longer than {MAX_LENGTH:,} characters")
    try:
        program = cel.compile(expression)
    except ValueError as error:
        cause = str(error).rpartition("ERROR: ")[2].splitlines()[0].removeprefix("<input>:")
        raise Unreadable(f"`{expression:.80}` is not a CEL expression: {cause:.80}") from error
    ours = [name for name in program.functions() if name in FUNCTIONS]
    return program, program.variables(), ours


def _without_nulls(value: Any) -> Any:
    return {key: item for key, item in value.items() if item is not None} if type(value) is dict else value
