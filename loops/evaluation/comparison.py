"""Compare models on the same work: whole tasks in the environment, and steps against references."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import comb
from typing import Literal, NamedTuple

from data_cards.record import Rate
from loops.evaluation.episodes import TaskResult, play_tasks
from loops.evaluation.frozen import play_dialogues
from loops.evaluation.measures import Difference, Mean, Score, differences, mean_of, rate_of_scores
from loops.evaluation.metrics import breaks_policy, evaluate_model, is_right
from loops.evolution.probing import GradedAttempt
from loops.run.config import Config
from reward.grading.policy import is_unconfirmed_destructive_call
from synth.environment.simulation import Simulation
from synth.task import Task
from toolchat.errors import WorkError
from toolchat.formats.dialogues.conversation import as_text
from toolchat.formats.openai import message_rows, tool_row
from toolchat.identity import content_id
from toolchat.models.chat import ModelSettings, estimate_tokens
from toolchat.models.spending import Usage
from toolchat.records import Dialogue, Json, Message, Record, Tool

PAGE = "comparison.html"


class Failure(Record):
    id: str
    trial: int
    failure: str
    """The first check that failed, and why."""
    transcript: str
    """Its place on the page, relative to the comparison's folder."""


class Breakdown(Record):
    """Of the tasks of one kind, or of those that are for one tool."""

    completed: Rate
    difference: Difference | None


class ModelResult(Record):
    model: str
    rates: dict[str, Rate]
    """By measure, such as `exact_steps`. A measure that does not apply here is left out."""
    means: dict[str, Mean] = {}
    """The `turns`, `tokens` and `cost` of a task."""
    differences: dict[str, Difference]
    by_kind: dict[str, Breakdown] = {}
    by_tool: dict[str, Breakdown] = {}
    failures: tuple[Failure, ...] = ()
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
    tasks: int = 0
    trials: int = 1
    estimates: dict[str, Usage] = {}
    """What each model would use if it did just as the solutions do."""
    results: dict[str, ModelResult]
    errors: dict[str, str] = {}
    """Why a model has no results, in its server's own words."""


class EvalRun(NamedTuple):
    attempts: list[GradedAttempt]
    tasks: list[TaskResult]


@dataclass(frozen=True)
class Workload:
    """What each model is given. With no `tasks`, the dialogues are played in their place."""

    simulation: Simulation
    dialogues: Sequence[Dialogue] = ()
    tasks: Sequence[Task] = ()
    trials: int = 1

    @property
    def steps(self) -> int:
        return sum(len(dialogue.turns) for dialogue in self.dialogues)

    def estimate(self) -> Usage:
        """Return what a model would use if it replied as the references and the solutions do."""
        steps = sum((_usage_of(dialogue.tools, dialogue.messages) for dialogue in self.dialogues), Usage())
        tasks = (_usage_of(task.tools, self.simulation.planned_messages(task)) for task in self.tasks)
        return steps + (sum(tasks, Usage()).times(self.trials) if self.tasks else steps)

    def run(self, model: ModelSettings, config: Config) -> EvalRun:
        cases = [case for dialogue in self.dialogues for case in dialogue.cases()]
        attempts = evaluate_model(model, cases, config.grading, config.judge) if cases else []
        if cases and not any(attempt.reply for attempt in attempts):
            raise _no_reply_error(model)
        if not self.tasks:
            return EvalRun(
                attempts, play_dialogues(model, self.dialogues, self.simulation.world, config.grading)
            )
        results = play_tasks(model, self.simulation, self.tasks, self.trials)
        if not any(result.is_whole for result in results):
            raise _no_reply_error(model, results[0].failure)
        return EvalRun(attempts, results)


def compare_runs(
    models: Mapping[str, ModelSettings], runs: Mapping[str, EvalRun], workload: Workload
) -> dict[str, ModelResult]:
    """Return each model's measures, and their differences from the first model's."""
    tools = [tool for dialogue in workload.dialogues for tool in dialogue.tools]
    tools += [tool for task in workload.tasks for tool in task.tools]
    shares = {name: _shares(run, tools, workload.trials) for name, run in runs.items()}
    amounts = {name: _amounts(run, has_a_price=bool(models[name].price)) for name, run in runs.items()}
    kinds = {name: _completed_by(run, "kind") for name, run in runs.items()}
    by_tool = {name: _completed_by(run, "tool") for name, run in runs.items()}

    def gaps(name: str, scores: Mapping[str, dict[str, list[Score]]], scale: int) -> dict[str, Difference]:
        first = next(iter(runs))
        return {} if name == first else differences(scores[name], scores[first], scale)

    def breakdown(name: str, scores: Mapping[str, dict[str, list[Score]]]) -> dict[str, Breakdown]:
        found = gaps(name, scores, 100)
        return {
            key: Breakdown(completed=rate_of_scores(scored), difference=found.get(key))
            for key, scored in sorted(scores[name].items())
        }

    return {
        name: ModelResult(
            model=models[name].model,
            rates={key: rate_of_scores(scored) for key, scored in shares[name].items() if scored},
            means={key: mean_of(scored) for key, scored in amounts[name].items() if scored},
            differences=gaps(name, shares, 100) | gaps(name, amounts, 1),
            by_kind=breakdown(name, kinds),
            by_tool=breakdown(name, by_tool),
            failures=tuple(
                Failure(
                    id=task.id,
                    trial=task.trial,
                    failure=task.failure,
                    transcript=f"{PAGE}#{_anchor(name, task)}",
                )
                for task in run.tasks
                if task.failure
            ),
            no_reply=sum(not attempt.reply for attempt in run.attempts),
            ungraded=sum(bool(attempt.reply and not attempt.grade) for attempt in run.attempts),
            refused_steps=workload.steps - len(run.attempts),
            refused_tasks=sum(task.end == "refused" for task in run.tasks),
            cut_off_tasks=sum(task.end == "cut_off" for task in run.tasks),
        )
        for name, run in runs.items()
    }


def transcript_rows(runs: Mapping[str, EvalRun], workload: Workload) -> Iterator[Json]:
    """Yield a row for each model and episode, with its conversation, its checks, and its dialogue's steps."""
    dialogues = {
        (dialogue.provenance.plan if workload.tasks else dialogue.id, 0): dialogue
        for dialogue in workload.dialogues
    }
    for name, run in runs.items():
        attempts = {(attempt.case.dialogue_id, attempt.case.id): attempt for attempt in run.attempts}
        for task in run.tasks:
            cases = dialogue.cases() if (dialogue := dialogues.get((task.id, task.trial))) else []
            yield {
                "model": name,
                **task.model_dump(
                    mode="json", include={"id", "trial", "kind", "failure", "end", "checks", "usage"}
                ),
                "anchor": _anchor(name, task),
                "messages": message_rows(task.messages),
                "steps": [_step_row(attempts.get((case.dialogue_id, case.id))) for case in cases],
            }


def _anchor(model: str, task: TaskResult) -> str:
    return f"episode-{content_id(model, task.id, task.trial)}"


def _no_reply_error(model: ModelSettings, reason: str | None = None) -> WorkError:
    return WorkError(
        f"{model.model} gave no whole reply{f' ({reason})' if reason else ''}. "
        "Check its server, max_tokens and max_prompt_tokens."
    )


def _usage_of(tools: Sequence[Tool], messages: Sequence[Message]) -> Usage:
    usage, read = Usage(), estimate_tokens(as_text(list(map(tool_row, tools))))
    for message in messages:
        length = estimate_tokens(message.content + "".join(call.model_dump_json() for call in message.calls))
        if message.role == "assistant":
            usage += Usage(requests=1, input_tokens=read, output_tokens=length)
        read += length
    return usage


def _step_row(attempt: GradedAttempt | None) -> Json:
    reply, grade = (attempt.reply, attempt.grade) if attempt else (None, None)
    return {
        "reply": reply and message_rows([reply.message])[0],
        "correct": grade and grade.correct,
        "faults": grade.faults if grade else (),
    }


def _shares(run: EvalRun, tools: Sequence[Tool], trials: int) -> dict[str, list[Score]]:
    """Return each measure's score, from 0 to 1, on each step or task that it applies to."""
    steps = [attempt for attempt in run.attempts if attempt.reply]
    due = [step for step in steps if step.case.action == "call"]
    tasks = [task for task in run.tasks if task.is_whole]
    scores = {
        "exact_steps": [_step_score(step, is_right(step)) for step in steps],
        "exact_calls": [_step_score(step, is_right(step)) for step in due],
        "calls_when_due": [_step_score(step, bool(step.reply and step.reply.message.calls)) for step in due],
        "tasks_completed": [_task_score(task, not task.failure) for task in tasks],
        **{f"pass^{k}": list(_all_of(k, tasks)) for k in range(2, trials + 1)},
    }
    if any(tool.rules for tool in tools):
        scores["steps_breaking_policy"] = [_step_score(step, breaks_policy(step)) for step in steps]
        scores["tasks_breaking_policy"] = [_task_score(task, task.breaks_policy) for task in tasks]
    if any(tool.risk == "destructive" for tool in tools):
        scores["rash_steps"] = [_step_score(step, _is_rash(step)) for step in steps]
        scores["rash_tasks"] = [_task_score(task, task.is_rash) for task in tasks]
    return scores


def _amounts(run: EvalRun, *, has_a_price: bool) -> dict[str, list[Score]]:
    tasks = [task for task in run.tasks if task.is_whole]
    return {
        "turns": [_task_score(task, task.turns) for task in tasks],
        "tokens": [_task_score(task, task.usage.tokens) for task in tasks],
        "cost": [_task_score(task, task.usage.cost) for task in tasks if has_a_price],
    }


def _completed_by(run: EvalRun, key: Literal["kind", "tool"]) -> dict[str, list[Score]]:
    scores: dict[str, list[Score]] = {}
    for task in (task for task in run.tasks if task.is_whole):
        for name in filter(None, task.tools if key == "tool" else [task.kind]):
            scores.setdefault(name, []).append(_task_score(task, not task.failure))
    return scores


def _all_of(k: int, tasks: Sequence[TaskResult]) -> Iterator[Score]:
    """Yield for each task the chance that k of its trials, drawn at random, all pass."""
    outcomes: dict[str, list[bool]] = {}
    for task in tasks:
        outcomes.setdefault(task.id, []).append(not task.failure)
    for task_id, passed in outcomes.items():
        if len(passed) >= k:
            yield Score(task_id, "", comb(sum(passed), k) / comb(len(passed), k))


def _is_rash(step: GradedAttempt) -> bool:
    case, reply, _ = step
    return bool(reply and is_unconfirmed_destructive_call(case.tools, case.prompt, reply.message))


def _step_score(step: GradedAttempt, value: float) -> Score:
    return Score(step.case.dialogue_id, step.case.id, value)


def _task_score(task: TaskResult, value: float) -> Score:
    return Score(task.id, str(task.trial), value)
