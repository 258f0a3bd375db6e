"""Bring the queue in line with the work that is left: add what is missing, and double nothing."""

from collections.abc import Mapping, Sequence
from typing import Literal

from loops.executors.slurm import queue
from loops.executors.slurm.environment import submit_environment
from loops.executors.slurm.scripts import address_file, array_option, script_path
from loops.executors.slurm.site import SiteProfile
from loops.executors.slurm.steps import JobStep, ServerJob, work_left
from loops.run.config import Config
from loops.run.files import write_lines
from loops.run.folder import RunFolder, read_versioned
from toolchat.records import Record


class JobRecord(Record):
    """`jobs.json`, which outlives `squeue`'s memory of a job."""

    format_version: Literal[1] = 1
    tasks: dict[str, dict[int, str]] = {}
    """For each step and shard, the id that it was last submitted under."""


def read_job_record(folder: RunFolder) -> JobRecord:
    return read_versioned(JobRecord, folder.slurm_record) if folder.slurm_record.exists() else JobRecord()


def extend_chain(
    steps: Sequence[JobStep], servers: Mapping[str, ServerJob], site: SiteProfile
) -> dict[str, str]:
    """Queue a job for each unfinished step that lacks one, and return the new ids by step.

    They are held until all are in, so a refusal leaves none.
    """
    config, folder = steps[0].round.config, steps[0].round.folder
    # The queue is read first. A job that ends meanwhile has left its marker.
    chain = _JobChain(config, folder, site)
    chain.save_record()  # From here on, the folder may have jobs.
    try:
        for step, shards in work_left(steps):
            if server := servers.get(step.name):
                chain.add_server(server)
            chain.add(step, shards, server)
        chain.save_record()
    except BaseException:
        queue.cancel(chain.new.values())
        raise
    # Also those of a submit that was killed before this line.
    queue.release({task.job for task in queue.live_tasks(folder) if task.reason == "JobHeldUser"})
    return chain.new


class _JobChain:
    def __init__(self, config: Config, folder: RunFolder, site: SiteProfile) -> None:
        self.config, self.folder, self.site, self.record = config, folder, site, read_job_record(folder)
        self.new: dict[str, str] = {}
        self._live = queue.by_step(queue.settled_tasks(folder))
        self._servers: dict[str, str] = {}
        self._last: list[str] = []
        """What the next job waits for."""
        self._is_broken = False
        """Once a link is replaced, the jobs behind it are waiting for one that will never succeed."""

    def add(self, step: JobStep, shards: Sequence[int], server: ServerJob | None) -> None:
        """Submit a step's shards that have no live job, to start after the step before it."""
        live, obsolete = ([], self._live[step.name]) if self._is_broken else (self._live[step.name], [])
        ids = [task.id for task in live]
        if missing := sorted(set(shards) - {task.shard for task in live}):
            throttle = self.site.resources(step.kind).throttle
            options = [array_option(missing, throttle)] if step.is_array else []
            job = self._submit(step.name, step.kind, options, self._servers[server.name] if server else None)
            own = {shard: f"{job}_{shard}" if step.is_array else job for shard in missing}
            self.record.tasks.setdefault(step.name, {}).update(own)
            ids.append(job)
            self._is_broken = True
        queue.cancel(
            {task.job for task in obsolete}
        )  # Only now, or a server might find that it has no users.
        self._last = ids

    def add_server(self, server: ServerJob) -> None:
        """Submit a model server's job, unless a usable one is already queued or running."""
        if server.name in self._servers:
            return
        live, address = self._live[server.name], address_file(self.folder, server)
        # One that runs with no address has withdrawn it, and is about to end.
        if live and (not self._is_broken if live[0].is_pending else address.exists()):
            self._servers[server.name] = live[0].id
            return
        queue.cancel(task.id for task in live)
        address.unlink(missing_ok=True)
        self._servers[server.name] = self._submit(server.name, "serve", [], None)
        self.record.tasks[server.name] = {0: self._servers[server.name]}

    def save_record(self) -> None:
        write_lines(self.folder.slurm_record, [self.record.model_dump_json(indent=1)])

    def _submit(self, name: str, kind: str, options: Sequence[str], server: str | None) -> str:
        """Submit a script, held, behind the last step and its server, and return the job's id."""
        waits = [f"afterok:{':'.join(self._last)}"] if self._last else []
        waits += [f"after:{server}"] if server else []
        if waits:
            options = [*options, f"--dependency={','.join(waits)}", "--kill-on-invalid-dep=yes"]
        variables = submit_environment(self.config, self.site.resources(kind))
        self.new[name] = queue.submit_held(script_path(self.folder, name), options, variables)
        return self.new[name]
