"""A policy: an agent's system prompt, and the business rules that bind its tools."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import PrivateAttr

from toolchat.errors import InputError, Unreadable
from toolchat.expressions import check_syntax
from toolchat.formats.settings import read_settings
from toolchat.records import Json, Rule, RuleKind, Tool
from toolchat.schemas import fields_of, is_free_text, is_id_field, is_valid, schema_at, type_of
from toolchat.settings import Settings

_as_json = partial(json.dumps, ensure_ascii=False)
_KEYS: dict[RuleKind, tuple[set[str], set[str]]] = {
    "limit": ({"argument"}, {"min", "max", "allowed", "to", "arguments"}),
    "condition": ({"that", "says"}, {"to", "arguments"}),
    "before": ({"first"}, set()),
    "confirm": (set(), set()),
    "hand_off": (set(), {"to", "arguments"}),
    "never": (set(), set()),
}
"""Those that each kind needs, and those that it may have."""


class RuleSettings(Settings):
    kind: RuleKind
    tool: str
    argument: str | None = None
    min: float | None = None
    max: float | None = None
    allowed: list[Any] | None = None
    first: str | None = None
    to: str | None = None
    arguments: Json | None = None
    that: str | None = None
    says: str | None = None

    ALWAYS_HASHED: ClassVar[str] = "argument min max allowed first to arguments"

    @property
    def rule(self) -> Rule:
        fields = self.model_dump(exclude_none=True)
        whole = {
            key: int(fields[key]) for key in ("min", "max") if key in fields and fields[key].is_integer()
        }
        # A constant id would file every hand-off under one customer. Ids come from the conversation.
        constants = {name: value for name, value in (self.arguments or {}).items() if not is_id_field(name)}
        return Rule.model_validate(fields | whole | {"arguments": constants})


class Policy(Settings):
    system_prompt: str = ""
    rules: list[RuleSettings] = []
    state_rules: bool = True
    """Whether a sentence for each rule follows the system prompt."""
    _path: Path | None = PrivateAttr(None)

    ALWAYS_HASHED: ClassVar[str] = "system_prompt rules state_rules"

    @classmethod
    def load(cls, path: Path) -> Self:
        policy = read_settings(cls, path)
        if not (policy.system_prompt or policy.rules):
            raise InputError(path, "it has no system_prompt and no rules", "Add some, or set `policy: null`.")
        policy._path = path
        for number, entry in enumerate(policy.rules, 1):
            policy._raise_first(number, _misused_keys(entry))
        return policy

    @property
    def statements(self) -> list[str]:
        """Return a sentence for each rule, for the system prompt, unless `state_rules` is off."""
        return [rule_as_sentence(entry.rule) for entry in self.rules] if self.state_rules else []

    def check_against(self, tools: Sequence[Tool]) -> None:
        """Raise `InputError` if a rule does not fit these tools.

        A misspelt name would otherwise leave a rule that nothing can break."""
        named = {tool.name: tool for tool in self.bind(tools)}
        for number, entry in enumerate(self.rules, 1):
            self._raise_first(number, _rule_problems(entry.rule, named))

    def check_in(self, path: Path, tools: Sequence[Tool]) -> None:
        """Raise `InputError` if a rule is malformed or does not fit these tools, as rules of this file."""
        self._path = path
        for number, entry in enumerate(self.rules, 1):
            self._raise_first(number, _misused_keys(entry))
        self.check_against(tools if self.rules else [])

    def bind(self, tools: Iterable[Tool]) -> tuple[Tool, ...]:
        return with_rules(tools, [entry.rule for entry in self.rules])

    def _raise_first(self, number: int, problems: Iterator[tuple[str, str]]) -> None:
        for cause, remedy in problems:
            raise InputError(self._path or "the policy", f"in rule {number}, {cause}", remedy)


def with_rules(tools: Iterable[Tool], rules: Sequence[Rule]) -> tuple[Tool, ...]:
    """Return the tools, each with the rules that name it added."""

    def bound(tool: Tool) -> Tool:
        new = [rule for rule in rules if rule.tool == tool.name and rule not in tool.rules]
        return tool.model_copy(update={"rules": (*tool.rules, *new)}) if new else tool

    return tuple(map(bound, tools))


def rule_as_sentence(rule: Rule) -> str:
    given = " and ".join(f"{name} {_as_json(value)}" for name, value in rule.arguments.items())
    hand_off = rule.to and f"call {rule.to}{f' with {given}' if given else ''}"
    return {
        "limit": f"Call {rule.tool} only if {rule.argument} is {rule.bounds}. "
        f"Otherwise {hand_off or 'decline'}.",
        "condition": f"{rule.says} Where that rules out {rule.tool}, {hand_off or 'decline'}.",
        "before": f"Call {rule.first} before {rule.tool}.",
        "confirm": f"Get the user's confirmation before you call {rule.tool}.",
        "hand_off": f"Do not call {rule.tool} yourself: {hand_off or 'say that a person must do it'}.",
        "never": f"Never call {rule.tool}.",
    }[rule.kind]


def _misused_keys(settings: RuleSettings) -> Iterator[tuple[str, str]]:
    """Yield a cause and a remedy for each key that a rule lacks, or should not have."""
    needed, optional = _KEYS[settings.kind]
    given = settings.model_dump(exclude={"kind", "tool"}, exclude_none=True).keys()
    keys = ", ".join(["kind", "tool", *sorted(needed), *sorted(optional)])
    yield from ((f"{key} is missing", f"A {settings.kind} rule has {keys}.") for key in needed - given)
    for key in sorted(given - needed - optional):
        yield f"{key} does not belong", f"A {settings.kind} rule has {keys}."
    if settings.kind == "limit" and not (given & {"min", "max"} or settings.allowed):
        yield "there is no bound", "Give min, max or allowed."
    if settings.min is not None and settings.max is not None and settings.min > settings.max:
        yield "min is above max", "Swap them."
    if settings.arguments and not settings.to:
        yield "arguments are given for no tool", "Name it as `to`."
    try:
        check_syntax(settings.that or "true")
    except Unreadable as error:
        yield str(error), "Write it like `order.status == 'pending'`."


def _rule_problems(rule: Rule, tools: Mapping[str, Tool]) -> Iterator[tuple[str, str]]:
    """Yield a cause and a remedy for each way in which a rule does not fit the tools.

    Only the first is asked for."""
    for name in filter(None, [rule.tool, rule.first, rule.to]):
        if name not in tools:
            renamed = {tool.original_name: tool.name for tool in tools.values()}
            yield f"{name} is not a tool", _suggest_name(renamed.get(name, name), tools)
    for name in filter(None, [rule.first, rule.to]):
        if tools[name].is_barred:
            yield f"{name} would have to be called, which another rule forbids", "Drop one of the two."
    if rule.first and rule.tool in _prerequisites(rule.first, tools):
        yield f"{rule.tool} and {rule.first} would each have to come first", "Drop one of the rules."
    if rule.argument:
        yield from _limit_problems(rule, rule.argument, tools[rule.tool])
    if rule.to:
        yield from _hand_off_problems(rule, tools[rule.to], tools[rule.tool])


def _limit_problems(rule: Rule, argument: str, tool: Tool) -> Iterator[tuple[str, str]]:
    """Yield a cause and a remedy for each way in which a limit does not fit its argument."""
    if (schema := schema_at(tool.parameters, argument)) is None:
        yield (
            f"{argument} is not an argument of {tool.name}",
            _suggest_name(argument, fields_of(tool.parameters)),
        )
        return
    is_bounded = rule.min is not None or rule.max is not None
    if is_bounded and type_of(schema) not in ("integer", "number", "string"):
        yield f"{argument} is not a number", "Limit it with `allowed`."
    for value in (value for value in rule.allowed or () if not is_valid(value, schema)):
        yield f"{_as_json(value)} is not a valid {argument}", "Correct it, or its quotes."


def _hand_off_problems(rule: Rule, to: Tool, tool: Tool) -> Iterator[tuple[str, str]]:
    """Yield a cause and a remedy for each reason that the hand-off tool `to` cannot be called."""
    if to.rules or to.needs_consent:
        yield f"{to.name} is destructive, or has rules of its own", "Hand off to a tool that is always open."
    for name, value in rule.arguments.items():
        if name not in to.properties:
            yield f"{name} is not an argument of {to.name}", _suggest_name(name, to.properties)
        elif not is_valid(value, to.properties[name]):
            yield f"{_as_json(value)} is not a valid {name}", "Correct it, or its quotes."
    for name in to.required:
        is_free = is_id_field(name) or is_free_text(name, to.properties.get(name, {}))
        if not (is_free or name in (*rule.arguments, *tool.required)):
            yield f"{to.name} needs a {name}", f"Give it, as in `arguments: {{{name}: ...}}`."


def _prerequisites(name: str, tools: Mapping[str, Tool]) -> set[str]:
    """Return the tool, and all that its `before` rules require, directly or not."""
    found, waiting = set[str](), [name]
    while waiting:
        if (last := waiting.pop()) not in found and last in tools:
            found.add(last)
            waiting += [rule.first for rule in tools[last].rules if rule.first]
    return found


def _suggest_name(name: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(name, list(known), n=1, cutoff=0)
    return f"The nearest is {nearest[0]}." if nearest else "It has none."
