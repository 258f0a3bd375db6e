"""Find the records that a valid call concerns, before anything is changed."""

from collections.abc import Iterator
from typing import Any

from synth.world.errors import CallRefused, spoken
from synth.world.filters import Filter, select
from synth.world.records import key_text
from synth.world.spec import FILTERS, Argument, Behaviour, Role
from synth.world.state import State
from toolchat.records import Json

_BOUNDS: dict[str, Role] = {"gt": "at_least", "gte": "at_least", "lt": "at_most", "lte": "at_most"}


class ResolvedCall:
    """A call with its records found. Making one raises `CallRefused` if any of them is missing."""

    def __init__(self, state: State, behaviour: Behaviour, arguments: Json) -> None:
        self.state, self.behaviour, self._arguments = state, behaviour, arguments
        self.name = behaviour.entity or ""
        self.entity = state.tables[self.name].entity
        self._records: dict[str, Json] = {}
        self.given = [
            (argument, self._with_keys(argument, value))
            for name, value in arguments.items()
            if (argument := behaviour.arguments.get(name)) and value is not None
        ]
        """Each argument with its value, in which the names of records have become keys."""
        self.about = self._find_about(behaviour.about) if behaviour.about else {}
        self.subject = self._find_subject() if behaviour.does in ("read", "update", "delete") else {}

    @property
    def variables(self) -> Json:
        """What conditions and formulas can read."""
        return self._records | {"args": self._arguments, "today": str(self.state.today)}

    @property
    def link_to_about(self) -> Json:
        """`via` with the key of `about`, if `via` is a link from the entity. Otherwise nothing."""
        about, via = self.behaviour.about, self.behaviour.via
        spec = self.entity.fields.get(via or "")
        if not (about and via and spec) or spec.link != about or spec.length:
            return {}
        return {via: self.about[self.state.tables[about].entity.key]}

    def scope(self) -> tuple[list[Filter], list[str] | None]:
        """Return the call's filters, and the keys that it is confined to if `about` lists them."""
        filters, via = list(self._filters(*FILTERS)), self.behaviour.via
        if not (self.behaviour.about and via):
            return filters, None
        if link := self.link_to_about:
            return [Filter("equals", via, link[via]), *filters], None
        return filters, [key_text(key) for key in _names_in(self.about.get(via) or [])]

    def _with_keys(self, argument: Argument, value: Any) -> Any:
        """Return an argument's value with keys for the records that it names, which must all exist."""
        if not argument.names or argument.role == "cursor":
            return value
        is_several = isinstance(value, list) or argument.role in ("adds", "removes") or "," in str(value)
        keys = [self._key_of(argument.names, argument.by, name) for name in _names_in(value)]
        return keys if is_several or not keys else keys[0]

    def _key_of(self, entity: str, by: str | None, name: Any) -> Any:
        found = select(self.state, entity, [Filter("equals", by, name)]) if by else [name]
        record = self.state.likeliest(entity, found)
        if not record:
            raise CallRefused(404, f"No such {spoken(entity)}: {name}", entity)
        self._records.setdefault(entity, record)
        return record[self.state.tables[entity].entity.key]

    def _find_about(self, about: str) -> Json:
        filters = [found._replace(role="equals") for found in self._filters("identifies")]
        return self._find_one(about, filters, None)

    def _find_subject(self) -> Json:
        filters, among = self.scope()
        if not filters:
            for name, argument in self.behaviour.arguments.items():
                if argument.given == "always" and name not in self._arguments:
                    raise CallRefused(400, f"{name} is required.")
        return self._find_one(self.name, filters, among)

    def _find_one(self, entity: str, filters: list[Filter], among: list[str] | None) -> Json:
        """Return the record that matches or, with nothing to match, the user's own."""
        if filters or among is not None:
            record = self.state.likeliest(entity, select(self.state, entity, filters, among))
        else:
            record = self.state.current(entity)
        if not record:
            wanted = " and ".join(f"{found.field} {found.value}" for found in filters)
            raise CallRefused(404, f"No {spoken(entity)} {f'has {wanted}' if wanted else 'exists'}.", entity)
        self._records[entity] = record
        return record

    def _filters(self, *roles: Role) -> Iterator[Filter]:
        for argument, value in self.given:
            if argument.role not in roles or value in argument.ignores or value in ("", []):
                continue
            if isinstance(value, dict) and value.keys() <= _BOUNDS.keys():  # A range: `created: {gte: 5}`.
                yield from (Filter(_BOUNDS[bound], argument.field, limit) for bound, limit in value.items())
            else:
                yield Filter(argument.role, argument.field, value)


def _names_in(value: Any) -> list[Any]:
    """Return the names in an argument: one, a list, text with commas, or a list of objects that hold one."""
    if isinstance(value, list):
        return [name for item in value for name in _names_in(item)]
    if isinstance(value, dict):
        return list(value.values())[:1]
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else [value]
