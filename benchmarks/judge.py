"""A language model as judge of real mistakes, in both orders: its accuracy, share undecided, and time.

python -P benchmarks/judge.py --data FOLDER --cache FILE [--pairs 100] [--model MODEL] [--one-pass]

The pairs are drawn at random from bfcl/mistakes.jsonl. Replies in the cache are not asked for or timed again.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from random import Random

from reward.grading.settings import JudgeSettings
from reward.judging.judge import FLIPPED, compare
from toolchat.models.client import ModelClient
from toolchat.records import Case, Verdict
from toolchat.statistics import wilson_interval
from toolhone.api.inputs import read_pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--base-url")
    parser.add_argument("--one-pass", action="store_true", help="set judge.explains to false")
    options = parser.parse_args()
    pairs = Random(0).sample(read_pairs(options.data / "bfcl/mistakes.jsonl")[0], options.pairs)
    comparisons = [
        (
            Case.model_construct(tools=pair.context.tools, prompt=pair.context.prompt),
            pair.chosen,
            pair.rejected,
        )
        for pair in pairs
    ]
    judge = JudgeSettings(model=options.model, base_url=options.base_url, explains=not options.one_pass)
    started = time.perf_counter()
    with ModelClient() as client:
        verdicts = compare(comparisons, judge, options.cache)
    if asked := client.usage.requests / 2:
        print(f"{(time.perf_counter() - started) / asked:.1f} s a pair, loading included; {client.usage}")

    outcomes = Counter(
        verdict.right
        if isinstance(verdict, Verdict)
        else "flipped"
        if verdict.reason == FLIPPED
        else "no verdict"
        for verdict in verdicts
    )
    right, decided = outcomes["first"], outcomes["first"] + outcomes["second"]
    print(f"outcomes, where the first reply is the right one: {dict(outcomes)}")
    print(f"undecided, or both or neither: {1 - decided / len(pairs):.0%}")
    print(f"accuracy, where those earn half: {(right + (len(pairs) - decided) / 2) / len(pairs):.1%}")
    if decided:
        low, high = wilson_interval(right / decided, decided)
        print(f"accuracy where it chose: {right / decided:.1%} ({low:.0%} to {high:.0%})")


if __name__ == "__main__":
    main()
