"""Which arguments a person would give in one request, and which the runtime supplies."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import date, timedelta
from random import Random
from typing import Any

from reward.grading.grounding.dates import moment_of
from synth.values.drawing import draw, listed_options
from synth.values.kinds import Scene
from toolchat.records import Json, Tool
from toolchat.schemas import is_id_field, is_valid, type_of
from toolchat.text.words import gist, spaced, split_words

MIN_TOOLS_FOR_CONTEXT = 10
_OPTION_COUNTS = (0, 0, 1, 1, 1, 2)
_CHANGING_VERBS = {"update", "change", "edit", "modify", "patch"}
_FIXED_PERIODS = {"today", "yesterday", "this", "last"}
_PAYLOADS = {"body", "text", "message", "content"}
_PLUMBING = re.compile(
    r"\b(?:page$|offset|cursor|token|fields|expand|version|fallback|idempotency|snapshot|additional)"
    r"|\b(?:callback|url|voice|sms|wait|hold|announce|status) method$|callback event|^method$|\d$|\d "
)
_LOOKS_BACK = re.compile(r"\b(?:since|after|before|until|created|updated|sent|start date|end date)\b")
_CREDENTIAL = re.compile(r"(?:x )?(?:(?:(?:access|auth) )?token|api key)")
_OBSOLETE = re.compile(r"\b(?:deprecated|obsolete|reserved|cursor)\b", re.IGNORECASE)


def context_parameters(tools: Collection[Tool]) -> dict[str, Json]:
    """An id that nearly every tool requires, such as an account's, is the runtime's to know. So is a key."""
    counts = Counter(
        name for tool in tools for name in tool.required if is_id_field(name) and split_words(name)[1:]
    )
    common = [
        name for name, count in counts.items() if count >= max(0.75 * len(tools), MIN_TOOLS_FOR_CONTEXT)
    ]
    common += dict.fromkeys(
        name for tool in tools for name in tool.required if _CREDENTIAL.fullmatch(spaced(name))
    )
    return {name: next(tool.properties[name] for tool in tools if name in tool.required) for name in common}


def draw_arguments(
    tool: Tool, context: Json, scene: Scene, ids: Collection[str] = (), *, only_required: bool = False
) -> Json | None:
    """Valid arguments for a sensible call, or None if some required value cannot be made."""
    properties = tool.properties
    options = [] if only_required else _choose_options(tool, context, ids, scene.rng)
    arguments: Json = {}
    # In the schema's order, so that a start is drawn before its end.
    for name in (name for name in properties if name in tool.required or name in options):
        original = arguments.get(original_of(name, tool))
        forms = (original, original.split(",")) if isinstance(original, str) else (original,)
        copy = next((form for form in forms if is_valid(form, properties[name])), None)
        is_needed = name in tool.required or name in ids
        value = context.get(name) or copy or draw(name, properties[name], scene, required=is_needed)
        if value is not None:
            arguments[name] = value
    if tool.risk == "read":
        arguments |= {
            name: _in_the_past(value) for name, value in arguments.items() if _LOOKS_BACK.search(spaced(name))
        }
    _order_bounds(arguments)
    return arguments if is_valid(arguments, tool.parameters) else None


def askable_arguments(tool: Tool, names: Collection[str]) -> list[str]:
    """Return the required arguments among `names` whose values only the user can supply."""
    schemas = ((name, tool.properties.get(name, {})) for name in tool.required if name in names)
    return [
        name
        for name, schema in schemas
        if "default" not in schema and len(listed_options(schema)) != 1 and type_of(schema) != "boolean"
    ]


def changes_something(tool: Tool) -> bool:
    return tool.risk == "write" and bool(_CHANGING_VERBS & set(split_words(tool.name)[:2]))


def original_of(name: str, tool: Tool) -> str:
    """A spec may take one value in both the URL and the body. For `body_ids` this is `ids`, or nothing."""
    original = name.removeprefix("body_")
    return original if original != name and original in tool.properties else ""


def _in_the_past(value: Any) -> Any:
    if not (isinstance(value, str) and re.match(r"20\d\d-\d\d-\d\d", value) and moment_of(value)):
        return value
    return f"{date.fromisoformat(value[:10]) - timedelta(90)}{value[10:]}"


def _choose_options(tool: Tool, context: Json, ids: Collection[str], rng: Random) -> list[str]:
    properties, needed = tool.properties, [name for name in tool.required if name not in context]
    speakable = [
        name for name in properties if name not in (*tool.required, *context) and _is_speakable(name, tool)
    ]
    # Some specs require nothing, though a change must say what it is to, and so must "get a file".
    is_named = (
        name
        for name in speakable
        if re.search(rf"\ban? {re.escape(spaced(name))}\b", gist(tool.description, 12))
    )
    targets = [
        name for name in (is_named if tool.risk == "read" else speakable) if name in ids and not needed
    ][:2]
    speakable = [name for name in speakable if name not in ids]
    drawable = [
        name for name in speakable if draw(name, properties[name], Scene(rng), required=False) is not None
    ]
    # A write that names only its target, or a message with no text, is valid and means nothing.
    is_bare = tool.risk == "write" and all(name in ids or is_id_field(name) for name in needed)
    count = max(rng.choice(_OPTION_COUNTS), is_bare)
    # Specs list what matters first.
    ranked = sorted(drawable, key=lambda name: rng.expovariate(1 / (3 + drawable.index(name))))
    payloads = [name for name in drawable if tool.risk == "write" and spaced(name) in _PAYLOADS]
    return targets + list(dict.fromkeys([*payloads, *ranked]))[: max(count, len(payloads))]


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
