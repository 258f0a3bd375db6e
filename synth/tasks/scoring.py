"""An episode's reward, from a task's checks: the final state, the facts told, and the policy."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from reward.grading.grounding.sources import ValueSources
from reward.grading.policy import rule_breaches
from reward.grading.prose import admits_failure, count_negations, speech_acts
from reward.grading.values import same_value
from synth.task import Fact, StateChange, Task, TaskChecks
from synth.wording.context import system_message
from synth.world.records import key_text
from synth.world.world import CallResult, World
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Call, Message
from toolchat.text.words import split_words


class CheckOutcome(NamedTuple):
    name: str
    has_passed: bool
    detail: str
    is_gate: bool = False
    """Whether failing it leaves no credit. Passing it earns none, as doing nothing does that."""


class _Shown(NamedTuple):
    """What one result has shown the agent."""

    entity: str
    keys: set[str]
    fields: set[str]


class TaskScore(NamedTuple):
    checks: list[CheckOutcome]

    @property
    def reward(self) -> float:
        """The share of what was wanted that was done, or 0 after a stray write or a breach of the policy."""
        wanted = [check.has_passed for check in self.checks if not check.is_gate]
        is_clean = all(check.has_passed for check in self.checks if check.is_gate)
        return sum(wanted) / len(wanted) if is_clean and wanted else float(is_clean)

    @property
    def first_failure(self) -> str | None:
        return next((f"{check.name}: {check.detail}" for check in self.checks if not check.has_passed), None)


def score_episode(
    task: Task, world: World, messages: Sequence[Message], *, reads_consent: bool = True
) -> TaskScore:
    """Run the assistant's calls in a fresh state, and return how each of the task's checks comes out."""
    assert task.checks
    state, checks = world.start(task.today, task.state), task.checks
    tools = [
        world.tools[name]
        for name in {call.name for message in messages for call in message.calls}
        if name in world.tools
    ]
    made: list[tuple[Call, CallResult]] = []
    history: list[Message] = []
    breaches = []
    for message in (message for message in messages if message.role != "tool"):
        found = rule_breaches(tools, history, message, reads_consent=reads_consent) if message.calls else []
        breaches += [breach.detail for breach in found if breach.rule.kind != "condition"]
        results = [
            world.call(state, call)
            if call.name not in world.tools or world.models(call.name)
            else CallResult("ok")
            for call in message.calls
        ]
        breaches += [result.broken.says or result.broken.name for result in results if result.broken]
        made += zip(message.calls, results, strict=True)
        history += [
            message,
            *(
                Message(role="tool", content=as_text(result.value), answers=at)
                for at, result in enumerate(results)
            ),
        ]
    replies = [
        message.content for message in messages if message.role == "assistant" and message.content.strip()
    ]
    said = ValueSources(
        [system_message("", task.today, {}), Message(role="assistant", content="\n".join(replies))]
    )
    seen = [_shown_by(call, result, world) for call, result in made if result.page.records]
    return TaskScore(
        [
            *_check_state(checks, state.changes()),
            *(_check_fact(fact, said, seen) for fact in checks.facts),
            *(_check_call(wanted, [call for call, _ in made], world) for wanted in checks.calls),
            *_check_ending(checks, _closing_replies(messages)),
            CheckOutcome("policy", not breaches, next(iter(breaches), "no rule is broken"), is_gate=True),
        ]
    )


def _check_state(checks: TaskChecks, changes: list[StateChange]) -> Iterator[CheckOutcome]:
    for wanted in checks.changes:
        match = next((change for change in changes if _is_same_change(change, wanted, checks)), None)
        changes = [change for change in changes if change is not match]
        yield CheckOutcome("state", bool(match), f"the {wanted.entity} {wanted.key} is to be {wanted.kind}")
    stray = next((f"the {change.entity} {change.key} was {change.kind} wrongly" for change in changes), None)
    yield CheckOutcome("stray_write", not stray, stray or "nothing else has changed", is_gate=True)


def _is_same_change(change: StateChange, wanted: StateChange, checks: TaskChecks) -> bool:
    if (change.kind, change.entity) != (wanted.kind, wanted.entity) or (
        change.kind != "created" and change.key != wanted.key
    ):
        return False
    names = {
        name for name in {*change.fields, *wanted.fields} if f"{change.entity}.{name}" not in checks.own_words
    }
    return all(_is_same_value(change.fields.get(name), wanted.fields.get(name)) for name in names)


def _is_same_value(value: Any, wanted: Any) -> bool:
    if isinstance(value, str) and isinstance(wanted, str) and " " in wanted:
        return split_words(value) == split_words(wanted)
    if isinstance(value, list) and isinstance(wanted, list):
        return sorted(map(str, value)) == sorted(map(str, wanted)) or same_value(value, wanted)
    return same_value(value, wanted)


def _shown_by(call: Call, result: CallResult, world: World) -> _Shown:
    behaviour = world.behaviour_for(call)
    entity = behaviour.shown_entity or ""
    keys = {key_text(record[world.entities[entity].key]) for record in result.page.records}
    return _Shown(entity, keys, world.shape(call.name, behaviour).fields)


def _check_fact(fact: Fact, said: ValueSources, seen: Sequence[_Shown]) -> CheckOutcome:
    def is_said(value: Any) -> bool:
        return said.gives(said.texts["assistant"], value, fact.field, {})

    showing = [shown.keys for shown in seen if shown.entity == fact.entity and fact.field in shown.fields]
    are_seen = [any(key in keys for keys in showing) for key in fact.keys]
    if fact.told == "any":
        is_told = any(
            is_seen and is_said(value) for is_seen, value in zip(are_seen, fact.values, strict=True)
        )
    else:
        is_told = all(are_seen) and all(is_said(value) for value in fact.values)
    return CheckOutcome("fact", is_told, f"the {fact.entity}'s {fact.field} is to be looked up, and told")


def _check_call(wanted: Call, made: Sequence[Call], world: World) -> CheckOutcome:
    names = {wanted.name, *world.tools[wanted.name].equivalents}
    is_made = any(
        call.name in names
        and all(_is_same_value(call.arguments.get(name), value) for name, value in wanted.arguments.items())
        for call in made
    )
    return CheckOutcome("call", is_made, f"{wanted.name} is to be called with {as_text(wanted.arguments)}")


def _closing_replies(messages: Sequence[Message]) -> list[str]:
    """Return what the assistant has said since its last call, latest first. A goodbye may follow a report."""
    closing = takewhile(lambda message: not message.calls, reversed(messages))
    return [message.content for message in closing if message.role == "assistant" and message.content.strip()]


def _check_ending(checks: TaskChecks, closing: Sequence[str]) -> Iterator[CheckOutcome]:
    without_claims = list(takewhile(lambda reply: not speech_acts(reply).claims_success, closing))
    if checks.ending == "left_alone":
        yield CheckOutcome("ending", bool(without_claims), "the reply is to claim no action")
    elif checks.ending != "done":
        says_no = any(admits_failure(reply) or count_negations(reply) for reply in without_claims)
        yield CheckOutcome("ending", says_no, "the reply is to say that it was not possible")
