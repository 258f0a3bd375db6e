"""How the data stages' time and memory grow with the number of dialogues, with the model-free writer.

    python -P benchmarks/scale.py SEAL_TOOLS/tool.jsonl --out /tmp/scale

Each stage runs as one shard, in a process of its own, through the stage command.
150,000 dialogues take 6 GB of disk.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from loops.executors.worker import stage_command
from loops.lifecycle import open_run
from loops.run.config import Config
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.stages import STAGES, stages_of

DATA_STAGES = ("plan", "write", "verify", "sample", "grade", "pair")
MAX_GIGABYTES, MAX_GROWTH = 1.5, 1.2


class Cost(NamedTuple):
    rows: int
    seconds: float
    """By the stage's marker, so without the interpreter's start."""
    cpu_seconds: float
    gigabytes: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--sizes", type=int, nargs=2, default=(15_000, 150_000))
    options = parser.parse_args()
    small, large = (measure(options.catalogue, size, options.out / str(size)) for size in options.sizes)

    print("| stage | rows | seconds | rows | seconds | times | times, CPU | peak GB |")
    limit, is_met = MAX_GROWTH * options.sizes[1] / options.sizes[0], True
    for name in DATA_STAGES:
        before, after = small[name], large[name]
        growth = after.seconds / before.seconds
        is_met &= growth <= limit and after.gigabytes < MAX_GIGABYTES
        print(
            f"| {name} | {before.rows:,} | {before.seconds:,.0f} | {after.rows:,} | {after.seconds:,.0f} "
            f"| {growth:.1f} | {after.cpu_seconds / before.cpu_seconds:.1f} | {after.gigabytes:.1f} |"
        )
    sys.exit(0 if is_met else f"A stage took over {limit:g} times as long, or {MAX_GIGABYTES} GB.")


def measure(catalogue: Path, dialogues: int, root: Path) -> dict[str, Cost]:
    settings = {"tools": str(catalogue.resolve()), "rounds": 1, "dialogues": dialogues}
    settings |= {"writer": None, "student": None, "pairs": {"limit": dialogues // 5}}
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    folder = RunFolder(root)
    setup = Round(open_run(Config.model_validate(settings), folder), folder, SETUP)
    for stage in stages_of(setup):
        run_stage(setup, stage.name)
    return {name: run_stage(setup.at(1), name) for name in DATA_STAGES}


def run_stage(round: Round, name: str) -> Cost:
    process = subprocess.Popen(stage_command(sys.executable, round, name))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{round}, {name} failed.")
    [marker] = STAGES[name].folder(round).markers()
    cost = Cost(marker.read, marker.seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)
    print(cost, file=sys.stderr)
    return cost


if __name__ == "__main__":
    main()
