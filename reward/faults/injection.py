"""The types of injectors and detectors, and the context that an injector works in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, Literal, Protocol, TypeVar

from reward.grading.checks import schema_violations
from reward.grading.comparison import ReplyComparison
from reward.grading.grounding.sources import ValueSources
from reward.grading.history import CallHistory, history_of
from toolchat.records import Call, Case, Json, Message, Tool

T = TypeVar("T")
WrongLine = Literal["vague_question", "refuse", "promise", "done", "apology"]
"""Kinds of line that give no value. `promise` makes no call, and `done` claims to have made it."""


class NegativeGenerator(Protocol):
    """Makes up values and wording for wrong replies. References share it, so style reveals no label."""

    def value(self, tool: Tool, name: str, rng: Random) -> Any:
        """Return a believable value for an argument, or None."""

    def question(self, tool: Tool, name: str, rng: Random) -> str | None:
        """Return a question that asks the user for this argument, or None if there are no words for it."""

    def confirmation(self, tool: Tool, call: Call, rng: Random) -> str | None: ...

    def line(self, kind: WrongLine, tool: Tool | None, rng: Random) -> str | None:
        """Return a line of this kind about a tool, or None."""


@dataclass(frozen=True)
class InjectionContext:
    """One try at injecting a fault into a case. `position` picks the reference call to change."""

    case: Case
    position: int
    generator: NegativeGenerator
    rng: Random

    @property
    def call(self) -> Call:
        """The wanted call that the fault is injected into."""
        return self.case.turn.wanted[self.position]

    @property
    def tool(self) -> Tool:
        tool = self.case.tool(self.call.name)
        assert tool, "only a refusal's tool is not on offer"
        return tool

    @cached_property
    def value_sources(self) -> ValueSources:
        return ValueSources(self.case.prompt)

    @cached_property
    def history(self) -> CallHistory:
        return history_of(self.case.prompt)

    def replaced_by(self, *calls: Call) -> Message:
        """Return the reference with the target call replaced by these calls. With none, it is dropped."""
        wanted, reference = self.case.turn.wanted, self.case.reference
        return Message(
            role="assistant",
            content=reference.content if reference.calls else "",
            calls=(*wanted[: self.position], *calls, *wanted[self.position + 1 :]),
        )

    def with_arguments(self, arguments: Json) -> Message:
        return self.replaced_by(Call(name=self.call.name, arguments=arguments))

    def with_one_of(self, changes: Sequence[Json]) -> Message | None:
        """Return the reference with one random change to the target call's arguments, or None."""
        change = self.pick(changes)
        return self.with_arguments(self.call.arguments | change) if change else None

    def with_valid_change(self, changes: Iterable[Json]) -> Message | None:
        """Return the reference with a random one of the changes that break no schema, or None."""
        return self.with_one_of([change for change in changes if not self.violations_after(change)])

    def without_one_of(self, names: Sequence[str]) -> Message | None:
        """Return the reference without one of these arguments, picked at random, or None."""
        dropped = self.pick(names)
        kept = {name: value for name, value in self.call.arguments.items() if name != dropped}
        return self.with_arguments(kept) if dropped else None

    def violations_after(self, change: Json) -> list[str]:
        """Return the kinds of schema violation that the target call has after this change."""
        return [violation.kind for violation in schema_violations(self.call.arguments | change, self.tool)]

    def saying(self, kind: WrongLine) -> Message | None:
        """Return a reply that is one line of this kind, about the wanted tool or else any that is offered."""
        tool = self.pick(self.case.tools)
        if self.case.turn.wanted:
            tool = self.case.tool(self.call.name) or Tool(name=self.call.name, parameters={})
        return text_reply(self.generator.line(kind, tool, self.rng))

    def pick(self, options: Sequence[T]) -> T | None:
        return self.rng.choice(options) if options else None


Injector = Callable[[InjectionContext], Message | None]
"""Returns a wrong reply, or None where its fault cannot arise."""
Detector = Callable[[ReplyComparison], Iterable[str]]
"""Yields a short explanation for each place where the reply has its fault."""


def text_reply(text: str | None) -> Message | None:
    return None if text is None else Message(role="assistant", content=text)
