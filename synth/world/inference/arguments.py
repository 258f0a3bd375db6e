"""What an argument that names no record does: which field it filters or writes, or how it pages."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Literal

import inflection

from synth.world.inference.entity_drafts import EntityDraft
from synth.world.schemas import is_number, is_object, simplest
from synth.world.spec import Argument, Role, ValueSpec
from synth.world.value_specs import SOON, believable_spec, id_spec, valid_spec
from toolchat.records import Json, Tool
from toolchat.schemas import is_id_field, listed_options
from toolchat.text.words import spaced, split_words

_Given = Literal["sometimes", "never"]

_MIN_TOOLS_FOR_CONTEXT, _SHARE_FOR_CONTEXT = 10, 0.75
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
"""Verbs whose numbers add to a field."""
_ANY = ("all", "any")
_NOT_OF_THE_FIELD = {"new", "target", "to", "number", "of", "extra", "additional", "body", "is"}


def context_arguments(tools: Collection[Tool]) -> set[str]:
    """Return those that the runtime knows: credentials, and an id that nearly every tool requires."""
    uses = Counter(name for tool in tools for name in tool.required)
    least = max(_SHARE_FOR_CONTEXT * len(tools), _MIN_TOOLS_FOR_CONTEXT)
    ids = {name for name in uses if uses[name] >= least and is_id_field(name) and len(split_words(name)) > 1}
    return ids | {name for tool in tools for name in tool.properties if _CREDENTIAL.fullmatch(spaced(name))}


def is_plumbing(name: str, schema: Json) -> bool:
    """Whether no user would think of giving this argument."""
    is_obsolete = schema.get("deprecated") or _OBSOLETE.search(schema.get("description", ""))
    return bool(_PLUMBING.search(spaced(name)) or is_obsolete or not re.fullmatch(r"[\w.-]+", name))


def paging_argument(name: str, schema: Json) -> Argument | None:
    """Return an argument that picks or orders a page, or None if this is none. Tasks give only its size."""
    is_last_id = name == "after" and "ID" in schema.get("description", "")
    role = "cursor" if is_last_id else _PAGING.get(spaced(name))
    if role == "page_size":
        return Argument(role=role, values=valid_spec("limit", schema))
    return Argument(role=role, values=valid_spec(name, schema), given="never") if role else None


def unused_argument(name: str, schema: Json, *, is_required: bool) -> Argument:
    values = valid_spec(name, schema) if is_required else None
    return Argument(role="unused", values=values and _in_the_future(values), given="never")


def context_argument(name: str, schema: Json) -> Argument:
    noun = " ".join(split_words(name)[:-1]) or name
    return Argument(role="context", values=id_spec(noun, schema), given="never")


def filter_argument(name: str, schema: Json, entity: EntityDraft, *, is_required: bool) -> Argument:
    """Return a search's argument. One that no field answers to gets a field that results do not show."""
    shape, own = simplest(schema), believable_spec(name, schema)
    if spaced(name) in _QUERIES:
        return _text_search(shape, entity)
    is_date = bool(own and own.days)
    is_exact_second = own and is_date and own.format == "unix-time" and entity.field_named(name)
    given: _Given = "never" if is_plumbing(name, schema) or is_exact_second else "sometimes"
    if field := entity.field_named(name) or entity.field_named(inflection.singularize(name)):
        return _equality(entity, field, shape, given)
    if own and (comparison := _comparison(name, shape, own, entity, given)):
        return comparison
    has_values = own or (is_required and valid_spec(name, schema))
    is_any_number = is_number(shape) and not listed_options(shape)
    is_setting = given == "never" or split_words(name)[-1:] == ["market"]
    if not has_values or is_date or is_any_number or is_object(shape) or is_setting:
        return unused_argument(name, schema, is_required=is_required)
    return _equality(entity, "_".join(split_words(name)), schema, given)


def writing_argument(
    name: str, schema: Json, entity: EntityDraft, verb: str, *, is_required: bool
) -> Argument:
    """Return a write's argument. Every one is stored, so that a wrong value shows in the state."""
    own = valid_spec(name, schema) if is_required else believable_spec(name, schema)
    if grown := _grown_field(name, schema, entity, verb):
        return Argument(role="increases", field=entity.keep(grown), values=own, given="always")
    core = _core_of(name)
    field = entity.field_named(name) or entity.field_named(core) or entity.field_named(f"is {core}")
    own = own or (believable_spec(name, entity.schemas[field]) if field else None)
    if not own or (not is_required and (is_plumbing(name, schema) or is_id_field(name))):
        return Argument(role="writes", field=field if field in entity.kept else None, given="never")
    # A new field with one possible value starts empty, or to set it would change nothing.
    start = ValueSpec(values=[None]) if not field and len(own.values or ()) == 1 else None
    field = entity.keep(field or "_".join(split_words(name)) or "body", schema, start)
    return Argument(role="writes", field=field, values=_in_the_future(own))


def field_ending_like(name: str, entity: EntityDraft) -> str | None:
    """Return an entity's field that an amount is of: `bonus_points` for `number_of_points`."""
    core = _core_of(name)
    alike = [field for field in entity.schemas if core and f" {spaced(field)}".endswith(f" {core}")]
    return max(alike, key=len, default=None)


def _text_search(schema: Json, entity: EntityDraft) -> Argument:
    """Return a query. Its examples, if it has several, become labels that can be found."""
    examples = [text for text in schema.get("examples", []) if isinstance(text, str)]
    if len(examples) > 1:
        entity.keep(entity.label or "name", {"type": "string", "examples": examples})
    return Argument(role="matches", given="always")


def _equality(entity: EntityDraft, field: str, schema: Json, given: _Given) -> Argument:
    """Return a filter on one field. An option such as `all` turns it off, and is no value of the field."""
    options = listed_options(simplest(schema))
    ignores = [option for option in options if option in _ANY]
    if ignores:
        schema = {"type": "string", "enum": [option for option in options if option not in _ANY]}
    return Argument(role="equals", field=entity.keep(field, schema), ignores=ignores, given=given)


def _comparison(
    name: str, schema: Json, own: ValueSpec, entity: EntityDraft, given: _Given
) -> Argument | None:
    """Return a filter such as `min_price`, `since` or `date`, on a field that has another name."""
    words, bound = split_words(name), _bound(name)
    rest = [word for word in words if word not in _LOWER | _UPPER]
    if bound and (own.days or is_number(schema)):
        usual = next(iter(_date_fields(entity, rest)), "created_at") if own.days else "_".join(rest)
        if field := entity.field_named(" ".join(rest)) or usual:
            return Argument(role=bound, field=entity.keep(field, schema), values=own, given=given)
    if own.days and words in (["date"], ["day"]) and (dated := _date_fields(entity)):
        return Argument(role="equals", field=entity.keep(dated[0]), values=own, given=given)
    return None


def _bound(name: str) -> Role | None:
    words = split_words(name)
    if _LOWER.intersection(words) or name.endswith(">"):
        return "at_least"
    return "at_most" if _UPPER.intersection(words) or name.endswith("<") else None


def _grown_field(name: str, schema: Json, entity: EntityDraft, verb: str) -> str | None:
    """Return the field that a number adds to, as `extra_days` does to the last date."""
    words = split_words(name)
    is_addition = verb in GROWING or "extra" in words or "additional" in words
    if not (is_addition and entity.is_stored and is_number(simplest(schema))):
        return None
    return next(reversed(_date_fields(entity)), None) if "days" in words else field_ending_like(name, entity)


def _core_of(name: str) -> str:
    return " ".join(word for word in split_words(name) if word not in _NOT_OF_THE_FIELD)


def _date_fields(entity: EntityDraft, hints: Collection[str] = ()) -> list[str]:
    """Return an entity's fields that hold a date: those with one of the hints in their names, or else all."""
    specs = {name: believable_spec(name, schema) for name, schema in entity.schemas.items()}
    dated = [name for name, spec in specs.items() if spec and spec.days and spec.has_dates]
    telling = set(hints) - {"date", "time"}
    return [name for name in dated if telling.intersection(split_words(name))] or dated


def _in_the_future(spec: ValueSpec) -> ValueSpec:
    """What is booked or set today is for a day to come, unless its name says otherwise."""
    return spec.model_copy(update={"days": SOON}) if spec.days and spec.days[1] > 0 else spec
