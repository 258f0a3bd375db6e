"""A round's trials go through label checking, so that only a confirmed failure counts as one."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace

from loops.evolution.label_check import Dispute, LabelCheckResult
from loops.evolution.label_decisions import OVERTURNING, LabelDecision, rule
from loops.evolution.probing import ProbeResult
from synth.drafts import PHRASING_WRITER
from synth.seeds.adoption import SEED_WRITER
from toolchat.records import Dialogue


def check_disputed_labels(
    trials: Sequence[ProbeResult],
    dialogues: Mapping[str, Dialogue],
    check: Callable[[Sequence[Dispute]], list[LabelCheckResult]],
    round: int,
    settled: Container[str] = (),
    *,
    trusts_seeds: bool = False,
) -> tuple[list[ProbeResult], list[LabelDecision]]:
    """The trials that say something about a model, and a ruling on each case that was disputed.
    People have reviewed the `settled` cases."""
    by_case: dict[str, list[ProbeResult]] = defaultdict(list)
    for trial in trials:
        by_case[trial.case.id].append(trial)
    writers = {PHRASING_WRITER, *([SEED_WRITER] if trusts_seeds else [])}
    plaintiffs, disputes = [], []
    contested = {each.case.dialogue_id for each in trials if each.disagrees}
    for dialogue in (dialogues[name] for name in dialogues if name in contested):
        provenance = dialogue.provenance
        is_planned = bool(provenance.plan) and not (provenance.teacher or provenance.repairs)
        for case in dialogue.cases():
            own = by_case[case.id]
            # A student is a second witness only to a label that it has neither been taught nor given.
            is_witnessed = any(each.learner == "student" and not each.disagrees for each in own)
            is_trusted = provenance.writer in writers or case.id in settled
            is_certain = is_trusted or (is_witnessed and provenance.round == round)
            for trial in _disagreeing_predictions(own):
                plaintiffs.append(trial)
                disputes.append(
                    Dispute(
                        trial.case,
                        trial.reply.message,
                        is_certain,
                        differs=trial.state == "failed",
                        is_reward_models=trial.learner == "reward_model",
                        is_planned=is_planned,
                    )
                )
    rulings: list[LabelDecision] = []
    overturned: set[str] = set()
    for trial, finding in zip(plaintiffs, check(disputes), strict=True):
        if (name := trial.case.dialogue_id) not in overturned:  # All that follows a wrong label is moot.
            rulings.append(rule(trial, finding, dialogues[name], round))
            overturned |= {name} if finding.outcome in OVERTURNING else set()
    return _upheld([each for each in trials if each.case.dialogue_id not in overturned], rulings), rulings


def _disagreeing_predictions(trials: Iterable[ProbeResult]) -> list[ProbeResult]:
    """For each model that disagrees with one case's label, the reply that it likes best."""
    disagreeing = sorted(
        (each for each in trials if each.disagrees), key=lambda each: -(each.confidence or 0)
    )
    by_learner = {each.learner: each for each in disagreeing}
    return [by_learner[learner] for learner in sorted(by_learner, reverse=True)]


def _upheld(trials: Iterable[ProbeResult], rulings: Sequence[LabelDecision]) -> list[ProbeResult]:
    outcomes = {(each.case_id, each.learner): each.outcome for each in rulings}
    upheld = []
    for trial in trials:
        match outcomes[trial.case.id, trial.learner] if trial.disagrees else None:
            case None:
                upheld.append(trial)
            case "prediction_wrong":
                upheld.append(replace(trial, state="failed"))
            case "both_right":
                upheld.append(replace(trial, state="mastered", faults=()))
    return upheld
