"""Train a reward model with the product's own pipeline, and measure it on data that we did not write.

python -P benchmarks/reward.py --data FOLDER --track unseen|logs --out OUT [--model MODEL] [KEY=VALUE ...]

`unseen` trains on no BFCL data. `logs` carries that model on with BFCL's logged outputs, and is measured by
cross-validation over tool sets. Run again with the same OUT, and its pairs are not made again. KEY=VALUE are
settings of the training. With --model, that one is measured, and nothing is trained.
"""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path = [folder for folder in sys.path if Path(folder).resolve() != HERE]  # It would hide `reward`.

import argparse
import hashlib
import json
import tarfile
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

import toolhone
from reward.grading.rows import read_reply
from reward.judging.votes import Vote
from reward.model.evaluation import evaluate_model, score_pairs
from reward.model.run_evaluation import auc
from reward.model.scorer import RewardModel
from reward.reading import RewardData, read_context, read_examples, read_run
from toolchat.formats.rows import Row, read_rows
from toolchat.statistics import resample_groups
from toolhone.cli.reward import print_evaluation

CATALOGUES = ["seal_tools/tool.jsonl", "dialogues/nestools.jsonl"]
SEEDS = ["seal_tools/dev.jsonl", "dialogues"]
UNSEEN_WORLD = "cycles"
"""It is never trained on, and was written after the features."""
TRAINING = ["reward.token_budget=300000"]
FOLDS = 4
"""Errors were read in the even folds alone."""
ON_LOGS = ["reward.token_budget=300000"]
LOGGED_PAIRS = ["pairs.per_case=5", "pairs.max_fault_share=1", "grading.entailment_model=null"]

Json = dict[str, Any]


class Scored(NamedTuple):
    """One row of an evaluation file. A pair's scores are its margins."""

    group: str
    kind: str
    score: float
    evidence: float
    shortness: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--track", choices=["unseen", "logs"], required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--half", type=int, choices=[0, 1], help="measure only this one; 0 is the read half")
    parser.add_argument("overrides", nargs="*")
    options = parser.parse_args()
    started, data, out = time.monotonic(), options.data.resolve(), options.out.resolve()
    questions = rows_of(data / "bfcl/verdicts.jsonl")
    base = options.model or out / ("model" if options.track == "unseen" else "unseen")
    if not options.model:
        toolhone.train(make_training_file(data, out), base, overrides=[*TRAINING, *options.overrides])
    by_fold = dict.fromkeys(range(FOLDS), base)
    if options.track == "logs":
        train_on_logs(questions, base, out / "model")
        for fold in range(FOLDS):
            others = [question for question in questions if fold_of(question) != fold]
            by_fold[fold] = train_on_logs(others, base, out / f"fold-{fold}")
    print(f"Trained after {(time.monotonic() - started) / 60:.1f} minutes.", flush=True)
    for half in (0, 1) if options.half is None else [options.half]:
        print(f"\n{('The half that was read', 'The other half')[half]}")
        measure_half(half, by_fold, data, questions, with_runs=options.track == "unseen")
    if options.half is None:
        measure_best_of_ten(by_fold, questions)
        measure_unseen_world(base)
    print(f"In all, {(time.monotonic() - started) / 60:.1f} minutes.")


# Training


def make_training_file(data: Path, out: Path) -> Path:
    """Write the pairs from the public dialogues, and each world's pairs and episodes, to one file."""
    sources = {"tools": CATALOGUES, "seed_dialogues": SEEDS}
    settings = [f"{key}={json.dumps([str(data / name) for name in names])}" for key, names in sources.items()]
    toolhone.run(HERE / "reward.yaml", out / "public", settings)
    parts = [out / "public/data/pairs.jsonl"]
    for archive in sorted(HERE.glob("worlds/*/made.tar.xz")):
        source, folder = archive.parent, out / "worlds" / archive.parent.name
        if source.name == UNSEEN_WORLD:
            continue
        unpack(archive, folder)
        files = {
            "tools": source / "openapi.yaml",
            "policy": source / "policy.yaml",
            "world": folder / "world",
        }
        settings = [f"{key}={json.dumps(str(path))}" for key, path in files.items()]
        toolhone.run(HERE / "worlds/toolhone.yaml", folder / "run", [*settings, "writer=null"])
        parts += [folder / "run/data/pairs.jsonl", folder / "episodes.jsonl"]
    (out / "train.jsonl").write_bytes(b"".join(part.read_bytes() for part in parts))
    return out / "train.jsonl"


def unpack(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as opened:
        opened.extractall(folder, filter="data")


def train_on_logs(questions: list[Json], start: Path, model: Path) -> Path:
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


# The halves


def rows_of(path: Path) -> list[Json]:
    return [row.value for row in read_rows(path) if isinstance(row, Row)]


def hash_of(key: object) -> int:
    return int(hashlib.sha256(json.dumps(key).encode()).hexdigest(), 16)


def fold_of(question: Json) -> int:
    return hash_of(sorted(tool["name"] for tool in question["function"])) % FOLDS


def tool_set(row: Json) -> list[str]:
    return sorted(tool["function"]["name"] for tool in row["tools"])


def first_request(row: Json) -> str:
    return next(message["content"] for message in row["prompt"] if message["role"] == "user")


def task_of(row: Json) -> str:
    return row["id"].partition("/")[0]


# Measuring


def measure_half(
    half: int, by_fold: dict[int, Path], data: Path, questions: list[Json], with_runs: bool
) -> None:
    folds = {question["id"]: fold_of(question) for question in questions}
    mistakes, on_bfcl = rows_of(data / "bfcl/mistakes.jsonl"), []
    for fold in range(half, FOLDS, 2):
        own = [row for row in mistakes if folds[row["id"].rpartition("/")[0]] == fold]
        on_bfcl += score_replies(RewardModel.load(by_fold[fold]), own, task_of)
    gains = [report("bfcl", on_bfcl, mean_of_kinds)]
    if not with_runs:
        return
    model = RewardModel.load(by_fold[half])
    for name, key, score, measure in (
        ("coffee_pairs", first_request, score_replies, accuracy),
        ("trajectory_pairs", tool_set, score_trajectories, mean_of_kinds),
        ("airline_runs", task_of, score_rewarded_runs, area_under_curve),
    ):
        own = [row for row in rows_of(data / f"rewards/{name}.jsonl") if hash_of(key(row)) % 2 == half]
        started = time.perf_counter()
        gains.append(report(name, score(model, own, key), measure))
        if name == "airline_runs":
            turns, seconds = sum(len(read_run(row).turns) for row in own), time.perf_counter() - started
            print(f"    {turns / seconds:.0f} turns and {len(own) / seconds:.1f} runs a second")
    print(f"  The network adds {fmean(gains):+.1%}, as the mean of the four.")


def score_replies(model: RewardModel, rows: list[Json], key: Callable[[Json], object]) -> list[Scored]:
    pairs = list(read_examples(Row(str(at), row) for at, row in enumerate(rows)))
    return [
        Scored(
            str(key(row)), row["kind"], good.score - bad.score, good.evidence - bad.evidence, shortness(row)
        )
        for row, (good, bad) in zip(rows, score_pairs(model, pairs), strict=True)
    ]


def score_trajectories(model: RewardModel, rows: list[Json], key: Callable[[Json], object]) -> list[Scored]:
    """Score each side as a whole dialogue, also where it has only one turn."""
    chosen, rejected = (
        model.score_runs([read_run({"tools": row["tools"], "messages": row[side]}) for row in rows])
        for side in ("chosen", "rejected")
    )
    return [
        Scored(
            str(key(row)), row["kind"], good.score - bad.score, good.evidence - bad.evidence, shortness(row)
        )
        for row, good, bad in zip(rows, chosen, rejected, strict=True)
    ]


def score_rewarded_runs(model: RewardModel, rows: list[Json], key: Callable[[Json], object]) -> list[Scored]:
    runs = list(map(read_run, rows))
    return [
        Scored(str(key(row)), row["kind"], score.score, score.evidence, -run.length)
        for row, run, score in zip(rows, runs, model.score_runs(runs), strict=True)
    ]


def shortness(pair: Json) -> int:
    return len(json.dumps(pair["rejected"])) - len(json.dumps(pair["chosen"]))


def accuracy(margins: Any, _kinds: Any) -> float:
    return float((np.sign(margins.round(6)) + 1).mean() / 2)


def mean_of_kinds(margins: Any, kinds: Any) -> float:
    return fmean(accuracy(margins[kinds == kind], None) for kind in set(kinds))


def area_under_curve(scores: Any, kinds: Any) -> float:
    return auc(scores, kinds == "passed")


def report(name: str, rows: Sequence[Scored], measure: Callable[[Any, Any], float]) -> float:
    """Print a set's figures with intervals over its groups, and return what the network adds."""
    groups, kinds, scores, evidence, short = map(np.array, zip(*rows, strict=True))

    def figure(values: Any, less: Any = None) -> tuple[float, str]:
        def of(at: Any) -> float:
            return measure(values[at], kinds[at]) - (0 if less is None else measure(less[at], kinds[at]))

        whole, (low, high) = of(slice(None)), resample_groups(groups.tolist(), of)
        return whole, f"{100 * whole:.1f} ({100 * low:.1f} to {100 * high:.1f})"

    gain, added = figure(scores, evidence)
    print(
        f"  {name}, {len(rows)} rows: {figure(scores)[1]}; evidence {100 * measure(evidence, kinds):.1f}, "
        f"network adds {added}; shorter wins {100 * measure(short, kinds):.1f}"
    )
    if measure is mean_of_kinds:
        by_kind = (f"{kind} {100 * accuracy(scores[kinds == kind], None):.0f}" for kind in sorted(set(kinds)))
        print(f"    {', '.join(by_kind)}", flush=True)
    return gain


def measure_best_of_ten(by_fold: dict[int, Path], questions: list[Json]) -> None:
    """Print how often BFCL passed the output that each way of picking takes."""
    verdicts = defaultdict(list)
    for fold, folder in by_fold.items():
        own, groups = [question for question in questions if fold_of(question) == fold], []
        for question in own:
            context = read_context({"tools": question["function"], "prompt": question["question"]})
            outputs = ({"reply": output["raw"]} for output in question["outputs"])
            groups.append((context, [read_reply(output, tuple(context.tools)) for output in outputs]))
        for question, group, scores in zip(own, groups, RewardModel.load(folder).score(groups), strict=True):
            vote = Vote(*group)
            vote.add_scores(scores)
            valid, votes = (
                np.array([output["valid"] for output in question["outputs"]]),
                np.array(vote.counts),
            )
            verdicts["random"].append(valid.mean())
            verdicts["votes"].append(valid[votes == votes.max()].mean())
            verdicts["reward"].append(valid[vote.best_index(vote_weight=0)])
            verdicts["reward and votes"].append(valid[vote.best_index()])
            verdicts["oracle"].append(valid.any())
    print("\nBest of 10:", ", ".join(f"{method} {fmean(own):.1%}" for method, own in verdicts.items()))


def measure_unseen_world(model: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        unpack(HERE / "worlds" / UNSEEN_WORLD / "made.tar.xz", Path(folder))
        runs = RewardData.of(list(read_examples(read_rows(Path(folder, "episodes.jsonl"))))).runs
    print(f"\nThe student's episodes in the world {UNSEEN_WORLD}", flush=True)
    students = RewardData(runs=[run for run in runs if run.author != "solution"])
    print_evaluation(evaluate_model(RewardModel.load(model), students))


if __name__ == "__main__":
    main()
