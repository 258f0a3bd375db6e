"""The calls that a policy wants beside a goal: those that come first, and a hand-off in its place."""

from collections.abc import Iterator
from dataclasses import replace

from reward.grading.policy import has_same_subject
from synth.task import ArgumentLink, PlannedCall
from synth.tasks.arguments import SamplingError
from synth.tasks.calls import draft_call
from synth.tasks.walking import DraftCall, KnownRecord, Walk
from synth.wording.plain import hand_off_summary
from toolchat.expressions import members_in
from toolchat.records import Rule, Tool
from toolchat.schemas import is_free_text, is_valid, leaves


def execute_prerequisites(
    walk: Walk, goal: DraftCall, barred_by: Rule | None = None
) -> tuple[PlannedCall, ...]:
    """Execute the calls that must come first, and those that show what the policy's conditions read.

    An agent cannot be expected to turn a goal down for what no tool would show it.
    """
    start = len(walk.prerequisites)
    _execute_calls_before(walk, goal)
    for rule in goal.tool.rules:
        for entity, field in members_in(rule.that or ""):
            if entity not in goal.known or _has_been_shown(walk, goal.known[entity], field):
                continue
            if reader := walk.catalogue.reader_of(entity, field):
                _execute(walk, _draft_beside(walk, goal, reader))
            elif rule == barred_by:
                raise SamplingError(f"no tool shows {entity}.{field}")
    return tuple(walk.prerequisites[start:])


def execute_hand_off(walk: Walk, goal: DraftCall, rule: Rule) -> PlannedCall:
    """Execute the call that passes a request on. Its ids are those of the records in the conversation."""
    tool = walk.catalogue.tools[rule.to or ""]
    call = _draft_beside(walk, goal, tool)
    seen = {str(value) for _, values in _earlier_values(walk) for value in values}
    for name, value in call.planned.stated.items():
        if name in call.nouns and str(value) not in seen:  # The user would not think of giving it.
            call.from_context.append(name)
        elif name not in (*call.nouns, *goal.arguments) and is_free_text(name, tool.properties[name]):
            call.arguments[name] = hand_off_summary(goal.tool)
    call.arguments |= rule.arguments
    return _execute(walk, call)


def _execute_calls_before(walk: Walk, goal: DraftCall) -> None:
    for name in (rule.first for rule in goal.tool.rules if rule.first):
        made = (
            step for step in (*walk.steps, *walk.prerequisites) if step.tool == name and step.status == 200
        )
        if not any(has_same_subject(step.call, goal.call) for step in made):
            first = _draft_beside(walk, goal, walk.catalogue.tools[name])
            _execute_calls_before(walk, first)
            _execute(walk, first)


def _draft_beside(walk: Walk, goal: DraftCall, tool: Tool) -> DraftCall:
    """Return a call about the same records as a goal. The user says nothing more of what the two share."""
    call = draft_call(walk, tool, known=_related_records(walk, goal), is_bare=True)
    for name in call.arguments:
        if (
            name in goal.arguments
            and name not in call.nouns
            and is_valid(goal.arguments[name], tool.properties[name])
        ):
            call.arguments[name] = goal.arguments[name]
        same = next((other for other, value in goal.arguments.items() if value == call.arguments[name]), None)
        if same and name not in call.from_context:
            call.links[name] = ArgumentLink(step=len(walk.calls), argument=same)
    return call


def _related_records(walk: Walk, goal: DraftCall) -> dict[str, KnownRecord]:
    """Return the records that a goal names, and those that their links lead to."""
    related, waiting = dict(goal.known), list(goal.known.values())
    for known in waiting:
        for field, spec in walk.world.entities[known.entity].fields.items():
            is_new = spec.link not in related and not spec.length
            if spec.link and is_new and (record := walk.state.get(spec.link, known.record.get(field))):
                related[spec.link] = replace(known, entity=spec.link, record=record)
                waiting.append(related[spec.link])
    return related


def _execute(walk: Walk, call: DraftCall) -> PlannedCall:
    executed = walk.execute(call)
    if executed.result.has_failed:
        raise SamplingError(call.tool.name)
    walk.prerequisites.append(executed.step)
    return executed.step


def _has_been_shown(walk: Walk, known: KnownRecord, field: str) -> bool:
    key = walk.key_of(known.entity, known.record)
    return any(field in fields and key in values for fields, values in _earlier_values(walk))


def _earlier_values(walk: Walk) -> Iterator[tuple[set[str], list[object]]]:
    """Yield, for each call so far, the fields of its result, and its values with those of its arguments."""
    for step in (*walk.steps, *walk.prerequisites):
        returned = list(leaves(step.world_result))
        yield {name for name, _ in returned}, [value for _, value in (*leaves(step.arguments), *returned)]
