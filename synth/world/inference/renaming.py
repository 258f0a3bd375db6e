"""Give each API's entities names that no other API in the catalogue has."""

import re
from collections.abc import Collection, Iterable, Mapping

from synth.world.spec import Behaviour, Entity, ValueSpec
from toolchat.expressions import FUNCTIONS, is_name, with_variables_renamed

_VARIABLES = {"args", "today", "calls", "record", *FUNCTIONS}
_MAX_LENGTH = 60


def free_names(entities: Iterable[str], taken: Collection[str], family: str) -> dict[str, str]:
    """Return a name for each entity that is no other's, and that CEL and a file system can both take."""
    names: dict[str, str] = {}
    prefix = re.sub(r"[^a-z]", "", family)[:_MAX_LENGTH] or "other"
    for name in entities:
        plain = re.sub(r"[^a-z0-9_]", "", name)[:_MAX_LENGTH].strip("_")
        if not is_name(plain) or plain in _VARIABLES:
            plain = f"the_{plain or 'record'}"
        options = (plain, f"{prefix}_{plain}")
        free = (option for option in options if option not in taken and option not in names.values())
        names[name] = next(free, f"{prefix}_{plain}_{len(taken) + len(names)}")
    return names


def renamed_entity(entity: Entity, names: Mapping[str, str]) -> Entity:
    fields = {name: _renamed_spec(spec, names) for name, spec in entity.fields.items()}
    return entity.model_copy(update={"fields": fields})


def renamed_behaviour(behaviour: Behaviour, names: Mapping[str, str]) -> Behaviour:
    def in_cel(expression: str) -> str:
        return with_variables_renamed(expression, names)

    arguments = {}
    for name, argument in behaviour.arguments.items():
        values = argument.values and _renamed_spec(argument.values, names)
        arguments[name] = argument.model_copy(
            update={"names": names.get(argument.names or ""), "values": values}
        )
    changes = {
        "entity": names.get(behaviour.entity or ""),
        "about": names.get(behaviour.about or ""),
        "arguments": arguments,
        "requires": [rule.model_copy(update={"that": in_cel(rule.that)}) for rule in behaviour.requires],
        "sets": {in_cel(target): in_cel(formula) for target, formula in behaviour.sets.items()},
        "choices": {
            value: choice.model_copy(update={"entity": names[choice.entity]})
            for value, choice in behaviour.choices.items()
        },
    }
    return behaviour.model_copy(update=changes)


def _renamed_spec(spec: ValueSpec, names: Mapping[str, str]) -> ValueSpec:
    if not (spec.link or spec.fields):
        return spec
    fields = spec.fields and {name: _renamed_spec(child, names) for name, child in spec.fields.items()}
    return spec.model_copy(update={"link": names.get(spec.link or ""), "fields": fields})
