"""A real model as ToolRM's critic, in both orders, before and after its GRPO training.

python -P benchmarks/critic.py --data FOLDER --pairs PAIRS --out OUT [KEY=VALUE ...]

It trains on the short ones of PAIRS, and is measured on others of those and on short ones of BFCL's mistakes.
"""

import argparse
import json
import time
from pathlib import Path
from random import Random
from statistics import fmean

import toolhone

SETTINGS = [
    "critic={model: ibm-granite/granite-4.0-350m, bf16: true, max_tokens: 48, cut_off_limit: null}",
    "critic.steps=24",
    "critic.generations=4",
    "critic.learning_rate=5e-5",
]
MAX_CHARACTERS, TESTED = 1300, 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--pairs", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("overrides", nargs="*")
    options = parser.parse_args()
    out, settings = options.out.resolve(), [*SETTINGS, *options.overrides]
    out.mkdir(parents=True, exist_ok=True)
    own = list({row["dialogue_id"]: row for row in short_pairs(options.pairs)}.values())
    tests = {"own": own[:TESTED], "bfcl": short_pairs(options.data / "bfcl/mistakes.jsonl")[:TESTED]}
    for name, rows in (tests | {"train": own[TESTED:]}).items():
        (out / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")

    def measure(label: str, *changes: str) -> None:
        for name in tests:
            found = toolhone.evaluate_critic(out / f"{name}.jsonl", overrides=[*settings, *changes])
            right = found.accuracy.overall
            interval = f"{right.low:.0%}-{right.high:.0%}"
            print(f"{label}, {name}: {right.accuracy:.1%} ({interval}) {found.outcomes}", flush=True)

    measure("before")
    started = time.monotonic()
    done = toolhone.train_critic(out / "train.jsonl", out / "critic", overrides=settings)
    third, minutes = len(done.rewards) // 3, (time.monotonic() - started) / 60
    print(
        f"Trained in {minutes:.0f} minutes. Reward: {fmean(done.rewards[:third]):.2f} in the first third, "
        f"{fmean(done.rewards[-third:]):.2f} in the last. {done.idle_share:.0%} of tasks gave no gradient."
    )
    measure("after", f"critic.model={json.dumps(str(out / 'critic'))}")


def short_pairs(path: Path) -> list[dict]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    shown = ("tools", "prompt", "chosen", "rejected")
    short = [row for row in rows if len(json.dumps([row[key] for key in shown])) <= MAX_CHARACTERS]
    return Random(0).sample(short, len(short))


if __name__ == "__main__":
    main()
