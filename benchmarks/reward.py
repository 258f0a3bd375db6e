"""Train a reward model with the product's own pipeline, and measure it on real mistakes.

python -P benchmarks/reward.py --data FOLDER --track unseen|logs --out OUT [KEY=VALUE ...]

`unseen` trains on no BFCL data. `logs` carries that model on with BFCL's logged outputs, and is measured by
cross-validation over tool sets. Run again with the same OUT, and the first part is not repeated.
"""

import argparse
import hashlib
import json
import shutil
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from rich.console import Console

import toolhone
from reward.grading.rows import read_reply
from reward.judging.votes import Vote
from reward.model.evaluation import PairScores, evaluate, score_pairs
from reward.model.scorer import RewardModel
from reward.preferences import Preference, read_context
from toolchat.models.hardware import has_bf16
from toolhone.api.inputs import read_pairs
from toolhone.cli.reward import print_evaluation

HERE = Path(__file__).resolve().parent
CATALOGUES = [
    "seal_tools/tool.jsonl",
    "dialogues/nestools.jsonl",
    "catalogues/mcp",
    *(f"catalogues/openapi/{name}.json" for name in ("slack", "spotify", "stripe")),
    *(f"catalogues/openapi/{name}.yaml" for name in ("twilio", "petstore", "museum")),
]
SEEDS = ["seal_tools/dev.jsonl", "dialogues"]
FOLDS = 4
"""Errors were read in the even folds alone."""
TOKENS, TOKENS_ON_LOGS = (1_500_000, 300_000) if has_bf16() else (750_000, 150_000)
"""Without bf16, training is about half as fast."""
ON_LOGS = [
    "reward.max_length=256",
    "reward.accumulation=4",
    "reward.learning_rate=5e-5",
    f"reward.token_budget={TOKENS_ON_LOGS}",
]
LOGGED_PAIRS = ["pairs.per_case=5", "pairs.max_fault_share=1", "grading.entailment_model=null"]

Row = dict[str, Any]
console = Console(width=120, markup=False, highlight=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--track", choices=["unseen", "logs"], required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("overrides", nargs="*")
    options = parser.parse_args()
    started, data, out = time.monotonic(), options.data.resolve(), options.out.resolve()

    tools = [*(str(data / each) for each in CATALOGUES), str(HERE.parent / "examples/catalogue.yaml")]
    sources = [f"tools={json.dumps(tools)}", f"seed_dialogues={json.dumps([str(data / s) for s in SEEDS])}"]
    toolhone.run(
        HERE / "reward.yaml", out / "run", [*sources, f"reward.token_budget={TOKENS}", *options.overrides]
    )

    with (data / "bfcl/verdicts.jsonl").open(encoding="utf-8") as lines:
        questions = list(map(json.loads, lines))
    models = dict.fromkeys(range(FOLDS), base := out / "run/model")
    if options.track == "unseen":
        shutil.copytree(base, out / "model", dirs_exist_ok=True)
    else:
        train_on_logs(questions, base, out / "model")
        for fold in range(FOLDS):
            others = [each for each in questions if fold_of(each) != fold]
            models[fold] = train_on_logs(others, base, out / f"fold-{fold}")
    console.print(f"Trained after {(time.monotonic() - started) / 60:.1f} minutes.")
    measure(models, read_pairs(data / "bfcl/mistakes.jsonl")[0], questions)
    console.print(f"In all, {(time.monotonic() - started) / 60:.1f} minutes.")


def fold_of(question: Row) -> int:
    names = sorted(tool["name"] for tool in question["function"])
    return int(hashlib.sha256(json.dumps(names).encode()).hexdigest(), 16) % FOLDS


def train_on_logs(questions: list[Row], start: Path, model: Path) -> Path:
    logs, pairs = (model.with_name(f"{model.name}.{kind}.jsonl") for kind in ("logs", "pairs"))
    with logs.open("w", encoding="utf-8") as file:
        for each in questions:
            case = {"tools": each["function"], "prompt": each["question"], "reference": each["ground_truth"]}
            for output in each["outputs"]:
                file.write(json.dumps(case | {"reply": output["raw"], "model": output["model"]}) + "\n")
    toolhone.pairs(logs, pairs, overrides=LOGGED_PAIRS)
    logs.unlink()
    toolhone.train(pairs, model, overrides=[f"reward.backbone={json.dumps(str(start))}", *ON_LOGS])
    return model


def measure(models: dict[int, Path], mistakes: list[Preference], questions: list[Row]) -> None:
    folds = {each["id"]: fold_of(each) for each in questions}
    halves: dict[int, list[tuple[Preference, PairScores]]] = defaultdict(list)
    picks: dict[tuple[str, int], list[float]] = defaultdict(list)
    for fold, folder in models.items():
        model = RewardModel.load(folder)
        own = [pair for pair in mistakes if folds[pair.id.rpartition("/")[0]] == fold]
        halves[fold % 2] += zip(own, score_pairs(model, own), strict=True)
        for method, verdict in best_of_ten(model, [each for each in questions if folds[each["id"]] == fold]):
            picks[method, fold % 2].append(verdict)

    for label, chosen in {"The half that was read": [0], "The other half": [1], "Both": [0, 1]}.items():
        pairs, sides = zip(*(each for half in chosen for each in halves[half]), strict=True)
        evaluation = evaluate(pairs, sides)
        console.rule(label)
        print_evaluation(evaluation)
        methods = dict.fromkeys(method for method, _ in picks)
        shares = (f"{each} {fmean(v for half in chosen for v in picks[each, half]):.1%}" for each in methods)
        console.print(f"Best of 10: {', '.join(shares)}")


def best_of_ten(model: RewardModel, questions: list[Row]) -> list[tuple[str, float]]:
    """For each question and way to pick, BFCL's published verdict on the pick."""
    groups = []
    for each in questions:
        context = read_context({"tools": each["function"], "prompt": each["question"]})
        groups.append(
            (context, [read_reply({"reply": o["raw"]}, tuple(context.tools)) for o in each["outputs"]])
        )
    found = []
    for question, group, scores in zip(questions, groups, model.score(groups), strict=True):
        vote = Vote(*group)
        vote.add_scores(scores)
        valid, votes = [output["valid"] for output in question["outputs"]], vote.counts
        found += [
            ("random", fmean(valid)),
            ("votes", fmean(each for each, count in zip(valid, votes, strict=True) if count == max(votes))),
            ("reward", valid[vote.best_index(vote_weight=0)]),
            ("reward and votes", valid[vote.best_index()]),
            ("oracle", any(valid)),
        ]
    return found


if __name__ == "__main__":
    main()
