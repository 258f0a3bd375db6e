"""Start a config, run it, ask how far it has come, and use its student."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError
from toolchat.formats.opened import tracking_inputs
from toolhone.api.inputs import open_run, read_input_rows, run_contents
from toolhone.api.outputs import check_output, check_outside, within_budget, write_rows
from toolhone.api.reward import RowCounts

if TYPE_CHECKING:
    from data_cards.record import Robustness, RunRecord
    from loops.preview import Preview
    from toolchat.records import Json


def init(folder: str | Path = ".", tools: Sequence[str | Path] = ()) -> Path:
    """Write a commented `toolhone.yaml`, and return its path. With no `tools`, it uses an example."""
    from toolhone.starter import write_starter

    return write_starter(Path(folder), [str(source) for source in tools])


def run(config: str | Path, out: str | Path, overrides: Sequence[str] = ()) -> "RunRecord":
    """Run or resume, and return what `summary.json` holds. Each override is `KEY=VALUE`, as for `--set`."""
    from loops.loop import run_loop
    from loops.run.config_file import load_config
    from loops.run.folder import RunFolder

    settings = load_config(Path(config), overrides)
    check_outside(Path(out), settings.tools)
    return run_loop(settings, RunFolder(Path(out)))


def preview(config: str | Path, overrides: Sequence[str] = (), count: int = 4) -> "Preview":
    """Write a few dialogues, and estimate what the whole run would cost. Nothing is saved."""
    from loops.preview import make_preview
    from loops.run.config_file import load_config

    return make_preview(load_config(Path(config), overrides), count)


def status(run: str | Path) -> "RunRecord":
    """Return what `summary.json` holds, for a run that is finished, stopped or under way."""
    from loops.run.folder import RunFolder

    return RunFolder(Path(run)).read_summary()


def robustness(run: str | Path) -> dict[str, "Robustness"]:
    """Return accuracy by perturbation, for the best reward model and the untrained and trained student."""
    from data_cards.estimates import robustness_by_model

    if not (reports := robustness_by_model(status(run))):
        raise InputError(run, "no model has been measured yet", "Let its first round finish.")
    return reports


@tracking_inputs()
def solve(run: str | Path, source: str | Path, out: str | Path, overrides: Sequence[str] = ()) -> RowCounts:
    """Write each row of `source` with the student's `reply`, in order, or with an `error`."""
    from loops.student.experience.rows import solve_rows, solver_of

    remedy = "Each row needs `tools` and `prompt`."
    limits = "It must fit in student.max_prompt_tokens, and its reply in student.max_tokens."
    check_output(Path(out), [source], trees=run_contents(run))
    rows = read_input_rows(Path(source), remedy)
    config, folder = open_run(run, overrides)
    solver, errors = solver_of(config, folder), []

    def noting_errors(solved: Iterator["Json"]) -> Iterator["Json"]:
        for row in solved:
            errors.append(None if row["reply"] else row["error"])
            yield row
        if all(errors):
            raise InputError(source, f"no row got a reply ({errors[0]})", f"{remedy} {limits}")

    with within_budget(solve_rows(solver, rows), config.budget, Path(out)) as solved:
        write_rows(Path(out), noting_errors(solved))
    return RowCounts(len(errors), errors.count(None))
