"""The sections of the config that shape synthesis."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator

from toolchat.models.chat import ModelSettings
from toolchat.records import Action, Tool
from toolchat.settings import Settings, Share, Sources, Weight


class SeedSettings(Settings):
    per_round: int | None = Field(None, ge=0)
    """The most seed dialogues that join one round. By default, all of them join the first."""
    twins: Share = 0.0
    """The share of seeds whose first request is set again among look-alike tools, and with those alone."""
    lend: Share = 0.5
    """How often a planned dialogue takes the seeds' values or wording, where they have any that fit."""
    trusted: bool = False
    """Whether their labels are certain, so that no check may overturn one."""


class GrowSettings(Settings):
    domain: str = Field(min_length=1)
    """What the new tools are for, in words."""
    count: int = Field(20, gt=0)
    """How many are asked for."""


class PlanSettings(Settings):
    tools_per_dialogue: int = Field(4, ge=2)
    """The wanted tools and their look-alikes."""
    offer: Literal["retrieved", "fixed"] = "retrieved"
    """`fixed` offers the whole catalogue at every turn."""
    actions: dict[Action, Weight] = {"call": 0.5, "ask": 0.15, "refuse": 0.15, "confirm": 0.1, "answer": 0.1}
    """The weight of each action at a first turn, twins and gradual users aside. With no `ask`, no user is
    gradual. Left as it is, `refuse` and `answer` fall to an eighth where tools take everyday values."""
    gradual: Share | None = None
    """Of the users who want something done, the share who give their values over several turns. By default
    from 0.4, where tools take keys and paths, to 0.95, where they take everyday values."""
    twins: bool = True
    """Whether some plans get a twin whose right action differs. Twins count among `dialogues`."""
    rules: Share = 0.3
    """The share of plans that come in twins on both sides of a rule, where there is a policy."""
    one_voice: bool = False
    """Whether the assistant words each kind of line in one way, which leaves a student less to learn."""
    parallel: Share = 0.7
    """The share of look-up requests that ask for two things at once."""
    nested: Share = 0.85
    """The share of ids that come from a look-up, where the catalogue has one."""
    derived_values: Share = 0.3
    """Where a task allows it, the chance that a value must be worked out from results."""
    changes_of_mind: Share = 0.3
    """The chance that a user who is asked to confirm says no, or changes a value if the call has one."""
    no_matches: Share = 0.15
    """Where a task allows it, the chance that a look-up finds nothing."""
    errors: Share = 0.15
    """Where a task allows it, the chance that a wrong id or a record's state makes a call fail."""
    follow_ups: Share = 0.25
    """The chance of one more request, after each that was met. It is higher after a search or a creation."""
    max_requests: int = Field(4, gt=0)
    """The most in one dialogue."""
    forward: Share = 0.3
    """The share of dialogues that the teacher plays, need first. That takes a writer and a teacher."""
    personas: list[str] = Field(
        ["a new employee", "a busy manager", "a small business owner", "a support agent", "a freelancer"],
        min_length=1,
    )
    """Who the user is, where a model writes for one dialogue at a time."""
    events: list[str] = Field(
        [
            "a deadline is near",
            "a customer has complained",
            "plans have changed",
            "it is the end of the month",
        ],
        min_length=1,
    )
    """What has prompted them, in a need-first dialogue."""

    @field_validator("actions")
    @classmethod
    def _check_some_action_has_weight(cls, actions: dict[Action, float]) -> dict[Action, float]:
        if not any(actions.values()):
            raise ValueError("should give some action a weight above 0")
        return actions


class PerturbSettings(Settings):
    share: Share = 0.3
    """The share of dialogues that are perturbed. Left as it is, it falls to a quarter for gradual users."""
    mixed: Share = 0.25
    """The share of perturbed dialogues that are so at several sites."""
    severities: list[Literal[1, 2, 3]] = Field([1, 2, 3], min_length=1)
    """Drawn evenly."""
    kinds: dict[str, Weight] = {}
    """Weights by name. A kind that is not listed weighs 1, unless it is of the intent. 0 turns one off."""
    intent: bool = False
    """Whether the unlisted kinds of the user's intent weigh 1 too. They have shown no gain."""


class WriterSettings(ModelSettings):
    model: str = Field("HuggingFaceTB/SmolLM3-3B", min_length=1)
    """The writer's default."""
    whole: bool | None = None
    """Whether it writes each dialogue whole, or else a phrasebook. By default, a server writes them whole."""
    wordings: int = Field(200, ge=0)
    """About how many lines of the phrasebook it writes for each tool. Every line that is needed gets some."""
    share: Share = 1.0
    """The share of dialogues that this model words. The plain writer words the rest."""
    answers: bool = True
    """Whether it words the reports of results, too."""
    values: bool = True
    """Whether it fills in the world: believable records, and what the spec leaves open."""
    tones: list[str] = Field(["", "brief and blunt", "polite and formal", "casual", "chatty"], min_length=1)
    """Of the users. Each finishes the instruction "Be …". An empty one asks for none."""
    languages: dict[str, Annotated[float, Field(gt=0)]] = Field({"English": 1}, min_length=1)
    """The weight of each."""

    ALWAYS_HASHED: ClassVar[str] = "share answers values tones languages"

    @property
    def writes_whole(self) -> bool:
        return bool(self.base_url or self.distilabel) if self.whole is None else self.whole

    def for_cache_keys(self) -> ModelSettings:
        # These change no reply, and stored keys were made with `values` off.
        neutral = {
            "values": False,
            "whole": None,
            "wordings": WriterSettings.model_fields["wordings"].default,
        }
        return self.model_copy(update=neutral)


class ExecutionSettings(Settings):
    model: ModelSettings | None = None
    """A language model that plays the tools that the world does not model."""
    replay: list[str] = []
    """Dialogue files whose results are used for equal calls that follow the same writes."""
    live: list[str] = []
    """Sources whose tools really run, if declared read-only: `mcp:SERVER` or `python:MODULE`."""
    allow: list[str] = []
    """Tools that may really run although they are not declared read-only."""

    @field_validator("live")
    @classmethod
    def _check_live_sources(cls, sources: list[str]) -> list[str]:
        if not all(source.startswith(("mcp:", "python:")) for source in sources):
            raise ValueError("should hold only mcp:SERVER and python:MODULE")
        return sources

    def permits(self, tool: Tool) -> bool:
        """Return whether a tool may really run. A risk that was guessed from a name is not enough."""
        return (tool.read_only and tool.risk == "read") or tool.name in self.allow


class VerifySettings(Settings):
    min_confidence: Share = 0.35
    """A model's wording is dropped if the reward model gives its label a lower chance than this."""
    solver: bool = True
    """Whether the teacher, if there is one, must get back to each plan that a model worded."""
    near_duplicate: float = Field(0.85, gt=0, le=1)
    """The likeness from which a dialogue is dropped. 1 drops only equal ones."""
    decontaminate: Sources = []
    """Evaluation files, folders or Hub dataset ids, which training data must not overlap."""
    audit: int = Field(30, ge=0)
    """How many dialogues are spoiled on purpose, to count the false accepts."""


class EnvironmentSettings(Settings):
    credit: Literal["all_or_nothing", "partial"] = "all_or_nothing"
    """With `partial`, the reward is the share of what was wanted that was done."""
    max_turns: int | None = Field(None, gt=0)
    """The agent's turns in an episode. By default twice those of the task's solution, and six more."""
    voice: ModelSettings | None = None
    """A model that words the user's messages. With none, they are from the world's phrasebook."""
