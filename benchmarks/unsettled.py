"""What the entailment model and a judge make of free text.

The pairs are model-written and model-labelled. The threshold was set on the `tuning` half.

python -P benchmarks/unsettled.py [--judge MODEL]
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from reward.grading.rows import read_case
from reward.grading.settings import GradingSettings, JudgeSettings
from reward.judging.grading import grade_all
from toolchat.records import Call, Case, Grade, Message, Ungraded

TOOLS = [
    {"name": name, "parameters": {"properties": {argument: {"type": "string"}}, "required": [argument]}}
    for name, argument in (("send_message", "body"), ("search_web", "query"))
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge", help="a Hub id; it is then given every pair, with no entailment model")
    judge = parser.parse_args().judge
    with Path(__file__).with_name("composed_text.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == "test"]
    grades = grade_all(
        [attempt(row) for row in rows],
        GradingSettings(entailment_model=None) if judge else GradingSettings(),
        JudgeSettings(model=judge, max_tokens=64, batch_size=8) if judge else None,
    )
    outcomes = Counter((row["label"], outcome(grade)) for row, grade in zip(rows, grades, strict=True))
    for (label, found), count in sorted(outcomes.items()):
        print(f"{label:<10}{count:>4}  {found}")


def attempt(row: dict[str, str]) -> tuple[Case, Message]:
    name, argument, verb = (
        ("send_message", "body", "Tell them")
        if row["kind"] == "message"
        else ("search_web", "query", "Look up")
    )
    reference = {"name": name, "arguments": {argument: row["reference"]}}
    case = read_case({"tools": TOOLS, "prompt": f"{verb}: {row['reference']}", "reference": reference})
    return case, Message(role="assistant", calls=(Call(name=name, arguments={argument: row["reply"]}),))


def outcome(grade: Grade | Ungraded) -> str:
    if isinstance(grade, Ungraded):
        return f"undecided {grade.reason.partition(';')[2]}"
    return f"{'correct' if grade.correct else 'wrong'}, by {grade.grader}"


if __name__ == "__main__":
    main()
