"""Free-text values from the writer, in place of the drawn ones, which know little of the tool."""

from collections.abc import Sequence
from pathlib import Path

from synth.plans import Plan
from synth.prompts import few_shot_prompt
from synth.values.drawing import listed_options
from toolchat.formats.dialogues.conversation import as_text
from toolchat.identity import seed_from
from toolchat.models.chat import ModelSettings, Request, json_in
from toolchat.models.client import complete_all
from toolchat.records import Json
from toolchat.schemas import is_valid
from toolchat.text.words import gist

_INSTRUCTIONS = (
    "You make up realistic values for a call to an API. Reply with one JSON object that has a short, "
    "specific value for each of the wanted arguments, fits the others, and names no real person."
)
_MAX_LENGTH = 200


def with_written_values(plans: Sequence[Plan], writer: ModelSettings, cache: Path | None) -> list[Plan]:
    """For each plan's first call. A reply that does not fit its schema leaves the drawn values."""
    schemas = {at: schema for at, plan in enumerate(plans) if (schema := _wanted(plan))}
    outcomes = complete_all(writer, [_request(plans[at], schema) for at, schema in schemas.items()], cache)
    written = list(plans)
    for (at, schema), outcome in zip(schemas.items(), outcomes, strict=True):
        values = json_in(outcome)
        if (
            values
            and is_valid(values, schema)
            and all(0 < len(each.strip()) <= _MAX_LENGTH and '"' not in each for each in values.values())
        ):
            first, *others = plans[at].needs[0].steps
            changed = first.model_copy(update={"arguments": first.arguments | values})
            written[at] = plans[at].with_first_request(steps=(changed, *others))
    return written


def _wanted(plan: Plan) -> Json | None:
    step, properties = plan.needs[0].steps[0], plan.target(plan.needs[0].steps[0]).properties
    if any(need.changes for need in plan.needs) or plan.needs[0].gap == "erroneous":
        return None
    free = {
        name: properties[name]
        for name, value in step.stated.items()
        if isinstance(value, str) and name not in step.nouns and not value[:4].isdigit()
        if not (listed_options(properties[name]) or properties[name].keys() & {"format", "pattern"})
    }
    free = {name: schema | {"type": "string"} for name, schema in free.items()}
    return (
        {"type": "object", "properties": free, "required": list(free), "additionalProperties": False}
        if free
        else None
    )


def _request(plan: Plan, schema: Json) -> Request:
    step = plan.needs[0].steps[0]
    others = {name: value for name, value in step.stated.items() if name not in schema["properties"]}
    task = {
        "tool": step.tool,
        "does": gist(plan.target(step).description),
        "others": others,
        "wanted": schema["properties"],
    }
    messages = few_shot_prompt(as_text(task), _INSTRUCTIONS)
    return Request(messages=messages, seed=seed_from(plan.seed, "values"), json_schema=schema)
