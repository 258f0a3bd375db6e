"""A hard case: a label and a rival reply, for people to decide between."""

from typing import Literal

from loops.evolution.label_check import LabelCheckTier
from reward.judging.judge import Right
from toolchat.records import Case, Dialogue, Record, Reply

Reason = Literal[
    "label_overturned",
    "label_doubted",
    "label_unsure",
    "judge_flips",
    "model_disagrees",
    "filtered_by_model",
    "no_reply_right",
    "destructive_call",
    "small_margin",
    "audit",
    "log_unlabelled",
]


class HardCase(Record):
    """It holds all that a verdict needs, so that a verdict outlives the stage that queued the case."""

    format_version: Literal[1] = 1
    id: str
    """The id of the pair of the label and its rival."""
    round: int
    reasons: tuple[Reason, ...]
    dialogue: Dialogue
    """As it was before any decision on this label."""
    turn: int
    rival: Reply
    faults: tuple[str, ...] = ()
    """The rival's faults, as rules found them."""
    margin: float | None = None
    """The reward model's score for the label, less that for the rival."""
    opinions: dict[LabelCheckTier, Right] = {}
    """Which reply each tier found right, if it could tell. The label is `first`."""
    earlier_turns: int = 0
    """From a log, `dialogue` has only the turn in question. This many came before it."""
    omitted: int = 0
    """The messages of a long log that `dialogue` leaves out before that turn."""

    @property
    def case(self) -> Case:
        """Return the turn in question as a case, with the label as its reference."""
        return self.dialogue.cases()[self.turn]

    @property
    def is_audit(self) -> bool:
        return "audit" in self.reasons
