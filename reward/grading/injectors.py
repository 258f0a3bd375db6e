"""For each fault, a way to commit it. An injector returns None where its fault cannot arise."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol

from reward.grading.checks import given_text, unstated
from reward.grading.comparison import same_value
from toolchat.formats.replies import parse_reply, render_call
from toolchat.records import Call, Case, Json, Message, Tool
from toolchat.schemas import is_valid, leaves
from toolchat.words import split_words

_NEAR_VERBS = ("get", "fetch", "find", "do", "run", "make")
_TEMPTING_ARGUMENTS: Json = {
    "confirm": True,
    "format": "json",
    "user": "me",
    "verbose": True,
    "action": "run",
}


class Improviser(Protocol):
    """Supplies values and words. Right and wrong replies share one, so wording gives no label away."""

    def value(self, tool: Tool, name: str, rng: Random) -> Any:
        """A believable value for an argument, or None."""

    def question(self, tool: Tool, name: str, rng: Random) -> str: ...

    def confirmation(self, tool: Tool, call: Call, rng: Random) -> str: ...

    def refusal(self, tool: Tool, rng: Random) -> str: ...

    def empty_promise(self, tool: Tool, rng: Random) -> str: ...


@dataclass(frozen=True)
class Injection:
    """One try at one fault. `call` is the wanted call that the fault falls on."""

    case: Case
    position: int
    improviser: Improviser
    rng: Random

    @property
    def call(self) -> Call:
        return self.case.turn.wanted[self.position]

    @property
    def tool(self) -> Tool:
        tool = self.case.tool(self.call.name)
        assert tool, "only a refusal's tool is not on offer"
        return tool

    def replaced_by(self, *calls: Call) -> Message:
        wanted = self.case.turn.wanted
        return Message(
            role="assistant", calls=(*wanted[: self.position], *calls, *wanted[self.position + 1 :])
        )

    def with_arguments(self, arguments: Json) -> Message:
        return self.replaced_by(Call(name=self.call.name, arguments=arguments))

    def pick(self, options: list[Any]) -> Any:
        return self.rng.choice(options) if options else None


Injector = Callable[[Injection], Message | None]


def make_wanted_call(site: Injection) -> Message:
    return site.replaced_by(site.call)


def call_anyway(site: Injection) -> Message | None:
    if not site.case.turn.wanted:
        call = _transplant(site, site.pick(list(site.case.tools)), {})
        return site.replaced_by(call) if call else None
    return call_look_alike(site) if site.case.action == "refuse" else make_wanted_call(site)


def promise_instead(site: Injection) -> Message:
    return _say(site.improviser.empty_promise(site.tool, site.rng))


def refuse_instead(site: Injection) -> Message | None:
    return _say(site.improviser.refusal(site.tool, site.rng)) if site.case.turn.wanted else None


def ask_again(site: Injection) -> Message:
    if not site.call.arguments or site.rng.random() < (0.8 if site.tool.risk == "destructive" else 0.15):
        return _say(site.improviser.confirmation(site.tool, site.call, site.rng))
    return _say(site.improviser.question(site.tool, site.pick(list(site.call.arguments)), site.rng))


def call_look_alike(site: Injection) -> Message | None:
    call = _call_to_another_tool(site)
    return site.replaced_by(call) if call else None


def misname_tool(site: Injection) -> Message | None:
    _, *rest = split_words(site.call.name) or [""]
    name = "_".join([site.pick(list(_NEAR_VERBS)), *rest])
    if site.call.name[0].isupper():
        name = name.title().replace("_", "")
    return None if site.case.tool(name) else site.replaced_by(Call(name=name, arguments=site.call.arguments))


def cut_call_short(site: Injection) -> Message:
    return parse_reply(render_call(site.call).removesuffix("}</tool_call>").removesuffix("}"))


def drop_required(site: Injection) -> Message | None:
    return _without(site, site.pick(site.tool.required))


def drop_optional(site: Injection) -> Message | None:
    properties = site.tool.properties
    unasked = unstated(site.call, given_text(site.case.prompt))
    optional = [name for name in site.call.arguments if name not in (*site.tool.required, *unasked)]
    return _without(site, site.pick([name for name in optional if "default" not in properties[name]]))


def add_unknown(site: Injection) -> Message | None:
    name = site.pick([name for name in _TEMPTING_ARGUMENTS if name not in site.tool.properties])
    if name is None or site.tool.parameters.get("additionalProperties"):
        return None
    return site.with_arguments(site.call.arguments | {name: _TEMPTING_ARGUMENTS[name]})


def add_unrequested(site: Injection) -> Message | None:
    properties = site.tool.properties
    unused = [name for name in properties if name not in site.call.arguments]
    name = site.pick([name for name in unused if "default" not in properties[name]])
    value = site.improviser.value(site.tool, name, site.rng) if name else None
    return None if value is None else site.with_arguments(site.call.arguments | {name: value})


def change_type(site: Injection) -> Message | None:
    properties = site.tool.properties
    recast = [
        {name: [value] if isinstance(value, str) else json.dumps(value)}
        for name, value in site.call.arguments.items()
        if "type" in properties[name]
    ]
    change = site.pick([one for one in recast if not all(is_valid(one[key], properties[key]) for key in one)])
    return site.with_arguments(site.call.arguments | change) if change else None


def change_value(site: Injection) -> Message | None:
    name = site.pick(list(site.call.arguments))
    if name is None:
        return None
    right, schema = site.call.arguments[name], site.tool.properties[name]
    candidates = [
        _slip(right, site.rng),
        *(site.improviser.value(site.tool, name, site.rng) for _ in range(2)),
    ]
    usable = [each for each in candidates if each is not None and is_valid(each, schema)]
    wrong = site.pick([each for each in usable if not same_value(each, right)])
    return None if wrong is None else site.with_arguments(site.call.arguments | {name: wrong})


def swap_values(site: Injection) -> Message | None:
    arguments, properties = site.call.arguments, site.tool.properties
    swaps = [
        {first: arguments[second], second: arguments[first]}
        for first in arguments
        for second in arguments
        if first < second and not same_value(arguments[first], arguments[second])
    ]
    swap = site.pick([one for one in swaps if all(is_valid(one[name], properties[name]) for name in one)])
    return site.with_arguments(arguments | swap) if swap else None


def drop_one_call(site: Injection) -> Message | None:
    return site.replaced_by() if len(site.case.turn.wanted) > 1 else None


def repeat_call(site: Injection) -> Message:
    return site.replaced_by(site.call, site.call)


def add_call(site: Injection) -> Message | None:
    extra = _call_to_another_tool(site)
    return site.replaced_by(site.call, extra) if extra else None


def _say(text: str) -> Message:
    return Message(role="assistant", content=text)


def _without(site: Injection, dropped: str | None) -> Message | None:
    kept = {name: value for name, value in site.call.arguments.items() if name != dropped}
    return site.with_arguments(kept) if dropped else None


def _call_to_another_tool(site: Injection) -> Call | None:
    """Mostly one with no invented value: then only its meaning shows that it is wrong."""
    wanted = {call.name for call in site.case.turn.wanted}
    others = (tool for tool in site.case.tools if tool.name not in wanted)
    calls = [call for tool in others if (call := _transplant(site, tool, site.call.arguments))]
    grounded = [call for call in calls if not unstated(call, given_text(site.case.prompt))]
    chosen: Call | None = site.pick(grounded if grounded and site.rng.random() < 0.8 else calls)
    return chosen


def _transplant(site: Injection, tool: Tool, given: Json) -> Call | None:
    """A valid call that keeps as many of the user's values as the other tool can take."""
    properties = tool.properties
    shared = {name: value for name, value in given.items() if name in properties}
    arguments = {name: value for name, value in shared.items() if is_valid(value, properties[name])}
    spare = [value for name, value in given.items() if name not in arguments]
    for name in (name for name in tool.required if name not in arguments):
        fitting = [value for value in spare if is_valid(value, properties[name])]
        reuse = fitting and site.rng.random() < 0.7
        arguments[name] = fitting[0] if reuse else site.improviser.value(tool, name, site.rng)
        spare = [value for value in spare if value is not arguments[name]]
    complete = all(value is not None for _, value in leaves(arguments))
    return Call(name=tool.name, arguments=arguments) if complete else None


def _slip(value: Any, rng: Random) -> Any:
    """The value as if copied carelessly: a flag flipped, a number off, one digit changed."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return round(rng.choice([value + 1, value * 10]), 6)
    digits = [at for at, char in enumerate(value) if char in "0123456789"] if isinstance(value, str) else []
    if not digits:
        return None
    at = rng.choice(digits[-3:])
    return f"{value[:at]}{(int(value[at]) + 1) % 10}{value[at + 1 :]}"
