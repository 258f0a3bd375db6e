"""Warn about gaps in a tool's spec that would make its dialogues valid but unrealistic."""

from collections.abc import Iterator

from reward.grading.grounding.units import argument_unit
from synth.tasks.catalogue import PlannerCatalogue
from synth.world.value_specs import believable_spec
from toolchat.records import Tool
from toolchat.schemas import type_of, unit_of
from toolchat.text.words import split_words

_MEASURES = {"amount", "price", "duration", "timeout", "weight", "distance"}


def suggest_spec_fixes(tool: Tool, catalogue: PlannerCatalogue) -> Iterator[str]:
    """Yield a fix for each gap in a tool's spec, such as a missing description or unit."""
    properties, ids = tool.properties, catalogue.ids_of(tool)
    needed = [name for name in tool.required if name not in catalogue.ambient]
    if not tool.description:
        yield "give it a description"
    if tool.risk != "read" and not needed and properties.keys() - catalogue.ambient:
        yield "mark what is required in effect"
    if not all(believable_spec(name, properties.get(name, {})) for name in needed if name not in ids):
        yield "give examples for a required argument"
    for name, schema in properties.items():
        is_measure = type_of(schema) in ("integer", "number") and _MEASURES & {*split_words(name)[-1:]}
        if is_measure and not (schema.get("description") or unit_of(schema) or argument_unit(name, schema)):
            yield "give an amount its unit"
            return
