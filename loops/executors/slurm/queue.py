"""Slurm's own commands. A run's jobs are found by name, so no record can lose track of one."""

import os
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from loops.run.folder import RunFolder
from toolchat.errors import InputError, WorkError
from toolchat.identity import content_id

_ENDING_SECONDS = 180
_NOT_STARTED = (
    "PENDING",
    "CONFIGURING",
    "REQUEUED",
    "REQUEUE_FED",
    "REQUEUE_HOLD",
    "RESV_DEL_HOLD",
    "SPECIAL_EXIT",
)
_USER_DEFAULTS = ("account", "partition", "qos", "reservation")
_INHERITED = ("SLURM_CONF", "SLURM_JWT", "SLURM_CLUSTERS")


@dataclass(frozen=True)
class QueuedTask:
    """A job that is queued or running, or one task of an array."""

    id: str
    step: str
    state: str
    reason: str

    @property
    def job(self) -> str:
        """The job's id, which for a task of an array is that of the whole array."""
        return self.id.partition("_")[0]

    @property
    def shard(self) -> int:
        """The task's index in its array, or 0 for a plain job."""
        return int(self.id.partition("_")[2] or 0)

    @property
    def is_pending(self) -> bool:
        return self.state in _NOT_STARTED


def job_name(folder: RunFolder, step: str) -> str:
    """Return the Slurm job name of a step, which is unique to this run folder."""
    return f"toolhone-{content_id(str(folder.root.resolve()))[:8]}-{step}"


def live_tasks(folder: RunFolder) -> list[QueuedTask]:
    """Return the run's queued and running jobs. A machine without Slurm knows of none."""
    steps = {job_name(folder, script.stem): script.stem for script in folder.slurm.glob("*.sbatch")}
    if not (steps and shutil.which("squeue")):
        return []
    listed = _run_slurm_command(
        "squeue", "--noheader", "--all", "--array", f"--name={','.join(steps)}", "--format=%i|%j|%T|%r"
    )
    rows = (line.split("|", 3) for line in listed.splitlines() if "|" in line)
    return [QueuedTask(own_id, steps[name], state, reason) for own_id, name, state, reason in rows]


def settled_tasks(folder: RunFolder) -> list[QueuedTask]:
    """Return the run's live jobs, after waiting for those that are ending to leave or requeue."""
    deadline = time.monotonic() + _ENDING_SECONDS
    while True:
        tasks = live_tasks(folder)
        if not (ending := [task.id for task in tasks if task.state == "COMPLETING"]):
            return tasks
        if time.monotonic() > deadline:
            raise WorkError(f"Job {ending[0]} is still ending. Try again once squeue no longer lists it.")
        time.sleep(1)


def by_step(tasks: Iterable[QueuedTask]) -> defaultdict[str, list[QueuedTask]]:
    grouped: defaultdict[str, list[QueuedTask]] = defaultdict(list)
    for task in tasks:
        grouped[task.step].append(task)
    return grouped


def has_jobs(folder: RunFolder) -> bool:
    return folder.slurm_record.exists() and bool(live_tasks(folder))


def check_no_jobs(folder: RunFolder) -> None:
    if has_jobs(folder):
        remedy = "Wait for them, or run `toolhone slurm cancel` on it."
        raise InputError(folder.root, "Slurm jobs are working on this folder", remedy)


def check_slurm() -> None:
    if missing := [name for name in ("sbatch", "squeue", "scancel", "scontrol") if not shutil.which(name)]:
        raise InputError(missing[0], "there is no such command here", "Run this on a cluster's login node.")


def submit_held(script: Path, options: Sequence[str], variables: Mapping[str, str]) -> str:
    """Submit a script in the held state, and return the job's id.

    SBATCH_ variables would outrank the script, so they count only where the profile is silent.
    """
    text = script.read_text(encoding="utf-8")
    from_environment = {option: os.environ.get(f"SBATCH_{option.upper()}") for option in _USER_DEFAULTS}
    defaults = [
        f"--{key}={value}" for key, value in from_environment.items() if value and f"--{key}=" not in text
    ]
    try:
        output = _run_slurm_command(
            "sbatch", "--parsable", "--hold", *defaults, *options, str(script.resolve()), variables=variables
        )
    except WorkError as error:
        raise InputError(script, str(error), "Check the site profile, and the site's limits.") from error
    return output.splitlines()[-1].partition(";")[0]


def release(ids: Iterable[str]) -> None:
    """Let held jobs start."""
    if listed := ",".join(ids):
        _run_slurm_command("scontrol", "release", listed)


def cancel(ids: Iterable[str]) -> None:
    if listed := list(ids):
        _run_slurm_command("scancel", "--quiet", *listed)


def _run_slurm_command(*command: str, variables: Mapping[str, str] | None = None) -> str:
    """Run a Slurm command without the user's Slurm variables, and return its output."""
    # A user's filters would hide jobs, and the job that we may be running in would leak into the new ones.
    environment = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_INHERITED) or not name.startswith(("SLURM_", "SBATCH_", "SQUEUE_", "SCANCEL_"))
    } | dict(variables or {})
    result = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if result.returncode:
        raise WorkError(f"{command[0]} failed: {' '.join(result.stderr.split())}")
    return result.stdout
