"""Ask what a spec leaves open about a write: in which statuses it works, and which one it leads to."""

import json
from collections.abc import Iterator

from synth.world.inference.statuses import barring
from synth.world.questions.answers import YES_OR_NO, Interview, Subject, choice_request, chosen
from synth.world.spec import STATUS_FIELDS, Behaviour, WorldSpec
from toolchat.records import Json
from toolchat.text.words import gist, spaced

_MAX_STATUSES, _CONFIDENCE = 8, 0.9
_UNCHANGED = "unchanged"
_INSTRUCTIONS = "You know how businesses work. Answer with one word."


def status_subjects(world: WorldSpec) -> Iterator[Subject]:
    """Yield each write to, or about, a record that has a status which the call does not set itself."""
    for name, behaviour in world.behaviours.items():
        holder = {"update": behaviour.entity, "create": behaviour.about}.get(behaviour.does or "")
        fields = world.entities[holder].fields if holder else {}
        field = next((field for field in STATUS_FIELDS if field in fields and fields[field].values), None)
        statuses = [str(status) for status in dict.fromkeys(fields[field].values or ())] if field else []
        written = behaviour.with_role("writes").values()
        is_given = behaviour.does == "update" and any(argument.field == field for argument in written)
        if is_given or not 1 < len(statuses) <= _MAX_STATUSES:
            continue
        writes_nothing = not behaviour.sets and all(argument.given == "never" for argument in written)
        facts = {
            "action": gist(world.tools[name].description, 24) or spaced(name),
            "entity": holder,
            "field": field,
            "statuses": statuses,
            "may_change": behaviour.returns == "about" and writes_nothing,
        }
        yield Subject("tool", name, facts)


def interview_about_statuses(facts: Json) -> Interview:
    action, noun, statuses = facts["action"], spaced(facts["entity"]), facts["statuses"]
    requests = [
        choice_request(_question(action, noun, spaced(status)), _INSTRUCTIONS, YES_OR_NO, _EXAMPLES)
        for status in statuses
    ]
    outcomes = [*statuses, _UNCHANGED]
    if facts["may_change"]:
        question = f"Action: {action}\nWhat is the {noun}'s status afterwards?"
        requests.append(
            choice_request(f"{question} Choose from: {', '.join(outcomes)}.", _INSTRUCTIONS, outcomes)
        )
    results = yield requests
    barred = [
        status
        for status, result in zip(statuses, results, strict=False)
        if chosen(result, YES_OR_NO, _CONFIDENCE) == "No"
    ]
    after = chosen(results[-1], outcomes, _CONFIDENCE) if facts["may_change"] else None
    # A tool that could never be called is the model's mistake.
    return {
        "barred": barred if len(barred) < len(statuses) else [],
        "after": None if after == _UNCHANGED else after,
    }


def with_status_answer(behaviour: Behaviour, facts: Json, learnt: Json) -> Behaviour:
    entity, field, after = facts["entity"], facts["field"], learnt["after"]
    barred = dict.fromkeys([*learnt["barred"], *filter(None, [after])])
    conditions = (barring(entity, field, [status]) for status in barred)
    requires = [*behaviour.requires, *(new for new in conditions if new not in behaviour.requires)]
    if len(requires) >= len(facts["statuses"]):
        return behaviour
    sets = behaviour.sets | ({f"{entity}.{field}": json.dumps(after, ensure_ascii=False)} if after else {})
    return behaviour.model_copy(update={"requires": requires, "sets": sets})


def _question(action: str, noun: str, status: str) -> str:
    return f"Action: {action}\nThe {noun}'s status is: {status}.\nIs the action still possible?"


_EXAMPLES = (
    (_question("Renew a loan.", "loan", "on loan"), "Yes"),
    (_question("Renew a loan.", "loan", "lost"), "No"),
    (_question("Withdraw an application.", "application", "submitted"), "Yes"),
    (_question("Withdraw an application.", "application", "withdrawn"), "No"),
    (_question("Add a note to an application.", "application", "accepted"), "Yes"),
)
