"""A logged conversation, and what has been found out about each of its turns."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field

from toolchat.models.spending import Usage
from toolchat.records import Dialogue, Json, Message, Record

LogLabelTier = Literal["checks", "agreement", "reward_model", "judge", "review"]
LogVerdict = Literal["wrong", "doubted", "slips", "nothing_found", "right"]
OF_FORM = ("words_with_call", "parallel_calls")
"""These faults break the system prompt, but the conversation goes on as it would have."""


class Finding(Record):
    """Something that is wrong with a logged turn, or may be."""

    fault: str
    tool: str | None = None
    detail: str = ""
    is_certain: bool = True


class Label(Record):
    """What has been found out about one logged turn."""

    reply: Message | None = None
    """The right one, if it is known."""
    logged: Literal["right", "wrong", "unsure"] = "unsure"
    tier: LogLabelTier | None = None
    """The one that found `reply`."""
    author: str = ""
    """Of `reply`."""
    faults: tuple[str, ...] = ()
    """The logged reply's."""
    explanation: str = ""
    reviewers: int = 0
    findings: tuple[Finding, ...] = ()
    """What the log itself shows of this turn."""

    @property
    def is_confirmed(self) -> bool:
        """Whether the logged reply is right, on more than the reward model's word with no sample's vote."""
        is_unsupported = self.tier == "reward_model" and self.explanation.startswith("with 0 of ")
        return self.logged == "right" and not is_unsupported

    @property
    def derails(self) -> bool:
        """Whether the logged reply is wrong in more than its form, so that all that follows rests on it."""
        return self.logged == "wrong" and not (self.faults and set(self.faults) <= set(OF_FORM))

    @property
    def is_mistake(self) -> bool:
        """Whether the logged reply is wrong, and a right one is known."""
        return self.logged == "wrong" and self.reply is not None


class ConversationScore(Record):
    """What a reward model makes of a whole log."""

    probability: float
    """That the user's need was met."""
    weakest_turn: int | None
    reasons: tuple[str, ...]


class Log(Record):
    format_version: Literal[1] = 1
    place: str
    dialogue: Dialogue
    """Its references are the logged replies, right or wrong."""
    samples: tuple[Message, ...] = ()
    """Other replies to its last case, where its row brings some."""
    labels: tuple[Label, ...] = ()
    """One for each case."""
    own_id: str | None = None
    metadata: Json = {}
    ratings: Json = {}
    """Its outcome, or what its user thought of it. No label depends on them."""
    score: ConversationScore | None = None
    dropped_pairs: frozenset[str] = Field(frozenset(), exclude=True)

    def corrected_to(self, messages: Sequence[Message]) -> Self:
        """Return the log with a person's words for its user, and with their replies as its labels."""
        pairs = list(zip(self.dialogue.messages, messages, strict=True))
        replies = ((old, new) for old, new in pairs if old.is_target)
        labels = (
            label
            if new == old
            else Label(
                reply=new,
                logged="wrong",
                tier="review",
                author="reviewer",
                faults=label.faults or ("unspecified",),
                reviewers=1,
            )
            for (old, new), label in zip(replies, self.labels, strict=True)
        )
        logged = tuple(old if old.role == "assistant" else new for old, new in pairs)
        return self.model_copy(
            update={
                "dialogue": self.dialogue.model_copy(update={"messages": logged}),
                "labels": tuple(labels),
            }
        )


class MistakeExample(Record):
    log: str
    turn: int
    user: str
    reply: str
    why: str


class CommonMistake(Record):
    fault: str
    tool: str | None
    meaning: str
    logs: int
    turns: int
    examples: list[MistakeExample]


class LabelSummary(Record):
    format_version: Literal[1] = 1
    read: int
    """Rows. Each is either one of `logs`, or `rejected`."""
    logs: int
    rejected: dict[str, int]
    cut_short: dict[str, int]
    """The logs of which only a part could be used, by reason."""
    personal_data: dict[str, int]
    is_scrubbed: bool = True
    """False under `privacy: null`."""
    cases: int
    decided: dict[LogLabelTier, int]
    logged: dict[str, int]
    """Cases, by what their logged reply was found to be."""
    faults: dict[str, int]
    verdicts: dict[LogVerdict, int] = {}
    mistakes: list[CommonMistake] = []
    """The commonest first."""
    pairs: int
    dialogues: int
    usage: dict[str, Usage]

    @property
    def undecided(self) -> int:
        """Return how many cases have no right reply yet."""
        return self.cases - sum(self.decided.values())
