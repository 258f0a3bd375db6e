"""Where each step of a submitted run stands, from its folder and `squeue` alone."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from loops.executors.slurm import queue
from loops.executors.slurm.chain import read_job_record
from loops.executors.slurm.logs import failure_cause
from loops.executors.slurm.scripts import log_path
from loops.executors.slurm.steps import servers_of, steps_of
from loops.run.folder import RunFolder
from loops.run.saved_config import read_stored_config
from toolchat.records import Record

JobState = Literal["done", "running", "pending", "failed", "not queued"]


class JobFailure(Record):
    job: str
    cause: str
    log: Path | None
    """None if it never started."""


class StepStatus(Record):
    name: str
    state: JobState
    shards: int
    done: int
    running: int
    pending: int
    jobs: list[str]
    reason: str
    """Slurm's, for a job that is pending."""
    failures: list[JobFailure]


def step_statuses(folder: RunFolder) -> Iterator[StepStatus]:
    """Yield the state of each step and server of a submitted run, in order."""
    folder.read_summary()
    queue.check_slurm()
    # Before the markers, or a job that just ended would seem lost.
    live = queue.by_step(queue.live_tasks(folder))
    submitted, steps = read_job_record(folder).tasks, steps_of(read_stored_config(folder), folder)
    servers, is_due = servers_of(steps), True
    for step in steps:
        server = servers.get(step.name)
        if server and server.users[0] is step and server.name in submitted:
            is_needed = any(len(user.marked()) < len(user.shards) for user in server.users)
            marked = [] if is_needed or live[server.name] else [0]
            yield _step_status(
                folder, server.name, 1, marked, live[server.name], submitted[server.name], is_due
            )
        own = submitted.get(step.name, {})
        status = _step_status(
            folder, step.name, len(step.shards), step.marked(), live[step.name], own, is_due
        )
        is_due &= status.done >= status.shards and not status.running
        yield status


def _step_status(
    folder: RunFolder,
    name: str,
    shards: int,
    marked: Sequence[int],
    live: Sequence[queue.QueuedTask],
    submitted: Mapping[int, str],
    is_due: bool,
) -> StepStatus:
    """Return one step's state, from its markers and the queue.

    A job behind an unfinished step has not failed. Slurm has only taken it out of the queue.
    """
    pending = [task for task in live if task.is_pending]
    accounted = {*marked, *(task.shard for task in live)}
    lost = [job for shard, job in submitted.items() if shard < shards and shard not in accounted]
    failures = [_explain_failure(job, log_path(folder, name, job)) for job in lost if is_due]
    signs: dict[JobState, bool] = {
        "failed": bool(failures),
        "running": len(live) > len(pending),
        "pending": bool(pending),
        "done": len(marked) >= shards,
        "not queued": True,
    }
    return StepStatus(
        name=name,
        state=next(state for state, holds in signs.items() if holds),
        shards=shards,
        done=len(marked),
        running=len(live) - len(pending),
        pending=len(pending),
        jobs=list(dict.fromkeys(job.partition("_")[0] for job in submitted.values())),
        reason=pending[0].reason if pending else "",
        failures=failures,
    )


def _explain_failure(job: str, log: Path) -> JobFailure:
    if log.exists():
        return JobFailure(job=job, cause=failure_cause(log), log=log)
    cause = "It left no log: it was cancelled in the queue, or its node cannot write to the run folder."
    return JobFailure(job=job, cause=cause, log=None)
