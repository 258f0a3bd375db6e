"""examine: the student on the fixed validation and test sets. In the setup, before any training."""

from collections.abc import Iterator
from pathlib import Path

from loops.evaluation.metrics import compute_metrics, evaluate_model, validation_metrics
from loops.run.folder import SETUP
from loops.stages.grade import greedy_attempts
from loops.stages.stage import Output, Round, Shard, Stage
from loops.student.asking import REFUSED, cases_to_answer
from reward.grading.consent.model import release_consent_model
from reward.grading.meaning import release_entailment_model
from toolchat.records import GradedReply, Reject


def examine(shard: Shard) -> Iterator[Output]:
    round, config = shard.round, shard.round.config
    student, cases = round.student, list(round.setup.cases())
    assert student
    asked = cases_to_answer(student, cases, config.seed)
    if round.number == SETUP:  # It has answered these already, to give the held-out pairs real mistakes.
        attempts = greedy_attempts(round, cases)
    else:
        attempts = evaluate_model(student, asked, config.grading, config.judge, shard.journal("examine"))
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
    standing = validation_metrics([each for each in attempts if each.case.split == "validation"])
    facts = {
        "exam": exam.model_dump(),
        "validation": standing and standing.accuracy,
        "standing": standing and standing.model_dump(),
    }
    yield Output(len(results), results, facts)


def _inputs(round: Round) -> list[Path]:
    own = round["grade"].shards() if round.number == SETUP else [round.trained_student]
    return [*round.setup["verify"].shards(), *own]


STAGE = Stage(
    "examine",
    examine,
    _inputs,
    keys=("student", "grading", "judge", "seed"),
    asks=lambda config: [config.judge] if config.student and config.student.train else [],
)
