"""A student's training as one job, outside any run."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from loops.executors.slurm import queue, snapshots
from loops.executors.slurm.environment import submit_environment
from loops.executors.slurm.scripts import check_loggable, write_teaching_script
from loops.executors.slurm.site import SiteProfile
from loops.run.config import Config
from loops.run.folder import RunFolder
from loops.run.saved_config import save_config
from toolchat.errors import InputError


class TeachingJob(NamedTuple):
    script: Path
    id: str | None
    """None in a dry run."""


def submit_teaching(
    config: Config,
    arguments: Sequence[str],
    out: Path,
    work: RunFolder,
    site: SiteProfile,
    *,
    is_dry_run: bool,
) -> TeachingJob:
    """Write the script that trains a student, and submit it unless it is a dry run.

    The job reads the settings as they are now, from a copy in `work`.
    """
    assert config.student
    check_loggable(work)
    if live := queue.live_tasks(work):
        raise InputError(out, f"job {live[0].job} is training this student", "Wait for it, or scancel it.")
    if not is_dry_run:
        queue.check_slurm()
        snapshots.fetch_student(config.student.model, config)
    save_config(config, work)
    arguments = [*arguments, f"--out={out.resolve()}", f"--config={work.config.resolve()}"]
    script = write_teaching_script(arguments, config, work, site)
    if is_dry_run:
        return TeachingJob(script, None)
    job = queue.submit_held(script, [], submit_environment(config, site.resources("teach")))
    queue.release([job])
    return TeachingJob(script, job)
