"""The records that pass between stages. They are spelled the same in code, files and docs."""

import json
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator

Json = dict[str, Any]
Action = Literal["call", "ask", "refuse", "confirm", "answer"]
Risk = Literal["read", "write", "destructive"]
Split = Literal["train", "validation", "test"]
Origin = Literal["fresh", "seeds", "expansions", "borderline"]
LabelSource = Literal["plan", "seed_worded_plan", "model_worded_plan", "teacher", "seed", "log"]
"""Where a dialogue's labels are from. Under `plan`, a program wrote the words too, so they are certain."""
PerturbationSite = Literal["interface", "intent", "output", "runtime"]
FaultStage = Literal["decision", "selection", "schema", "binding", "plan", "feedback"]
Dimension = Literal["format", "intent", "planning", "tool_selection", "arguments", "answer", "cost"]
RuleKind = Literal["limit", "condition", "before", "confirm", "hand_off", "never"]
ObservedAction = Literal[Action, "no_call", "silent"]
"""What a reply does. An answer key that lists no call does not say which other action is right."""

ACTIONS: tuple[Action, ...] = get_args(Action)
ORIGINS: tuple[Origin, ...] = get_args(Origin)
SOLUTION = "solution"
"""The author of the episode that a task's own solution plays."""


class Record(BaseModel):
    """Immutable data. A new field needs a default, and stays out of `ALWAYS_HASHED`: see identity.py."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Rule(Record):
    """What a policy says about one tool."""

    kind: RuleKind
    tool: str
    argument: str | None = None
    """The one that is limited. `items.quantity` reaches a nested field."""
    min: int | float | None = None
    max: int | float | None = None
    allowed: tuple[Any, ...] = ()
    first: str | None = None
    """The tool that must have been called before."""
    to: str | None = None
    """The tool that hands a request on to a person, where this rule bars it."""
    arguments: Json = {}
    """For `to`."""
    that: str | None = Field(None, exclude_if=lambda given: given is None)
    """For a `condition`, what must hold, in CEL."""
    says: str | None = Field(None, exclude_if=lambda given: given is None)
    """The same, in words."""

    ALWAYS_HASHED: ClassVar[str] = "argument min max allowed first to arguments"

    @property
    def name(self) -> str:
        """Return a short label, such as `limit refund amount`."""
        return " ".join(filter(None, [self.kind, self.tool, self.argument or self.first or self.that]))

    @property
    def bounds(self) -> str:
        """Return the limits in words: "at least 1 and at most 5"."""
        limits = {"at least": self.min, "at most": self.max, "one of": list(self.allowed) or None}
        return " and ".join(
            f"{words} {json.dumps(value, ensure_ascii=False)}"
            for words, value in limits.items()
            if value is not None
        )


class Tool(Record):
    name: str
    description: str = ""
    parameters: Json
    """A self-contained JSON Schema for the arguments."""
    strict: bool | None = None
    """OpenAI's flag of that name, where the source sets it."""
    risk: Risk = "write"
    # Left out of JSON when false, so that the tools in a review queue or a step's rows keep their shape.
    read_only: bool = Field(False, strict=True, exclude_if=lambda declared: not declared)
    """Whether its source or an overlay declares that it changes nothing. `risk` may be only a guess."""
    cost: float = 1.0
    """Of one call, relative to the catalogue's other tools."""
    equivalents: tuple[str, ...] = ()
    """The tools that would serve as well, given the same arguments."""
    parent: str | None = None
    """What it belongs to, widest first: `Petstore/orders`."""
    output: Json | None = None
    """A JSON Schema for the result."""
    error: Json | None = Field(None, exclude_if=lambda schema: schema is None)
    """The same, for a call that fails."""
    examples: tuple[Json, ...] = ()
    """The arguments of whole example calls."""

    route: str | None = None
    """For an OpenAPI operation, its method and path: `GET /orders/{order_id}`."""
    original_name: str | None = None
    """What its source calls it, if that is not `name`."""
    disguises: str | None = None
    """Under name noise, the catalogue's name for it."""
    wire: dict[str, str] = {}
    """Where each argument is sent, as `location:name`. One that is not listed keeps its name."""
    injected: tuple[str, ...] = ()
    """Arguments that the runtime adds, and no model sees."""
    rules: tuple[Rule, ...] = ()

    ALWAYS_HASHED: ClassVar[str] = (
        "description strict risk cost equivalents parent output examples route original_name disguises "
        "wire injected rules"
    )

    @property
    def needs_consent(self) -> bool:
        return self.risk == "destructive" or any(rule.kind == "confirm" for rule in self.rules)

    @property
    def is_barred(self) -> bool:
        """Whether no call to it can be right."""
        return any(rule.kind in ("hand_off", "never") for rule in self.rules)

    @property
    def companions(self) -> list[str]:
        """Return the tools that its rules may require: those to call first, or to hand off to."""
        return [name for rule in self.rules for name in (rule.first, rule.to) if name]

    @property
    def properties(self) -> dict[str, Json]:
        """Return each argument's schema. A boolean schema is given as `{}`."""
        return {
            name: schema if isinstance(schema, dict) else {}
            for name, schema in self.parameters.get("properties", {}).items()
        }

    @property
    def required(self) -> list[str]:
        return list(self.parameters.get("required", []))

    @property
    def family(self) -> str:
        """Return the API, server or field that it belongs to, which is the widest part of `parent`."""
        return (self.parent or "").partition("/")[0]

    @property
    def source_name(self) -> str:
        """Return the name that its source gives it."""
        return self.original_name or self.name

    def wire_name(self, argument: str) -> str:
        """Return the name that its source gives an argument."""
        return self.wire.get(argument, "").partition(":")[2] or argument

    def renamed(self, name: str) -> "Tool":
        """Return a copy with another name, which remembers its original one."""
        original = self.original_name or (self.name if name != self.name else None)
        return self.model_copy(update={"name": name, "original_name": original})

    def pruned(self) -> "Tool":
        """Return a copy whose `wire` and `examples` mention only the arguments that it still has."""
        names = {*self.properties, *self.injected}
        examples = (
            {name: example[name] for name in example if name in self.properties} for example in self.examples
        )
        wire = {name: target for name, target in self.wire.items() if name in names}
        return self.model_copy(update={"wire": wire, "examples": tuple(filter(None, examples))})

    def as_offered(self) -> "Tool":
        """Return a copy without the fields that only the catalogue needs.

        Every dialogue and pair would repeat them."""
        hidden: Json = {"output": None, "error": None, "examples": (), "wire": {}, "read_only": False}
        return self.model_copy(update=hidden)


class Call(Record):
    name: str
    arguments: Json


class MalformedCall(Record):
    """An attempt at a call that cannot be read. It is kept, because it is a mistake to learn from."""

    raw: str
    reason: str


@dataclass(frozen=True)
class Attachments:
    """What a provider attached to a reply, such as a thought signature, and wants back on later turns.

    They are no part of what was said, so all of them compare equal."""

    model: str = field(default="", compare=False)
    """The only one that they are sent to."""
    turn: Json = field(default_factory=dict, compare=False)
    calls: tuple[Json, ...] = field(default=(), compare=False)
    """For each of the message's leading calls."""


class Message(Record):
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    calls: tuple[Call, ...] = ()
    malformed: tuple[MalformedCall, ...] = ()
    reasoning: str = ""
    call_ids: tuple[str, ...] = ()
    """An id for each of `calls`, if their source has ids. Equal calls stay equal, whatever their ids."""
    answers: int | None = None
    """For a tool's result, the position of its call in the last assistant message."""
    name: str | None = None
    """The speaker's."""
    weight: int | None = None
    """0 keeps an assistant message as context, but out of training."""
    parts: tuple[Json, ...] = ()
    """The content as OpenAI's parts, if any of them is not text. `content` then holds the text among them."""
    attachments: Attachments = Field(Attachments(), exclude=True, repr=False)
    """Never serialised, so they reach no id, table or export. Only the response cache keeps them."""

    ALWAYS_HASHED: ClassVar[str] = "content calls malformed reasoning call_ids answers name weight parts"

    @property
    def attempts_call(self) -> bool:
        """Whether it holds a call, readable or malformed."""
        return bool(self.calls or self.malformed)

    @property
    def is_target(self) -> bool:
        """Whether this is a turn for a model to get right."""
        return self.role == "assistant" and self.weight != 0


class Transcript(Record):
    """A conversation from someone's file. Unlike a `Dialogue`, it does not say what was right, or why."""

    tools: tuple[Tool, ...]
    messages: tuple[Message, ...]
    prompt_length: int | None = None
    """In a preference row, the messages from here on are the chosen ones."""
    rejected: tuple[Message, ...] = ()


class Turn(Record):
    """What is right at one assistant turn."""

    action: Action
    wanted: tuple[Call, ...]
    """The calls that the user has in mind. They are due only when the action is `call`.
    A seed dialogue may not show any."""
    withheld: str | None = None
    """For `ask`, the required argument whose value the user has not given. Spaces part several."""
    offered: tuple[str, ...] | None = None
    """The tools on offer at this turn, if not all of the dialogue's."""
    barred: Call | None = None
    """The call that the user wants, where a rule forbids it, or forbids it as yet."""
    rule: str | None = None
    """The rule whose boundary this turn was planned to show, from either side."""


class Perturbation(Record):
    name: str
    site: PerturbationSite
    severity: int


class Repair(Record):
    """A label that was found wrong, and replaced."""

    round: int
    dialogue_id: str
    """From before the repair."""
    turn: int
    old_label: str
    author: str
    """Of the new label."""
    decided_by: str
    explanation: str


class Provenance(Record):
    round: int
    origin: Origin
    parent: str | None = None
    """For an expansion, the dialogue that a model failed."""
    writer: str
    label_source: LabelSource
    """Of the labels that it was made with. `repairs` lists those that have been replaced since."""
    language: str = Field("English", exclude_if=lambda language: language == "English")
    teacher: str | None = None
    """For a dialogue that was written need first, the model whose replies are its labels."""
    plan: str | None = None
    twin_of: str | None = None
    """The plan that this dialogue's differs from only in that calling is right."""
    results: tuple[str, ...] = ()
    """Where its tool results are from: `world`, `replay`, `live` or a model."""
    perturbations: tuple[Perturbation, ...] = ()
    checks: tuple[str, ...] = ()
    repairs: tuple[Repair, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _migrate_label_source(cls, stored: Any) -> Any:
        """Add `label_source` to a row that lacks it, as exported rows and those stored by 0.1.0 do."""
        if not isinstance(stored, dict) or "label_source" in stored:
            return stored
        by_writer = {"phrasing": "plan", "seed_template": "seed_worded_plan", "seed": "seed", "log": "log"}
        source = "teacher" if stored.get("teacher") else by_writer.get(str(stored.get("writer")))
        return stored | {"label_source": source or "model_worded_plan"}


class AcceptedCall(Record):
    """A call as BFCL's answer keys have it."""

    name: str
    arguments: dict[str, list[Any]]
    """The right values of each argument. Among them, "" says that it may be left out."""


class Case(Record):
    """One assistant turn to get right."""

    id: str
    dialogue_id: str
    split: Split
    tools: tuple[Tool, ...]
    prompt: tuple[Message, ...]
    reference: Message
    turn: Turn
    alternatives: tuple[Message, ...] = ()
    """Replies that are as right as the reference."""
    accepted: tuple[AcceptedCall, ...] | None = None
    """An answer key, which lists all that is right. With no call in it, any reply in words is."""
    later: tuple[Call, ...] = ()
    """The calls that follow once this turn's results are in."""

    @property
    def action(self) -> Action:
        return self.turn.action

    def tool(self, name: str) -> Tool | None:
        """Return the offered tool of this name, or None."""
        for tool in self.tools:
            if tool.name == name:
                return tool
        return None


class Dialogue(Record):
    id: str
    split: Split
    tools: tuple[Tool, ...]
    messages: tuple[Message, ...]
    turns: tuple[Turn, ...]
    """One for each assistant message that is a target."""
    provenance: Provenance

    def cases(self) -> list[Case]:
        """Return a case for each assistant turn that is a target."""
        positions = [position for position, message in enumerate(self.messages) if message.is_target]
        return [
            Case(
                id=f"{self.id}-{number}",
                dialogue_id=self.id,
                split=self.split,
                tools=tuple(tool for tool in self.tools if turn.offered is None or tool.name in turn.offered),
                prompt=self.messages[:position],
                reference=self.messages[position],
                turn=turn,
                later=next(
                    (later.calls for later in self.messages[position + 1 :] if later.role != "tool"), ()
                ),
            )
            for number, (position, turn) in enumerate(zip(positions, self.turns, strict=True))
        ]


class Reply(Record):
    """A candidate answer to a case."""

    id: str
    case_id: str
    message: Message
    source: Literal["student", "injected", "logged", "label"]
    """A `label` is one that reviewers have overturned."""
    author: str
    """The model that wrote it, or the fault that was injected."""
    log_prob: float | None = None
    """The mean over its tokens, where it was asked for and is known."""


class DimensionScore(Record):
    score: float | None
    """From 0 to 1. None where the case does not call for this dimension."""
    explanation: str


class Grade(Record):
    score: float
    """From 0 to 1, with partial credit for a call that is nearly right."""
    overall: float = 0.0
    """The weighted mean of the dimensions."""
    faults: tuple[str, ...] = ()
    """Earliest stage first."""
    stage: FaultStage | None = None
    """The earliest that failed."""
    dimensions: dict[Dimension, DimensionScore] = {}
    expected_action: ObservedAction | None = None
    action: ObservedAction | None = None
    grader: Literal["rules", "judge"] = "rules"

    @property
    def correct(self) -> bool:
        return self.score == 1

    @property
    def rank(self) -> tuple[float, float]:
        """Return the sort key by which a better grade is greater."""
        return self.score, self.overall


class Ungraded(Record):
    """Nothing could settle this reply. That is neither a pass nor a tie."""

    reason: str
    expected_action: ObservedAction | None = None
    action: ObservedAction | None = None


class Verdict(Record):
    """A judge's decision between two replies, which held in both orders."""

    right: Literal["first", "second", "both", "neither"]
    explanation: str
    judge: str


class GradedReply(Record):
    reply: Reply
    grade: Grade


class Pair(Record):
    id: str
    case: Case
    chosen: Message
    rejected: Reply
    gap: float
    faults: tuple[str, ...]
    reviewers: int = 0
    """The people who found it so."""


class LabelledEpisode(Record):
    """An agent's whole run at a task, with what the task's checks make of it."""

    id: str
    task_id: str
    split: Split
    author: str
    tools: tuple[Tool, ...]
    messages: tuple[Message, ...]
    reward: float
    wrong_turn: int | None
    """The position in `messages` of its first mistake. A run that passed may have recovered from one."""
    mistake: str | None
    causes: tuple[str, ...] = ()
    """What a failure is put down to, such as `tool: get_order` and `user: holds values back`."""
    due: Turn | None = None
    """What the task's solution would have done in the place of a failure's wrong turn."""
    request: int = 0
    """The position, among the task's requests, of the one that it failed in."""


class Takeover(Record):
    """A student's episode up to some turn, and the task's solution from there on."""

    episode_id: str
    turn: int
    """The position of the solution's first message."""
    is_recovery: bool
    """Whether it comes after the student's wrong turn, and not in its place."""
    dialogue: Dialogue


class Reject(Record):
    """A row that a stage dropped."""

    id: str
    reason: str
    detail: str = ""
    row: Json | None = None
    """The row itself, where no other file holds it."""


class Note(Record):
    """Something that an import left out or changed."""

    kind: Literal["skipped", "simplified", "renamed", "warning"]
    place: str
    cause: str
