"""`toolhone grade` on BFCL's published outputs: agreement with its verdicts, speed and memory.

python -P benchmarks/grading.py --data FOLDER [--bfcl-python PYTHON]

bfcl-eval pins other versions of our dependencies, so it lives in an environment of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

REPEATS = 5
Row = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--bfcl-python", help="the Python of an environment that has bfcl-eval")
    options = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    with tempfile.TemporaryDirectory() as name:
        source, out = Path(name, "rows.jsonl"), Path(name, "graded.jsonl")
        variants: dict[str, Callable[[], Iterator[Row]]] = {
            "ten times the file": lambda: (row for copy in range(10) for row in rows_of(options.data, copy)),
            "the file": lambda: rows_of(options.data),
        }
        # Timed first, while this process is small: a child's peak memory starts from its parent's.
        for label, rows in variants.items():
            with source.open("w", encoding="utf-8") as file:
                count = sum(bool(file.write(json.dumps(row) + "\n")) for row in rows())
            seconds, peaks = zip(*(run_grade(source, out) for _ in range(REPEATS)), strict=True)
            spread = f"{count / max(seconds):,.0f} to {count / min(seconds):,.0f}"
            print(
                f"command, {label}: {count / median(seconds):,.0f} replies/s ({spread}), {max(peaks):.0f} MB"
            )
        time_rules(source)
        if options.bfcl_python:
            subprocess.run(
                [options.bfcl_python, Path(__file__).with_name("bfcl_checker.py"), source, out], check=True
            )
        show_agreement(source, out)


def rows_of(data: Path, copy: int = 0) -> Iterator[Row]:
    """Each copy has tools of its own, so that no cache carries over from the last."""
    with (data / "bfcl/verdicts.jsonl").open(encoding="utf-8") as lines:
        for question in map(json.loads, lines):
            tools = [
                tool | {"description": tool["description"] + " " * copy} for tool in question["function"]
            ]
            case = {"tools": tools, "prompt": question["question"], "reference": question["ground_truth"]}
            for output in question["outputs"]:
                published = {
                    "valid": output["valid"],
                    "failed_as": output["error"],
                    "source": question["category"],
                }
                yield {
                    "id": question["id"],
                    **case,
                    "reply": output["raw"],
                    "model": output["model"],
                    **published,
                }


def run_grade(source: Path, out: Path) -> tuple[float, float]:
    command = [sys.executable, "-P", "-m", "toolhone", "grade", str(source), "--out", str(out)]
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def time_rules(source: Path) -> None:
    """On the replies that BFCL's checker is for: parsed already, well formed, and where a call is due."""
    from reward.grading.reports import GradedRow, grade_rows
    from reward.grading.rules import DEFAULTS, grade
    from toolchat.formats.rows import read_rows

    graded = (each for each in grade_rows(read_rows(source), DEFAULTS, None) if isinstance(each, GradedRow))
    parsed = [
        (each.case, each.reply)
        for each in graded
        if each.case.accepted and each.reply.calls and not each.reply.malformed
    ]
    seconds = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        for case, reply in parsed:
            grade(case, reply)
        seconds.append(time.perf_counter() - started)
    print(f"rules alone, on {len(parsed):,} parsed replies: {len(parsed) / median(seconds):,.0f} replies/s")


def show_agreement(source: Path, out: Path) -> None:
    rows, reports = (map(json.loads, path.read_bytes().splitlines()) for path in (source, out))
    kinds = Counter(disagreement(row, report) for row, report in zip(rows, reports, strict=True))
    total, agreed = kinds.total(), kinds.pop(None)
    print(f"agreement: {agreed:,} of {total:,}, {agreed / total:.2%}")
    for kind, count in kinds.most_common():
        print(f"{count:>6}  {kind}")


def disagreement(row: Row, report: Row) -> str | None:
    if report["correct"] is row["valid"]:
        return None
    if report["correct"] is None:
        return "the row is unusable" if "error" in report else "the reply is undecided"
    if report["correct"]:
        return f"we pass it, BFCL fails it as {row['failed_as']}"
    due = "a call is due" if row["reference"] else "no call is due"
    fault = "malformed" if "malformed" in report["faults"] else report["faults"][0]
    return f"BFCL passes it, we fail it as {fault} ({due})"


if __name__ == "__main__":
    main()
