"""How fast `browse` opens and searches, and in how much memory, with many dialogues.

python -P benchmarks/browsing.py DIALOGUES --out FOLDER [--rows 150000]

DIALOGUES, such as a run's, are repeated with other digits until there are enough.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

import httpx
import psutil


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=150_000)
    options, rng = parser.parse_args(), Random(0)
    rows = list(map(json.loads, options.dialogues.read_bytes().splitlines()))
    if not (file := options.out / f"{options.rows}.jsonl").exists():
        options.out.mkdir(parents=True, exist_ok=True)
        with file.open("w", encoding="utf-8") as lines:
            repeated = enumerate(islice(cycle(rows), options.rows))
            lines.writelines(f"{json.dumps(with_other_digits(row, number))}\n" for number, row in repeated)
    requests = (next(each["content"] for each in row["messages"] if each["role"] == "user") for row in rows)
    searches = [
        {"q": " ".join(rng.sample(text.split(), rng.randint(1, 2)))} for text in requests if " " in text
    ][:40]
    searches += [
        {"q": "the"},
        {"q": "the", "action": "call", "page": "1000"},
        {"q": str(options.rows - 1)},
        {},
    ]
    for start in ("first", "second"):
        print(f"The {start} start: {measure(file, searches)}", flush=True)
    sizes = (path.stat().st_size / 1e6 for path in (file, Path(f"{file}.review/.index.sqlite")))
    print("The file has {:,.0f} MB, and its index {:,.0f} MB.".format(*sizes))


def with_other_digits(row: dict, number: int) -> dict:
    """Return a row with the digits of its codes changed alike throughout."""
    digits = str.maketrans("0123456789", "".join(Random(number).sample("0123456789", 10)))
    text = re.sub(r"(?<=[A-Z-])\d{3,}", lambda code: code[0].translate(digits), json.dumps(row["messages"]))
    return {"id": str(number), "tools": row["tools"], "messages": json.loads(text)}


def measure(file: Path, searches: list[dict[str, str]]) -> str:
    command = [sys.executable, "-P", "-m", "toolhone", "browse", str(file), "--port", "0", "--no-open"]
    started = time.monotonic()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        address = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
        with httpx.Client(base_url=address, trust_env=False) as client:
            client.get("/dialogues").raise_for_status()
            opened = time.monotonic() - started
            times = [
                1000 * client.get("/dialogues", params=each).raise_for_status().elapsed.total_seconds()
                for each in searches
            ]
        memory = psutil.Process(server.pid).memory_info().rss / 1e6
        server.terminate()
    searching = f"a search takes {median(times):.0f} ms, at most {max(times):.0f}"
    return f"open after {opened:.1f} s; {searching}; {memory:.0f} MB"


if __name__ == "__main__":
    main()
