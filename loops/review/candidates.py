"""Each reason to ask a person, with the pairs that it points at. The most urgent come first."""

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


def from_label_check(trials: Iterable[ProbeResult], rulings: Sequence[LabelDecision]) -> ReviewCandidates:
    disputed = {pair_id(each.case, each.reply.message): each for each in trials if each.disagrees}

    def pairs(own: Iterable[LabelDecision]) -> list[Pair]:
        return [
            make_pair(each.case, each.reply, each.faults) for each in (disputed[ruling.id] for ruling in own)
        ]

    return {
        "label_overturned": pairs(each for each in rulings if each.outcome in OVERTURNING),
        "label_unsure": pairs(each for each in rulings if each.outcome == "unsure"),
        "judge_flips": pairs(each for each in rulings if FLIPPED in each.explanation),
    }


def from_margins(margins: Iterable[Margin]) -> ReviewCandidates:
    lowest_first = sorted(margins, key=lambda each: each.value)
    return {
        "model_disagrees": [each.pair for each in lowest_first if each.value < 0],
        "small_margin": [each.pair for each in lowest_first if 0 <= each.value < SMALL_MARGIN],
        "destructive_call": [each.pair for each in lowest_first if _is_destructive(each.pair)],
    }


def unsolved_pairs(cases: Iterable[Case], replies: Iterable[GradedReply]) -> Iterator[Pair]:
    """Where every try missed the label, the label may be at fault. Its rival is the best try."""
    by_case: dict[str, list[GradedReply]] = defaultdict(list)
    for each in replies:
        if each.reply.source != "injected":
            by_case[each.reply.case_id].append(each)
    for case in cases:
        if len(tries := by_case.get(case.id, ())) >= MIN_TRIES and not any(
            each.grade.correct for each in tries
        ):
            best = max(tries, key=lambda each: each.grade.rank)
            yield make_pair(case, best.reply, best.grade.faults)


def filtered_pairs(dialogues: Iterable[Dialogue], model: "RewardModel") -> Iterator[Pair]:
    """Each dialogue's first label, against the other reading of its request that the model likes best."""
    for case in (dialogue.cases()[0] for dialogue in dialogues):
        pairs = [injected_pair(case, *each) for each in other_readings(case)]
        yield min(model_margins(model, pairs), key=lambda each: each.value).pair


def injected_pair(case: Case, fault: Fault, message: Message) -> Pair:
    name = pair_id(case, message)
    reply = Reply(id=name, case_id=case.id, message=message, source="injected", author=fault.name)
    return make_pair(case, reply, (fault.name,))


def _is_destructive(pair: Pair) -> bool:
    """A label that makes such a call, or holds it back where a student made it."""
    calls = pair.chosen.calls + (pair.rejected.message.calls if pair.rejected.source == "student" else ())
    return any((tool := pair.case.tool(call.name)) and tool.risk == "destructive" for call in calls)
