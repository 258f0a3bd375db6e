"""The pairs that one case could give."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from reward.grading.policy import breaches
from reward.grading.prose import reply_type
from reward.grading.rules import full_marks
from reward.pairs.settings import PairSettings
from toolchat.identity import content_id
from toolchat.records import Case, Grade, GradedReply, Message, Pair, Reject, Reply

MIN_TRIES = 2
"""One reply says nothing about how hard its case is."""


@dataclass(frozen=True)
class GradedCase:
    case: Case
    replies: Sequence[GradedReply]
    source: str = ""
    """The data set or the traffic that the case is from."""
    focus: Collection[str] = ()
    """Faults that a model has fallen for, here or in the case that this one expands."""


def complexity(case: Case) -> int:
    return sum(1 + len(call.arguments) for call in case.reference.calls)


def pair_id(case: Case, rejected: Message) -> str:
    return content_id(case.id, strip_metadata(rejected))


def make_pair(case: Case, rejected: Reply, faults: tuple[str, ...]) -> Pair:
    """The case's label against this reply, with no claim about how much better it is."""
    shown = rejected.model_copy(update={"message": strip_metadata(rejected.message)})
    name = pair_id(case, shown.message)
    return Pair(
        id=name, case=case, chosen=strip_metadata(case.reference), rejected=shown, gap=0, faults=faults
    )


def candidates(contest: GradedCase, settings: PairSettings) -> Iterator[Pair | Reject]:
    """One result for each reply."""
    case, chosen, unfit = contest.case, _chosen(contest), _why_unfit(contest, settings)
    if unfit or not chosen:
        yield from (Reject(id=each.reply.id, reason=unfit or "no_right_reply") for each in contest.replies)
        return
    best, best_grade = chosen
    taken: set[str] = set()
    for graded in sorted(contest.replies, key=lambda each: each.reply.source == "injected"):
        reply, grade = (
            graded.reply.model_copy(update={"message": strip_metadata(graded.reply.message)}),
            graded.grade,
        )
        own_id = pair_id(case, reply.message)
        if not grade.faults or grade.rank >= best_grade.rank:
            yield Reject(id=reply.id, reason="correct_reply")
        elif own_id in taken or reply.message == best:
            yield Reject(id=reply.id, reason="duplicate")
        else:
            taken.add(own_id)
            gap = max(round(best_grade.overall - grade.overall, 4), 0)
            yield Pair(id=own_id, case=case, chosen=best, rejected=reply, gap=gap, faults=grade.faults)


def _why_unfit(contest: GradedCase, settings: PairSettings) -> str | None:
    if complexity(contest.case) > settings.max_complexity:
        return "too_complex"
    tries = [each.grade for each in contest.replies if each.reply.source != "injected"]
    # A held-out set must not depend on who tried it.
    if len(tries) < MIN_TRIES or contest.case.split != "train":
        return None
    if not any(each.faults for each in tries) and not settings.keep_easy:
        return "all_right"
    return None if any(each.correct for each in tries) or settings.keep_unsolved else "none_right"


def _chosen(contest: GradedCase) -> tuple[Message, Grade] | None:
    """Among logs, a model's own right reply, so that both sides are in one voice. Otherwise the reference,
    unless it breaks the policy or its consent is unclear."""
    right = [each for each in contest.replies if each.reply.source == "logged" and each.grade.correct]
    options = [(strip_metadata(each.reply.message), each.grade) for each in right]
    case = contest.case
    if not options and not breaches(case.tools, case.prompt, case.reference):
        options = [(strip_metadata(case.reference), full_marks(case.action))]
    spoken = [(message, grade) for message, grade in options if reply_type(message) != "silent"]
    return max(spoken, key=lambda each: (each[1].rank, each[0].content != "[]"), default=None)


def strip_metadata(message: Message) -> Message:
    """A reward model must not learn from reasoning, or from whose call ids these are."""
    return Message(
        role="assistant", content=message.content, calls=message.calls, malformed=message.malformed
    )
