"""The report's conclusions in words: is this data good, did the loop help, and what are the limits?"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from data_cards.dataset_stats import DatasetStats
from data_cards.estimates import Estimate, baseline_estimates, reward_model_estimates, student_estimates
from data_cards.record import RunRecord
from data_cards.report_data import ReportData

Tone = Literal["good", "open", "bad"]
TOLERABLE_ERRORS = 0.1


class ReportFinding(NamedTuple):
    question: str
    tone: Tone
    answer: str
    evidence: list[str]


def is_the_data_good(run: RunRecord, stats: DatasetStats) -> ReportFinding:
    """Return the finding on label quality. Only a human audit can make its answer yes."""
    audit = run.review.audit_errors
    tone: Tone
    if not audit:
        tone, answer = "open", "It passes its checks, but nobody has audited it."
    elif audit.high <= TOLERABLE_ERRORS:
        tone, answer = "good", f"Yes: by the audit, under {TOLERABLE_ERRORS:.0%} of its labels are wrong."
    elif audit.low > TOLERABLE_ERRORS:
        tone, answer = "bad", f"No: by the audit, over {TOLERABLE_ERRORS:.0%} of its labels are wrong."
    else:
        tone, answer = "open", "It passes its checks. The audit is too small to settle it."
    return ReportFinding("Is this data good?", tone, answer, list(_data_quality_evidence(run, stats)))


def did_the_loop_help(run: RunRecord) -> ReportFinding:
    """Return the finding on whether the models improved. A change counts if its intervals do not overlap."""
    models = reward_model_estimates(run)
    if not models:
        evidence = ["With `reward: null`, no reward model is trained, and no round is aimed at failures."]
        return ReportFinding("Did the loop help?", "open", "This run made data alone.", evidence)
    first, best = models[1], models[run.best_round or 1]
    baseline = max(baseline_estimates(run), key=lambda estimate: estimate.share)
    evidence, changes = [], {}
    tasks = student_estimates(run, "tasks")
    students = tasks or student_estimates(run, "correct")
    if run.best_student in students and 0 in students:
        tuned = students[run.best_student or 0]
        result = f"passes {tuned} of the test tasks" if tasks else f"gets {tuned} of the test turns right"
        evidence.append(f"The student {result}; untrained, {students[0]}.")
        changes["student"] = tuned.compare_to(students[0])
    elif len(students) > 1:
        evidence.append("No trained student was as good on validation as the untrained one.")
    latest = next(filter(None, (record.failure_groups for record in reversed(run.rounds))), [])
    if latest and (worst := latest[0]).failed:
        evidence.append(
            f'The student failed most under "{worst.cause}": {worst.failed} of {worst.played} episodes.'
        )
    evidence.append(f"The reward model ranks {best} of test pairs correctly; the best baseline, {baseline}.")
    if best is not first:
        evidence.append(f"That model is from {best.name}. Round 1's ranked {first}.")
        changes["reward model"] = best.compare_to(first)
    elif len(models) > 1:
        evidence.append("No later model beat round 1's on validation.")
    tone, answer = _conclusion_on_loop(changes, len(models), best, baseline)
    return ReportFinding("Did the loop help?", tone, answer, evidence)


def audit_sentence(run: RunRecord) -> str:
    if not (audit := run.review.audit_errors):
        return "No person has checked a random sample, so the share of wrong labels is unknown."
    errors = Estimate.of("audit", audit)
    return f"Of {audit.count:,} turns drawn at random, people found {errors} wrongly labelled."


def decontamination_notes(data: ReportData) -> Iterator[str]:
    """Yield sentences on how training data was kept apart from held-out sets and outside benchmarks."""
    run, evaluation_sets = data.run, data.recipe.kept_apart
    if data.recipe.config["split"] == "tools":
        held_out = len(run.tools["validation"]) + len(run.tools["test"])
        yield f"Validation and test have {held_out:,} tools of their own, which training never offers."
    else:
        yield "All splits share their tools, so the results say nothing about unseen ones."
    yield f"Dialogues dropped as duplicates, within or across splits: {_count_rejected_by(run, 'unique'):,}."
    if evaluation_sets:
        count = _count_rejected_by(run, "uncontaminated")
        yield f"Training dialogues dropped for overlapping {', '.join(evaluation_sets)}: {count:,}."
    else:
        yield "It has not been checked against any outside benchmark."


def limitations(data: ReportData, stats: DatasetStats) -> Iterator[str]:
    """Yield a sentence for each caveat that applies to this run's data and results."""
    if stats.plain_share:
        yield (
            f"The plain writer worded {stats.plain_share:.0%} of the training dialogues. "
            "Its wording is for tests, and not for training."
        )
    if stats.results["world"] or stats.results["simulator"]:  # Runs of 0.1.0 have the second.
        yield "Simulated tool results fit their schemas, but describe nothing real."
    metrics = data.run.rounds[0].metrics
    if metrics and (injected := metrics.by_source.get("injected")):
        yield (
            f"In {injected.pairs / metrics.reward_model.pairs:.0%} of the test pairs, the rejected reply is "
            "an injected fault. "
            "Those are easier to spot than models' real mistakes, so accuracy on them is optimistic."
        )
    if metrics and (untested := [action for action in stats.actions if action not in metrics.by_action]):
        yield f"No test pair has {' or '.join(untested)} as its right action, so that is unmeasured."
    if not data.recipe.config["held_out"]["test_file"]:
        yield "The test set was made as the training data was. Results on real traffic will differ."
    if stats.uncalled_tools:
        yield f"Training never calls {len(stats.uncalled_tools):,} of its {len(stats.calls):,} tools."
    yield "The checks of wording are mostly for English."
    skips = (skip for record in (data.run.setup, *data.run.rounds) for skip in record.skipped)
    yield from (f"The run skipped {skip}." for skip in dict.fromkeys(skips))


def _data_quality_evidence(run: RunRecord, stats: DatasetStats) -> Iterator[str]:
    counts = [record.counts["verify"] for record in run.rounds]
    kept, read = sum(stage.kept for stage in counts), sum(stage.read for stage in counts)
    drafts = sum(record.counts["write"].kept for record in run.rounds)
    others = f" and {read - drafts:,} more, given or carried over" if read > drafts else ""
    yield f"Of {drafts:,} drafts{others}, verification accepted {kept:,}. {audit_sentence(run)}"
    audits = [audit for record in run.rounds for audit in record.false_accepts.values()]
    if tried := sum(audit["tried"] for audit in audits):
        passed = sum(audit["accepted"] for audit in audits)
        yield f"Of {tried:,} labels corrupted on purpose, it let {passed:,} through."
    called = len(stats.calls) - len(stats.uncalled_tools)
    yield f"The data calls {called:,} of {len(stats.calls):,} training tools."
    if stats.plain_share:
        yield f"The plain writer worded {stats.plain_share:.0%} of it, and that wording is not for training."


def _conclusion_on_loop(
    changes: dict[str, int], rounds: int, best: Estimate, baseline: Estimate
) -> tuple[Tone, str]:
    """Return the tone and the answer to "Did the loop help?", given which models got better or worse."""
    if worse := [name for name, change in changes.items() if change < 0]:
        return "bad", f"No: the {' and the '.join(worse)} got worse on the test set."
    if better := [name for name, change in changes.items() if change > 0]:
        return "good", f"Yes: the {' and the '.join(better)} got measurably better."
    comparison = "beats" if best.compare_to(baseline) > 0 else "does not measurably beat"
    measured = "the student and the reward model" if "student" in changes else "the reward model"
    gain = (
        f"Later rounds gave {measured} no measurable gain" if rounds > 1 else "One round is too few to tell"
    )
    return "open", f"{gain}. The reward model {comparison} its baselines."


def _count_rejected_by(run: RunRecord, check: str) -> int:
    stages = [run.setup.counts.get("seed"), *(record.counts["verify"] for record in run.rounds)]
    return sum(counts.reasons.get(f"failed_{check}", 0) for counts in stages if counts)
