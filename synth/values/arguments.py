"""Which arguments a person would give in one request, and which the runtime supplies."""

import re
from collections import Counter
from collections.abc import Collection
from random import Random
from typing import Any

from retrieval.ports import ID_WORDS
from synth.values.drawing import draw
from synth.values.kinds import Scene
from toolchat.records import Json, Tool
from toolchat.schemas import is_valid
from toolchat.words import spaced, split_words

MIN_TOOLS_FOR_CONTEXT = 10
_OPTION_COUNTS = (0, 0, 1, 1, 1, 2)
_CHANGING_VERBS = {"update", "change", "edit", "modify", "patch"}
_FIXED_PERIODS = {"today", "yesterday", "this", "last"}
_PAYLOADS = {"body", "text", "message", "content"}
_PLUMBING = re.compile(
    r"\b(?:page$|offset|cursor|token|fields|expand|version|fallback|idempotency|snapshot|additional)"
    r"|\b(?:callback|url|voice|sms|wait|hold|announce|status) method$|callback event|^method$|\d$|\d "
)
_OBSOLETE = re.compile(r"\b(?:deprecated|obsolete|reserved|cursor)\b", re.IGNORECASE)


def context_parameters(tools: Collection[Tool]) -> dict[str, Json]:
    """An id that nearly every tool requires, such as an account's, is the runtime's to know."""
    counts = Counter(
        name for tool in tools for name in tool.required if _is_id(name) and split_words(name)[1:]
    )
    common = [
        name for name, count in counts.items() if count >= max(0.75 * len(tools), MIN_TOOLS_FOR_CONTEXT)
    ]
    return {name: next(tool.properties[name] for tool in tools if name in tool.required) for name in common}


def draw_arguments(tool: Tool, context: Json, rng: Random) -> Json | None:
    """Valid arguments for a sensible call, or None if some required value cannot be made."""
    scene, properties = Scene(rng), tool.properties
    options = _choose_options(tool, rng)
    arguments: Json = {}
    # In the schema's order, so that a start is drawn before its end.
    for name in (name for name in properties if name in tool.required or name in options):
        copy = _copy(arguments.get(original_of(name, tool)), properties[name])
        value = (
            context.get(name) or copy or draw(name, properties[name], scene, required=name in tool.required)
        )
        if value is not None:
            arguments[name] = value
    _order_bounds(arguments)
    return arguments if is_valid(arguments, tool.parameters) else None


def changes_something(tool: Tool) -> bool:
    return tool.risk == "write" and bool(_CHANGING_VERBS & set(split_words(tool.name)[:2]))


def original_of(name: str, tool: Tool) -> str:
    """A spec may take one value in both the URL and the body. For `body_ids` this is `ids`, or nothing."""
    original = name.removeprefix("body_")
    return original if original != name and original in tool.properties else ""


def _copy(value: Any, schema: Json) -> Any:
    forms = (value, value.split(",")) if isinstance(value, str) else (value,)
    return next((form for form in forms if is_valid(form, schema)), None)


def _is_id(name: str) -> bool:
    return bool(ID_WORDS & set(split_words(name)[-1:]))


def _choose_options(tool: Tool, rng: Random) -> list[str]:
    properties = tool.properties
    speakable = [name for name in properties if name not in tool.required and _is_speakable(name, tool)]
    drawable = [
        name for name in speakable if draw(name, properties[name], Scene(rng), required=False) is not None
    ]
    # A write that names only its target, or a message with no text, is valid and means nothing.
    is_bare = tool.risk == "write" and all(map(_is_id, tool.required))
    count = max(rng.choice(_OPTION_COUNTS), is_bare)
    # Specs list what matters first.
    ranked = sorted(drawable, key=lambda name: rng.expovariate(1 / (3 + drawable.index(name))))
    payloads = [name for name in drawable if tool.risk == "write" and spaced(name) in _PAYLOADS]
    return list(dict.fromkeys([*payloads, *ranked]))[: max(count, len(payloads))]


def _is_speakable(name: str, tool: Tool) -> bool:
    schema = tool.properties[name]
    is_moot = "date" in split_words(name) and _FIXED_PERIODS & set(split_words(tool.name))
    is_plumbing = _PLUMBING.search(spaced(name)) or not re.fullmatch(r"[\w.-]+", name)
    is_obsolete = schema.get("deprecated") or _OBSOLETE.search(schema.get("description", ""))
    return not (original_of(name, tool) or is_moot or is_plumbing or is_obsolete)


def _order_bounds(arguments: Json) -> None:
    for lower in arguments:
        upper = lower.replace("min", "max").replace("Min", "Max")
        bounds: list[Any] = [arguments[lower], arguments.get(upper)]
        if upper != lower and all(isinstance(bound, int | float) for bound in bounds):
            arguments[lower], arguments[upper] = sorted(bounds)
