"""Shards one after another, in this process."""

import ctypes
import gc

from loops.executors.shard import is_done, run_shard
from loops.stages.stage import Round, Stage
from loops.summary import count_rows
from toolchat.progress import console


def run_locally(stage: Stage, round: Round) -> bool:
    """Whether there was anything to do."""
    pending = [shard for shard in stage.shards(round) if not is_done(stage, shard)]
    if not pending:
        return False
    with console.status(f"{round}: {stage.name}"):
        for shard in pending:
            run_shard(stage, shard)
            _release_memory()
    markers = round[stage.name].markers()
    counts, seconds = count_rows(markers), sum(marker.seconds for marker in markers)
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in list(counts.reasons.items())[:3])
    line = f"{round!s:<9}{stage.name:<9}{seconds:>5.0f} s {counts.kept:>7,} of {counts.read:<7,} {reasons}"
    console.print(line.rstrip())
    for skip in dict.fromkeys(skip for marker in markers for skip in marker.skipped):
        console.print(f"{'':<9}Skipped {skip}.")
    return True


def _release_memory() -> None:
    """One stage's model must be gone before the next loads its own. glibc would hold on to a gigabyte."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
