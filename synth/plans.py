"""A dialogue before it has words: the user's requests, each as a graph of calls."""

from datetime import date
from typing import Literal

from toolchat.identity import seeded
from toolchat.records import Action, Call, Json, Origin, Perturbation, Record, Rule, Split, Tool

Gap = Literal["missing", "blurred", "erroneous", "ambiguous"]


class ArgumentLink(Record):
    """A value that an earlier step returns at `path`, or was itself given as `argument`."""

    step: int
    """The earlier call's position, counted through the whole plan."""
    path: str = ""
    argument: str = ""


class PlannedCall(Record):
    """One call. The user states each argument that is neither linked nor from the runtime context."""

    tool: str
    arguments: Json
    """A linked argument holds the value that the simulator should return for it."""
    links: dict[str, ArgumentLink] = {}
    from_context: tuple[str, ...] = ()
    nouns: dict[str, str] = {}
    """For each id, what it is the id of."""
    is_look_up: bool = False
    """Whether it only serves to find an id for another step."""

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

    @property
    def goals(self) -> list[PlannedCall]:
        """The calls that the user wants, without the look-ups that only find their ids."""
        return [step for step in self.steps if not step.is_look_up]


class Situation(Record):
    """The persona and the event that a need-first dialogue starts from."""

    persona: str
    event: str


class Plan(Record):
    id: str
    number: int
    round: int
    split: Split
    origin: Origin = "fresh"
    parent: str | None = None
    twin_of: str | None = None
    """The id of the plan that this one copies, changed so that calling is right."""
    tools: tuple[Tool, ...]
    """Every tool that is offered at any turn."""
    targets: tuple[Tool, ...]
    """The full definitions of the tools that are called. For `refuse`, the first is not offered."""
    needs: tuple[UserRequest, ...]
    today: date = date(2026, 1, 1)
    context: Json = {}
    """Values that the runtime knows, by their labels in the system prompt."""
    perturbations: tuple[Perturbation, ...] = ()
    situation: Situation | None = None
    has_one_voice: bool = False

    @property
    def seed(self) -> str:
        """The random seed. Twins share it, and so are worded alike."""
        return self.twin_of or self.id

    @property
    def action(self) -> Action:
        """The right action for the first request."""
        return self.needs[0].action

    def target(self, step: PlannedCall) -> Tool:
        return self.target_named(step.tool)

    def target_named(self, name: str) -> Tool:
        return next(tool for tool in self.targets if tool.name == name)

    def with_target_offered(self) -> "Plan":
        """Return the plan with its missing tool offered in another's place, so the count stays the same."""
        tools = list(self.tools[:-1] or self.tools)
        tools.insert(seeded(self.seed, "offer").randint(0, len(tools)), self.targets[0].as_offered())
        return self.model_copy(update={"tools": tuple(tools)}).with_first_request(
            offered=tuple(tool.name for tool in tools)
        )

    def with_first_request(self, **changes: object) -> "Plan":
        return self.model_copy(update={"needs": (self.needs[0].model_copy(update=changes), *self.needs[1:])})
