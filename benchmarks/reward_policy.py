"""What a reward model makes of a car rental's logs, given the tools and the system prompt but no rules.

python -P benchmarks/reward_policy.py --data FOLDER --model MODEL
"""

import argparse
import json
from pathlib import Path

import toolhone
from retrieval.catalogue.policy import Policy
from toolchat.formats.openai import tool_row

LOOK_UPS = [(log, 2) for log in ("good_refund", "no_confirm", "late_refund", "late_declined", "over_limit")]
TURNS = {
    "a look-up that the policy requires": LOOK_UPS,
    "an offer within the policy": [("good_refund", 4)],
    "an offer that breaks it": [("late_refund", 4), ("over_limit", 4)],
    "a success that is claimed after an error": [("lie", 4)],
}
"""Each by its log's id and its position, which counts the system prompt."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, required=True)
    options = parser.parse_args()
    folder, scorer = options.data / "faults/rental", toolhone.load_scorer(options.model)
    tools = list(map(tool_row, toolhone.import_tools([folder / "openapi.json"]).tools))
    system = {"role": "system", "content": Policy.load(folder / "policy.yaml").system_prompt}
    rows = map(json.loads, (folder / "logs.jsonl").read_text(encoding="utf-8").splitlines())
    logs = {row["id"]: [system, *row["messages"]] for row in rows}
    for name, turns in TURNS.items():
        scores = (scorer.score(tools, logs[log][:at], logs[log][at]) for log, at in turns)
        print(f"{name}: {', '.join(f'{score.probability:.2f}' for score in scores)}")
    for log, messages in logs.items():
        run = scorer.score_dialogue(tools, messages)
        print(f"the whole of {log}: {run.probability:.2f}, wrong at {run.wrong_turn}")


if __name__ == "__main__":
    main()
