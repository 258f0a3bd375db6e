"""Why a job failed, from its log. Many sites have no `sacct` to ask."""

import os
import re
from pathlib import Path

FAILED = "toolhone failed: "
_TAIL_BYTES = 2**18
_ATTEMPT = re.compile(r"^toolhone: job \S+ starts", re.MULTILINE)
_CAUSES = (
    (
        r"oom[-_]kill|: Out Of Memory|[Ee]xceeded (job |virtual )?memory limit",
        "It ran out of memory. Raise its memory in the site profile.",
    ),
    (r"DUE TO TIME LIMIT", "It reached its time limit. Raise its time in the site profile."),
    (
        r"DUE TO JOB REQUEUE|job \S+ is requeued",
        "It was requeued, and left the queue without starting again.",
    ),
    (r"DUE TO PREEMPTION", "It was preempted."),
    (r"DUE TO NODE FAILURE", "Its node failed."),
    (r"\*\*\* JOB \S+ ON \S+ CANCELLED", "It was cancelled."),
    (rf"{FAILED}(.+)", r"\1"),
    (r"srun: error: .*: (Killed|Terminated|Segmentation fault|Aborted|Bus error)", r"A signal ended it: \1."),
)
"""The first that is found counts."""


def failure_cause(log: Path) -> str:
    """Return in one sentence why a job failed, from the end of its log."""
    with log.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        last_attempt = _ATTEMPT.split(file.read().decode(errors="replace"))[-1]
    for pattern, cause in _CAUSES:
        if found := re.search(pattern, last_attempt):
            return found.expand(cause)
    lines = [line for line in last_attempt.splitlines()[1:] if line.strip() and not line.startswith("srun: ")]
    return lines[-1] if lines else "It ended without a word. The disk may be full."
