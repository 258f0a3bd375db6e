"""The pairs that one case could give."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from reward.grading.policy import breaches
from reward.grading.prose import reply_type
from reward.grading.rules import perfect_grade
from reward.pairs.settings import PairSettings
from toolchat.identity import content_id
from toolchat.records import Case, Grade, GradedReply, Message, Pair, Reject, Reply

MIN_TRIES = 2
"""One reply says nothing about how hard its case is."""


@dataclass(frozen=True)
class GradedCase:
    case: Case
    replies: list[GradedReply]
    source: str = ""
    """The data set or the traffic that the case is from."""
    focus: Collection[str] = ()
    """Faults that a model has made, in this case or in the one that it expands."""


def complexity(case: Case) -> int:
    """Return the number of calls plus the number of arguments in the case's reference."""
    return sum(1 + len(call.arguments) for call in case.reference.calls)


def pair_id(case: Case, rejected: Message) -> str:
    return content_id(case.id, strip_metadata(rejected))


def make_pair(case: Case, rejected: Reply, faults: tuple[str, ...]) -> Pair:
    shown = rejected.model_copy(update={"message": strip_metadata(rejected.message)})
    name = pair_id(case, shown.message)
    return Pair(
        id=name, case=case, chosen=strip_metadata(case.reference), rejected=shown, gap=0, faults=faults
    )


def candidate_pairs(graded_case: GradedCase, settings: PairSettings) -> Iterator[Pair | Reject]:
    """Yield a pair for each wrong reply to a case, and a reject for each other reply."""
    case, replies, chosen = graded_case.case, graded_case.replies, _chosen_side(graded_case)
    if (reason := _reason_to_skip(graded_case, settings)) or not chosen:
        yield from (Reject(id=graded.reply.id, reason=reason or "no_right_reply") for graded in replies)
        return
    best, best_grade = chosen
    taken: set[str] = set()
    for graded in sorted(replies, key=lambda graded: graded.reply.source == "injected"):
        reply = graded.reply.model_copy(update={"message": strip_metadata(graded.reply.message)})
        grade, own_id = graded.grade, pair_id(case, reply.message)
        if not grade.faults or grade.rank >= best_grade.rank:
            yield Reject(id=reply.id, reason="correct_reply")
        elif own_id in taken or reply.message == best:
            yield Reject(id=reply.id, reason="duplicate")
        else:
            taken.add(own_id)
            gap = max(round(best_grade.overall - grade.overall, 4), 0)
            yield Pair(id=own_id, case=case, chosen=best, rejected=reply, gap=gap, faults=grade.faults)


def _reason_to_skip(graded_case: GradedCase, settings: PairSettings) -> str | None:
    """Return why a case gives no pairs (too complex, too easy or unsolved), or None."""
    if complexity(graded_case.case) > settings.max_complexity:
        return "too_complex"
    tries = [graded.grade for graded in graded_case.replies if graded.reply.source != "injected"]
    # A held-out set must not depend on who tried it.
    if len(tries) < MIN_TRIES or graded_case.case.split != "train":
        return None
    if not any(tried.faults for tried in tries) and not settings.keep_easy:
        return "all_right"
    return None if any(tried.correct for tried in tries) or settings.keep_unsolved else "none_right"


def _chosen_side(graded_case: GradedCase) -> tuple[Message, Grade] | None:
    """Return a pair's chosen reply and its grade: the best right logged reply, or else the reference.

    A logged reply keeps both sides in one style. A reference that may break the policy is not used.
    """
    right = [
        graded for graded in graded_case.replies if graded.reply.source == "logged" and graded.grade.correct
    ]
    options = [(strip_metadata(graded.reply.message), graded.grade) for graded in right]
    case = graded_case.case
    if not options and not breaches(case.tools, case.prompt, case.reference):
        options = [(strip_metadata(case.reference), perfect_grade(case.action))]
    spoken = [(message, grade) for message, grade in options if reply_type(message) != "silent"]
    return max(spoken, key=lambda option: (option[1].rank, option[0].content != "[]"), default=None)


def strip_metadata(message: Message) -> Message:
    """Return a reply without its reasoning and call ids, which a reward model must not learn from."""
    return Message(
        role="assistant", content=message.content, calls=message.calls, malformed=message.malformed
    )
