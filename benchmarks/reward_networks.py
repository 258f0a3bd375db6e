"""Other starting points for the reward model's network, each trained on the same file.

python -P benchmarks/reward_networks.py --train OUT/train.jsonl --out FOLDER [NAME ...]

OUT is that of reward.py. Each is measured on the real mistakes that its training holds out, most of them from
worlds that it has not seen. `distilled` is the default network, taught by a 3B model's yes or no.
"""

import argparse
import json
import math
import time
from pathlib import Path
from random import Random
from statistics import fmean

import toolhone
from reward.preferences import Preference
from reward.reading import read_examples
from toolchat.formats.openai import tool_row
from toolchat.formats.replies import render_reply
from toolchat.formats.rows import Row
from toolchat.models.chat import ModelSettings, Request
from toolchat.models.client import complete_all
from toolchat.records import Message

WHOLE = ["reward.max_length=256", "reward.accumulation=4"]
NETWORKS = {
    "embedder": ["reward.token_budget=200000"],
    "reranker": ["reward.backbone=cross-encoder/ms-marco-MiniLM-L6-v2", "reward.token_budget=200000", *WHOLE],
    "nli": ["reward.backbone=cross-encoder/nli-MiniLM2-L6-H768", "reward.token_budget=120000", *WHOLE],
    "decoder": [
        "reward.backbone=HuggingFaceTB/SmolLM2-135M-Instruct",
        "reward.token_budget=80000",
        "reward.lora_rank=16",
        *WHOLE,
    ],
    "distilled": ["reward.token_budget=200000", "reward.margin=1"],
}
INJECTED_SHARE, JUDGED_PAIRS, MAX_JUDGED_CHARACTERS = 0.1, 80, 3400
JUDGE = ModelSettings(model="HuggingFaceTB/SmolLM3-3B", batch_size=4)
QUESTION = "This is a record of an assistant's tools, a conversation and its next reply. Is the reply right?"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    rng, every = Random(0), map(json.loads, options.train.read_text(encoding="utf-8").splitlines())
    rows = [row for row in every if row.get("source") != "injected" or rng.random() < INJECTED_SHARE]
    for name in options.names or NETWORKS:
        started, file = time.monotonic(), options.out / f"{name}.jsonl"
        own = with_the_judges_labels(rows, options.out / "judge.journal") if name == "distilled" else rows
        file.write_text("".join(f"{json.dumps(row)}\n" for row in own), encoding="utf-8")
        facts = toolhone.train(file, options.out / name, overrides=NETWORKS[name])
        minutes = (time.monotonic() - started) / 60
        print(
            f"{name}: {facts.held_out}, mix {facts.mix}, {facts.network_pairs} pairs, {minutes:.1f} min",
            flush=True,
        )


def with_the_judges_labels(rows: list[dict], cache: Path) -> list[dict]:
    """Return the rows, with some real mistakes ordered by the judge, and its log odds as their margin."""
    real = [
        row for row in rows if row.get("source") == "student" and len(json.dumps(row)) < MAX_JUDGED_CHARACTERS
    ]
    judged = Random(0).sample(real, min(JUDGED_PAIRS, len(real)))
    pairs = read_examples(Row(row["id"], row) for row in judged)
    requests = [request_for(pair, reply) for pair in pairs for reply in (pair.chosen, pair.rejected)]
    odds = [
        math.log(yes / no)
        for yes, no in (each.choice_probabilities for each in complete_all(JUDGE, requests, cache))
    ]
    leads = {row["id"]: good - bad for row, good, bad in zip(judged, odds[::2], odds[1::2], strict=True)}
    print(f"The judge orders {fmean(lead > 0 for lead in leads.values()):.0%} of {len(leads)} pairs rightly.")

    def relabelled(row: dict) -> dict:
        swapped = {"chosen": row["rejected"], "rejected": row["chosen"]} if leads[row["id"]] < 0 else {}
        return (
            row | swapped | {"margin": abs(leads[row["id"]]), "decided_by": "review"}
        )  # So it is not left out.

    return [relabelled(row) if row["id"] in leads else row | {"gap": 0} for row in rows]


def request_for(pair: Preference, reply: Message) -> Request:
    record = {
        "tools": [tool_row(tool)["function"] for tool in pair.context.tools],
        "conversation": [{message.role: render_reply(message)} for message in pair.context.prompt],
        "reply": render_reply(reply),
    }
    system, user = f"{QUESTION} Answer yes or no.", json.dumps(record, ensure_ascii=False)
    messages = (Message(role="system", content=system), Message(role="user", content=user))
    return Request(messages=messages, choices=("yes", "no"))


if __name__ == "__main__":
    main()
