"""Reviewers' responses to one case as one verdict, and the data that follows from it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

from loops.evolution.repairs import relabelled
from loops.review.annotation_tasks import AnnotationTask, ReviewerResponse, choice_meanings
from loops.review.cases import HardCase
from reward.grading import rules
from reward.grading.checks import violations
from reward.grading.policy import breaches
from reward.judging.judge import Right
from reward.pairs.candidates import make_pair
from synth.drafts import with_provenance
from toolchat.errors import Unreadable
from toolchat.formats.replies import parse_reply
from toolchat.identity import content_id
from toolchat.records import Case, Dialogue, Grade, Message, Pair, Record, Reply

T = TypeVar("T")

REVIEW = "review"
"""As a check that a dialogue has passed, and as who decided."""


class Review(Record):
    hard: HardCase
    right: Right | None
    """The label is `first`. None where the reviewers have no majority."""
    reviewers: int
    """Those in the majority."""
    correction: Message | None = None
    faults: tuple[str, ...] = ()
    note: str = ""

    @property
    def upholds_label(self) -> bool:
        return self.right in ("first", "both") and not self.correction

    @property
    def overturns_label(self) -> bool:
        return self.right is not None and not self.upholds_label

    @cached_property
    def dialogue(self) -> Dialogue | None:
        """As the reviewers want it. None where they leave no right reply, or are split."""
        hard = self.hard
        if self.upholds_label:
            return _checked(hard.dialogue)
        label = self.correction or (hard.rival.message if self.right == "second" else None)
        if not label or flaw_of(label, hard.case):
            return None
        author = "reviewer" if self.correction else hard.rival.author
        return _checked(relabelled(hard.dialogue, hard.case, label, hard.round, author, REVIEW, self.note))

    @property
    def case(self) -> Case | None:
        return self.dialogue.cases()[self.hard.turn] if self.dialogue else None

    def pairs(self) -> list[Pair]:
        """The right reply, against each that the reviewers found wrong."""
        if not (case := self.case):
            return []
        old, writer = self.hard.case.reference, self.hard.dialogue.provenance.writer
        label = Reply(
            id=content_id(case.id, old), case_id=case.id, message=old, source="label", author=writer
        )
        rival = self.hard.rival.model_copy(update={"case_id": case.id})
        wrong = {"first": [rival], "second": [label], "neither": [label, rival]}.get(self.right or "", [])
        return [self._pair(case, reply) for reply in wrong]

    def _pair(self, case: Case, reply: Reply) -> Pair:
        grade = rules.grade(case, reply.message, rules.BY_RULE_ALONE)
        found, gap = (grade.faults, round(1 - grade.overall, 4)) if isinstance(grade, Grade) else ((), 0)
        faults = found or self.faults or ("unspecified",)
        return make_pair(case, reply, faults).model_copy(update={"gap": gap, "reviewers": self.reviewers})


def review_of(hard: HardCase, sheet: AnnotationTask) -> Review | None:
    """None until enough reviewers have answered. More than half of them must agree."""
    if not sheet.is_answered:
        return None
    choice, count = Counter(each.choice for each in sheet.labels).most_common(1)[0]
    if not choice or 2 * count <= len(sheet.labels):
        return Review(hard=hard, right=None, reviewers=0)
    majority = [each for each in sheet.labels if each.choice == choice]
    corrections = [_usable_correction(each, hard) for each in majority]
    # To pick a reply and leave it as it is votes against correcting it. To reject both does not.
    votes = [each for each in corrections if each or choice != "both_wrong"]
    return Review(
        hard=hard,
        right=choice_meanings(hard.id)[choice],
        reviewers=count,
        correction=_commonest(votes),
        faults=tuple(dict.fromkeys(fault for each in majority for fault in each.faults)),
        note="; ".join(filter(None, (each.note.strip() for each in majority))),
    )


def read_correction(response: ReviewerResponse, hard: HardCase) -> Message | None:
    """None if there is none, or it only repeats a reply that the reviewer found right."""
    if not (response.choice and response.correction.strip()):
        return None
    case = hard.case
    reply = parse_reply(response.correction, case.tools)
    if not reply.attempts_call:
        raise Unreadable("it holds no call")
    if flaw := flaw_of(reply, case):
        raise Unreadable(flaw)
    sides = {"first": case.reference, "second": hard.rival.message}
    if same := {side for side, message in sides.items() if message.calls == reply.calls}:
        if same & {right := choice_meanings(hard.id)[response.choice]} or right == "both":
            return None
        raise Unreadable("it repeats a reply that was marked wrong")
    return Message(role="assistant", calls=reply.calls)


def flaw_of(reply: Message, case: Case) -> str | None:
    """Why not even a person can make this a label."""
    broken = [each.detail for call in reply.calls for each in violations(call, case.tools)]
    broken += [breach.detail for breach in breaches(case.tools, case.prompt, reply) if breach.is_certain]
    empty = [] if reply.attempts_call or reply.content.strip() else ["it is empty"]
    return next(iter([*(each.reason for each in reply.malformed), *broken, *empty]), None)


def _usable_correction(response: ReviewerResponse, hard: HardCase) -> Message | None:
    try:
        return read_correction(response, hard)
    except Unreadable:
        return None


def _commonest(votes: Sequence[T]) -> T | None:
    """None if two are level."""
    most = max(map(votes.count, votes), default=0)
    leaders = [each for each in votes if votes.count(each) == most]
    return leaders[0] if leaders and len(leaders) == most else None


def _checked(dialogue: Dialogue) -> Dialogue:
    return with_provenance(dialogue, checks=(*dialogue.provenance.checks, REVIEW))
