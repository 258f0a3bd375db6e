"""The time and memory that `toolhone tools import` takes on each catalogue.

python benchmarks/imports.py --data FOLDER
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    for path in [*sorted((data / "catalogues").rglob("*.*")), data / "seal_tools/tool.jsonl"]:
        with tempfile.TemporaryDirectory() as folder:
            out, started = Path(folder, "tools.jsonl"), time.perf_counter()
            command = [
                sys.executable,
                "-P",
                "-m",
                "toolhone",
                "tools",
                "import",
                str(path),
                "--out",
                str(out),
            ]
            *_, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
            seconds, count = time.perf_counter() - started, len(out.read_bytes().splitlines())
        print(f"{path.name:<28}{count:>6,} tools{seconds:>6.1f} s{usage.ru_maxrss / 1024:>6.0f} MB")


if __name__ == "__main__":
    main()
