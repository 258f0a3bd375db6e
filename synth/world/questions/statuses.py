"""Ask what a spec leaves open about a write: in which statuses it works, and which one it leads to."""

import json
from collections.abc import Iterator

from synth.world.inference.statuses import barring
from synth.world.questions.answers import YES_OR_NO, Interview, Subject, choice_request, chosen
from synth.world.spec import STATUS_FIELDS, Behaviour, WorldSpec
from toolchat.records import Json
from toolchat.text.words import gist, spaced

_MAX_STATUSES, _CONFIDENCE = 8, 0.7
_UNCHANGED = "unchanged"
_INSTRUCTIONS = "You know how businesses work. Answer with one word."
_EXAMPLES = (
    ("Action: Renew a loan.\nThe loan's status is: on loan.\nDoes the action make sense now?", "Yes"),
    ("Action: Renew a loan.\nThe loan's status is: lost.\nDoes the action make sense now?", "No"),
    (
        "Action: Withdraw an application.\nThe application's status is: accepted.\nDoes the action make sense now?",
        "No",
    ),
    (
        "Action: Add a note to an application.\nThe application's status is: accepted.\nDoes the action make sense now?",
        "Yes",
    ),
)


def status_subjects(world: WorldSpec) -> Iterator[Subject]:
    """Yield each write to, or about, a record that has a status which the call does not set itself."""
    for name, behaviour in world.behaviours.items():
        holder = (
            behaviour.entity
            if behaviour.does == "update"
            else behaviour.about
            if behaviour.does == "create"
            else None
        )
        fields = world.entities[holder].fields if holder else {}
        field = next((field for field in STATUS_FIELDS if field in fields and fields[field].values), None)
        statuses = [str(status) for status in dict.fromkeys(fields[field].values or ())] if field else []
        is_given = any(argument.field == field for argument in behaviour.with_role("writes").values())
        if 1 < len(statuses) <= _MAX_STATUSES and not (is_given and behaviour.does == "update"):
            is_open = (
                behaviour.returns == "about"
                and not behaviour.sets
                and not any(found.given != "never" for found in behaviour.with_role("writes").values())
            )
            action = gist(world.tools[name].description, 24) or spaced(name)
            yield Subject(
                "tool",
                name,
                {
                    "action": action,
                    "entity": holder,
                    "field": field,
                    "statuses": statuses,
                    "may_change": is_open,
                },
            )


def interview_about_statuses(facts: Json) -> Interview:
    noun, statuses = spaced(facts["entity"]), facts["statuses"]
    questions = [
        f"Action: {facts['action']}\nThe {noun}'s status is: {spaced(status)}.\nDoes the action make sense now?"
        for status in statuses
    ]
    requests = [choice_request(question, _INSTRUCTIONS, YES_OR_NO, _EXAMPLES) for question in questions]
    outcomes = [*statuses, _UNCHANGED]
    if facts["may_change"]:
        question = f"Action: {facts['action']}\nWhat is the {noun}'s status afterwards? Choose from: {', '.join(outcomes)}."
        requests.append(choice_request(question, _INSTRUCTIONS, outcomes))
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
    conditions = [
        barring(entity, field, [status])
        for status in dict.fromkeys([*learnt["barred"], *filter(None, [after])])
    ]
    requires = [
        *behaviour.requires,
        *(condition for condition in conditions if condition not in behaviour.requires),
    ]
    if len(requires) >= len(facts["statuses"]):
        return behaviour
    sets = behaviour.sets | ({f"{entity}.{field}": json.dumps(after, ensure_ascii=False)} if after else {})
    return behaviour.model_copy(update={"requires": requires, "sets": sets})
