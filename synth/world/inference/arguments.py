"""What each argument does: which record it names, which field it filters or writes, or how it pages."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import inflection

from synth.world.inference.entities import EntityDraft
from synth.world.inference.fields import label_of
from synth.world.schemas import is_object, simplest
from synth.world.spec import Argument, Role, ValueSpec
from synth.world.value_specs import SOON, believable_spec, id_spec, valid_spec
from toolchat.records import Json, Tool
from toolchat.schemas import is_id_field, listed_options, type_of
from toolchat.text.words import spaced, split_words

MIN_TOOLS_FOR_CONTEXT = 10
_CREDENTIAL = re.compile(r"(?:x )?(?:(?:(?:access|auth) )?token|api key)")
_PLUMBING = re.compile(
    r"\b(?:token|fields|expand|version|fallback|idempotency|snapshot|additional|metadata|ending|secret|include)"
    r"|\b(?:callback|url|voice|sms|wait|hold|announce|status) method$|callback event|^method$|\d$|\d "
)
_OBSOLETE = re.compile(r"\b(?:deprecated|obsolete|reserved)\b", re.IGNORECASE)
_PAGING: dict[str, Role] = {
    **dict.fromkeys(("limit", "page size", "per page", "max results", "count", "top k"), "page_size"),
    **dict.fromkeys(("page", "page number"), "page_number"),
    **dict.fromkeys(("offset", "skip"), "offset"),
    **dict.fromkeys(("cursor", "page token", "starting after", "next token"), "cursor"),
    **dict.fromkeys(("sort", "sort by", "order by"), "sorts_by"),
    **dict.fromkeys(("order", "direction", "sort dir", "sort order"), "sort_order"),
}
_QUERIES = {"q", "query", "search", "keyword", "keywords", "term", "search term", "search query"}
_LOWER = {"min", "minimum", "since", "after", "from", "start", "oldest", "earliest"}
_UPPER = {"max", "maximum", "until", "before", "to", "end", "latest"}
GROWING = ("extend", "grant", "deposit")
_ANY = ("all", "any")
_NOT_OF_THE_FIELD = {"new", "target", "to", "number", "of", "extra", "additional", "body", "is"}


def context_arguments(tools: Collection[Tool]) -> set[str]:
    """Return those that the runtime knows: credentials, and an id that nearly every tool requires."""
    counts = Counter(
        name for tool in tools for name in tool.required if is_id_field(name) and split_words(name)[1:]
    )
    common = {
        name for name, count in counts.items() if count >= max(0.75 * len(tools), MIN_TOOLS_FOR_CONTEXT)
    }
    return common | {
        name for tool in tools for name in tool.properties if _CREDENTIAL.fullmatch(spaced(name))
    }


def is_plumbing(name: str, schema: Json) -> bool:
    """Whether no user would think of giving this argument."""
    is_obsolete = schema.get("deprecated") or _OBSOLETE.search(schema.get("description", ""))
    return bool(_PLUMBING.search(spaced(name)) or is_obsolete or not re.fullmatch(r"[\w.-]+", name))


def paging_argument(name: str, schema: Json) -> Argument | None:
    role = _PAGING.get(spaced(name)) or (
        "cursor" if name == "after" and "ID" in schema.get("description", "") else None
    )
    if role == "page_size":
        return Argument(role=role, values=valid_spec("limit", schema))
    return role and Argument(role=role, values=valid_spec(name, schema), given="never")


def unused_argument(name: str, schema: Json, *, is_required: bool) -> Argument:
    values = valid_spec(name, schema) if is_required else None
    return Argument(role="unused", values=values and _in_the_future(values), given="never")


def context_argument(name: str, schema: Json) -> Argument:
    return Argument(
        role="context", values=id_spec(" ".join(split_words(name)[:-1]) or name, schema), given="never"
    )


def filter_argument(name: str, schema: Json, entity: EntityDraft, *, is_required: bool) -> Argument:
    """Return a search's argument. One that no field answers to gets a field that results do not show."""
    words, shape, own = split_words(name), simplest(schema), believable_spec(name, schema)
    if spaced(name) in _QUERIES:
        if len(examples := [text for text in shape.get("examples", []) if isinstance(text, str)]) > 1:
            entity.keep(label_of(entity) or "name", {"type": "string", "examples": examples})
        return Argument(role="matches", given="always")
    is_exact_second = bool(own and own.days and own.format == "unix-time" and entity.field_named(name))
    given: Any = "never" if is_plumbing(name, schema) or is_exact_second else "sometimes"
    ignores = [option for option in listed_options(shape) if option in _ANY]
    if field := entity.field_named(name) or entity.field_named(inflection.singularize(name)):
        options = [option for option in listed_options(shape) if option not in ignores]
        known = {"type": "string", "enum": options} if ignores else shape
        return Argument(role="equals", field=entity.keep(field, known), ignores=ignores, given=given)
    is_date = bool(own and own.days)
    bound: Role | None = "at_least" if _LOWER & {*words} or name.endswith(">") else None
    bound = bound or ("at_most" if _UPPER & {*words} or name.endswith("<") else None)
    if bound and (is_date or type_of(shape) in ("integer", "number")):
        rest = " ".join(word for word in words if word not in _LOWER | _UPPER)
        field = entity.field_named(rest) or (date_field(entity, rest) if is_date else None)
        field = field or ("created_at" if is_date else "_".join(rest.split()))
        if field and own:
            return Argument(role=bound, field=entity.keep(field, shape), values=own, given=given)
    if is_date and words in (["date"], ["day"]) and (field := date_field(entity, "")):
        return Argument(role="equals", field=entity.keep(field), values=own, given=given)
    spec = own or (valid_spec(name, schema) if is_required else None)
    is_a_property = (
        spec and not is_date and not is_object(shape) and given != "never" and words[-1:] != ["market"]
    )
    if not is_a_property or (type_of(shape) in ("integer", "number") and not listed_options(shape)):
        return unused_argument(name, schema, is_required=is_required)
    options = [option for option in listed_options(shape) if option not in ignores]
    field = entity.keep("_".join(words), {"type": "string", "enum": options} if ignores else schema)
    return Argument(role="equals", field=field, ignores=ignores)


def writing_argument(
    name: str, schema: Json, entity: EntityDraft, verb: str, *, is_required: bool
) -> Argument:
    """Return a write's argument. Every one is stored, so that a wrong value shows in the state."""
    own = valid_spec(name, schema) if is_required else believable_spec(name, schema)
    words = split_words(name)
    core = _core_of(name)
    field = entity.field_named(name) or entity.field_named(core) or entity.field_named(f"is {core}")
    is_number = type_of(simplest(schema)) in ("integer", "number")
    if is_number and entity.is_stored and ({"extra", "additional"} & {*words} or verb in GROWING):
        grown = date_field(entity, "", is_last=True) if "days" in words else field_ending_like(name, entity)
        if grown:
            return Argument(role="increases", field=entity.keep(grown), values=own, given="always")
    own = own or (believable_spec(name, entity.schemas[field]) if field else None)
    is_planned = own and (is_required or not (is_plumbing(name, schema) or is_id_field(name)))
    if not is_planned:
        return Argument(
            role="writes",
            field=field if field in entity.kept else None,
            values=own if is_required else None,
            given="never",
        )
    is_unset = not field and own and len(own.values or ()) == 1  # Or to set it would change nothing.
    field = entity.keep(
        field or "_".join(words) or "body", schema, ValueSpec(values=[None]) if is_unset else None
    )
    return Argument(role="writes", field=field, values=own and _in_the_future(own))


def field_ending_like(name: str, entity: EntityDraft) -> str | None:
    """Return an entity's field that an amount is of: `loyalty_points` for `number_of_points`."""
    core = _core_of(name)
    alike = [field for field in entity.schemas if core and f" {spaced(field)}".endswith(f" {core}")]
    return max(alike, key=len, default=None)


def _core_of(name: str) -> str:
    return " ".join(word for word in split_words(name) if word not in _NOT_OF_THE_FIELD)


def date_field(entity: EntityDraft, hint: str, *, is_last: bool = False) -> str | None:
    """Return an entity's first or last field that holds a date, and one with the hint's words if any."""
    dated = [
        name
        for name, schema in entity.schemas.items()
        if (spec := believable_spec(name, schema)) and spec.has_dates and spec.days
    ]
    hinted = [name for name in dated if {*split_words(name)} & {*hint.split()} - {"date", "time"}]
    return next(iter(hinted or (dated[::-1] if is_last else dated)), None)


def _in_the_future(spec: ValueSpec) -> ValueSpec:
    """What is booked or set today is for a day to come, unless its name says otherwise."""
    return spec.model_copy(update={"days": SOON}) if spec.days and spec.days[1] > 0 else spec
