"""Find the pairs that deserve human review, grouped by reason and with the most urgent first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from loops.evolution.label_decisions import OVERTURNING, LabelDecision
from loops.evolution.probing import ProbeResult
from loops.review.cases import Reason
from reward.faults.table import Fault
from reward.judging.judge import FLIPPED
from reward.model.evaluation import Margin, model_margins
from reward.pairs.candidates import MIN_TRIES, make_pair, pair_id
from synth.verification.tiers import other_readings
from toolchat.records import Case, Dialogue, GradedReply, Message, Pair, Reply

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

SMALL_MARGIN = 0.25

ReviewCandidates = dict[Reason, list[Pair]]


def from_label_check(probes: Iterable[ProbeResult], decisions: Sequence[LabelDecision]) -> ReviewCandidates:
    """Return the pairs whose label check overturned or doubted the label, was unsure, or flipped."""
    disputed = {pair_id(probe.case, probe.reply.message): probe for probe in probes if probe.disagrees}

    def pairs(selected: Iterable[LabelDecision]) -> list[Pair]:
        behind = (disputed[decision.id] for decision in selected)
        return [make_pair(probe.case, probe.reply, probe.faults) for probe in behind]

    return {
        "label_overturned": pairs(decision for decision in decisions if decision.outcome in OVERTURNING),
        "label_doubted": pairs(decision for decision in decisions if decision.outcome == "doubted"),
        "label_unsure": pairs(decision for decision in decisions if decision.outcome == "unsure"),
        "judge_flips": pairs(decision for decision in decisions if FLIPPED in decision.explanation),
    }


def from_margins(margins: Iterable[Margin]) -> ReviewCandidates:
    """Return the pairs that the reward model ranks wrongly or narrowly, and those with a destructive call."""
    lowest_first = sorted(margins, key=lambda margin: margin.value)
    return {
        "model_disagrees": [margin.pair for margin in lowest_first if margin.value < 0],
        "small_margin": [margin.pair for margin in lowest_first if 0 <= margin.value < SMALL_MARGIN],
        "destructive_call": [margin.pair for margin in lowest_first if _is_destructive(margin.pair)],
    }


def unsolved_pairs(cases: Iterable[Case], replies: Iterable[GradedReply]) -> Iterator[Pair]:
    """Yield the label and best reply of each case that every try got wrong, as the label may be at fault."""
    by_case: dict[str, list[GradedReply]] = defaultdict(list)
    for reply in replies:
        if reply.reply.source != "injected":
            by_case[reply.reply.case_id].append(reply)
    for case in cases:
        if len(tries := by_case.get(case.id, ())) >= MIN_TRIES and not any(
            attempt.grade.correct for attempt in tries
        ):
            best = max(tries, key=lambda graded: graded.grade.rank)
            yield make_pair(case, best.reply, best.grade.faults)


def filtered_pairs(dialogues: Iterable[Dialogue], model: "RewardModel") -> Iterator[Pair]:
    """Yield each dialogue's first label, paired with the alternative that the reward model scores highest."""
    for case in (dialogue.cases()[0] for dialogue in dialogues):
        pairs = [injected_pair(case, *reading) for reading in other_readings(case)]
        yield min(model_margins(model, pairs), key=lambda margin: margin.value).pair


def injected_pair(case: Case, fault: Fault, message: Message) -> Pair:
    name = pair_id(case, message)
    reply = Reply(id=name, case_id=case.id, message=message, source="injected", author=fault.name)
    return make_pair(case, reply, (fault.name,))


def _is_destructive(pair: Pair) -> bool:
    """Whether the label makes a destructive call, or the rejected reply is a student's that does."""
    calls = pair.chosen.calls + (pair.rejected.message.calls if pair.rejected.source == "student" else ())
    return any((tool := pair.case.tool(call.name)) and tool.risk == "destructive" for call in calls)
