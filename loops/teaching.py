"""Train a student outside any run, and promote it if it is no worse than the current one."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from loops.evaluation.episodes import play_tasks, validation_of
from loops.evaluation.metrics import evaluate_model, validation_metrics
from loops.evaluation.models import as_trained
from loops.run.config import Config
from loops.run.edits import OutputWriter
from loops.student import rewards, training
from loops.student.promotion import ValidationMetrics
from loops.student.serving import MANIFEST
from loops.student.training_data import TrainingData
from retrieval.catalogue.policy import with_rules
from reward.grading.actions import turn_for_reference
from reward.grading.policy import breaches
from reward.preferences import Preference
from toolchat.errors import WorkError
from toolchat.models.chat import ModelSettings
from toolchat.progress import console
from toolchat.records import Case, Dialogue, Pair, Reject, Reply, Rule

METRICS_FILE = "metrics.json"


def train_and_promote(
    config: Config,
    data: TrainingData,
    validation: Sequence[Dialogue],
    reward_model: Path | None,
    out: Path,
    work: Path,
) -> training.StudentTrainingResult | None:
    """Train a student and move it to `out`, or raise if it is worse on validation than the current one."""
    student, candidate = config.student, work / "candidate"
    assert student and student.train
    rewarder = partial(rewards.load_rewarder, config.grading, reward_model, student.train.reward_model_weight)
    if not (result := training.train_student(student, data, rewarder, config.seed, candidate)):
        return None
    _write_metrics(result, work)
    cases = [case for dialogue in validation for case in dialogue.cases()]
    tasks = data.simulation.tasks_of("validation") if data.simulation else []

    def validate(model: ModelSettings) -> ValidationMetrics | None:
        if data.simulation and tasks:
            return validation_of(play_tasks(model, data.simulation, tasks))
        return validation_metrics(evaluate_model(model, cases, config.grading, config.judge))

    if cases or tasks:
        current = as_trained(out, student) if (out / MANIFEST).exists() else student
        old, new = map(validate, (current, as_trained(candidate, student)))
        if not (old and new):
            remedy = "Raise student.max_prompt_tokens."
            raise WorkError(f"No validation prompt got a reply, so {candidate} was not promoted. {remedy}")
        describe = _describe_tasks if tasks else _describe_steps
        report = f"On validation, the new student {describe(new)}, and {current.model} {describe(old)}."
        if tasks:
            passed = {"tasks_passed": (old.accuracy, new.accuracy)}
            result = result._replace(facts=result.facts.model_copy(update=passed))
            _write_metrics(result, work)
        if not new.is_no_worse_than(old):
            raise WorkError(f"{report} So it was not promoted, and is saved in {candidate}.")
        console.print(report)
    with OutputWriter(work).writing_folder(out) as folder:
        for file in candidate.iterdir():
            shutil.move(file, folder)
    candidate.rmdir()
    return result


def as_pair(preference: Preference, policy: Sequence[Rule]) -> Pair | Reject:
    """Return a user's preference row as a training pair, or a reject if its chosen reply is invalid."""
    tools, prompt = with_rules(preference.context.tools, policy), tuple(preference.context.prompt)
    if (chosen := preference.chosen).malformed:
        return Reject(id=preference.id, reason="bad_call", detail=f"`chosen`: {chosen.malformed[0].reason}")
    if broken := breaches(tools, prompt, chosen):
        return Reject(id=preference.id, reason="failed_policy", detail=broken[0].detail)
    turn = turn_for_reference(chosen, prompt, tools, None)
    case = Case(
        id=preference.id,
        dialogue_id=preference.group,
        split="train",
        tools=tools,
        prompt=prompt,
        reference=chosen,
        turn=turn,
    )
    rejected = Reply(
        id=preference.id, case_id=case.id, message=preference.rejected, source="logged", author=""
    )
    return Pair(
        id=preference.id,
        case=case,
        chosen=chosen,
        rejected=rejected,
        gap=preference.gap,
        faults=(preference.kind,),
    )


def _write_metrics(result: training.StudentTrainingResult, work: Path) -> None:
    OutputWriter(work).write_lines(work / METRICS_FILE, [result.facts.model_dump_json(indent=1)])


def _describe_tasks(metrics: ValidationMetrics) -> str:
    broken = f" and breaks the policy in {metrics.breaches:,}" if metrics.breaches else ""
    return f"passes {metrics.accuracy:.1%} of the tasks{broken}"


def _describe_steps(metrics: ValidationMetrics) -> str:
    """Return a student's validation results as a phrase, such as "gets 80.0% of the steps right"."""
    broken = f" and breaks the policy in {metrics.breaches:,} of {metrics.calls:,} calls"
    return f"gets {metrics.accuracy:.1%} of the steps right{broken if metrics.breaches else ''}"
