"""Make a record's dates and amounts agree with each other."""

from collections.abc import Mapping

from synth.world.inference.statuses import is_final
from synth.world.spec import STATUS_FIELDS, Range, ValueSpec
from synth.world.value_specs import AROUND_NOW, PAST, SOON
from toolchat.expressions import is_name
from toolchat.text.words import split_words

_ENDS = {"end", "return", "checkout", "until", "to", "updated", "out"}
_TARGETS = {"destination", "to", "target"}
_AGES = {"since", "ago", "old"}
_AMOUNTS = {"amount", "total", "subtotal"}
_WHOLE_AMOUNTS = _AMOUNTS | {"due", "captured", "paid"}
_DURATION: Range = [1, 10]
_DONE: Range = [-90, -15]
_UNDER_WAY: Range = [-1, 0]
_FORTNIGHT = 14
_FEW_FIELDS = 12


def with_agreeing_values(specs: Mapping[str, ValueSpec]) -> dict[str, ValueSpec]:
    """Return an entity's fields, with those that follow from others made to depend on them."""
    dated = _with_agreeing_dates(specs)
    places = _other_places(dated) | _local_phones(dated)
    return dated | _repeated_numbers(dated) | _other_amounts(dated) | places


def _local_phones(specs: Mapping[str, ValueSpec]) -> dict[str, ValueSpec]:
    """A record that says where it is has a number of that country."""
    has_place = any(spec.fake in ("city", "address", "country") for spec in specs.values())
    phones = (name for name, spec in specs.items() if spec.fake == "phone" and has_place)
    return {name: specs[name].model_copy(update={"fake": "local_phone"}) for name in phones}


def _with_agreeing_dates(given: Mapping[str, ValueSpec]) -> dict[str, ValueSpec]:
    """Put ends after their starts, finished things in the past, and counts of days in step with dates."""
    specs, start = dict(given), ""
    status = next((name for name in STATUS_FIELDS if name in specs and specs[name].values), None)
    for name, spec in given.items():
        words, is_date = set(split_words(name)), spec.days and spec.format != "time"
        if is_date and start and words & _ENDS and specs[start].days != PAST:
            specs[name] = spec.model_copy(update={"after": start, "days": _DURATION})
        elif is_date:
            start = name
            if status and spec.days == AROUND_NOW:
                cases = _days_by_status(spec, specs[status])
                specs[name] = spec.model_copy(update={"depends_on": status, "cases": cases})
        elif spec.between and is_name(start) and "days" in words and words & _AGES:
            oldest = -int(spec.between[1]) if spec.between[1] > _FORTNIGHT else PAST[0]
            specs[start] = specs[start].model_copy(update={"days": [oldest, 0]})
            specs[name] = ValueSpec(formula=f"days(record.{start}, today)")
    return specs


def _days_by_status(spec: ValueSpec, status: ValueSpec) -> dict[str, ValueSpec]:
    """What has its first status is still to come. A later one is under way or, if it ends in `ed`, done."""
    first, *later = dict.fromkeys(map(str, status.values or []))
    spans = {name: _DONE if name.endswith("ed") else _UNDER_WAY for name in later if not is_final(name)}
    return {name: ValueSpec(days=days, format=spec.format) for name, days in ({first: SOON} | spans).items()}


def _other_places(specs: Mapping[str, ValueSpec]) -> dict[str, ValueSpec]:
    """Make a destination differ from an origin that has the same few options."""
    targets = [name for name in specs if _TARGETS.intersection(split_words(name))]
    changed = {}
    for name in targets:
        options = specs[name].values or []
        sources = [other for other in specs if other not in targets and specs[other].values == options]
        if sources and 2 < len(set(map(str, options))) <= _FEW_FIELDS:
            cases = {
                str(taken): ValueSpec(values=[option for option in options if option != taken])
                for taken in options
            }
            changed[name] = specs[name].model_copy(update={"depends_on": sources[0], "cases": cases})
    return changed


def _amounts(specs: Mapping[str, ValueSpec]) -> list[str]:
    return [name for name, spec in specs.items() if spec.between and _AMOUNTS.intersection(split_words(name))]


def _other_amounts(specs: Mapping[str, ValueSpec]) -> dict[str, ValueSpec]:
    """Make a record's other amounts repeat its main one, or be zero, so that no refund exceeds its charge."""
    amounts = _amounts(specs)
    main = min(amounts, key=len, default="")
    whole, nothing = ValueSpec(formula=f"record.{main}"), ValueSpec(values=[0])
    return {
        name: whole if _WHOLE_AMOUNTS.issuperset(split_words(name)) else nothing
        for name in amounts
        if name != main and is_name(main) and not specs[name].as_text
    }


def _repeated_numbers(specs: Mapping[str, ValueSpec]) -> dict[str, ValueSpec]:
    """In a small record, make a number repeat the one that names it more fully: `rate` and `daily_rate`."""
    if len(specs) > _FEW_FIELDS:
        return {}
    ranges = {name: spec.between for name, spec in specs.items() if spec.between}
    amounts, repeats = _amounts(specs), {}
    for name in ranges:
        fuller = (other for other in ranges if other.endswith(f"_{name}") and ranges[other] == ranges[name])
        if name not in amounts and (other := next(filter(is_name, fuller), None)):
            repeats[name] = ValueSpec(formula=f"record.{other}")
    return repeats
