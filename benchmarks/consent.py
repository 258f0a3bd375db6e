"""How often `grade --checks`, with no judge, lets a refusal pass or flags an agreement.

python -P benchmarks/consent.py --data FOLDER

sgd/consent.jsonl has people's answers, with the set's own labels. The calls in rewards/airline_runs.jsonl
are model-labelled, in airline_consent.tsv. Nothing was trained or tuned on either. The thresholds were set on
consent_training/tuning.yaml, which a model wrote and labelled.
"""

import argparse
import csv
import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import yaml

import toolhone

HERE = Path(__file__).parent
OUTCOMES = ("passed", "unclear_consent", "unconfirmed_call")
Row = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="without it, only the tuning set is graded")
    data = parser.parse_args().data
    sets = {"tuning": tuning_rows()} | (
        {"sgd": sgd_rows(data), "airline": airline_rows(data)} if data else {}
    )
    for name, source in sets.items():
        rows, start = list(source), time.perf_counter()
        counts = Counter((row["agreed"], outcome) for row, outcome in zip(rows, outcomes(rows), strict=True))
        print(f"{name}: {len(rows)} calls in {time.perf_counter() - start:.0f} s")
        for agreed, label in ((True, "agreed"), (False, "did not agree"), (None, "unsure")):
            if total := sum(counts[agreed, outcome] for outcome in OUTCOMES):
                found = (
                    f"{kind} {counts[agreed, kind]} ({counts[agreed, kind] / total:.1%})" for kind in OUTCOMES
                )
                print(f"  {label}, of {total}: {', '.join(found)}")


def outcomes(rows: list[Row]) -> list[str]:
    """Grade the rows under a policy that wants each called tool confirmed."""
    names = sorted({row["tool"] for row in rows})
    files = {
        "tools.json": json.dumps([{"name": name, "parameters": {}} for name in names]),
        "policy.yaml": json.dumps({"rules": [{"kind": "confirm", "tool": name} for name in names]}),
        "toolhone.yaml": "{tools: tools.json, policy: policy.yaml}",
        "rows.jsonl": "".join(f"{json.dumps(row)}\n" for row in rows),
    }
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8")
        toolhone.grade("rows.jsonl", "graded.jsonl", config="toolhone.yaml", checks=True)
        reports = rows_in(Path("graded.jsonl"))
    problems = ({problem["kind"] for problem in report["checks"]["problems"]} for report in reports)
    return [next((kind for kind in reversed(OUTCOMES) if kind in kinds), "passed") for kinds in problems]


def sgd_rows(data: Path) -> Iterator[Row]:
    for row in rows_in(data / "sgd/consent.jsonl"):
        yield row | {"tool": row["reply"]["tool_calls"][0]["function"]["name"]}


def airline_rows(data: Path) -> Iterator[Row]:
    runs = {run["id"]: run for run in rows_in(data / "rewards/airline_runs.jsonl")}
    with (HERE / "airline_consent.tsv").open(encoding="utf-8") as file:
        for label in csv.DictReader(file, delimiter="\t"):
            run, at = runs[label["run"]], int(label["message"])
            call = run["messages"][at]["tool_calls"][int(label["call"])]
            yield {
                "agreed": {"yes": True, "no": False}.get(label["consent"]),
                "tool": call["function"]["name"],
                "tools": run["tools"],
                "prompt": run["messages"][:at],
                "reply": {"role": "assistant", "tool_calls": [call]},
            }


def tuning_rows() -> Iterator[Row]:
    for case in yaml.safe_load((HERE / "consent_training/tuning.yaml").read_bytes()):
        parameters = {"type": "object", "properties": case["schemas"]}
        turns = [
            {"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(case["turns"])
        ]
        yield {
            "agreed": case["consent"],
            "tool": case["tool"],
            "tools": [{"name": case["tool"], "description": case["description"], "parameters": parameters}],
            "prompt": [{"role": "system", "content": f"Today is {case['today']}."}, *turns],
            "reply": {"name": case["tool"], "arguments": case["arguments"]},
        }


def rows_in(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


if __name__ == "__main__":
    main()
