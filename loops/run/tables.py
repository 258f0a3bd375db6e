"""Typed names for what stages store. Those that the rest of the project reads are declared here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from synth.drafts import Draft
from synth.task import Task
from toolchat.records import (
    Dialogue,
    GradedReply,
    LabelledEpisode,
    Note,
    Pair,
    Record,
    Reject,
    Reply,
    Takeover,
    Tool,
)

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Table(Generic[R]):
    """Records of one type, in one JSON Lines file for each shard of the stage that writes them."""

    stage: str
    record: type[R]
    name: str = ""
    """Empty for the stage's main table, which holds the rows that it kept."""

    @property
    def rejects(self) -> "Table[Reject]":
        return Table(self.stage, Reject, "rejects")

    def with_rows(self, rows: Sequence[R]) -> "TableRows":
        """Return rows that are addressed to this table, for a stage to yield."""
        return self, rows


TableRows = tuple[Table[Any], Sequence[Record]]


@dataclass(frozen=True)
class Artefact:
    """A folder that a stage writes by itself, such as a model."""

    stage: str
    name: str


TOOLS = Table("index", Tool)
CATALOGUE_NOTES = Table("index", Note, "notes")
SEEDS = Table("seed", Dialogue)
TASKS = Table("plan", Task)
DRAFTS = Table("write", Draft)
DIALOGUES = Table("verify", Dialogue)
REPLIES = Table("sample", Reply)
GRADED_REPLIES = Table("grade", GradedReply)
PAIRS = Table("pair", Pair)
EPISODES = Table("play", LabelledEpisode)
TAKEOVERS = Table("play", Takeover, "takeovers")
ON_POLICY = Table("evolve", Dialogue, "on_policy")
"""The takeovers and the student's passing episodes that are fit to train on."""
EXAM_REPLIES = Table("examine", GradedReply)

TOOL_INDEX = Artefact("index", "index")
REWARD_MODEL = Artefact("train", "model")
FEW_SHOT_INDEX = Artefact("explore", "bank")
STUDENT_MODEL = Artefact("teach", "student")
