"""A stage's shards on this machine: in several workers at once, or one after another in this process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from loops.executors.shard import run_shard, show_counts, unfinished_shards
from loops.executors.worker import stage_command
from loops.run.round import Round
from loops.run.secret_settings import secrets_environment
from loops.stages.stage import AnyStage, Shard
from toolchat.progress import console, progress_bar

_POLL_SECONDS = 0.5


def run_locally(stage: AnyStage, round: Round) -> bool:
    """Run a stage's unfinished shards on this machine, and return whether there were any."""
    if not (pending := unfinished_shards(stage, round)):
        return False
    with console.status(f"{round}: {stage.name}"):
        if (count := min(_worker_count(stage, round), len(pending))) > 1:
            with ExitStack() as stack:
                workers = [
                    stack.enter_context(_worker_process(stage, pending[first::count]))
                    for first in range(count)
                ]
                _show_progress(pending, workers)
        # What a worker has failed at is tried here, so that its error reaches the caller as it is.
        for shard in unfinished_shards(stage, round):
            run_shard(shard)
    show_counts(stage, round)
    return True


def _worker_count(stage: AnyStage, round: Round) -> int:
    """Return how many processes may work on a stage at once.

    A model in process takes every core by itself, and each worker would load a copy.
    """
    is_in_process = any(not role.base_url for role in stage.models_in_use(round.config))
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return round.config.workers or (1 if is_in_process else cores or 1)


def _show_progress(shards: Sequence[Shard], workers: Sequence[subprocess.Popen[bytes]]) -> None:
    """Count the shards that have a marker, until the workers end. A worker's own bars go to its log."""
    awaited = {shard.folder.marker_file(shard.number) for shard in shards}
    with progress_bar("shards", len(shards)) as advance:
        while console.is_terminal and any(worker.poll() is None for worker in workers):
            time.sleep(_POLL_SECONDS)
            for marker in [marker for marker in awaited if marker.exists()]:
                awaited.remove(marker)
                advance()


@contextmanager
def _worker_process(stage: AnyStage, shards: Sequence[Shard]) -> Iterator[subprocess.Popen[bytes]]:
    """Run shards in a child process. Leaving the block waits for it or, after an exception, ends it."""
    command = [*stage_command(sys.executable, shards[0].round, stage.name), "--child"]
    command += [f"--shard={shard.number}" for shard in shards]
    environment = os.environ | secrets_environment(shards[0].round.config.model_dump())
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        # Popen closes the worker's input on the way out, which ends it.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment
        ) as process:
            yield process
            process.wait()
        log.seek(0)
        if process.returncode:
            console.print(f"A worker ended with status {process.returncode}. Its shards are tried again.")
        else:
            console.print(log.read(), end="")
