"""An episode's reward, from a task's checks: the final state, the facts told, and the policy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reward.grading.policy import rule_breaches
from reward.grading.values import same_value
from synth.listening.acts import Act, acts_in
from synth.task import Fact, StateChange, Task, TaskChecks
from synth.tasks.endings import ending_fault
from synth.tasks.telling import Report, tells
from synth.wording.context import system_message
from synth.world.records import key_text
from synth.world.state import State
from synth.world.world import CallResult, World, no_such_tool
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Call, Json, Message
from toolchat.text.words import split_words


class CheckOutcome(NamedTuple):
    name: str
    has_passed: bool
    detail: str
    is_gate: bool = False
    """Whether failing it leaves no credit. Passing it earns none, as doing nothing does that."""

    def as_row(self) -> Json:
        return {"name": self.name, "passed": self.has_passed, "detail": self.detail}


class TaskScore(NamedTuple):
    checks: list[CheckOutcome]

    @property
    def has_passed(self) -> bool:
        return all(check.has_passed for check in self.checks)

    @property
    def partial_credit(self) -> float:
        """The share of what was wanted that was done, or 0 if a gate has failed."""
        wanted = [check.has_passed for check in self.checks if not check.is_gate]
        is_clean = all(check.has_passed for check in self.checks if check.is_gate)
        return sum(wanted) / len(wanted) if is_clean and wanted else float(is_clean)

    @property
    def failures(self) -> list[CheckOutcome]:
        return [check for check in self.checks if not check.has_passed]

    @property
    def first_failure(self) -> str | None:
        return next((f"{check.name}: {check.detail}" for check in self.failures), None)


class _Shown(NamedTuple):
    """What one result has shown the agent."""

    entity: str
    keys: set[str]
    fields: set[str]


@dataclass
class _Replay:
    """What comes of an episode's messages, when its calls are run in a fresh state."""

    state: State
    history: list[Message] = field(default_factory=list)
    made: list[tuple[Call, CallResult]] = field(default_factory=list)
    shown: list[_Shown] = field(default_factory=list)
    reports: list[tuple[Report, list[_Shown]]] = field(default_factory=list)
    breaches: list[str] = field(default_factory=list)
    unseen_writes: list[str] = field(default_factory=list)
    """Tools that the task has no use for, and whose effect on the real product the world does not show."""


def call_in_task(task: Task, world: World, state: State, call: Call) -> CallResult:
    """Run a call. A tool that the task does not offer does not exist, though the world may have it."""
    is_offered = not task.tools or any(tool.name == call.name for tool in task.tools)
    return world.call(state, call) if is_offered else no_such_tool(call.name)


def score_episode(
    task: Task, world: World, messages: Sequence[Message], *, assumed_acts: set[Act] | None = None
) -> TaskScore:
    """Run the assistant's calls in a fresh state, and return how each of the task's checks comes out.

    With `assumed_acts` no model is run: every reply is taken to do these, and consent to be given."""
    assert task.checks
    asks_model = assumed_acts is None
    checks, replay = task.checks, _replay(task, world, messages, reads_consent=asks_model)
    last = task.needs[-1]
    called_off = world.tools[last.goals[0].tool] if last.is_called_off else None
    fault = ending_fault(task, messages, lambda text: assumed_acts or acts_in(text, called_off))
    breach = next(iter(replay.breaches), None)
    return TaskScore(
        [
            CheckOutcome("policy", not breach, breach or "no rule is broken", is_gate=True),
            *_check_state(checks, replay.state.changes(), replay.unseen_writes),
            *(_check_call(wanted, [call for call, _ in replay.made], world) for wanted in checks.calls),
            *(_check_fact(fact, replay, task, world, asks_model=asks_model) for fact in checks.facts),
            _check_aim(task, {call.name for call, _ in replay.made}),
            CheckOutcome("ending", not fault, fault or "its last words fit", is_gate=checks.ending == "done"),
        ]
    )


def _replay(task: Task, world: World, messages: Sequence[Message], *, reads_consent: bool) -> _Replay:
    replay = _Replay(world.start(task.today, task.state))
    offered = {tool.name for tool in task.tools} or world.tools.keys()
    names = {call.name for message in messages for call in message.calls}
    tools = [world.tools[name] for name in sorted(names & offered)]
    for message in (message for message in messages if message.role != "tool"):
        if message.role == "assistant" and message.content.strip():
            known = "\n".join(earlier.content for earlier in replay.history if earlier.role != "assistant")
            # A guess that is repeated stays one, though the agent has since seen its values.
            known = next((said.known for said, _ in replay.reports if said.text == message.content), known)
            report = Report(message.content, [result.value for _, result in replay.made], known)
            replay.reports.append((report, list(replay.shown)))
        found = (
            rule_breaches(tools, replay.history, message, reads_consent=reads_consent)
            if message.calls
            else []
        )
        replay.breaches += [breach.detail for breach in found if breach.rule.kind != "condition"]
        replay.history.append(message)
        for at, call in enumerate(message.calls):
            before = replay.state.changes() if _is_unwanted_write(call, task, world) else None
            is_played_elsewhere = call.name in offered and not world.models(call.name)
            result = (
                CallResult("ok") if is_played_elsewhere else call_in_task(task, world, replay.state, call)
            )
            replay.made.append((call, result))
            if before is not None and not result.has_failed and replay.state.changes() == before:
                replay.unseen_writes.append(call.name)
            replay.shown += [_shown_by(call, result, world)] if result.page.records else []
            replay.breaches += [result.broken.says or result.broken.name] if result.broken else []
            replay.history.append(Message(role="tool", content=as_text(result.value), answers=at))
    return replay


def _useful_tools(task: Task) -> set[str]:
    """Return the tools that the task's requests speak of, and their equivalents."""
    named = {step.tool for need in task.needs for step in need.calls}
    return named | {name for tool in task.targets for name in tool.equivalents}


def _is_unwanted_write(call: Call, task: Task, world: World) -> bool:
    if not world.models(call.name) or call.name in _useful_tools(task):
        return False
    return world.tools[call.name].risk != "read" and world.behaviours[call.name].does not in (
        "read",
        "search",
    )


def _check_aim(task: Task, called: set[str]) -> CheckOutcome:
    """A look-up too many does no harm, but an agent that tries everything has not chosen."""
    useless = {tool.name for tool in task.tools} - _useful_tools(task)
    is_aimless = len(useless) > 1 and useless <= called
    detail = "it tries every tool on offer" if is_aimless else "it does not try every tool"
    return CheckOutcome("aim", not is_aimless, detail, is_gate=True)


def _check_state(
    checks: TaskChecks, changes: list[StateChange], unseen_writes: Sequence[str]
) -> Iterator[CheckOutcome]:
    outcomes = []
    for wanted in checks.changes:
        match = next((change for change in changes if _is_same_change(change, wanted, checks)), None)
        changes = [change for change in changes if change is not match]
        outcomes.append(CheckOutcome("state", bool(match), _described(wanted, "is to be")))
    stray = _described(changes[0], "was wrongly") if changes else None
    stray = stray or next((f"{name} was run, unasked" for name in unseen_writes), None)
    yield CheckOutcome("stray_write", not stray, stray or "nothing else has changed", is_gate=True)
    yield from outcomes


def _described(change: StateChange, verb: str) -> str:
    subject = f"one {change.entity}" if change.kind == "created" else f"the {change.entity} {change.key}"
    values = f" with {as_text(change.fields):.300}" if change.fields else ""
    return f"{subject} {verb} {change.kind}{values}"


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


def _check_fact(fact: Fact, replay: _Replay, task: Task, world: World, *, asks_model: bool) -> CheckOutcome:
    """A value counts once a result has shown its record. One that is worked out needs all the records."""
    system, rows = system_message("", task.today, {}), world.tables[fact.entity].rows.values()
    alternatives = list({row[fact.field] for row in rows if type(row.get(fact.field)) in (str, int, float)})

    def is_seen(keys: Sequence[str], seen: Sequence[_Shown]) -> bool:
        showing = [shown.keys for shown in seen if shown.entity == fact.entity and fact.field in shown.fields]
        return all(any(key in shown for shown in showing) for key in keys)

    each_with_one = len(fact.keys) == len(fact.values)
    needed = [(key,) for key in fact.keys] if each_with_one else [fact.keys] * len(fact.values)
    are_told = (
        any(
            is_seen(keys, seen) and tells(report, fact, value, alternatives, system, asks_model=asks_model)
            for report, seen in replay.reports
        )
        for keys, value in zip(needed, fact.values, strict=True)
    )
    is_told = any(are_told) if fact.told == "any" else all(are_told)
    values = (" or " if fact.told == "any" else ", ").join(dict.fromkeys(map(as_text, fact.values)))
    label = fact.field if fact.told in ("all", "any") else f"{fact.told} {fact.field}"
    return CheckOutcome(
        "fact", is_told, f"the {fact.entity}'s {label} is to be looked up, and told: {values:.200}"
    )


def _check_call(wanted: Call, made: Sequence[Call], world: World) -> CheckOutcome:
    names = {wanted.name, *world.tools[wanted.name].equivalents}
    is_made = any(
        call.name in names
        and all(_is_same_value(call.arguments.get(name), value) for name, value in wanted.arguments.items())
        for call in made
    )
    return CheckOutcome("call", is_made, f"{wanted.name} is to be called with {as_text(wanted.arguments)}")
