"""Models side by side on a frozen set: step by step against its references, and alone in the simulator."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from data_cards.record import Rate
from loops.evaluation.metrics import breaks_policy, evaluate_model, is_right
from loops.evaluation.robustness import rate_of
from loops.evaluation.tasks import TaskResult, play_tasks
from loops.evolution.probing import GradedAttempt
from loops.run.config import Config
from reward.grading.policy import is_unconfirmed_destructive_call
from toolchat.errors import WorkError
from toolchat.formats.openai import message_rows
from toolchat.models.chat import ModelSettings
from toolchat.progress import console
from toolchat.records import Case, Dialogue, Json, Record, Tool
from toolchat.statistics import bootstrap_mean

Credits = list[tuple[Case, float]]


class Difference(Record):
    """From the first model's rate on the same dialogues, with a 95% bootstrap interval."""

    points: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


class ModelResult(Record):
    model: str
    rates: dict[str, Rate]
    """By measure, such as `exact_steps`. A measure that does not apply to these dialogues is left out."""
    differences: dict[str, Difference]
    no_reply: int
    """Steps at which its reply was cut off."""
    ungraded: int
    """Steps that neither rules nor a judge could grade. Both kinds count as not exact."""
    refused_steps: int = 0
    refused_tasks: int = 0
    """Those with a request that was refused for its content. They are left out of its rates."""


class Comparison(Record):
    format_version: Literal[1] = 1
    dialogues: int
    steps: int
    results: dict[str, ModelResult]


class EvalRun(NamedTuple):
    attempts: list[GradedAttempt]
    outcomes: list[TaskResult]


def evaluate_models(
    models: Mapping[str, ModelSettings],
    dialogues: Sequence[Dialogue],
    catalogue: Sequence[Tool],
    config: Config,
) -> Iterator[tuple[str, EvalRun]]:
    """Yield each model's name and results, once it has finished."""
    cases = [case for dialogue in dialogues for case in dialogue.cases()]
    for name, model in models.items():
        console.print(f"Asking {name}: {len(cases):,} steps, then {len(dialogues):,} tasks.")
        attempts = evaluate_model(model, cases, config.grading, config.judge)
        if not any(each.reply for each in attempts):
            raise WorkError(
                f"{name} gave no whole reply. Check its server, max_tokens and max_prompt_tokens."
            )
        yield name, EvalRun(attempts, play_tasks(model, dialogues, catalogue, config.grading))


def compare_runs(
    models: Mapping[str, ModelSettings], sittings: Mapping[str, EvalRun], dialogues: Sequence[Dialogue]
) -> Comparison:
    credits = {name: _credits(sitting, dialogues) for name, sitting in sittings.items()}
    first, steps = next(iter(credits.values())), sum(len(dialogue.cases()) for dialogue in dialogues)
    results = {
        name: ModelResult(
            model=models[name].model,
            rates={key: rate for key, each in own.items() if (rate := rate_of(each))},
            differences={
                key: difference
                for key in own
                if own is not first and (difference := _difference(own[key], first[key]))
            },
            no_reply=sum(not each.reply for each in sittings[name].attempts),
            ungraded=sum(bool(each.reply and not each.grade) for each in sittings[name].attempts),
            refused_steps=steps - len(sittings[name].attempts),
            refused_tasks=sum(outcome.is_refused for outcome in sittings[name].outcomes),
        )
        for name, own in credits.items()
    }
    return Comparison(dialogues=len(dialogues), steps=steps, results=results)


def transcript_rows(sittings: Mapping[str, EvalRun], dialogues: Sequence[Dialogue]) -> Iterator[Json]:
    for name, sitting in sittings.items():
        attempts = {_key(attempt.case): attempt for attempt in sitting.attempts}
        for dialogue, outcome in zip(dialogues, sitting.outcomes, strict=True):
            failure = "a request was refused" if outcome.is_refused else outcome.failure
            played = {"failure": failure, "messages": message_rows(outcome.messages)}
            steps = [_step_row(attempts.get(_key(case))) for case in dialogue.cases()]
            yield {"model": name, "id": dialogue.id, **played, "steps": steps}


def _key(case: Case) -> tuple[str, str]:
    return case.dialogue_id, case.id


def _step_row(attempt: GradedAttempt | None) -> Json:
    reply, grade = (attempt.reply, attempt.grade) if attempt else (None, None)
    return {
        "reply": reply and message_rows([reply.message])[0],
        "correct": grade and grade.correct,
        "faults": grade.faults if grade else (),
    }


def _credits(sitting: EvalRun, dialogues: Sequence[Dialogue]) -> dict[str, Credits]:
    steps, tools = sitting.attempts, [tool for dialogue in dialogues for tool in dialogue.tools]
    due = [each for each in steps if each.case.action == "call"]
    tasks = [
        (dialogue.cases()[0], outcome)
        for dialogue, outcome in zip(dialogues, sitting.outcomes, strict=True)
        if not outcome.is_refused
    ]
    credits: dict[str, Credits] = {
        "exact_steps": [(each.case, is_right(each)) for each in steps],
        "exact_calls": [(each.case, is_right(each)) for each in due],
        "calls_when_due": [(case, bool(reply and reply.message.calls)) for case, reply, _ in due],
        "tasks_completed": [(case, not outcome.failure) for case, outcome in tasks],
    }
    if any(tool.rules for tool in tools):
        credits["steps_breaking_policy"] = [(each.case, breaks_policy(each)) for each in steps]
        credits["tasks_breaking_policy"] = [(case, outcome.breaks_policy) for case, outcome in tasks]
    if any(tool.risk == "destructive" for tool in tools):
        credits["rash_steps"] = [
            (case, bool(reply and is_unconfirmed_destructive_call(case.tools, case.prompt, reply.message)))
            for case, reply, _ in steps
        ]
        credits["rash_tasks"] = [(case, outcome.is_rash) for case, outcome in tasks]
    return credits


def _difference(own: Credits, other: Credits) -> Difference | None:
    """Return the gap on the cases that both models have. Resampling them together is far tighter."""
    theirs = {_key(case): credit for case, credit in other}
    if not (shared := [(case, credit) for case, credit in own if _key(case) in theirs]):
        return None
    gaps = [100 * (credit - theirs[_key(case)]) for case, credit in shared]
    points, (low, high) = bootstrap_mean(gaps, [case.dialogue_id for case, _ in shared])
    return Difference(points=round(points, 2), low=round(low, 2), high=round(high, 2))
