"""Grade replies against references, pair them, and see where they go wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from toolchat.errors import InputError
from toolchat.formats.opened import tracking_inputs
from toolhone.api.inputs import rows_in, rules_in, settings_in, training_rows_in

if TYPE_CHECKING:
    from reward.grading.diagnosis import Diagnosis
    from reward.grading.reports import Graded, UnusableRow
    from reward.grading.settings import GradingSettings, JudgeSettings
    from reward.pairs.settings import PairSettings
    from toolchat.formats.rows import Row
    from toolchat.models.spending import Budget
    from toolchat.records import Note, Rule

T = TypeVar("T")

_ROW_SHAPE = "Each row needs `tools`, `prompt`, `reference` and `reply`."


@dataclass(frozen=True)
class Pairing:
    read: int
    written: int
    reasons: dict[str, int]
    """Why the other rows are no pair's rejected side."""
    win_rates: Mapping[Any, float | None]
    """How often the side that makes a `call` wins, and the side of greater `length`."""
    rejects: Path | None


@dataclass(frozen=True)
class _Sections:
    grading: "GradingSettings"
    judge: "JudgeSettings | None"
    pairs: "PairSettings"
    seed: int = 0
    policy: "Sequence[Rule]" = ()
    budget: "Budget | None" = None


@tracking_inputs()
def grade(
    source: str | Path,
    out: str | Path,
    *,
    config: str | Path | None = None,
    overrides: Sequence[str] = (),
    checks: bool = False,
) -> "Diagnosis":
    """Write one row for each row of `source`, in order. `checks` adds those that need no reference."""
    from pydantic_core import to_json

    from reward.grading.diagnosis import DiagnosisCounter
    from reward.grading.reports import checked_rows, report_row
    from toolhone.api.outputs import check_output, write_json_lines

    check_output(Path(out), [source, config])
    sections = _sections(config, overrides)
    tally = DiagnosisCounter()

    def lines(reports: Iterator[dict[str, Any]]) -> Iterator[str]:
        for report in reports:
            tally.add(report)
            yield to_json(report, inf_nan_mode="null").decode()

    results = _graded(rows_in(Path(source), _ROW_SHAPE), sections)
    reports = checked_rows(results, sections.judge, sections.policy) if checks else map(report_row, results)
    with _paid_for(reports, sections, Path(out)) as paid:
        write_json_lines(Path(out), lines(paid))
    return tally.diagnosis()


def grade_reply(row: Mapping[str, Any], *, checks: bool = False) -> dict[str, Any]:
    """What `grade` writes for this one row, with the default settings."""
    from pydantic_core import to_jsonable_python

    from reward.grading.reports import checked_rows, grade_rows, report_row
    from reward.grading.rules import DEFAULTS
    from toolchat.formats.rows import Row

    results = grade_rows([Row("the row", to_jsonable_python(row))], DEFAULTS, None)
    [report] = checked_rows(results, None) if checks else map(report_row, results)
    return dict(to_jsonable_python(report))


@tracking_inputs()
def pairs(
    source: str | Path, out: str | Path, *, config: str | Path | None = None, overrides: Sequence[str] = ()
) -> Pairing:
    """Write preference pairs to `out`, and beside it the reason for each row that gave none."""
    from reward.pairs.logs import group_by_case
    from reward.pairs.selection import build_pairs
    from reward.pairs.shortcuts import count_cue_directions, win_rates
    from toolchat.formats.openai import logged_pair_row
    from toolchat.records import Pair, Reject
    from toolhone.api.outputs import check_output, rejects_beside, write_rejects, write_rows

    out = Path(out)
    beside = rejects_beside(out)
    for path in filter(None, [out, beside]):
        check_output(path, [source, config])
    sections = _sections(config, overrides)
    with _paid_for(_graded(training_rows_in(Path(source), _ROW_SHAPE), sections), sections, out) as graded:
        contests, rejects = group_by_case(graded, sections.grading)
        if not contests and all(reject.reason == "unusable" for reject in rejects):
            raise InputError(source, f"no row can be used ({rejects[0].detail})", _ROW_SHAPE)
        results = list(build_pairs(lambda: contests, sections.pairs, sections.seed))
        kept = [each for each in results if isinstance(each, Pair)]
        rejects += [each for each in results if isinstance(each, Reject)]
        sources = {contest.case.id: contest.source for contest in contests}
        write_rows(out, (logged_pair_row(pair, sources[pair.case.id]) for pair in kept))
        if beside:
            write_rejects(beside, rejects)
    reasons = Counter(reject.reason for reject in rejects)
    return Pairing(
        len(kept) + len(rejects),
        len(kept),
        dict(reasons.most_common()),
        win_rates(count_cue_directions(kept)),
        beside,
    )


def diagnose(source: str | Path) -> "Diagnosis":
    """For a file that `grade` wrote, or for the students' replies in a run folder."""
    from reward.grading import diagnosis
    from toolchat.records import Note

    if Path(source).is_dir():
        from loops.run.folder import RunFolder
        from loops.stages.grade import student_reports

        return diagnosis.diagnose(student_reports(RunFolder(Path(source))))

    def reports() -> Iterator[dict[str, Any]]:
        for row in rows_in(Path(source), "Name a file that `toolhone grade` wrote."):
            if isinstance(row, Note) or not diagnosis.is_report(row.value):
                cause = row.cause if isinstance(row, Note) else "this is not a graded row"
                raise InputError(row.place, cause, "Name a file that `toolhone grade` wrote.")
            yield row.value

    return diagnosis.diagnose(reports())


def _sections(config: str | Path | None, overrides: Sequence[str]) -> _Sections:
    from reward.grading.rules import DEFAULTS
    from reward.pairs.settings import PairSettings

    if config is None and not overrides:
        return _Sections(DEFAULTS, None, PairSettings())
    from loops.preflight import check_grading

    loaded = settings_in(config, overrides)
    check_grading(loaded)
    return _Sections(loaded.grading, loaded.judge, loaded.pairs, loaded.seed, rules_in(loaded), loaded.budget)


def _graded(rows: Iterator["Row | Note"], sections: _Sections) -> Iterator["Graded | UnusableRow"]:
    from reward.grading.reports import grade_rows
    from toolchat.progress import track

    return grade_rows(track(rows, "grading"), sections.grading, sections.judge, sections.policy)


def _paid_for(results: Iterator[T], sections: _Sections, out: Path) -> AbstractContextManager[Iterator[T]]:
    if not (sections.judge and sections.budget):
        return nullcontext(results)
    from toolhone.api.spending import within_budget

    return within_budget(results, sections.budget, out)
