"""The speed of bfcl-eval's checker. grading.py runs this in bfcl-eval's own environment.

It is given the calls that toolhone parsed, since BFCL's own parsers run a model's text through `eval`.
"""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path
from statistics import median

from bfcl_eval.constants.enums import Language
from bfcl_eval.eval_checker.ast_eval.ast_checker import ast_checker

REPEATS = 5
MODEL = "Qwen/Qwen3-8B"
"""The checker asks for a model only to learn whether dots in names were changed. Here they were not."""


def main() -> None:
    rows, reports = (map(json.loads, Path(name).read_bytes().splitlines()) for name in sys.argv[1:])
    checks = [
        (
            row["tools"],
            [{call["name"]: call["arguments"]} for call in report["calls"]],
            row["reference"],
            row["source"],
        )
        for row, report in zip(rows, reports, strict=True)
        if row["reference"] and report["calls"] and "malformed" not in report["faults"]
    ]
    seconds = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        for tools, calls, reference, category in checks:
            ast_checker(tools, calls, reference, Language.PYTHON, category, MODEL)
        seconds.append(time.perf_counter() - started)
    checker, rate = f"bfcl-eval {version('bfcl-eval')}'s checker", len(checks) / median(seconds)
    print(f"{checker} alone, on {len(checks):,} parsed replies: {rate:,.0f} replies/s")


if __name__ == "__main__":
    main()
