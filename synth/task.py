"""What a user wants in one state of the world, with a solution that has been executed, and its checks."""

from collections.abc import Collection
from datetime import date
from typing import Any, Literal

from toolchat.formats.fields import decode_if_json
from toolchat.identity import seeded
from toolchat.records import Action, Call, Json, Origin, Perturbation, Record, Rule, Split, Tool
from toolchat.schemas import listed_options, type_of

Gap = Literal["missing", "blurred", "erroneous", "ambiguous"]
TaskKind = Literal[
    "look_up",
    "action",
    "search_then_act",
    "chain",
    "parallel",
    "derived_value",
    "change_of_mind",
    "no_match",
    "ruled_out",
    "recovery",
    "no_call",
]


class StateChange(Record):
    """How one record differs from the start. Values that the world made up itself are left out."""

    kind: Literal["created", "updated", "deleted"]
    entity: str
    key: str
    fields: Json = {}


class Fact(Record):
    """Something that the user asks to be told, about records that the agent must have seen."""

    field: str
    entity: str
    keys: tuple[str, ...]
    values: tuple[Any, ...]
    told: Literal["all", "any", "total", "lowest", "highest"] = "all"
    """With `all` and `any`, there is a value for each key. The others have one, worked out from them all."""
    noun: str = ""
    """What the field describes, if not the entity: a ticket shows its train's platform."""


class TaskChecks(Record):
    """What any solution must meet, beside the policy."""

    changes: tuple[StateChange, ...] = ()
    """The final state. Any other change is a stray write."""
    own_words: tuple[str, ...] = ()
    """The fields, as `entity.field`, whose text is the agent's to choose."""
    facts: tuple[Fact, ...] = ()
    calls: tuple[Call, ...] = ()
    """With those arguments that leave no trace in the state or the facts. An equivalent tool will do."""
    ending: Literal["done", "declined", "not_found", "left_alone"] = "done"


class ArgumentLink(Record):
    """A value that an earlier step returns at `path`, or was itself given as `argument`."""

    step: int
    """The earlier call's position, counted through the whole task."""
    path: str = ""
    argument: str = ""
    row: Json = {}
    """The row of that result which has the value."""
    noun: str = ""
    """What that row is."""
    description: Json = {}
    """The fields by which the user tells it from the other rows."""
    extreme: Literal["lowest", "highest"] | None = None
    """The user gives not the description's one value, but says that it is this."""
    is_first: bool = False
    """The user gives no description, and takes the first row."""
    share: float | None = None
    """The argument is this share of the value, which the user does not know."""
    refers_back_to: Literal["city", "day"] | None = None
    """The user does not say the value again, but that it is the same one of these as before."""


class PlannedCall(Record):
    """One call. The user states each argument that is neither linked nor from the runtime context."""

    tool: str
    arguments: Json
    links: dict[str, ArgumentLink] = {}
    from_context: tuple[str, ...] = ()
    nouns: dict[str, str] = {}
    """For each id, what it is the id of."""
    labels: dict[str, str] = {}
    """What people call an argument, where its name does not say what it does."""
    hints: dict[str, str] = {}
    """What the output schema says of each field of its rows."""
    replacing: tuple[str, ...] = ()
    """The arguments that an update writes."""
    defaulted: tuple[str, ...] = ()
    """The arguments that it leaves out, and whose defaults a new record then holds."""
    cities: tuple[str, ...] = ()
    """The arguments that hold one."""
    noun: str = ""
    """What its result shows."""
    is_search: bool = False
    rows_at: str = ""
    """The dotted path of a search's rows in its result."""
    is_look_up: bool = False
    """Whether it only serves to find an id for another step."""
    is_offered: bool = False
    """Whether the agent offers its rows, for the user to choose from."""
    has_more: bool = False
    """Whether there are rows beyond those in its result."""
    result: str | None = None
    """What the world returned, as JSON. None for a tool that it does not model."""
    source: str = "world"
    """Of the result, once the real tool, a recording or a model has given it."""
    status: int = 200
    facts: tuple[Fact, ...] = ()

    @property
    def world_result(self) -> Any:
        return decode_if_json(self.result)

    @property
    def call(self) -> Call:
        return Call(name=self.tool, arguments=self.arguments)

    @property
    def stated(self) -> Json:
        """The arguments that the user states: those neither linked nor from the runtime context."""
        return {
            name: value
            for name, value in self.arguments.items()
            if name not in (*self.links, *self.from_context)
        }


class UserRequest(Record):
    """One request. Unless its action is `refuse` or `answer`, it ends in its calls and a report of them."""

    action: Action
    steps: tuple[PlannedCall, ...]
    offered: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()
    """The values that the opening message lacks, by `slot_name`."""
    gap: Gap = "missing"
    """How the request fails to give what is withheld."""
    changes: str | None = None
    """The one argument in which it differs from the request before it."""
    is_improper: bool = False
    prerequisites: tuple[PlannedCall, ...] = ()
    """The calls that a policy wants before its goal. The user does not ask for them."""
    rule: str | None = None
    """The name of the policy rule that this request tests."""
    barred_by: Rule | None = None
    is_insistent: bool = False
    """Whether the user consents in advance, though the call is barred."""
    hand_off: PlannedCall | None = None
    """What is called in place of the barred goal."""
    first_wanted: Json = {}
    """Values of the goal that the user gives at first, and changes when asked to confirm."""
    is_called_off: bool = False
    """Whether the user says no when asked to confirm."""
    mistaken: PlannedCall | None = None
    """The first step as the user first gives it, with a wrong value. It fails, and the user corrects it."""
    picked: int = 0
    """The position of the row, in the goal's result, that a gradual user settles on."""
    questions: tuple[Fact, ...] = ()
    """What they ask about that row, once it is there."""

    @property
    def calls(self) -> list[PlannedCall]:
        """Every call that it speaks of, whether or not it is made."""
        return [*self.steps, *self.prerequisites, *filter(None, [self.hand_off])]

    @property
    def solution(self) -> list[PlannedCall]:
        """The calls that are made, in order, without a mistaken one."""
        if self.action in ("refuse", "answer") and not self.barred_by:
            return []
        before = [*(step for step in self.steps if step.is_look_up), *self.prerequisites]
        if self.barred_by or self.is_called_off:
            return [*before, *filter(None, [self.hand_off])]
        return [*before, *self.goals]

    @property
    def goals(self) -> list[PlannedCall]:
        """The calls that the user wants, without the look-ups that only find their ids."""
        return [step for step in self.steps if not step.is_look_up]


class Situation(Record):
    """The persona and the event that a need-first dialogue starts from."""

    persona: str
    event: str


class Task(Record):
    id: str
    number: int
    round: int
    split: Split
    origin: Origin = "fresh"
    parent: str | None = None
    twin_of: str | None = None
    """The id of the task that this one copies, changed so that calling is right."""
    tools: tuple[Tool, ...]
    """Every tool that is offered at any turn."""
    targets: tuple[Tool, ...]
    """The full definitions of the tools that are called, the first goal's first. `refuse` offers none."""
    needs: tuple[UserRequest, ...]
    today: date = date(2026, 1, 1)
    context: Json = {}
    """Values that the runtime knows, by their labels in the system prompt."""
    perturbations: tuple[Perturbation, ...] = ()
    situation: Situation | None = None
    is_gradual: bool = False
    """Whether the user gives their values over several turns, and chooses from what is offered."""
    has_one_voice: bool = False
    kind: TaskKind = "action"
    state: str = ""
    """The seed of the world's state."""
    checks: TaskChecks | None = None
    """None in the plans of a run that had no world."""

    @property
    def solution(self) -> list[PlannedCall]:
        return [step for need in self.needs for step in need.solution]

    @property
    def seed(self) -> str:
        """The random seed. Twins share it, and so are worded alike."""
        return self.twin_of or self.id

    @property
    def action(self) -> Action:
        """The right action for the first request."""
        return self.needs[0].action

    @property
    def opening_without_a_call(self) -> str:
        """The kind of line with which the user opens, if they want no tool run."""
        return seeded(self.seed, "user").choice(("never_mind", "ask_needs"))

    def target(self, step: PlannedCall) -> Tool:
        return self.target_named(step.tool)

    def target_named(self, name: str) -> Tool:
        return next(tool for tool in self.targets if tool.name == name)

    def with_target_offered(self) -> "Task":
        """Return the task with its missing tools offered in others' places, so the count stays the same."""
        tools, rng = list(self.tools[: -len(self.targets)] or self.tools[:1]), seeded(self.seed, "offer")
        for target in self.targets:
            tools.insert(rng.randint(0, len(tools)), target.as_offered())
        return self.model_copy(update={"tools": tuple(tools)}).with_first_request(
            offered=tuple(tool.name for tool in tools)
        )

    def with_first_request(self, **changes: object) -> "Task":
        return self.model_copy(update={"needs": (self.needs[0].model_copy(update=changes), *self.needs[1:])})


def task_row(task: Task) -> Json:
    """Return a task as `tasks.jsonl` has it: its tools by name, and its solution as the calls in order."""
    row = task.model_dump(
        mode="json", include={"id", "split", "round", "kind", "today", "state", "context", "checks"}
    )
    return row | {
        "tools": [tool.name for tool in task.tools],
        "solution": [step.call.model_dump() for step in task.solution],
        "needs": [need.model_dump(mode="json", exclude_defaults=True) for need in task.needs],
    }


def slot_name(step: PlannedCall, argument: str) -> str:
    """Return a name for a step's argument that no other step of its request uses."""
    return f"{step.tool}.{argument}" if step.is_look_up else argument


def askable_arguments(tool: Tool, names: Collection[str]) -> list[str]:
    """Return the required arguments among `names` whose values only the user can supply."""
    schemas = ((name, tool.properties.get(name, {})) for name in tool.required if name in names)
    return [
        name
        for name, schema in schemas
        if "default" not in schema and len(listed_options(schema)) != 1 and type_of(schema) != "boolean"
    ]
