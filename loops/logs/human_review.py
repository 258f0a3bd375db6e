"""The last tier: what no machine could label goes to people, and their verdicts outrank all others."""

from loops.logs.ballots import Poll
from loops.logs.excerpts import FOR_PEOPLE, LogCases
from loops.logs.records import Label
from loops.logs.tiers import synthetic_negative
from loops.review.cases import HardCase
from loops.review.verdicts import Review, flaw_of
from reward.pairs.candidates import pair_id, strip_metadata
from toolchat.formats.dialogues.segments import as_context
from toolchat.records import Message, Reply

_DECLINED = Message(role="assistant", content="Sorry, I can't do that.")
"""The rival of a broken reply that has no other. Reviewers can write the right call themselves."""


def hard_case(cases: LogCases, turn: int, poll: Poll) -> HardCase:
    """Return the logged reply against the best other one. Reviewers are not told which is which."""
    rivals = (camp.representative for camp in poll.vote.ranked() if camp.representative != poll.logged)
    sampled = next(rivals, None)
    case = cases.case(turn, [sampled], FOR_PEOPLE)
    rival = sampled or (_DECLINED if poll.flaws else synthetic_negative(case, poll.logged))
    name = pair_id(case, rival)
    shown = {"messages": (*as_context(case.prompt), case.reference), "turns": (case.turn,)}
    return HardCase(
        id=name,
        round=0,
        reasons=("log_unlabelled",),
        dialogue=cases.dialogue.model_copy(update=shown),
        turn=0,
        earlier_turns=turn,
        omitted=cases.targets[turn] - len(case.prompt),
        rival=Reply(
            id=name,
            case_id=case.id,
            message=rival,
            source="student" if sampled else "injected",
            author="teacher" if sampled else "foil",
        ),
    )


def overruled(label: Label, review: Review) -> Label:
    """Not even people can make a call right that breaks its schema or the policy."""
    if review.right is None:
        return label
    logged = review.hard.case.reference
    if review.upholds_label and flaw_of(logged, review.hard.case):
        return label
    case, faults = review.case, [pair.faults for pair in review.pairs() if pair.rejected.source == "label"]
    return Label(
        reply=strip_metadata(case.reference) if case else None,
        logged="right" if review.upholds_label else "wrong",
        tier="review" if case else None,
        author="log"
        if review.upholds_label
        else "reviewer"
        if review.correction
        else review.hard.rival.author,
        faults=() if review.upholds_label else next(iter(faults), review.faults or ("unspecified",)),
        explanation=review.note,
        reviewers=review.reviewers,
    )
