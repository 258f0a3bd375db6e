"""Is the loop worth running? Four experiments on held-out tools, at equal data and training budgets.

python -P benchmarks/loop.py EXPERIMENT --data FOLDER --out OUT [KEY=VALUE ...]

evolution  the reward model after three rounds of evolved, fresh and static data, over three seeds
student    SmolLM2-135M before and after training on the loop's data
labels     label checking, with 15% of the labels corrupted
filter     the reward model's top half of a noisy pool, beside a random half and a schema filter

The last three share one run. With the same OUT, nothing that is finished is done again.
"""

import argparse
import json
import shutil
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean

import toolhone
from data_cards.record import Rate
from loops.evaluation.metrics import compute_metrics, evaluate_model
from loops.evolution.disputes import check_disputed_labels
from loops.evolution.label_check import Dispute, check_labels
from loops.evolution.probing import GradedAttempt, probe_student
from loops.review.corrections import Corrections
from loops.run.config_file import load_config
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.tables import REWARD_MODEL, TOOL_INDEX
from loops.settings.student import StudentSettings
from loops.stages.evaluate import best_round_up_to
from loops.stages.index import tool_splits
from loops.stages.world import world_of
from loops.student.rewards import load_rewarder
from loops.student.training import train_student
from loops.student.training_data import TrainingData
from retrieval.search.index import ToolIndex
from reward.faults.table import inject_faults
from reward.grading import rules
from reward.grading.actions import turn_for_reference
from reward.grading.checks import fits_schemas
from reward.grading.rows import read_reply
from reward.judging.votes import replies_agree
from reward.model.scorer import RewardModel
from reward.reading import read_context
from synth.drafts import Draft, with_messages, with_provenance
from synth.sampling_weights import SamplingWeights
from synth.task import Task
from synth.tasks.planning import Planner
from synth.wording.negatives import Negatives
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.formats.openai import dialogue_row
from toolchat.identity import seeded
from toolchat.records import Case, Dialogue, Grade, Message
from toolchat.statistics import mean_interval

HERE = Path(__file__).resolve().parent
SEAL_TOOLS = 500
SEEDS = (0, 1, 2)
UNSTEERED = ["evolve={focus: 0, probe_pairs: 1, mix: {seeds: 0, expansions: 0, borderline: 0}}"]
TAUGHT = [
    *("dialogues=160", "plan.tools_per_dialogue=3", "reward.token_budget=100000"),
    "held_out={validation_dialogues: 30, test_dialogues: 75}",
    "student={share: 0.04, exam_share: 0.04, bf16: true, max_tokens: 96}",
    "student.train={accumulation: 4, learning_rate: 0.001}",
]
CORRUPTED, SCHEMA_SHARE = 0.15, 0.1
"""About a tenth of real mistakes break the schema."""
POOL, POOL_NOISE = 240, 0.4


def main() -> None:
    experiments = {"evolution": evolution, "student": student, "labels": labels, "filter": filtering}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--split", choices=["validation", "test"], default="test", help="for `labels`")
    parser.add_argument("overrides", nargs="*")
    options, started = parser.parse_intermixed_args(), time.monotonic()

    options.out.mkdir(parents=True, exist_ok=True)
    with (options.data / "seal_tools/tool.jsonl").open("rb") as lines:
        (options.out / "tools.jsonl").write_bytes(b"".join(islice(lines, SEAL_TOOLS)))
    tools = [str(options.out / "tools.jsonl"), str(HERE.parent / "examples/catalogue.yaml")]
    options.overrides.append(f"tools={json.dumps(tools)}")
    experiments[options.experiment](options)
    print(f"{(time.monotonic() - started) / 60:.1f} minutes")


def evolution(options: argparse.Namespace) -> None:
    """All three share round one. `static` trains on its pairs three times, and `fresh` plans without aim."""
    found: dict[str, list[list[float]]] = {"evolved": [], "fresh": [], "static": []}
    for seed in SEEDS:
        settings = [f"seed={seed}", *options.overrides]
        evolved, fresh = (options.out / f"{arm}-{seed}" for arm in ("evolved", "fresh"))
        if not fresh.exists():
            toolhone.run(HERE / "loop.yaml", evolved, [*settings, "rounds=1"])
            shutil.copytree(evolved, fresh, ignore=shutil.ignore_patterns("evolve", "review"))
            shutil.copy(evolved / "data/pairs.jsonl", options.out / f"static-{seed}.jsonl")
        for arm, folder, changes in (("evolved", evolved, []), ("fresh", fresh, UNSTEERED)):
            rounds = toolhone.run(HERE / "loop.yaml", folder, [*settings, *changes]).rounds
            found[arm].append([each.metrics.reward_model.accuracy for each in rounds if each.metrics])
            spent = [(each.counts["pair"].kept, each.training["tokens"]) for each in rounds]
            print(f"seed {seed} {arm}: {found[arm][-1]}, on (pairs, tokens) {spent}")
        model = evolved / "rounds/01/train/model"
        for number in (2, 3):
            start, model = model, options.out / f"static-{seed}-{number}"
            if not model.exists():
                changes = [f"seed={10 * seed + number}", f"reward.backbone={json.dumps(str(start))}"]
                pairs = options.out / f"static-{seed}.jsonl"
                toolhone.train(pairs, model, config=HERE / "loop.yaml", overrides=[*settings, *changes])
        last = toolhone.evaluate(model, evolved / "data/test_pairs.jsonl").scorers["reward_model"].overall
        found["static"].append([found["evolved"][-1][0], last.accuracy])
        print(f"seed {seed} static: {found['static'][-1]}, of {last.pairs} test pairs")
    print(f"round one: {_mean([each[0] for each in found['evolved']])}")
    for arm, curves in found.items():
        gains = [ours[-1] - theirs[-1] for ours, theirs in zip(found["evolved"], curves, strict=True)]
        print(f"{arm}: {_mean([each[-1] for each in curves])}; evolved gains {_mean(gains)}")


def student(options: argparse.Namespace) -> None:
    last = _trained_run(options)
    dialogues, cases = last.setup.dialogues(), _held_out(last, "test")
    for name, round in (("untrained", last.setup), ("trained", last)):
        _show_metrics(name, _evaluate(round.student, cases, last, options.out), dialogues)


def labels(options: argparse.Namespace) -> None:
    """Every label counts as uncertain. The predictions are the trained student's, and there is no judge."""
    last = _trained_run(options)
    model, dialogues = RewardModel.load(best_round_up_to(last).path(REWARD_MODEL)), last.setup.dialogues()
    check = partial(check_labels, settings=last.config.evolve.check, model=model)
    attempts = _evaluate(last.student, _held_out(last, options.split), last, options.out)
    fates: dict[str, Counter[str]] = {"corrupted": Counter(), "good": Counter()}
    for seed in SEEDS:
        rows, regraded = {}, []
        corrupted = _corrupted([each.case for each in attempts], seed)
        for case, reply, _ in attempts:
            row = _ending_in(dialogues[case.dialogue_id], case, corrupted.get(case.id, case.reference))
            rows[row.id] = (row, case)
            grade = rules.grade(row.cases()[-1], reply.message, last.config.grading) if reply else None
            regraded.append(
                GradedAttempt(row.cases()[-1], reply, grade if isinstance(grade, Grade) else None)
            )
        _, decisions = check_disputed_labels(
            probe_student(regraded), {name: row for name, (row, _) in rows.items()}, check, 1
        )
        replacements = Corrections(decisions).replacements
        unsure = {each.dialogue_id for each in decisions if each.outcome == "unsure"}
        for name, (row, case) in rows.items():
            new = replacements.get(name, row)
            fate = _fate(new is row, name in unsure, new and _is_right(case, new.messages[-1]))
            fates["good" if row.messages[-1] == case.reference else "corrupted"][fate] += 1
    _show_fates("injected faults", fates)
    _show_fates("real mistakes", _on_real_mistakes(options, check))


def _corrupted(cases: Sequence[Case], seed: int) -> dict[str, Message]:
    wrong = ((case, _wrong_label(case, seeded(seed, case.id))) for case in cases)
    labels = [(case.id, label) for case, label in wrong if label != case.reference]
    return dict(Random(seed).sample(labels, round(CORRUPTED * len(cases))))


def _on_real_mistakes(options: argparse.Namespace, check: partial) -> dict[str, Counter[str]]:
    """Labels and predictions are BFCL's logged outputs, and its published verdicts say which are right."""
    fates: dict[str, Counter[str]] = {"corrupted": Counter(), "good": Counter()}
    disputes, truths = [], []
    with (options.data / "bfcl/verdicts.jsonl").open(encoding="utf-8") as lines:
        questions = list(map(json.loads, lines))[options.split == "test" :: 2]
    for question in questions:
        rng, context = (
            seeded(question["id"]),
            read_context({"tools": question["function"], "prompt": question["question"]}),
        )
        outputs = [
            (read_reply({"reply": o["raw"]}, tuple(context.tools)), o["valid"]) for o in question["outputs"]
        ]
        rng.shuffle(outputs)
        (prediction, is_right), is_good = outputs.pop(), rng.random() >= CORRUPTED
        if not (label := next((reply for reply, valid in outputs if valid == is_good), None)):
            continue
        if replies_agree(context, label, prediction):
            fates["good" if is_good else "corrupted"]["kept"] += 1
            continue
        shown = {"tools": tuple(context.tools), "prompt": tuple(context.prompt), "reference": label}
        turn = turn_for_reference(label, context.prompt, context.tools, None)
        disputes.append(Dispute(Case(id="", dialogue_id="", split="test", turn=turn, **shown), prediction))
        truths.append((is_good, is_right))
    for finding, (is_good, is_right) in zip(check(disputes), truths, strict=True):
        is_kept = finding.outcome not in ("label_wrong", "both_wrong")
        fate = _fate(
            is_kept, finding.outcome == "unsure", is_right if finding.outcome == "label_wrong" else None
        )
        fates["good" if is_good else "corrupted"][fate] += 1
    return fates


def filtering(options: argparse.Namespace) -> None:
    last, rng = _trained_run(options), Random(0)
    pool, correct = _noisy_pool(last, rng)
    source, best = options.out / "pool.jsonl", options.out / "best.jsonl"
    source.write_text("".join(f"{json.dumps(dialogue_row(each))}\n" for each in pool), encoding="utf-8")
    toolhone.filter_dialogues(last.folder.root, source, best, keep=0.5)
    top = {json.loads(line)["id"] for line in best.read_bytes().splitlines()}
    valid = [each for each in pool if fits_schemas(each.messages[-1], each.tools)]
    halves = {
        "top half": [each for each in pool if each.id in top],
        "random half": rng.sample(pool, len(top)),
        "schema only": rng.sample(valid, len(top)),
    }
    base, cases = last.setup.student, _held_out(last, "test")
    assert base
    for name, rows in halves.items():
        print(f"{name}: {fmean(each.id in correct for each in rows):.1%} of {len(rows)} rows are correct")
        folder = options.out / name.replace(" ", "-") / "student"
        if not folder.exists():
            print(
                train_student(
                    base, TrainingData(rows, []), lambda: load_rewarder(last.config.grading), 0, folder
                )[0]
            )
        trained = base.model_copy(update={"model": str(folder)})
        _show_metrics(name, _evaluate(trained, cases, last, options.out), last.setup.dialogues())


def _noisy_pool(last: Round, rng: Random) -> tuple[list[Dialogue], set[str]]:
    """New dialogues on the training tools. Each ends at a random turn, whose label may be wrong."""
    config = last.config
    planner = Planner(
        ToolIndex.load(last.setup.path(TOOL_INDEX)),
        tool_splits(last),
        "train",
        config.plan.model_copy(update={"forward": 0}),
        SamplingWeights(),
        world=world_of(last),
    )
    plans = (planner.plan(config.seed, last.number + 1, number) for number in range(POOL))
    drafts = write_dialogues(
        [each for each in plans if isinstance(each, Task)], WriterContext(config.agent_prompt)
    )
    pool, correct = {}, set()
    for dialogue in (each.dialogue for each in drafts if isinstance(each, Draft)):
        case = rng.choice(dialogue.cases())
        row = _ending_in(
            dialogue, case, _wrong_label(case, rng) if rng.random() < POOL_NOISE else case.reference
        )
        pool[row.id] = row
        correct |= {row.id} if row.messages[-1] == case.reference else set()
    return list(pool.values()), correct


def _trained_run(options: argparse.Namespace) -> Round:
    folder = RunFolder(options.out / "taught")
    summary = toolhone.run(HERE / "loop.yaml", folder.root, [*TAUGHT, *options.overrides])
    return Round(load_config(folder.config), folder, summary.rounds[-1].round)


def _held_out(round: Round, split: str) -> list[Case]:
    return [case for case in round.at(SETUP).cases() if case.split == split]


def _evaluate(
    model: StudentSettings | None, cases: Sequence[Case], round: Round, out: Path
) -> list[GradedAttempt]:
    assert model
    return evaluate_model(model, cases, round.config.grading, cache=out / "exams.journal")


def _wrong_label(case: Case, rng: Random) -> Message:
    """Any fault that the grader confirms, but not an empty reply. A case that takes none keeps its label."""
    made = inject_faults(case, Negatives(), rng.randrange(2**31))
    wrong = {
        fault: reply for fault, reply in made if fault.name != "empty_reply" and not _is_right(case, reply)
    }
    if not wrong:
        return case.reference
    breaks_schema = rng.random() < SCHEMA_SHARE
    return wrong[
        rng.choice([each for each in wrong if (each.stage == "schema") == breaks_schema] or [*wrong])
    ]


def _ending_in(dialogue: Dialogue, case: Case, label: Message) -> Dialogue:
    turn = case.turn if label == case.reference else turn_for_reference(label, case.prompt, case.tools, None)
    turns = (
        *dialogue.turns[: sum(each.is_target for each in case.prompt)],
        turn.model_copy(update={"offered": case.turn.offered}),
    )
    return with_provenance(
        with_messages(dialogue, [*case.prompt, label], turns=turns), label_source="teacher"
    )


def _is_right(case: Case, reply: Message) -> bool:
    grade = rules.grade(case, reply, rules.BY_RULE_ALONE)
    return isinstance(grade, Grade) and grade.correct


def _fate(is_kept: bool, is_unsure: bool, is_new_label_right: bool | None) -> str:
    if is_kept:
        return "sent to review" if is_unsure else "kept"
    return {None: "dropped", True: "replaced by a right one", False: "replaced by a wrong one"}[
        is_new_label_right
    ]


def _show_fates(title: str, fates: dict[str, Counter[str]]) -> None:
    corrupted, good = fates["corrupted"], fates["good"]
    caught = (corrupted["dropped"] + corrupted["replaced by a right one"]) / corrupted.total()
    harmed = (good["dropped"] + good["replaced by a wrong one"]) / good.total()
    print(f"{title}: {caught:.1%} of the corrupted repaired or dropped, and {harmed:.1%} of the good harmed")
    for name, own in fates.items():
        print(f"  {own.total()} {name}: {dict(own.most_common())}")


def _show_metrics(name: str, attempts: Sequence[GradedAttempt], dialogues: dict[str, Dialogue]) -> None:
    exam = compute_metrics(attempts, dialogues)
    print(f"{name}: exact {_shown(exam.exact_calls)}, no call {_shown(exam.no_call)}")
    rates = {"all": exam.correct, **exam.robustness.by_action}
    print("  " + ", ".join(f"{action} {_shown(rate)}" for action, rate in rates.items()))


def _shown(rate: Rate | None) -> str:
    return (
        f"{rate.share:.1%} ({100 * rate.low:.0f}-{100 * rate.high:.0f}, of {rate.count})" if rate else "none"
    )


def _mean(values: Sequence[float]) -> str:
    """In points, with Student's 95% interval over the seeds."""
    reach = mean_interval(values).high - fmean(values)
    return f"{100 * fmean(values):.1f} ± {100 * reach:.1f}"


if __name__ == "__main__":
    main()
