"""The bank and the student that the last round leaves to this one."""

from pathlib import Path

from loops.run.folder import SETUP
from loops.settings.student import StudentSettings
from loops.stages.stage import Round
from loops.student.experience.few_shot_index import FewShotIndex


def bank_files(round: Round) -> list[Path]:
    return [round.previous.bank] if round.previous and round.config.experience else []


def inherited_bank(round: Round) -> FewShotIndex | None:
    return next(map(FewShotIndex.load, bank_files(round)), None)


def student_files(round: Round) -> list[Path]:
    student = round.config.student
    return [round.previous.trained_student] if round.previous and student and student.train else []


def inherited_student(round: Round) -> StudentSettings | None:
    return (round.previous or round.at(SETUP)).student
