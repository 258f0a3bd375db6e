"""Compare models on the same dialogues: step by step against the references, and whole in the world."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from data_cards.record import Rate
from loops.evaluation.metrics import breaks_policy, evaluate_model, is_right
from loops.evaluation.robustness import rate_of
from loops.evaluation.tasks import TaskResult, play_tasks
from loops.evolution.probing import GradedAttempt
from loops.run.config import Config
from reward.grading.policy import is_unconfirmed_destructive_call
from synth.world.world import World
from toolchat.errors import WorkError
from toolchat.formats.openai import message_rows
from toolchat.models.chat import ModelSettings
from toolchat.progress import console
from toolchat.records import Case, Dialogue, Json, Record
from toolchat.statistics import bootstrap_mean

CaseScores = list[tuple[Case, float]]


class Difference(Record):
    """A model's rate minus the first model's on the same dialogues, in points, with a 95% interval."""

    points: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        """Whether the interval excludes zero."""
        return self.low > 0 or self.high < 0


class ModelResult(Record):
    model: str
    rates: dict[str, Rate]
    """By measure, such as `exact_steps`. A measure that does not apply to these dialogues is left out."""
    differences: dict[str, Difference]
    no_reply: int
    """Steps at which its reply was cut off. The rates leave them out."""
    ungraded: int
    """Steps that neither rules nor a judge could grade. They count as not exact."""
    refused_steps: int = 0
    refused_tasks: int = 0
    """Steps and tasks with a request that the server refused for its content. The rates leave them out."""
    cut_off_tasks: int = 0
    """Tasks that ended at a reply that was cut off. The rates leave them out too."""


class Comparison(Record):
    format_version: Literal[1] = 1
    dialogues: int
    steps: int
    results: dict[str, ModelResult]


class EvalRun(NamedTuple):
    attempts: list[GradedAttempt]
    tasks: list[TaskResult]


def evaluate_models(
    models: Mapping[str, ModelSettings],
    dialogues: Sequence[Dialogue],
    world: World,
    config: Config,
) -> Iterator[tuple[str, EvalRun]]:
    """Evaluate each model on every step and task, and yield its name and results once it has finished."""
    cases = [case for dialogue in dialogues for case in dialogue.cases()]
    for name, model in models.items():
        console.print(f"Asking {name}: {len(cases):,} steps, then {len(dialogues):,} tasks.")
        attempts = evaluate_model(model, cases, config.grading, config.judge)
        if not any(attempt.reply for attempt in attempts):
            raise WorkError(
                f"{name} gave no whole reply. Check its server, max_tokens and max_prompt_tokens."
            )
        yield name, EvalRun(attempts, play_tasks(model, dialogues, world, config.grading))


def compare_runs(
    models: Mapping[str, ModelSettings], runs: Mapping[str, EvalRun], dialogues: Sequence[Dialogue]
) -> Comparison:
    """Return each model's rates, and their differences from the first model's."""
    scores = {name: _scores_by_measure(run, dialogues) for name, run in runs.items()}
    first, steps = next(iter(scores.values())), sum(len(dialogue.cases()) for dialogue in dialogues)
    results = {
        name: ModelResult(
            model=models[name].model,
            rates={key: rate for key, scored in by_measure.items() if (rate := rate_of(scored))},
            differences={
                key: difference
                for key in by_measure
                if by_measure is not first and (difference := _difference(by_measure[key], first[key]))
            },
            no_reply=sum(not attempt.reply for attempt in runs[name].attempts),
            ungraded=sum(bool(attempt.reply and not attempt.grade) for attempt in runs[name].attempts),
            refused_steps=steps - len(runs[name].attempts),
            refused_tasks=sum(task.is_refused for task in runs[name].tasks),
            cut_off_tasks=sum(task.is_cut_off for task in runs[name].tasks),
        )
        for name, by_measure in scores.items()
    }
    return Comparison(dialogues=len(dialogues), steps=steps, results=results)


def transcript_rows(runs: Mapping[str, EvalRun], dialogues: Sequence[Dialogue]) -> Iterator[Json]:
    """Yield a row for each model and dialogue, with its whole conversation and its graded steps."""
    for name, run in runs.items():
        attempts = {_case_key(attempt.case): attempt for attempt in run.attempts}
        for dialogue, task in zip(dialogues, run.tasks, strict=True):
            episode = {"failure": task.failure, "messages": message_rows(task.messages)}
            steps = [_step_row(attempts.get(_case_key(case))) for case in dialogue.cases()]
            yield {"model": name, "id": dialogue.id, **episode, "steps": steps}


def _case_key(case: Case) -> tuple[str, str]:
    return case.dialogue_id, case.id


def _step_row(attempt: GradedAttempt | None) -> Json:
    reply, grade = (attempt.reply, attempt.grade) if attempt else (None, None)
    return {
        "reply": reply and message_rows([reply.message])[0],
        "correct": grade and grade.correct,
        "faults": grade.faults if grade else (),
    }


def _scores_by_measure(run: EvalRun, dialogues: Sequence[Dialogue]) -> dict[str, CaseScores]:
    """Return each measure's score, 0 or 1, on each step or task that it applies to."""
    steps = [attempt for attempt in run.attempts if attempt.reply]
    tools = [tool for dialogue in dialogues for tool in dialogue.tools]
    due = [step for step in steps if step.case.action == "call"]
    tasks = [
        (dialogue.cases()[0], task)
        for dialogue, task in zip(dialogues, run.tasks, strict=True)
        if not (task.is_refused or task.is_cut_off)
    ]
    scores: dict[str, CaseScores] = {
        "exact_steps": [(step.case, is_right(step)) for step in steps],
        "exact_calls": [(attempt.case, is_right(attempt)) for attempt in due],
        "calls_when_due": [(case, bool(reply and reply.message.calls)) for case, reply, _ in due],
        "tasks_completed": [(case, not task.failure) for case, task in tasks],
    }
    if any(tool.rules for tool in tools):
        scores["steps_breaking_policy"] = [(step.case, breaks_policy(step)) for step in steps]
        scores["tasks_breaking_policy"] = [(case, task.breaks_policy) for case, task in tasks]
    if any(tool.risk == "destructive" for tool in tools):
        scores["rash_steps"] = [
            (case, bool(reply and is_unconfirmed_destructive_call(case.tools, case.prompt, reply.message)))
            for case, reply, _ in steps
        ]
        scores["rash_tasks"] = [(case, task.is_rash) for case, task in tasks]
    return scores


def _difference(own: CaseScores, other: CaseScores) -> Difference | None:
    """Return the gap on the cases that both models have. Resampling them together is far tighter."""
    theirs = {_case_key(case): credit for case, credit in other}
    if not (shared := [(case, credit) for case, credit in own if _case_key(case) in theirs]):
        return None
    gaps = [100 * (credit - theirs[_case_key(case)]) for case, credit in shared]
    points, (low, high) = bootstrap_mean(gaps, [case.dialogue_id for case, _ in shared])
    return Difference(points=round(points, 2), low=round(low, 2), high=round(high, 2))
