"""Widen the ranges of a world's records, so that some fall on each side of the policy's conditions."""

import re
from collections.abc import Iterator

from synth.world.spec import ValueSpec, WorldSpec

_MARGIN = 0.5
"""How far beyond a threshold a range reaches, as a share of that."""
_COMPARED = r"\s*[<>]=?\s*(?P<number>\d+(?:\.\d+)?)"
_FIELD = r"(?P<entity>\w+)\.(?P<field>\w+)"
_SIGNED_PATTERNS = (
    (re.compile(rf"days\({_FIELD},\s*today\){_COMPARED}"), -1),
    (re.compile(rf"days\(today,\s*{_FIELD}\){_COMPARED}"), 1),
    (re.compile(rf"{_FIELD}\)?{_COMPARED}"), 1),
)
"""Comparisons of a field with a number, each with the sign that the number has in the field's range."""


def widen_ranges(world: WorldSpec) -> None:
    """Make each range that a condition compares with a number reach past that number, both ways."""
    for name, field, threshold in _thresholds(world):
        entity = world.entities[name]
        fields = entity.fields | {field: _reaching(entity.fields[field], threshold)}
        world.entities[name] = entity.model_copy(update={"fields": fields})


def _thresholds(world: WorldSpec) -> list[tuple[str, str, float]]:
    conditions = [
        *(rule.that for tool in world.tools.values() for rule in tool.rules),
        *(rule.that for sentence in world.settings.policy for rule in sentence.rules),
    ]
    return [found for that in filter(None, conditions) for found in _thresholds_in(that, world)]


def _thresholds_in(condition: str, world: WorldSpec) -> Iterator[tuple[str, str, float]]:
    """Yield each entity and field with the number that it is compared with. A formula is looked into."""
    for pattern, sign in _SIGNED_PATTERNS:
        for found in pattern.finditer(condition):
            name, entity = found["entity"], world.entities.get(found["entity"])
            if not (spec := entity and entity.fields.get(found["field"])):
                continue
            if spec.formula and spec.formula.startswith("days("):
                yield from _thresholds_in(
                    f"{spec.formula.replace('record', name)} < {found['number']}", world
                )
            elif bool(spec.days) == found[0].startswith("days("):
                yield name, found["field"], sign * float(found["number"])


def _reaching(spec: ValueSpec, threshold: float) -> ValueSpec:
    key = "days" if spec.days else "between"
    if spec.after or not (bounds := getattr(spec, key)):
        return spec
    ends = [round(threshold * share) for share in (1 - _MARGIN, 1 + _MARGIN)]
    return spec.model_copy(update={key: [min(*bounds, *ends), max(*bounds, *ends)]})
