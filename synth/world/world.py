"""The program that runs a world: it takes a call and a state, and gives the result."""

from datetime import date
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from reward.grading.checks import schema_violations
from reward.grading.policy import values_beyond_limit
from synth.world.dates import default_on, has_a_default_day
from synth.world.effects import Page, apply_call
from synth.world.errors import CallRefused, error_result
from synth.world.filters import Filter, select
from synth.world.new_records import draw_record
from synth.world.reading import records_at
from synth.world.resolution import ResolvedCall
from synth.world.results import ResultShape
from synth.world.schemas import SchemaCheck
from synth.world.spec import TODAY, Behaviour, ResultChoice, WorldSpec
from synth.world.state import EntityTable, State
from toolchat.errors import InputError, Unreadable
from toolchat.expressions import evaluate
from toolchat.records import Call, Json, Rule, Tool
from toolchat.schemas import is_valid

_TYPE_REMEDY = "Compare numbers with numbers and text with text. `double(x)` and `string(x)` convert."


class CallResult(NamedTuple):
    value: Any
    status: int = 200
    page: Page = Page([], total=0)
    """The records behind the value."""
    broken: Rule | None = None
    """The rule of the policy that forbids the call."""

    @property
    def has_failed(self) -> bool:
        return self.status >= 400


class _Signature:
    """A tool's arguments, ready to be checked."""

    def __init__(self, tool: Tool) -> None:
        self._tool, self._check, self._schemas = tool, SchemaCheck(tool.parameters), tool.properties
        self.defaults = {
            name: default
            for name, schema in self._schemas.items()
            if (default := schema.get("default")) is not None and is_valid(default, schema)
        }
        self.dated = {name: schema for name, schema in self._schemas.items() if has_a_default_day(schema)}

    def check(self, arguments: Json) -> None:
        """Raise `CallRefused` for the first argument that breaks the schema."""
        if self._check.accepts(arguments) and arguments.keys() <= self._schemas.keys():
            return
        if violations := schema_violations(arguments, self._tool):
            raise CallRefused(400, violations[0].detail)


class World:
    """Holds nothing that a call changes, so any number of episodes can share it."""

    def __init__(self, spec: WorldSpec) -> None:
        self.spec, self.entities, self.behaviours = spec, spec.entities, spec.behaviours
        self.tables = {
            name: EntityTable(entity, spec.records[name]) for name, entity in spec.entities.items()
        }
        self._shapes: dict[tuple[str, str], ResultShape] = {}
        self._signatures: dict[str, _Signature] = {}

    def __reduce__(self) -> tuple[type["World"], tuple[WorldSpec]]:
        """Send another process the spec alone, since compiled schemas cannot be pickled."""
        return World, (self.spec,)

    @cached_property
    def tools(self) -> dict[str, Tool]:
        """The catalogue, with the rules that were made from the policy's prose."""
        return {name: self.with_rules(tool) for name, tool in self.spec.tools.items()}

    def with_rules(self, tool: Tool) -> Tool:
        """Return a tool with the rules that this world adds to the policy's own."""
        new = [rule for rule in self._rules_from_prose.get(tool.name, ()) if rule not in tool.rules]
        return tool.model_copy(update={"rules": (*tool.rules, *new)}) if new else tool

    def models(self, tool: str) -> bool:
        return tool in self.behaviours and self.behaviours[tool].does is not None

    def start(self, today: date = TODAY, seed: str = "") -> State:
        """Return a state in which nothing has happened yet."""
        return State(self.tables, today, seed)

    def call(self, state: State, call: Call) -> CallResult:
        """Run a call and return its result. One that fails leaves the state as it was."""
        if not (tool := self.tools.get(call.name)):
            return no_such_tool(call.name)
        try:
            return self._run(state, tool, call)
        except CallRefused as refused:
            result = error_result(tool, refused.status, refused.message, refused.subject)
            return CallResult(result, refused.status)
        except Unreadable as error:
            raise InputError(self._place_of(tool, error), str(error), _TYPE_REMEDY) from error

    def behaviour_for(self, call: Call) -> Behaviour:
        """Return a tool's behaviour, narrowed to the kind of record that this call chooses."""
        behaviour = self.behaviours[call.name]
        if not behaviour.choices:
            return behaviour
        for name in behaviour.with_role("chooses"):
            value = call.arguments.get(name)
            first = str(value[0] if isinstance(value, list) and value else value).partition(",")[0]
            if first in behaviour.choices:
                return narrowed(behaviour, behaviour.choices[first])
        return behaviour

    def shape(self, tool: str, behaviour: Behaviour) -> ResultShape:
        """Return what puts a behaviour's records into its tool's output schema."""
        entity = behaviour.shown_entity or ""
        if (tool, entity) not in self._shapes:
            schema, is_list = self.tools[tool].output, behaviour.does == "search"
            self._shapes[tool, entity] = ResultShape(
                schema, behaviour.rows, entity, self.entities, is_list=is_list
            )
        return self._shapes[tool, entity]

    def sample_argument(self, tool: str, name: str, rng: Random) -> Any:
        """Return a value of an argument that is true of some record, or None if it is about none."""
        behaviour = self.behaviours.get(tool)
        if not behaviour or not (argument := behaviour.arguments.get(name)):
            return None
        holder = behaviour.about if argument.role == "identifies" else behaviour.entity
        table = self.tables.get(argument.names or holder or "")
        if not (table and table.keys):
            return None
        field = (argument.by or table.entity.key) if argument.names else argument.field
        return None if field in table.dated else table.rows[rng.choice(table.keys)].get(field or "")

    def assume(self, state: State, call: Call, result: Any) -> None:
        """Add to a state the records that a call from elsewhere names, and those that its result shows."""
        if not self.models(call.name) or not (behaviour := self.behaviour_for(call)).shown_entity:
            return
        for name, argument in behaviour.arguments.items():
            value = call.arguments.get(name)
            if argument.names and not argument.by and type(value) in (str, int):
                self._assume_record(state, argument.names, {self.entities[argument.names].key: value})
        if behaviour.does in ("search", "read"):
            for row in records_at(result, behaviour.rows):
                self._assume_record(state, behaviour.shown_entity, row)

    def _assume_record(self, state: State, name: str, row: Json) -> None:
        entity = self.entities[name]
        given = {
            field: row[field] for field in entity.fields if type(row.get(field)) in (str, int, float, bool)
        }
        known = [Filter("equals", field, value) for field, value in given.items()]
        if entity.key not in given and (not given or select(state, name, known)):
            return
        earlier = state.get(name, given.get(entity.key)) or {}
        state.assume(name, draw_record(state, name, earlier | given, f"{name}{given}"))

    def _run(self, state: State, tool: Tool, call: Call) -> CallResult:
        signature = self._signatures.get(tool.name) or self._signatures.setdefault(
            tool.name, _Signature(tool)
        )
        signature.check(call.arguments)
        behaviour = self.behaviour_for(call)
        if behaviour.does in (None, "replay"):
            return _replayed(behaviour, call)
        dated = (name for name in behaviour.with_role("writes") if name in signature.dated)
        todays = {name: default_on(state.today, signature.dated[name]) for name in dated}
        arguments = signature.defaults | todays | call.arguments
        resolved = ResolvedCall(state, behaviour, arguments)
        if broken := _first_broken(tool, call, resolved):
            return CallResult(error_result(tool, 403, _objection(broken)), 403, broken=broken)
        page = apply_call(resolved)
        state.calls.append(call)
        if page.records:
            state.last_shown[behaviour.shown_entity or ""] = page.records
        value = self.shape(tool.name, behaviour).render(state, page, arguments)
        if behaviour.does == "delete" and not tool.output and isinstance(value, dict):
            value = {"deleted": True} | value
        return CallResult(value, page=page)

    def _place_of(self, tool: Tool, error: Unreadable) -> str:
        """Return the file and key of the expression that an error quotes."""
        behaviour = self.behaviours[tool.name]
        keys = {found.that: f"requires.{at}.that" for at, found in enumerate(behaviour.requires)}
        keys |= {formula: f"sets.{target}" for target, formula in behaviour.sets.items()}
        key = next((key for expression, key in keys.items() if f"`{expression}`" in str(error)), None)
        return f"the world's tools/{tool.name}.yaml, {key}" if key else f"a rule or formula of {tool.name}"

    @cached_property
    def _rules_from_prose(self) -> dict[str, list[Rule]]:
        rules: dict[str, list[Rule]] = {}
        for sentence in self.spec.settings.policy:
            for entry in sentence.rules if sentence.kept_by == "rules" else ():
                rules.setdefault(entry.tool, []).append(entry.rule)
        return rules


def no_such_tool(name: str) -> CallResult:
    return CallResult({"error": {"status": 404, "message": f"There is no tool {name}."}}, 404)


def narrowed(behaviour: Behaviour, choice: ResultChoice) -> Behaviour:
    """Return a search of several kinds of record as one of a single kind."""
    return behaviour.model_copy(update={"entity": choice.entity, "rows": choice.rows, "via": choice.via})


def _replayed(behaviour: Behaviour, call: Call) -> CallResult:
    for recording in behaviour.recordings:
        if recording["arguments"] == call.arguments:
            return CallResult(recording["result"])
    raise CallRefused(501, f"{call.name} cannot answer this call.")


def _first_broken(tool: Tool, call: Call, resolved: ResolvedCall) -> Rule | None:
    """Return the first rule that the call or the state breaks. Order and consent are the conversation's."""
    for rule in tool.rules:
        if rule.kind in ("never", "hand_off"):
            return rule
        if rule.kind == "limit" and values_beyond_limit(rule, call.arguments, tool):
            return rule
        if rule.that:
            calls = [made.arguments for made in (*resolved.state.calls, call) if made.name == call.name]
            if evaluate(rule.that, resolved.variables | {"calls": calls}) is False:
                return rule
    return None


def _objection(rule: Rule) -> str:
    if rule.kind == "limit":
        return f"{rule.argument} must be {rule.bounds}."
    return rule.says or "The policy does not allow this."
