"""A round's trials go through label checking, so that only a confirmed failure counts as one."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace

from loops.evolution.label_check import Dispute, Finding
from loops.evolution.label_decisions import OVERTURNING, Ruling, rule
from loops.evolution.probing import Trial
from synth.drafts import PHRASING_WRITER
from synth.seeds.adoption import SEED_WRITER
from toolchat.records import Dialogue


def hear(
    trials: Sequence[Trial],
    dialogues: Mapping[str, Dialogue],
    check: Callable[[Sequence[Dispute]], list[Finding]],
    round: int,
    settled: Container[str] = (),
    *,
    trusts_seeds: bool = False,
) -> tuple[list[Trial], list[Ruling]]:
    """The trials that say something about a model, and a ruling on each case that was disputed.
    People have reviewed the `settled` cases."""
    by_case: dict[str, list[Trial]] = defaultdict(list)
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
            for trial in _plaintiffs(own):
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
    rulings: list[Ruling] = []
    overturned: set[str] = set()
    for trial, finding in zip(plaintiffs, check(disputes), strict=True):
        if (name := trial.case.dialogue_id) not in overturned:  # All that follows a wrong label is moot.
            rulings.append(rule(trial, finding, dialogues[name], round))
            overturned |= {name} if finding.outcome in OVERTURNING else set()
    return _upheld([each for each in trials if each.case.dialogue_id not in overturned], rulings), rulings


def _plaintiffs(trials: Iterable[Trial]) -> list[Trial]:
    """For each model that disagrees with one case's label, the reply that it likes best."""
    disagreeing = sorted(
        (each for each in trials if each.disagrees), key=lambda each: -(each.confidence or 0)
    )
    by_learner = {each.learner: each for each in disagreeing}
    return [by_learner[learner] for learner in sorted(by_learner, reverse=True)]


def _upheld(trials: Iterable[Trial], rulings: Sequence[Ruling]) -> list[Trial]:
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
