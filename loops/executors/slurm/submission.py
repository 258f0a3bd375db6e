"""Submit a run or a student's training, and cancel a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from loops import preflight
from loops.executors.serving import is_served
from loops.executors.slurm import programs, queue, snapshots
from loops.executors.slurm.chain import extend_chain
from loops.executors.slurm.environment import submit_environment
from loops.executors.slurm.scripts import check_loggable, write_scripts, write_teaching_script
from loops.executors.slurm.site import SiteProfile
from loops.executors.slurm.steps import servers_of, steps_of
from loops.lifecycle import open_run
from loops.run.config import Config
from loops.run.files import explaining_a_full_disk
from loops.run.folder import RunFolder
from loops.run.saved_config import is_saved, save_config
from loops.stages import STAGES
from loops.stages.index import save_snapshot
from retrieval.catalogue.reading import Catalogue
from toolchat.errors import InputError
from toolchat.secrets.placeholders import check_no_placeholder


@dataclass(frozen=True)
class Submission:
    scripts: list[Path]
    """Of the whole run, in order."""
    jobs: dict[str, str]
    """The id of each job that was added, by the name of its script."""


def submit(config: Config, folder: RunFolder, site: SiteProfile, *, is_dry_run: bool) -> Submission:
    """Write a run's batch scripts and, unless it is a dry run, queue jobs for the work that is left."""
    check_loggable(folder)
    folder.check_usable()
    preflight.check_unchanged(config, folder)
    catalogue = None if is_dry_run else _check_and_fetch_sources(config, folder, site)

    with explaining_a_full_disk(folder.root), folder.locked():
        is_live = queue.has_jobs(folder)
        if is_live and not is_dry_run and not is_saved(config, folder):
            remedy = f"Submit {folder.config}, or run `toolhone slurm cancel` first."
            raise InputError(folder.root, "its live jobs were submitted with other settings", remedy)
        if not (is_dry_run and (is_live or folder.marker_files())):
            config = open_run(config, folder)
        steps = steps_of(config, folder)
        servers = servers_of(steps) if site.serve else {}
        scripts = write_scripts(steps, servers, site)
        if catalogue and not is_live:
            save_snapshot(catalogue, steps[0].round)
        return Submission(scripts, {} if is_dry_run else extend_chain(steps, servers, site))


def cancel(folder: RunFolder) -> list[str]:
    """Cancel a run's jobs, wait until they have ended, and return their ids."""
    folder.read_summary()
    queue.check_slurm()
    jobs = sorted({task.job for task in queue.live_tasks(folder)}, key=int)
    queue.cancel(reversed(jobs))
    queue.settled_tasks(folder)
    return jobs


def _check_and_fetch_sources(config: Config, folder: RunFolder, site: SiteProfile) -> Catalogue | None:
    """Check the run and download its models and data, and return the catalogue if it is still needed.

    A mistake then shows now and not after hours in the queue, and the nodes need no network.
    """
    queue.check_slurm()
    served = [role for role in config.roles.values() if site.serve and is_served(role, config)]
    if served:
        programs.check_serve_command(site)
    programs.check_gpu_build(site, STAGES)
    catalogue = None if folder.has_copied_sources() else preflight.check_sources(config)
    preflight.check_models(config, served, run_here=False)
    check_no_placeholder(config.execution.live, "execution.live")
    preflight.check_live_tools(config, folder)
    check_no_placeholder([role.extra_body for role in served], "extra_body")
    snapshots.fetch_models(config, served)
    if site.serve and served:
        snapshots.fetch_served_model(served[0].model, site.serve)
    snapshots.fetch_datasets(config)
    return catalogue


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
        programs.check_gpu_build(site, ["teach"])
        snapshots.fetch_student(config.student.model, config)
    save_config(config, work)
    arguments = [*arguments, f"--out={out.resolve()}", f"--config={work.config.resolve()}"]
    script = write_teaching_script(arguments, config, work, site)
    if is_dry_run:
        return TeachingJob(script, None)
    job = queue.submit_held(script, [], submit_environment(config, site.resources("teach")))
    queue.release([job])
    return TeachingJob(script, job)
