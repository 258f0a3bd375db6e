"""Turn dialogues, pairs, cases or episodes into rows for TRL's SFT, DPO or GRPO, within the token budget."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any, NamedTuple

from jinja2 import TemplateError

from loops.settings.student import TrainSettings
from loops.student.episode_tokens import EpisodeTokens
from loops.student.labels import IGNORED, tokenize_dialogue
from loops.student.sampling import SampledEpisode
from synth.environment.simulation import Simulation
from synth.task import Task
from toolchat.models.chat_template import ChatTemplate
from toolchat.progress import track
from toolchat.records import Case, Dialogue, Json, Pair, Record, Reject


@dataclass(frozen=True)
class TrainingData:
    dialogues: Sequence[Dialogue] = ()
    pairs: Sequence[Pair] = ()
    simulation: Simulation | None = None
    """For a student that learns from its own episodes, on the training tasks."""
    ranks: Mapping[str, int] = field(default_factory=dict)
    """By dialogue, its place in the queue for the token budget. With none, the queue is in random order."""

    @property
    def cases(self) -> list[Case]:
        return [case for dialogue in self.dialogues for case in dialogue.cases()]


class TrainingExample(Record):
    id: str
    """Of a dialogue, a pair, a case, a task or an episode."""
    tokens: int


class _TrainerRow(NamedTuple):
    columns: Json
    length: int
    copies: int = 1
    """How many sequences of about that length the model processes for this row."""


def _sft_rows(template: ChatTemplate, dialogue: Dialogue, settings: TrainSettings) -> Iterator[_TrainerRow]:
    """Return a dialogue's tokenized rows for SFT.

    Each turn renders all that came before it, so the last is rendered first, to fail fast if it is too long.
    """
    cases = dialogue.cases()
    rows = tokenize_dialogue(template, cases[-1:])
    if len(cases) > 1 and len(rows[0].input_ids) <= settings.max_length:
        rows = tokenize_dialogue(template, cases)
    return (_TrainerRow(row._asdict(), len(row.input_ids)) for row in rows)


def _dpo_rows(template: ChatTemplate, pair: Pair, _: TrainSettings) -> Iterator[_TrainerRow]:
    sides = [pair.chosen, pair.rejected.message]
    prompt, [chosen, rejected] = template.tokenize(pair.case.prompt, pair.case.tools, sides)
    if chosen == rejected:
        raise TemplateError("it writes both replies alike")
    columns = {"prompt_ids": prompt, "chosen_ids": chosen, "rejected_ids": rejected}
    yield _TrainerRow(columns, len(prompt) + max(len(chosen), len(rejected)), 2)


def _grpo_rows(template: ChatTemplate, case: Case, settings: TrainSettings) -> Iterator[_TrainerRow]:
    """Yield a case as one prompt row. Its length is estimated with the reference as the reply."""
    prompt = template.prompt(case.prompt, case.tools)
    length = len(template.token_ids(prompt + template.completion(case.prompt, case.tools, case.reference)))
    yield _TrainerRow({"prompt": prompt, "case_id": case.id}, length, settings.generations)


def _episode_rows(template: ChatTemplate, episode: SampledEpisode, _: TrainSettings) -> Iterator[_TrainerRow]:
    """Yield an episode for SFT or, with one that failed, the two for DPO."""
    passed = EpisodeTokens.of(template, episode.passed, episode.tools)
    if not episode.failed:
        labels = [
            token if is_own else IGNORED for token, is_own in zip(passed.completion, passed.mask, strict=True)
        ]
        columns = {
            "input_ids": passed.prompt + passed.completion,
            "labels": [IGNORED] * len(passed.prompt) + labels,
        }
        yield _TrainerRow(columns, len(passed))
        return
    failed = EpisodeTokens.of(template, episode.failed, episode.tools)
    columns = {
        "prompt_ids": passed.prompt,
        "chosen_ids": passed.completion,
        "rejected_ids": failed.completion,
    }
    yield _TrainerRow(
        columns | {"chosen_mask": passed.mask, "rejected_mask": failed.mask}, max(len(passed), len(failed)), 2
    )


def _task_rows(
    simulation: Simulation, template: ChatTemplate, task: Task, settings: TrainSettings
) -> Iterator[_TrainerRow]:
    """Yield a task for GRPO's rollouts. Its length is estimated from its solution."""
    length = len(EpisodeTokens.of(template, simulation.planned_messages(task), task.tools))
    yield _TrainerRow({"prompt": task.id}, length, settings.generations)


_Render = Callable[[ChatTemplate, Any, TrainSettings], Iterator[_TrainerRow]]
_METHODS: dict[str, tuple[str, _Render]] = {
    "sft": ("dialogues", _sft_rows),
    "dpo": ("pairs", _dpo_rows),
    "grpo": ("cases", _grpo_rows),
}


def tasks_to_play(simulation: Simulation, settings: TrainSettings, rng: Random) -> list[Task]:
    tasks = simulation.tasks_of("train")
    return rng.sample(tasks, min(len(tasks), settings.tasks or len(tasks)))


def _dialogue_of(item: Any) -> str:
    """Return the id of the dialogue that a pair or a case is from, or else an item's own."""
    case = item.case if isinstance(item, Pair) else item
    return str(case.dialogue_id if isinstance(case, Case) else item.id)


def prepare_rows(
    data: TrainingData,
    template: ChatTemplate,
    settings: TrainSettings,
    rng: Random,
    sampled: Sequence[SampledEpisode] = (),
) -> tuple[list[Json], list[TrainingExample | Reject]]:
    """Return the trainer's rows, and for each item its token count or a reject.

    An item that is too long is rejected, never truncated, since a reply would lose its end.
    """
    attribute, render = _METHODS[settings.method]
    items: Sequence[Any] = getattr(data, attribute)
    if data.simulation and settings.method == "grpo":
        items, render = tasks_to_play(data.simulation, settings, rng), partial(_task_rows, data.simulation)
    elif data.simulation:
        items, render = sampled, _episode_rows
    rows: list[Json] = []
    results: list[TrainingExample | Reject] = []
    spent = 0
    queue = sorted(rng.sample(items, len(items)), key=lambda item: data.ranks.get(_dialogue_of(item), 0))
    for item in track(queue, "rendering"):
        if settings.token_budget and spent >= settings.token_budget:
            results.append(Reject(id=item.id, reason="over_token_budget"))
            continue
        try:
            item_rows = list(render(template, item, settings))
        except TemplateError as error:
            results.append(Reject(id=item.id, reason="template_refused", detail=str(error)))
            continue
        if (longest := max(row.length for row in item_rows)) > settings.max_length:
            results.append(Reject(id=item.id, reason="too_long", detail=f"it has {longest:,} tokens"))
            continue
        rows += [row.columns for row in item_rows]
        tokens = sum(row.length * row.copies for row in item_rows)
        results.append(TrainingExample(id=item.id, tokens=tokens))
        spent += tokens
    return rows, results
