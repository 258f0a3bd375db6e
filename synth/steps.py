"""Synthesis as distilabel Steps. The loop drives them itself; they also run in a `Pipeline`.

Records cross between steps as JSON text, since distilabel's writer would pad dicts and turn 1 into 1.0.
Each row holds one record or one reject, and a reject passes through later steps untouched.
"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from retrieval.index import ToolIndex
from synth.planning import Planner, Steering
from synth.seeds.loans import Loans
from synth.settings import PlanSettings, VerifySettings, WriterSettings
from synth.verification import verify_drafts
from synth.writing import Draft, write_dialogues
from toolchat.records import Plan, Record, Reject, Split

# Importing distilabel installs a hook that prints local variables, keys among them, on any crash.
_excepthook = sys.excepthook
from distilabel.steps import GeneratorStep, GlobalStep, Step, StepInput  # noqa: E402
from distilabel.typing import GeneratorStepOutput, StepOutput  # noqa: E402

sys.excepthook = _excepthook

R = TypeVar("R", bound=Record)
Row = dict[str, Any]


class PlanDialogues(GeneratorStep):
    """Draws plans number `start` up to `stop` from a saved tool index."""

    index: str
    stop: int
    start: int = 0
    splits: dict[Split, list[str]] | None = None
    """By default, every tool is a training tool."""
    split: Split = "train"
    settings: PlanSettings = PlanSettings()
    steering: Steering = Steering()
    loans: Loans = Loans()
    seed: int = 0
    round: int = 1

    @property
    def outputs(self) -> list[str]:
        return ["plan", "reject"]

    def process(self, offset: int = 0) -> GeneratorStepOutput:
        index = ToolIndex.load(Path(self.index))
        splits = self.splits or {self.split: list(index.tools), "train": list(index.tools)}
        planner = Planner(index, splits, self.split, self.settings, self.steering, self.loans)
        size = self.batch_size or 1
        for first in range(self.start + offset, self.stop, size):
            numbers = range(first, min(first + size, self.stop))
            plans = [planner.plan(self.seed, self.round, number) for number in numbers]
            yield [_cells("plan", plan) for plan in plans], numbers.stop == self.stop


class WriteDialogues(Step):
    """Puts plans into words. With no `writer`, no model is used."""

    system_prompt: str = ""
    writer: WriterSettings | None = None
    loans: Loans = Loans()
    journal: str | None = None

    @property
    def inputs(self) -> list[str]:
        return ["plan"]

    @property
    def outputs(self) -> list[str]:
        return ["draft", "reject"]

    def process(self, inputs: StepInput) -> StepOutput:
        journal = Path(self.journal) if self.journal else None
        yield _convert(
            inputs,
            "plan",
            Plan,
            "draft",
            lambda plans: write_dialogues(plans, self.system_prompt, self.writer, journal, self.loans),
        )


class VerifyDialogues(GlobalStep):
    """Keeps the drafts whose words still carry their plan. It sees them all at once, to drop duplicates."""

    settings: VerifySettings = VerifySettings()
    reward_model: str | None = None
    known_wordings: tuple[str, ...] = ()

    @property
    def inputs(self) -> list[str]:
        return ["draft"]

    @property
    def outputs(self) -> list[str]:
        return ["dialogue", "reject"]

    def process(self, inputs: StepInput) -> StepOutput:
        from reward.model.scorer import RewardModel

        model = RewardModel.load(Path(self.reward_model)) if self.reward_model else None
        yield _convert(
            inputs,
            "draft",
            Draft,
            "dialogue",
            lambda drafts: verify_drafts(drafts, self.known_wordings, model, self.settings),
        )


def _cells(column: str, result: Record) -> Row:
    # An empty cell is "", not null, so that every batch has the same Arrow types.
    cell = "reject" if isinstance(result, Reject) else column
    return {column: "", "reject": ""} | {cell: result.model_dump_json()}


def _convert(
    rows: list[Row], source: str, kind: type[R], target: str, work: Callable[[list[R]], Sequence[Record]]
) -> list[Row]:
    results = iter(work([kind.model_validate_json(row[source]) for row in rows if row[source]]))
    return [row | (_cells(target, next(results)) if row[source] else {target: ""}) for row in rows]
