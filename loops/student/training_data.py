"""What each method trains on: dialogues, pairs or cases as rows for TRL, within the budget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from jinja2 import TemplateError

from loops.settings.student import TrainSettings
from loops.student.rendering import Renderer
from toolchat.progress import track
from toolchat.records import Case, Dialogue, Json, Pair, Record, Reject


@dataclass(frozen=True)
class TrainingData:
    dialogues: Sequence[Dialogue]
    pairs: Sequence[Pair]

    @property
    def cases(self) -> list[Case]:
        return [case for dialogue in self.dialogues for case in dialogue.cases()]


class TrainingExample(Record):
    id: str
    """Of a dialogue, a pair or a case."""
    tokens: int


class _TrainerRow(NamedTuple):
    columns: Json
    length: int
    copies: int = 1
    """The sequences of about that length that the model reads for it."""


def _imitation(renderer: Renderer, dialogue: Dialogue, settings: TrainSettings) -> Iterator[_TrainerRow]:
    """Each turn renders all that came before it, so the last one is tried first, in case it cannot fit."""
    cases = dialogue.cases()
    rows = renderer.labelled(cases[-1:])
    if len(cases) > 1 and len(rows[0].input_ids) <= settings.max_length:
        rows = renderer.labelled(cases)
    return (_TrainerRow(row._asdict(), len(row.input_ids)) for row in rows)


def _preference(renderer: Renderer, pair: Pair, _: TrainSettings) -> Iterator[_TrainerRow]:
    prompt = renderer.prompt(pair.case)
    chosen, rejected = (renderer.completion(pair.case, each) for each in (pair.chosen, pair.rejected.message))
    length = max(len(renderer.tokens(prompt + side)) for side in (chosen, rejected))
    yield _TrainerRow({"prompt": prompt, "chosen": chosen, "rejected": rejected}, length, 2)


def _task(renderer: Renderer, case: Case, settings: TrainSettings) -> Iterator[_TrainerRow]:
    prompt = renderer.prompt(case)
    length = len(renderer.tokens(prompt + renderer.completion(case, case.reference)))
    yield _TrainerRow({"prompt": prompt, "case_id": case.id}, length, settings.generations)


_METHODS: dict[str, tuple[str, Callable[[Renderer, Any, TrainSettings], Iterator[_TrainerRow]]]] = {
    "sft": ("dialogues", _imitation),
    "dpo": ("pairs", _preference),
    "grpo": ("cases", _task),
}


def prepare_rows(
    material: TrainingData, renderer: Renderer, settings: TrainSettings, rng: Random
) -> tuple[list[Json], list[TrainingExample | Reject]]:
    """The rows, and what became of each item. Nothing is cut short: a reply would lose its end."""
    field, render = _METHODS[settings.method]
    items = getattr(material, field)
    rows: list[Json] = []
    results: list[TrainingExample | Reject] = []
    spent = 0
    for item in track(rng.sample(items, len(items)), "rendering"):
        if settings.token_budget and spent >= settings.token_budget:
            results.append(Reject(id=item.id, reason="over_token_budget"))
            continue
        try:
            own = list(render(renderer, item, settings))
        except TemplateError as error:
            results.append(Reject(id=item.id, reason="template_refused", detail=str(error)))
            continue
        if (longest := max(row.length for row in own)) > settings.max_length:
            results.append(Reject(id=item.id, reason="too_long", detail=f"it has {longest:,} tokens"))
            continue
        rows += [row.columns for row in own]
        results.append(
            lesson := TrainingExample(id=item.id, tokens=sum(row.length * row.copies for row in own))
        )
        spent += lesson.tokens
    return rows, results
