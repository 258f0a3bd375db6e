"""Is this data good, and did the loop help? The answers in words, and the limits that they come with."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from data_cards.dataset_stats import DatasetStats
from data_cards.estimates import Estimate, baseline_estimates, reward_model_estimates, student_estimates
from data_cards.record import RunRecord
from data_cards.report_data import ReportData

Tone = Literal["good", "open", "bad"]
TOLERABLE_ERRORS = 0.1
_MOST = 0.5


class ReportFinding(NamedTuple):
    question: str
    tone: Tone
    answer: str
    grounds: list[str]


def is_the_data_good(run: RunRecord, census: DatasetStats) -> ReportFinding:
    """Only people's audit can say yes. Checks cannot vouch for what they do not see."""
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
    return ReportFinding("Is this data good?", tone, answer, list(_grounds_of_data(run, census)))


def did_the_loop_help(run: RunRecord) -> ReportFinding:
    """A difference counts only where two intervals do not overlap."""
    models, exams = reward_model_estimates(run), student_estimates(run, "correct")
    first, best = models[1], models[run.best_round or 1]
    baseline = max(baseline_estimates(run), key=lambda each: each.share)
    grounds = [f"The reward model ranks {best} of the test pairs rightly, and the best baseline {baseline}."]
    changes = {}
    if best is not first:
        grounds.append(f"It is from {best.name}. Round 1's ranked {first}.")
        changes["reward model"] = best.against(first)
    elif len(models) > 1:
        grounds.append("No later round beat round 1's on validation.")
    if run.best_student in exams and 0 in exams:
        tuned = exams[run.best_student or 0]
        grounds.append(f"The student gets {tuned} of the test turns right, and untrained {exams[0]}.")
        changes["student"] = tuned.against(exams[0])
    elif len(exams) > 1:
        grounds.append("No trained student was as good on validation as the untrained one.")
    tone, answer = _answer(changes, len(models), best, baseline)
    return ReportFinding("Did the loop help?", tone, answer, grounds)


def audit_of(run: RunRecord) -> str:
    if not (audit := run.review.audit_errors):
        return "No person has checked a random sample, so the share of wrong labels is unknown."
    errors = Estimate.of("audit", audit)
    return f"Of {audit.count:,} turns drawn at random, people found {errors} wrongly labelled."


def decontamination_of(dossier: ReportData) -> Iterator[str]:
    run, sets = dossier.run, dossier.recipe.kept_apart
    if dossier.recipe.config["split"] == "tools":
        held_out = len(run.tools["validation"]) + len(run.tools["test"])
        yield f"Validation and test have {held_out:,} tools of their own, which training never offers."
    else:
        yield "All splits share their tools, so the results say nothing about unseen ones."
    yield f"Dialogues dropped for repeating an earlier one, of any split: {_dropped(run, 'unique'):,}."
    if sets:
        count = _dropped(run, "uncontaminated")
        yield f"Training dialogues dropped for overlapping {', '.join(sets)}: {count:,}."
    else:
        yield "It has not been checked against any outside benchmark."


def limits_of(dossier: ReportData, census: DatasetStats) -> Iterator[str]:
    if census.programmed_share > _MOST:
        yield (
            f"A program worded {census.programmed_share:.0%} of the training dialogues, so their language "
            "is plainer and less varied than real users'."
        )
    if census.results["simulator"]:
        yield "Simulated tool results fit their schemas, but describe nothing real."
    metrics = dossier.run.rounds[0].metrics
    if metrics and (injected := metrics.by_source.get("injected")):
        yield (
            f"In {injected.pairs / metrics.reward_model.pairs:.0%} of the test pairs, the rejected reply is "
            "an injected fault. "
            "Those are easier to spot than models' real mistakes, so accuracy on them flatters."
        )
    if metrics and (untested := [each for each in census.actions if each not in metrics.by_action]):
        yield f"No test pair has {' or '.join(untested)} as its right action, so that is unmeasured."
    if not dossier.recipe.config["held_out"]["test_file"]:
        yield "The test set was made as the training data was. Results on real traffic will differ."
    if census.uncalled:
        yield f"Training never calls {len(census.uncalled):,} of its {len(census.calls):,} tools."
    yield "The checks of wording are mostly for English."
    skips = (skip for record in (dossier.run.setup, *dossier.run.rounds) for skip in record.skipped)
    yield from (f"The run skipped {skip}." for skip in dict.fromkeys(skips))


def _grounds_of_data(run: RunRecord, census: DatasetStats) -> Iterator[str]:
    counts = [record.counts["verify"] for record in run.rounds]
    kept, read = sum(each.kept for each in counts), sum(each.read for each in counts)
    drafts = sum(record.counts["write"].kept for record in run.rounds)
    others = f" and {read - drafts:,} dialogues that were given or carried over" if read > drafts else ""
    yield f"Of {drafts:,} drafts{others}, verification accepted {kept:,}. {audit_of(run)}"
    trials = [each for record in run.rounds for each in record.false_accepts.values()]
    if tried := sum(each["tried"] for each in trials):
        passed = sum(each["accepted"] for each in trials)
        yield f"Of {tried:,} labels spoiled on purpose, it let {passed:,} through."
    called = len(census.calls) - len(census.uncalled)
    yield (
        f"The dialogues call {called:,} of {len(census.calls):,} training tools, "
        f"and a program worded {census.programmed_share:.0%} of them."
    )


def _answer(changes: dict[str, int], rounds: int, best: Estimate, baseline: Estimate) -> tuple[Tone, str]:
    if worse := [name for name, change in changes.items() if change < 0]:
        return "bad", f"No: the {' and the '.join(worse)} got worse on the test set."
    if better := [name for name, change in changes.items() if change > 0]:
        return "good", f"Yes: the {' and the '.join(better)} got measurably better."
    standing = "beats" if best.against(baseline) > 0 else "does not measurably beat"
    gain = "Later rounds gave no measurable gain" if rounds > 1 else "One round is too few to tell"
    return "open", f"{gain}. The reward model {standing} its baselines."


def _dropped(run: RunRecord, check: str) -> int:
    stages = [run.setup.counts.get("seed"), *(record.counts["verify"] for record in run.rounds)]
    return sum(counts.reasons.get(f"failed_{check}", 0) for counts in stages if counts)
