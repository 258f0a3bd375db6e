"""What a condition on a tool could test, in words that a model can choose from."""

import json
from collections.abc import Iterator

from reward.grading.grounding.units import CENT, argument_unit
from synth.world.spec import Entity, WorldSpec
from synth.world.validation import readable_entities
from toolchat.records import Json, Tool
from toolchat.schemas import listed_options, type_of
from toolchat.text.words import spaced

_MAX_OPTIONS = 12


def quantities_of(tool: Tool, world: WorldSpec) -> Iterator[tuple[str, Json]]:
    """Yield each quantity's phrase, with the CEL that `reads` it, and its `options` if it is no number."""
    yield from _of_arguments(tool)
    for name in readable_entities(world.behaviours[tool.name]):
        yield from _of_a_record(name, world.entities[name])


def _of_arguments(tool: Tool) -> Iterator[tuple[str, Json]]:
    for name, schema in tool.properties.items():
        if not name.isidentifier():
            continue
        phrase, reads = f"{spaced(name)} in the request", f"args.{name}"
        if options := listed_options(schema):
            yield phrase, {"reads": reads, "options": options[:_MAX_OPTIONS]}
        elif type_of(schema) in ("integer", "number"):
            scale = {"scale": 100} if argument_unit(name, schema) == CENT else {}
            total = f"sum(calls.map(c, c.{name}))"
            yield phrase, {"reads": reads, "argument": name} | scale
            yield f"total {spaced(name)} of several requests", {"reads": total} | scale


def _of_a_record(noun: str, entity: Entity) -> Iterator[tuple[str, Json]]:
    fields = {name: spec for name, spec in entity.fields.items() if name.isidentifier()}
    formulas = " ".join(spec.formula or "" for spec in fields.values())
    for name, spec in fields.items():
        phrase, reads = f"{spaced(noun)}'s {spaced(name)}", f"{noun}.{name}"
        options = list({json.dumps(value): value for value in spec.values or ()}.values())
        if 1 < len(options) <= _MAX_OPTIONS:
            yield phrase, {"reads": reads, "options": options}
        elif spec.days and spec.format != "time" and f"record.{name}" not in formulas:
            yield f"days since the {phrase}", {"reads": f"days({reads}, today)"}
            if spec.days[1] > 0:
                yield f"days until the {phrase}", {"reads": f"days(today, {reads})"}
        elif (spec.between and name != entity.key) or "days(" in (spec.formula or ""):
            yield phrase, {"reads": f"double({reads})" if spec.as_text else reads}
