"""Ask at which hours a thing usually happens, so that nobody sits down to a concert at breakfast."""

from collections.abc import Iterator

import inflection

from synth.world.questions.answers import Interview, Subject, json_request, object_schema
from synth.world.questions.briefs import product_summary, tools_by_entity
from synth.world.spec import Entity, WorldSpec
from toolchat.models.chat import json_in
from toolchat.records import Json
from toolchat.text.words import spaced

_HOURS = {f"{hour % 12 or 12} {'am' if hour < 12 else 'pm'}": hour for hour in range(5, 24)}
_INSTRUCTIONS = "You know when people do things. Reply with JSON only."
_EXAMPLE = (
    "The product can: Book a haircut.\nWhat are the peak hours for the start time of haircuts?",
    '{"earliest": "10 am", "latest": "3 pm"}',
)
_LEAST_SPAN = 3


def hours_subjects(world: WorldSpec) -> Iterator[Subject]:
    """Yield each entity that has times of day of its own."""
    for name, tools in tools_by_entity(world).items():
        entity = world.entities[name]
        times = [field for field, spec in entity.fields.items() if spec.days and spec.format == "time"]
        if tools and times:
            facts = {"noun": spaced(name), "fields": times}
            yield Subject("hours", name, facts, background={"about": product_summary(world, tools)})


def interview_about_hours(facts: Json) -> Interview:
    """Return the first and last hour of each field. One with too few hours between them is left out."""
    things = inflection.pluralize(facts["noun"])
    schema = object_schema({end: {"enum": list(_HOURS)} for end in ("earliest", "latest")})
    questions = (
        f"{facts['about']}\nWhat are the peak hours for the {spaced(field)} of {things}?"
        for field in facts["fields"]
    )
    results = yield [json_request(question, _INSTRUCTIONS, schema, [_EXAMPLE]) for question in questions]
    learnt = {}
    for field, reply in zip(facts["fields"], map(json_in, results), strict=True):
        ends = reply if isinstance(reply, dict) else {}
        first, last = (_HOURS.get(str(ends.get(end))) for end in ("earliest", "latest"))
        if first and last and last - first >= _LEAST_SPAN:
            learnt[field] = [first, last]
    return learnt


def with_hours_answer(entity: Entity, learnt: Json) -> Entity:
    changed = {
        field: entity.fields[field].model_copy(update={"hours": hours}) for field, hours in learnt.items()
    }
    return entity.model_copy(update={"fields": entity.fields | changed})
