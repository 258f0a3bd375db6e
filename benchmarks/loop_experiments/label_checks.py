"""What label checking does with corrupted and good labels. None counts as executed, and no judge helps."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from arms import last_round
from setting import Setting, dialogues_of

from loops.evaluation.metrics import evaluate_model
from loops.evolution.label_check import Dispute, LabelCheckResult, check_labels
from loops.evolution.label_decisions import OVERTURNING
from loops.run.round import Round
from reward.faults.table import inject_faults
from reward.grading import rules
from reward.grading.actions import turn_for_reference
from reward.grading.rows import read_reply
from reward.judging.votes import replies_agree
from reward.model.scorer import RewardModel
from reward.reading import read_context
from synth.wording.negatives import Negatives
from toolchat.identity import seeded
from toolchat.records import Case, Grade, Message

CORRUPTED, SCHEMA_SHARE = 0.15, 0.1
"""About a tenth of real mistakes break the schema."""
DIALOGUES, DRAWS, LABELS_SEED = 50, 5, 3000


class Label(NamedTuple):
    is_good: bool
    dispute: Dispute | None
    """None where the prediction agrees with it, so that it is not checked."""


def check_corrupted_labels(setting: Setting, data: Path, half: int) -> None:
    last = last_round(setting, "evolved")
    check = partial(
        check_labels, settings=setting.config.evolve.check, model=RewardModel.load(last.folder.model)
    )
    _show("Injected faults", list(injected_labels(setting, last)), check)
    _show("Real mistakes", list(logged_labels(data, half)), check)


def injected_labels(setting: Setting, last: Round) -> Iterator[Label]:
    """Yield new turns in the run's world, corrupted afresh in each draw. The trained student predicts."""
    simulation = setting.simulation(DIALOGUES, f"seed={LABELS_SEED}")
    dialogues = filter(None, dialogues_of(simulation, simulation.tasks_of("train")))
    cases = [case for dialogue in dialogues for case in dialogue.cases()]
    attempts = evaluate_model(
        last.student, cases, last.config.grading, cache=setting.folder / "turns.journal"
    )
    negatives = Negatives(simulation.world, simulation.phrasebook)
    for draw in range(DRAWS):
        wrong = {
            case.id: label
            for case in cases
            if (label := _wrong_label(case, negatives, seeded(draw, case.id)))
        }
        corrupted = dict(Random(draw).sample(sorted(wrong.items()), round(CORRUPTED * len(cases))))
        for case, reply, _ in attempts:
            labelled = _with_label(case, corrupted[case.id]) if case.id in corrupted else case
            grade = rules.grade(labelled, reply.message, last.config.grading) if reply else None
            agrees = not reply or (isinstance(grade, Grade) and grade.correct)
            dispute = None if agrees else Dispute(labelled, reply.message, differs=isinstance(grade, Grade))
            yield Label(case.id not in corrupted, dispute)


def logged_labels(data: Path, half: int) -> Iterator[Label]:
    """Yield BFCL's logged outputs as labels and predictions. Its published verdicts say which are right."""
    with (data / "bfcl/verdicts.jsonl").open(encoding="utf-8") as lines:
        questions = list(map(json.loads, lines))[half::2]
    for question in questions:
        rng, context = (
            seeded(question["id"]),
            read_context({"tools": question["function"], "prompt": question["question"]}),
        )
        tools, prompt = tuple(context.tools), tuple(context.prompt)
        outputs = [(read_reply({"reply": each["raw"]}, tools), each["valid"]) for each in question["outputs"]]
        rng.shuffle(outputs)
        (prediction, _), is_good = outputs.pop(), rng.random() >= CORRUPTED
        if label := next((reply for reply, valid in outputs if valid == is_good), None):
            turn = turn_for_reference(label, prompt, tools, None)
            case = Case(
                id="", dialogue_id="", split="test", tools=tools, prompt=prompt, reference=label, turn=turn
            )
            yield Label(
                is_good, None if replies_agree(context, label, prediction) else Dispute(case, prediction)
            )


def _wrong_label(case: Case, negatives: Negatives, rng: Random) -> Message | None:
    """Return any fault that the grader confirms, but not an empty reply."""
    made = inject_faults(case, negatives, rng.randrange(2**31))
    graded = ((fault, reply, rules.grade(case, reply, rules.BY_RULE_ALONE)) for fault, reply in made)
    wrong = {
        fault: reply
        for fault, reply, grade in graded
        if fault.name != "empty_reply" and isinstance(grade, Grade) and not grade.correct
    }
    breaks_schema = rng.random() < SCHEMA_SHARE
    faults = [fault for fault in wrong if (fault.stage == "schema") == breaks_schema] or [*wrong]
    return wrong[rng.choice(faults)] if faults else None


def _with_label(case: Case, label: Message) -> Case:
    turn = turn_for_reference(label, case.prompt, case.tools, None)
    return case.model_copy(update={"reference": label, "turn": turn, "later": ()})


def _show(
    title: str, labels: Sequence[Label], check: Callable[[Sequence[Dispute]], list[LabelCheckResult]]
) -> None:
    results = iter(check([label.dispute for label in labels if label.dispute]))
    fates = {True: Counter[str](), False: Counter[str]()}
    for is_good, dispute in labels:
        outcome = next(results).outcome if dispute else None
        fates[is_good][
            "overturned" if outcome in OVERTURNING else "set aside" if outcome == "doubted" else "kept"
        ] += 1
    print(title)
    for name, own in (("corrupted", fates[False]), ("good", fates[True])):
        shares = ", ".join(
            f"{own[fate] / own.total():.1%} {fate}" for fate in ("overturned", "set aside", "kept")
        )
        print(f"  of {own.total()} {name} labels: {shares}", flush=True)
