"""Reviewers' responses to one case as one verdict, and the data that follows from it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from loops.evolution.repairs import replace_label
from loops.review.annotation_tasks import AnnotationTask, ReviewerResponse, choice_meanings
from loops.review.cases import HardCase
from reward.features.context import Context
from reward.grading import rules
from reward.judging.flaws import find_flaws
from reward.judging.judge import Right
from reward.pairs.candidates import make_pair
from synth.drafts import with_provenance
from toolchat.errors import Unreadable
from toolchat.formats.replies import parse_reply
from toolchat.identity import content_id
from toolchat.records import Case, Dialogue, Grade, Message, Pair, Record, Reply

REVIEW = "review"
"""As a check that a dialogue has passed, and as who decided."""


class Review(Record):
    """The reviewers' joint verdict on one hard case."""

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
        """Whether the reviewers found the label right, and wrote no correction."""
        return self.right in ("first", "both") and not self.correction

    @property
    def overturns_label(self) -> bool:
        """Whether a majority of the reviewers found the label wrong, or corrected it."""
        return self.right is not None and not self.upholds_label

    @cached_property
    def dialogue(self) -> Dialogue | None:
        """Return the dialogue with the reviewers' label. None if they leave no right reply, or are split."""
        hard = self.hard
        if self.upholds_label:
            return mark_reviewed(hard.dialogue)
        label = self.correction or (hard.rival.message if self.right == "second" else None)
        if not label or certain_flaw(label, hard.case):
            return None
        author = "reviewer" if self.correction else hard.rival.author
        return mark_reviewed(
            replace_label(hard.dialogue, hard.case, label, hard.round, author, REVIEW, self.note)
        )

    @property
    def case(self) -> Case | None:
        """Return the reviewed case, with the reviewers' label as its reference."""
        return self.dialogue.cases()[self.hard.turn] if self.dialogue else None

    def pairs(self) -> list[Pair]:
        """Return a pair of the right reply and each reply that the reviewers found wrong."""
        if not (case := self.case):
            return []
        old, writer = self.hard.case.reference, self.hard.dialogue.provenance.writer
        label = Reply(
            id=content_id(case.id, old), case_id=case.id, message=old, source="label", author=writer
        )
        rival = self.hard.rival.model_copy(update={"case_id": case.id})
        wrong = {"first": [rival], "second": [label], "neither": [label, rival]}.get(self.right or "", [])
        return [reviewed_pair(case, reply, self.faults, self.reviewers) for reply in wrong]


def reviewed_pair(case: Case, reply: Reply, faults: tuple[str, ...], reviewers: int) -> Pair:
    """Return the pair that rejects `reply`, for the faults that rules find, or else the reviewers."""
    grade = rules.grade(case, reply.message, rules.BY_RULE_ALONE)
    found, gap = (grade.faults, round(1 - grade.overall, 4)) if isinstance(grade, Grade) else ((), 0)
    pair = make_pair(case, reply, found or faults or ("unspecified",))
    return pair.model_copy(update={"gap": gap, "reviewers": reviewers})


def majority_review(hard: HardCase, task: AnnotationTask) -> Review | None:
    """Return the majority verdict on a case, or None until enough reviewers have answered."""
    if not task.is_answered:
        return None
    choice, count = Counter(response.choice for response in task.labels).most_common(1)[0]
    if not choice or 2 * count <= len(task.labels):
        return Review(hard=hard, right=None, reviewers=0)
    majority = [response for response in task.labels if response.choice == choice]
    corrections = [_usable_correction(response, hard) for response in majority]
    # To pick a reply and leave it as it is votes against correcting it. To reject both does not.
    votes = [correction for correction in corrections if correction or choice != "both_wrong"]
    return Review(
        hard=hard,
        right=choice_meanings(hard.id)[choice],
        reviewers=count,
        correction=_most_voted(votes),
        faults=tuple(dict.fromkeys(fault for response in majority for fault in response.faults)),
        note="; ".join(filter(None, (response.note.strip() for response in majority))),
    )


def read_correction(response: ReviewerResponse, hard: HardCase) -> Message | None:
    """Return the call that a reviewer wrote, or None if it is not new. Raise if it cannot be a label."""
    if not (response.choice and response.correction.strip()):
        return None
    case = hard.case
    reply = parse_reply(response.correction, case.tools)
    if not reply.attempts_call:
        raise Unreadable("it holds no call")
    if flaw := certain_flaw(reply, case):
        raise Unreadable(flaw)
    sides = {"first": case.reference, "second": hard.rival.message}
    if same := {side for side, message in sides.items() if message.calls == reply.calls}:
        if same & {right := choice_meanings(hard.id)[response.choice]} or right == "both":
            return None
        raise Unreadable("it repeats a reply that was marked wrong")
    return Message(role="assistant", calls=reply.calls)


def certain_flaw(reply: Message, case: Case) -> str | None:
    """Return why not even a person can make this reply a label, or None.

    A person settles unclear consent, and whether a call is wanted twice, as for two rolls of a die.
    """
    flaws = find_flaws(Context(case.tools, case.prompt), reply)
    return next((flaw.detail for flaw in flaws if flaw.is_certain and flaw.fault != "duplicate_call"), None)


def _usable_correction(response: ReviewerResponse, hard: HardCase) -> Message | None:
    try:
        return read_correction(response, hard)
    except Unreadable:
        return None


def _most_voted(votes: Sequence[Message | None]) -> Message | None:
    """Return the value that has the most votes, or None on a tie."""
    most = max(map(votes.count, votes), default=0)
    leaders = [vote for vote in votes if votes.count(vote) == most]
    return leaders[0] if leaders and len(leaders) == most else None


def mark_reviewed(dialogue: Dialogue) -> Dialogue:
    return with_provenance(dialogue, checks=tuple(dict.fromkeys([*dialogue.provenance.checks, REVIEW])))
