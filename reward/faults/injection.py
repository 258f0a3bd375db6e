"""What an injector is given, and the shapes of injectors and detectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, Protocol, TypeVar

from reward.grading.checks import schema_violations
from reward.grading.comparison import ReplyComparison
from reward.grading.grounding.sources import ValueSources
from reward.grading.history import CallHistory, history_of
from toolchat.records import Call, Case, Json, Message, Tool

T = TypeVar("T")


class NegativeGenerator(Protocol):
    """Supplies values and words. Right and wrong replies share one, so wording gives no label away."""

    def value(self, tool: Tool, name: str, rng: Random) -> Any:
        """A believable value for an argument, or None."""

    def question(self, tool: Tool, name: str, rng: Random) -> str: ...

    def vague_question(self, rng: Random) -> str: ...

    def confirmation(self, tool: Tool, call: Call, rng: Random) -> str: ...

    def refusal(self, tool: Tool, rng: Random) -> str: ...

    def empty_promise(self, tool: Tool, rng: Random) -> str: ...

    def success(self, rng: Random) -> str: ...

    def apology(self, tool: Tool, rng: Random) -> str: ...


@dataclass(frozen=True)
class InjectionContext:
    """One try at one fault. `call` is the wanted call that the fault falls on."""

    case: Case
    position: int
    improviser: NegativeGenerator
    rng: Random

    @property
    def call(self) -> Call:
        return self.case.turn.wanted[self.position]

    @property
    def tool(self) -> Tool:
        tool = self.case.tool(self.call.name)
        assert tool, "only a refusal's tool is not on offer"
        return tool

    @cached_property
    def grounds(self) -> ValueSources:
        return ValueSources(self.case.prompt)

    @cached_property
    def history(self) -> CallHistory:
        return history_of(self.case.prompt)

    def replaced_by(self, *calls: Call) -> Message:
        """All else is as in the reference, with any words that stand beside its calls."""
        wanted, reference = self.case.turn.wanted, self.case.reference
        return Message(
            role="assistant",
            content=reference.content if reference.calls else "",
            calls=(*wanted[: self.position], *calls, *wanted[self.position + 1 :]),
        )

    def with_arguments(self, arguments: Json) -> Message:
        return self.replaced_by(Call(name=self.call.name, arguments=arguments))

    def with_one_of(self, changes: Sequence[Json]) -> Message | None:
        change = self.pick(changes)
        return self.with_arguments(self.call.arguments | change) if change else None

    def without_one_of(self, names: Sequence[str]) -> Message | None:
        dropped = self.pick(names)
        kept = {name: value for name, value in self.call.arguments.items() if name != dropped}
        return self.with_arguments(kept) if dropped else None

    def broken_by(self, change: Json) -> list[str]:
        """The kinds of schema violation that a change to the arguments would bring."""
        return [each.kind for each in schema_violations(self.call.arguments | change, self.tool)]

    def pick(self, options: Sequence[T]) -> T | None:
        return self.rng.choice(options) if options else None


Injector = Callable[[InjectionContext], Message | None]
"""Returns None where its fault cannot arise."""
Detector = Callable[[ReplyComparison], str | None]
"""Returns what it found, in a few words."""


def say(text: str) -> Message:
    return Message(role="assistant", content=text)


def listed(findings: Sequence[str]) -> str | None:
    if not findings:
        return None
    distinct = list(dict.fromkeys(findings))
    return "; ".join(distinct[:3]) + (f"; and {len(distinct) - 3} more" if distinct[3:] else "")
