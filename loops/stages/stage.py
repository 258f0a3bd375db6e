"""What a stage is given, and what it returns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from loops.evolution.label_decisions import LabelDecision
from loops.evolution.stopping import Curve, best_round
from loops.review.corrections import Corrections
from loops.review.store import ReviewStore
from loops.review.verdicts import Review
from loops.run.config import Config
from loops.run.files import digest
from loops.run.fingerprint import data_settings
from loops.run.folder import SETUP, RunFolder, StageFolder
from loops.run.streams import LazyDialogueIndex
from loops.settings.student import StudentSettings, TrainedStudent
from loops.student.promotion import ValidationMetrics, promoted_round
from toolchat.models.chat import ModelSettings
from toolchat.records import Case, Dialogue, Json, Record

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Round:
    config: Config
    folder: RunFolder
    number: int

    def __getitem__(self, stage: str) -> StageFolder:
        return self.folder.stage(self.number, stage)

    def __str__(self) -> str:
        return "setup" if self.number == SETUP else f"round {self.number}"

    def at(self, number: int) -> Self:
        return replace(self, number=number)

    @property
    def setup(self) -> Self:
        return self.at(SETUP)

    @property
    def previous(self) -> Self | None:
        """The last round that trained a model."""
        return self.at(self.number - 1) if self.number > 1 else None

    @property
    def index(self) -> Path:
        return self.setup["index"].path / "index"

    @property
    def model(self) -> Path:
        return self["train"].path / "model"

    @property
    def best_model(self) -> Path:
        """Of the reward models up to this round's."""
        return self.at(best_round(self.curve("evaluate")) or self.number).model

    @property
    def trained_student(self) -> Path:
        return self["teach"].path / "student"

    @property
    def bank(self) -> Path:
        return self["explore"].path / "bank"

    @property
    def student(self) -> StudentSettings | None:
        """As this round leaves it."""
        student = self.config.student
        if not (student and student.train) or self.number == SETUP:
            return student
        own = {
            "model": f"{Path(student.model).name}@round-{self.number}",
            "folder": str(self.trained_student),
        }
        return TrainedStudent.model_validate(dict(student) | own | {"digest": digest([self.trained_student])})

    def has_finished(self, stage: "Stage") -> bool:
        return len(self[stage.name].shards()) >= len(stage.shards(self))

    def curve(self, stage: Literal["evaluate", "examine"]) -> Curve:
        """The accuracy on validation, up to this round, of the model that this stage measures."""
        measured = self._by_round(stage, "validation")
        return {number: accuracy for number, accuracy in measured.items() if accuracy is not None}

    @property
    def promoted(self) -> int | None:
        """The round, up to this one, whose student stands. None if the untrained one does."""
        standings = self._by_round("examine", "standing")
        return (
            promoted_round({number: each and ValidationMetrics(**each) for number, each in standings.items()})
            or None
        )

    def _by_round(self, stage: str, fact: str) -> dict[int, Any]:
        markers = {number: self.at(number)[stage].marker(0) for number in range(self.number + 1)}
        return {number: marker.facts[fact] for number, marker in markers.items() if marker}

    def dialogues(self) -> Mapping[str, Dialogue]:
        return LazyDialogueIndex(self["verify"].shards())

    @property
    def desk(self) -> ReviewStore:
        return ReviewStore(self.folder, self.config.review)

    def reviews(self) -> list[Review]:
        """People's verdicts, as they stood when this round began."""
        return list(self["review"].rows(Review))

    def corrections(self, reviews: Sequence[Review] | None = None) -> Corrections:
        """Those of this round and all before it, with later verdicts if any are given."""
        rounds = [self.at(number) for number in range(1, self.number + 1)]
        return Corrections(
            (each for round in rounds for each in round["evolve"].rows(LabelDecision, "rulings.jsonl")),
            self.reviews() if reviews is None else reviews,
            past=(each for round in rounds for each in round.reviews()),
        )

    def inherited(self, record: type[R], table: str) -> Iterator[R]:
        """What the last round composed, as this one's review has amended it. The first has the logs'."""
        return self._bequest.rows(record, f"{table}.jsonl")

    def inherited_files(self, *tables: str) -> list[Path]:
        return [path for table in tables for path in self._bequest.shards(f"{table}.jsonl")]

    @property
    def _bequest(self) -> StageFolder:
        return self.setup["seed"] if self.number == 1 else self["review"]

    def cases(self) -> Iterator[Case]:
        return (case for dialogue in self["verify"].rows(Dialogue) for case in dialogue.cases())


@dataclass(frozen=True)
class Shard:
    round: Round
    number: int
    count: int

    def span(self, total: int) -> range:
        """Shards are consecutive, so rows keep one order however many there are."""
        return range(total * self.number // self.count, total * (self.number + 1) // self.count)

    def rows(self, stage: str, record: type[R]) -> Iterator[R]:
        """This shard's part of an earlier stage's rows."""
        source = self.round[stage]
        return source.rows_in(self.span(source.kept()), record)

    def journal(self, stage: str) -> Path:
        return self.round[stage].file(self.number, "journal")


@dataclass(frozen=True)
class Output:
    """A stage yields one, or one for each batch of its rows."""

    read: int
    results: Sequence[Record]
    """For each row read, what it became or a `Reject`."""
    facts: Json = field(default_factory=dict)
    """What the stage adds to its round in `summary.json`. A later batch's replace an earlier one's."""
    tables: Mapping[str, Sequence[Record]] = field(default_factory=dict)
    """More JSON Lines files to write beside the shard."""
    artefacts: Sequence[Path] = ()
    """What the stage wrote itself."""
    skipped: Sequence[str] = ()
    """Each finishes the sentence "Skipped ..."."""


@dataclass(frozen=True)
class Stage:
    name: str
    work: Callable[[Shard], Iterator[Output]]
    inputs: Callable[[Round], Sequence[Path]]
    """If one of these changes, the stage is done again."""
    keys: tuple[str, ...]
    """The settings that shape its output. Once a shard is done, they cannot change."""
    sharded: bool = False
    asks: Callable[[Config], Sequence[ModelSettings | None]] = lambda _: ()
    """The language models that it may send requests to."""
    follow: Callable[[Shard], object] | None = None
    """If it can run on several ranks, the part that every rank but the first takes."""

    def shards(self, round: Round) -> list[Shard]:
        count = round.config.shards if self.sharded else 1
        return [Shard(round, number, count) for number in range(count)]

    def roles(self, config: Config) -> list[ModelSettings]:
        """Those of the models that it asks which are in use."""
        asked = self.asks(config)
        return [role for role in config.roles.values() if role in asked]

    def settings(self, config: Config) -> Json:
        keys = (*self.keys, "shards") if self.sharded else self.keys
        return {key: value for key, value in data_settings(config).items() if key.split(".")[0] in keys}
