"""Synthesis as distilabel Steps. They adapt what the loop calls directly to a `Pipeline` of your own.

Records cross between steps as JSON text, since distilabel's writer would pad dicts and turn 1 into 1.0.
Each row holds one record or one reject, and a reject passes through later steps untouched.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import field_validator

from retrieval.search.index import ToolIndex
from reward.grading.settings import GradingSettings, JudgeSettings
from synth.drafts import Draft
from synth.perturbations.table import check_kind_names
from synth.sampling_weights import SamplingWeights
from synth.seeds.examples import SeedExamples
from synth.settings import ExecutionSettings, PerturbSettings, PlanSettings, VerifySettings, WriterSettings
from synth.task import Task
from synth.tasks.planning import Planner
from synth.verification.overlap import NearDuplicateSet
from synth.verification.tiers import Verifier
from synth.wording.phrasebook import Phrasebook
from synth.world.building import world_of_tools
from synth.world.folder import read_world
from synth.world.world import World
from synth.writers.need_first import NeedFirst
from synth.writers.writing import WriterContext, phrase_and_write
from toolchat.errors import InputError
from toolchat.excepthook import keeping_excepthook
from toolchat.models.chat import ModelSettings
from toolchat.models.client import ModelClient
from toolchat.privacy.imports import ImportScrubber
from toolchat.privacy.settings import PrivacySettings
from toolchat.records import Record, Reject, Split

with keeping_excepthook():
    from distilabel.steps import GeneratorStep, GlobalStep, Step, StepInput
    from distilabel.typing import GeneratorStepOutput, StepOutput

R = TypeVar("R", bound=Record)
StepRow = dict[str, Any]


class PlanDialogues(GeneratorStep):
    """Makes tasks number `start` up to `stop` from a saved tool index."""

    index: str
    world: str | None = None
    """A folder that `toolhone world build` wrote. By default, one is built from the index."""
    stop: int
    start: int = 0
    splits: dict[Split, list[str]] | None = None
    """By default, every tool is a training tool."""
    split: Split = "train"
    settings: PlanSettings = PlanSettings()
    perturb: PerturbSettings = PerturbSettings()
    steering: SamplingWeights = SamplingWeights()
    loans: SeedExamples = SeedExamples()
    seed: int = 0
    round: int = 1

    _check_perturb = field_validator("perturb")(check_kind_names)

    @property
    def outputs(self) -> list[str]:
        return ["plan", "reject"]

    def process(self, offset: int = 0) -> GeneratorStepOutput:
        index = ToolIndex.load(Path(self.index))
        splits = self.splits or {self.split: list(index.tools), "train": list(index.tools)}
        planner = Planner(
            index,
            splits,
            self.split,
            self.settings,
            self.steering,
            self.loans,
            self.perturb,
            _world_for(index, self.world),
        )
        size = self.batch_size or 1
        for first in range(self.start + offset, self.stop, size):
            numbers = range(first, min(first + size, self.stop))
            plans = [planner.plan(self.seed, self.round, number) for number in numbers]
            yield [_to_columns("plan", plan) for plan in plans], numbers.stop == self.stop


class WriteDialogues(Step):
    """Puts plans into words. With no `writer`, no model is used."""

    system_prompt: str = ""
    writer: WriterSettings | None = None
    execution: ExecutionSettings = ExecutionSettings()
    privacy: PrivacySettings | None = PrivacySettings()
    """Replaces personal data in recorded and real results."""
    loans: SeedExamples = SeedExamples()
    journal: str | None = None
    teacher: ModelSettings | None = None
    index: str | None = None
    """With this, a writer and a teacher, the plans that start from a need are written that way."""
    world: str | None = None
    """The one that `PlanDialogues` has. Its phrasebook is used, but new lines are not saved to it."""

    @property
    def inputs(self) -> list[str]:
        return ["plan"]

    @property
    def outputs(self) -> list[str]:
        return ["draft", "reject"]

    @cached_property
    def context(self) -> WriterContext:
        """The models, examples and settings that dialogues are written with."""
        need_first = None
        if self.writer and self.teacher and self.index:
            need_first = NeedFirst(
                self.writer, self.teacher, _world_for(ToolIndex.load(Path(self.index)), self.world)
            )
        return WriterContext(
            self.system_prompt,
            self.writer,
            Phrasebook.read(Path(self.world)) if self.world else Phrasebook(),
            execution=self.execution,
            seeds=self.loans,
            need_first=need_first,
            cache=Path(self.journal) if self.journal else None,
            privacy=ImportScrubber(self.privacy, self.system_prompt),
        )

    @cached_property
    def client(self) -> ModelClient:
        """The client that keeps the writer loaded from one batch to the next."""
        return ModelClient()

    def process(self, inputs: StepInput) -> StepOutput:
        with self.client.as_current():
            rows = _map_column(inputs, "plan", Task, "draft", partial(phrase_and_write, context=self.context))
        yield rows

    def unload(self) -> None:
        self.client.close()
        super().unload()


class VerifyDialogues(GlobalStep):
    """Keeps the drafts whose words still carry their plan. It drops duplicates of any that it has seen."""

    settings: VerifySettings = VerifySettings()
    reward_model: str | None = None
    solver: ModelSettings | None = None
    judge: JudgeSettings | None = None
    grading: GradingSettings = GradingSettings()
    journal: str | None = None
    known_wordings: tuple[str, ...] = ()

    @property
    def inputs(self) -> list[str]:
        return ["draft"]

    @property
    def outputs(self) -> list[str]:
        return ["dialogue", "reject"]

    @cached_property
    def verifier(self) -> Verifier:
        """The verifier, with its reward model loaded if it has one."""
        model = None
        if self.reward_model:
            from reward.model.scorer import RewardModel

            model = RewardModel.load(Path(self.reward_model))
        return Verifier(
            self.settings,
            model,
            self.solver,
            self.judge,
            self.grading,
            Path(self.journal) if self.journal else None,
        )

    @cached_property
    def seen(self) -> NearDuplicateSet:
        """The wordings that this step has been given or has accepted so far."""
        return NearDuplicateSet(self.settings.near_duplicate, self.known_wordings)

    def process(self, inputs: StepInput) -> StepOutput:
        with ModelClient():
            rows = _map_column(
                inputs, "draft", Draft, "dialogue", lambda drafts: self.verifier.verify(drafts, self.seen)
            )
        yield rows


def _world_for(index: ToolIndex, folder: str | None) -> World:
    if not folder:
        return world_of_tools(list(index.tools.values()))
    world = World(read_world(Path(folder)))
    if missing := index.tools.keys() - world.tools.keys():
        raise InputError(
            folder, f"this world has no {min(missing)}", "Run `toolhone world build` on it again."
        )
    return world


def _to_columns(column: str, result: Record) -> StepRow:
    """Return a record as JSON text in its column, or in `reject` if it is a reject."""
    # An empty cell is "", not null, so that every batch has the same Arrow types.
    cell = "reject" if isinstance(result, Reject) else column
    return {column: "", "reject": ""} | {cell: result.model_dump_json()}


def _map_column(
    rows: list[StepRow], source: str, kind: type[R], target: str, work: Callable[[list[R]], Sequence[Record]]
) -> list[StepRow]:
    """Return the rows with `work` applied to the records of one column. Rejects pass through."""
    results = iter(work([kind.model_validate_json(row[source]) for row in rows if row[source]]))
    return [row | (_to_columns(target, next(results)) if row[source] else {target: ""}) for row in rows]
