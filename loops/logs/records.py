"""A logged conversation, and what has been found out about each of its turns."""

from typing import Literal

from toolchat.models.spending import Usage
from toolchat.records import Dialogue, Message, Record

LogLabelTier = Literal["checks", "agreement", "reward_model", "judge", "review"]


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

    @property
    def is_confirmed(self) -> bool:
        """Whether the logged reply is right, on more than the reward model's word with no sample's vote."""
        is_unsupported = self.tier == "reward_model" and self.explanation.startswith("with 0 of ")
        return self.logged == "right" and not is_unsupported

    @property
    def is_mistake(self) -> bool:
        """Whether the logged reply is wrong, and a right one is known."""
        return self.logged == "wrong" and self.reply is not None


class Log(Record):
    format_version: Literal[1] = 1
    place: str
    dialogue: Dialogue
    """Its references are the logged replies, right or wrong."""
    samples: tuple[Message, ...] = ()
    """Other replies to its last case, where its row brings some."""
    labels: tuple[Label, ...] = ()
    """One for each case."""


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
    pairs: int
    dialogues: int
    usage: dict[str, Usage]

    @property
    def undecided(self) -> int:
        """Return how many cases have no right reply yet."""
        return self.cases - sum(self.decided.values())
