"""Run the loop as Slurm jobs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from toolhone.api.outputs import check_outside

if TYPE_CHECKING:
    from loops.executors.slurm.status import StepStatus
    from loops.executors.slurm.submission import Submission


def submit_jobs(
    config: str | Path,
    out: str | Path,
    site: str | Path,
    overrides: Sequence[str] = (),
    *,
    dry_run: bool = False,
) -> "Submission":
    """Submit the run's jobs that are neither done nor queued.

    `site` is a profile's file, or a shipped profile's name.
    """
    from loops.executors.slurm.site import load_site
    from loops.executors.slurm.submission import submit
    from loops.run.config_file import load_config
    from loops.run.folder import RunFolder

    settings = load_config(Path(config), overrides)
    check_outside(Path(out), settings.tools)
    return submit(settings, RunFolder(Path(out)), load_site(site), is_dry_run=dry_run)


def job_status(run: str | Path) -> list["StepStatus"]:
    """Return the state of each step in order, with the cause and the log of any failed job."""
    from loops.executors.slurm.status import step_statuses
    from loops.run.folder import RunFolder

    return list(step_statuses(RunFolder(Path(run))))


def cancel_jobs(run: str | Path) -> list[str]:
    """End the run's jobs, and return their ids. Submitting again resumes it."""
    from loops.executors.slurm.submission import cancel
    from loops.run.folder import RunFolder

    return cancel(RunFolder(Path(run)))
