"""examine: the student on the fixed validation and test sets. In the setup, before any training."""

from collections.abc import Iterator

from data_cards.record import StudentTestMetrics
from loops.evaluation.episodes import TaskResult, play_tasks, validation_of
from loops.evaluation.measures import Score, rate_of_scores
from loops.evaluation.metrics import compute_metrics, evaluate_model, validation_metrics
from loops.evolution.stopping import Curve
from loops.run.round import Round
from loops.run.tables import DIALOGUES, EXAM_REPLIES, GRADED_REPLIES, STUDENT_MODEL, TASKS
from loops.settings.student import StudentSettings
from loops.stages.grade import greedy_attempts
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics, the_setup
from loops.stages.world import simulation_of
from loops.student.asking import REFUSED, cases_to_answer
from loops.student.promotion import ValidationMetrics, promoted_round
from reward.grading.consent.model import release_consent_model
from reward.grading.meaning import release_entailment_model
from toolchat.identity import seeded
from toolchat.records import GradedReply, Reject, Split


class ExamineMetrics(StageMetrics):
    exam: StudentTestMetrics
    validation: ValidationMetrics | None
    """None if no validation case was answered."""

    NOT_IN_SUMMARY = {"validation"}


def examine(shard: Shard) -> Iterator[Batch[GradedReply, ExamineMetrics]]:
    """Grade the student's greedy replies to the held-out cases."""
    round, config = shard.round, shard.round.config
    student, cases = round.student, list(round.setup.cases())
    assert student
    asked = cases_to_answer(student, cases, config.seed)
    if round.is_setup:  # It has answered these already, to give the held-out pairs real mistakes.
        attempts = greedy_attempts(round, cases)
    else:
        attempts = evaluate_model(student, asked, config.grading, config.judge, shard.response_cache)
        release_entailment_model()
        release_consent_model()
    results = [
        GradedReply(reply=reply, grade=grade)
        if reply and grade
        else Reject(id=case.id, reason="ungraded" if reply else "no_whole_reply")
        for case, reply, grade in attempts
    ]
    attempted = {attempt.case.id for attempt in attempts}
    results += [Reject(id=case.id, reason=REFUSED) for case in asked if case.id not in attempted]
    exam = compute_metrics(attempts, round.setup.dialogues())
    validation = validation_metrics([attempt for attempt in attempts if attempt.case.split == "validation"])
    if config.trains_on_episodes or (config.trains_student and config.probes_with_episodes):
        played = _play_held_out_tasks(shard, student)
        tested = [Score(task.id, "", not task.failure) for task in played.get("test", []) if task.is_whole]
        exam = exam.model_copy(update={"tasks": rate_of_scores(tested) if tested else None})
        validation = validation_of(played.get("validation", [])) or validation
    yield Batch(len(results), results, ExamineMetrics(exam=exam, validation=validation))


def _play_held_out_tasks(shard: Shard, student: StudentSettings) -> dict[Split, list[TaskResult]]:
    """Play the test tasks, and the validation tasks if those decide promotion."""
    round = shard.round
    splits: list[Split] = ["validation", "test"] if round.config.trains_on_episodes else ["test"]
    drawn = (
        task
        for task in round.setup[TASKS]
        if seeded(round.config.seed, "asked", task.id).random() < student.share_of(task.split)
    )
    simulation = simulation_of(round, drawn)
    return {
        split: play_tasks(student, simulation, simulation.tasks_of(split), cache=shard.response_cache)
        for split in splits
        if simulation.tasks_of(split)
    }


def student_curve(last: Round) -> Curve:
    """Return the student's validation accuracy in each round up to `last`."""
    by_round = STAGE.metrics_by_round(last)
    return {number: found.validation.accuracy for number, found in by_round.items() if found.validation}


def best_student_round(last: Round) -> int | None:
    """Return the last round whose student was promoted, or None if the untrained one is best."""
    by_round = STAGE.metrics_by_round(last)
    return promoted_round({number: found.validation for number, found in by_round.items()}) or None


STAGE = Stage(
    examine,
    EXAM_REPLIES,
    ExamineMetrics,
    inputs=[
        Input(DIALOGUES, the_setup),
        Input(GRADED_REPLIES, lambda round: [round] if round.is_setup else []),
        Input(STUDENT_MODEL),
        Input(TASKS, lambda round: [round.setup] if round.config.trains_on_episodes else []),
    ],
    keys=("student", "grading", "judge", "seed"),
    is_wanted=lambda round: (
        round.config.student is not None if round.is_setup else round.config.trains_student
    ),
    models=lambda config: [config.judge] if config.trains_student else [],
)
