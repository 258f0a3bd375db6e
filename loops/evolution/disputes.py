"""A round's probe results go through label checking, so that only a confirmed failure counts as one."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace

from loops.evolution.label_check import Dispute, LabelCheckResult
from loops.evolution.label_decisions import REMOVING, LabelDecision, record_decision
from loops.evolution.probing import ProbeResult
from toolchat.records import Dialogue, LabelSource

_EXECUTED: tuple[LabelSource, ...] = ("plan", "seed_worded_plan", "model_worded_plan", "teacher")


def check_disputed_labels(
    probes: Sequence[ProbeResult],
    dialogues: Mapping[str, Dialogue],
    check: Callable[[Sequence[Dispute]], list[LabelCheckResult]],
    round: int,
    settled: Container[str] = (),
    *,
    trusts_seeds: bool = False,
) -> tuple[list[ProbeResult], list[LabelDecision]]:
    """Check each label that a model disagrees with. Return the probes that still count, and the decisions.

    People have reviewed the `settled` cases.
    """
    by_case: dict[str, list[ProbeResult]] = defaultdict(list)
    for probe in probes:
        by_case[probe.case.id].append(probe)
    certain_sources: tuple[LabelSource, ...] = ("plan", "seed") if trusts_seeds else ("plan",)
    disagreeing, disputes = [], []
    disputed_ids = {probe.case.dialogue_id for probe in probes if probe.disagrees}
    for dialogue in (dialogues[name] for name in dialogues if name in disputed_ids):
        provenance = dialogue.provenance
        for case in dialogue.cases():
            # A student's agreement confirms only a label that it has neither been taught nor given.
            is_confirmed = provenance.round == round and any(
                probe.learner == "student" and not probe.disagrees for probe in by_case[case.id]
            )
            is_certain = provenance.label_source in certain_sources or case.id in settled or is_confirmed
            for probe in _disagreeing_predictions(by_case[case.id]):
                disagreeing.append(probe)
                disputes.append(
                    Dispute(
                        probe.case,
                        probe.reply.message,
                        is_certain,
                        differs=probe.state == "failed",
                        is_reward_models=probe.learner == "reward_model",
                        is_executed=provenance.label_source in _EXECUTED and not provenance.repairs,
                    )
                )
    decisions: list[LabelDecision] = []
    overturned: set[str] = set()
    for probe, result in zip(disagreeing, check(disputes), strict=True):
        if (name := probe.case.dialogue_id) not in overturned:  # All that follows a wrong label is moot.
            decisions.append(record_decision(probe, result, dialogues[name], round))
            overturned |= {name} if result.outcome in REMOVING else set()
    remaining = [probe for probe in probes if probe.case.dialogue_id not in overturned]
    return _apply_decisions(remaining, decisions), decisions


def _disagreeing_predictions(probes: Iterable[ProbeResult]) -> list[ProbeResult]:
    """Return, for each model that disagrees with one case's label, the reply that it likes best."""
    disagreeing = sorted(
        (probe for probe in probes if probe.disagrees), key=lambda probe: -(probe.confidence or 0)
    )
    by_learner = {probe.learner: probe for probe in disagreeing}
    return [by_learner[learner] for learner in sorted(by_learner, reverse=True)]


def _apply_decisions(probes: Iterable[ProbeResult], decisions: Sequence[LabelDecision]) -> list[ProbeResult]:
    """Return the probes with each disputed one marked failed or mastered, or dropped if that is unsure."""
    outcomes = {(decision.case_id, decision.learner): decision.outcome for decision in decisions}
    kept = []
    for probe in probes:
        match outcomes[probe.case.id, probe.learner] if probe.disagrees else None:
            case None:
                kept.append(probe)
            case "prediction_wrong":
                kept.append(replace(probe, state="failed"))
            case "both_right":
                kept.append(replace(probe, state="mastered", faults=()))
    return kept
