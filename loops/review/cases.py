"""A question for people: is this label right, or its rival?"""

from typing import Literal

from loops.evolution.label_check import LabelCheckTier
from reward.judging.judge import Right
from toolchat.records import Case, Dialogue, Record, Reply

Reason = Literal[
    "label_overturned",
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
    """It holds all that a verdict needs, so that a verdict outlives the stage that asked for it."""

    format_version: Literal[1] = 1
    id: str
    """Of the pair that sets the label against its rival."""
    round: int
    reasons: tuple[Reason, ...]
    dialogue: Dialogue
    """As it was before any ruling on this label."""
    turn: int
    rival: Reply
    faults: tuple[str, ...] = ()
    """The rival's, by rule."""
    margin: float | None = None
    """The reward model's score for the label, less that for the rival."""
    opinions: dict[LabelCheckTier, Right] = {}
    """Of each tier that has one. The label is `first`."""
    earlier_turns: int = 0
    """From a log, `dialogue` has only the turn in question. This many came before it."""
    omitted: int = 0
    """The messages of a long log that `dialogue` leaves out before that turn."""

    @property
    def case(self) -> Case:
        return self.dialogue.cases()[self.turn]

    @property
    def is_audit(self) -> bool:
        return "audit" in self.reasons
