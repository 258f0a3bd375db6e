"""Grade replies against references, pair them, and see where they go wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolchat.errors import InputError
from toolchat.formats.opened import tracking_inputs
from toolchat.progress import track
from toolhone.api.inputs import load_command_config, policy_rules, read_input_rows, read_training_rows
from toolhone.api.outputs import (
    check_output,
    rejects_path,
    within_budget,
    write_json_lines,
    write_rejects,
    write_rows,
)

if TYPE_CHECKING:
    from reward.grading.diagnosis import Diagnosis
    from reward.grading.reports import GradedRow, UnusableRow
    from reward.grading.settings import GradingSettings, JudgeSettings
    from reward.pairs.settings import PairSettings
    from toolchat.formats.rows import Row
    from toolchat.models.spending import Budget
    from toolchat.records import Note, Rule

_ROW_SHAPE = "Each row needs `tools`, `prompt`, `reference` and `reply`."


@dataclass(frozen=True)
class Pairing:
    read: int
    written: int
    reasons: dict[str, int]
    """The rows that became no pair's rejected reply, counted by reason."""
    win_rates: Mapping[Any, float | None]
    """How often the chosen side is the one that makes a `call`, and the one of greater `length`."""
    rejects: Path | None


@dataclass(frozen=True)
class _GradingConfig:
    """The parts of a config that `grade` and `pairs` use."""

    grading: "GradingSettings"
    judge: "JudgeSettings | None"
    pairs: "PairSettings"
    seed: int = 0
    policy: "Sequence[Rule]" = ()
    judge_budget: "Budget | None" = None


@tracking_inputs()
def grade(
    source: str | Path,
    out: str | Path,
    *,
    config: str | Path | None = None,
    overrides: Sequence[str] = (),
    checks: bool = False,
) -> "Diagnosis":
    """Grade each reply of `source` against its reference, and write a row for each, in order.

    `checks` adds the checks that need no reference.
    """
    from pydantic_core import to_json

    from reward.grading.diagnosis import DiagnosisCounter
    from reward.grading.reports import checked_rows, report_row

    check_output(Path(out), [source, config])
    settings = _load_grading_config(config, overrides)
    tally = DiagnosisCounter()

    def lines(reports: Iterator[dict[str, Any]]) -> Iterator[str]:
        for report in reports:
            tally.add(report)
            yield to_json(report, inf_nan_mode="null").decode()

    results = _grade_rows(read_input_rows(Path(source), _ROW_SHAPE), settings)
    reports = checked_rows(results, settings.judge, settings.policy) if checks else map(report_row, results)
    with within_budget(reports, settings.judge_budget, Path(out)) as affordable:
        write_json_lines(Path(out), lines(affordable))
    return tally.diagnosis()


def grade_reply(row: Mapping[str, Any], *, checks: bool = False) -> dict[str, Any]:
    """Grade one row with the default settings, and return what `grade` would write for it."""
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
    """Write preference pairs to `out`. A file beside it says why each other row gave none."""
    from reward.pairs.logs import group_by_case
    from reward.pairs.selection import build_pairs
    from reward.pairs.shortcuts import count_cue_directions, win_rates
    from toolchat.formats.openai import logged_pair_row
    from toolchat.records import Pair, Reject

    out = Path(out)
    rejects_file = rejects_path(out)
    for path in filter(None, [out, rejects_file]):
        check_output(path, [source, config])
    settings = _load_grading_config(config, overrides)
    graded = _grade_rows(read_training_rows(Path(source), _ROW_SHAPE), settings)
    with within_budget(graded, settings.judge_budget, out) as affordable:
        cases, rejects = group_by_case(affordable, settings.grading)
        if not cases and all(reject.reason == "unusable" for reject in rejects):
            raise InputError(source, f"no row can be used ({rejects[0].detail})", _ROW_SHAPE)
        results = list(build_pairs(lambda: cases, settings.pairs, settings.seed))
        kept = [result for result in results if isinstance(result, Pair)]
        rejects += [result for result in results if isinstance(result, Reject)]
        sources = {graded_case.case.id: graded_case.source for graded_case in cases}
        write_rows(out, (logged_pair_row(pair, sources[pair.case.id]) for pair in kept))
        if rejects_file:
            write_rejects(rejects_file, rejects)
    reasons = Counter(reject.reason for reject in rejects)
    return Pairing(
        len(kept) + len(rejects),
        len(kept),
        dict(reasons.most_common()),
        win_rates(count_cue_directions(kept)),
        rejects_file,
    )


def diagnose(source: str | Path) -> "Diagnosis":
    """Count faults and actions in a file that `grade` wrote, or in a run's student replies."""
    from reward.grading import diagnosis
    from toolchat.records import Note

    if Path(source).is_dir():
        from loops.run.folder import RunFolder
        from loops.stages.grade import student_reports

        return diagnosis.diagnose(student_reports(RunFolder(Path(source))))

    def reports() -> Iterator[dict[str, Any]]:
        for row in read_input_rows(Path(source), "Name a file that `toolhone grade` wrote."):
            if isinstance(row, Note) or not diagnosis.is_report(row.value):
                cause = row.cause if isinstance(row, Note) else "this is not a graded row"
                raise InputError(row.place, cause, "Name a file that `toolhone grade` wrote.")
            yield row.value

    return diagnosis.diagnose(reports())


def _load_grading_config(config: str | Path | None, overrides: Sequence[str]) -> _GradingConfig:
    """Load and check the settings for grading. The defaults skip the slow import of the whole config."""
    from reward.grading.rules import DEFAULTS
    from reward.pairs.settings import PairSettings

    if config is None and not overrides:
        return _GradingConfig(DEFAULTS, None, PairSettings())
    from loops.preflight import check_grading

    loaded = load_command_config(config, overrides)
    check_grading(loaded)
    policy, budget = policy_rules(loaded), loaded.budget if loaded.judge else None
    return _GradingConfig(loaded.grading, loaded.judge, loaded.pairs, loaded.seed, policy, budget)


def _grade_rows(
    rows: Iterator["Row | Note"], settings: _GradingConfig
) -> Iterator["GradedRow | UnusableRow"]:
    from reward.grading.reports import grade_rows

    return grade_rows(track(rows, "grading"), settings.grading, settings.judge, settings.policy)
