"""The last tier: what no machine could label goes to people, and their verdicts outrank all others."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from loops.logs.candidates import TurnCandidates
from loops.logs.excerpts import FOR_PEOPLE, LogCases, words_in
from loops.logs.records import Label
from loops.logs.tiers import synthetic_negative
from loops.review.cases import HardCase
from loops.review.verdicts import Review, certain_flaw
from reward.pairs.candidates import pair_id, strip_metadata
from reward.shortening import WORD
from toolchat.formats.dialogues.segments import as_context
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Message, Reply

_DECLINED = Message(role="assistant", content="Sorry, I can't do that.")
"""The rival of a broken reply that has no other. Reviewers can write the right call themselves."""


def make_hard_case(cases: LogCases, turn: int, candidates: TurnCandidates) -> HardCase:
    """Return an unlabelled turn as a question for reviewers: the logged reply, or its best rival?"""
    rivals = (
        cluster.representative
        for cluster in candidates.vote.ranked()
        if cluster.representative != candidates.logged
    )
    sampled = next(rivals, None)
    case = cases.case(turn, [sampled], FOR_PEOPLE)
    rival = sampled or (_DECLINED if candidates.logged_flaws else synthetic_negative(case, candidates.logged))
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


def _label_after_review(label: Label, review: Review) -> Label:
    """Return the label that follows from a review. The old one stays on a split vote, or one for a flaw."""
    if review.right is None:
        return label
    logged = review.hard.case.reference
    if review.upholds_label and certain_flaw(logged, review.hard.case):
        return label
    case, faults = review.case, [pair.faults for pair in review.pairs() if pair.rejected.source == "label"]
    new_author = "reviewer" if review.correction else review.hard.rival.author
    return Label(
        reply=strip_metadata(case.reference) if case else None,
        logged="right" if review.upholds_label else "wrong",
        tier="review" if case else None,
        author="log" if review.upholds_label else new_author,
        faults=() if review.upholds_label else next(iter(faults), review.faults or ("unspecified",)),
        explanation=review.note,
        reviewers=review.reviewers,
    )


class LogReviews:
    """Reviews by logged case, found even if a log's personal data has since got other substitutes."""

    def __init__(self, reviews: Iterable[Review]) -> None:
        self._by_id: dict[str, Review] = {}
        self._by_position: dict[int, list[tuple[Review, list[Message]]]] = defaultdict(list)
        for review in reviews:
            case = review.hard.case
            self._by_id[review.hard.rival.case_id] = review
            if not review.hard.omitted:
                self._by_position[len(case.prompt)].append((review, [*case.prompt, case.reference]))

    def apply(self, label: Label, cases: LogCases, turn: int, substitutes: Collection[str]) -> Label:
        """Return a turn's label after any review of it. `substitutes` are the made-up words in this log."""
        if review := self._by_id.get(f"{cases.dialogue.id}-{turn}"):
            return _label_after_review(label, review)
        end = cases.targets[turn]
        for review, reviewed in self._by_position.get(end, ()) if substitutes else ():
            if renaming := _match_substitutes(reviewed, cases.dialogue.messages[: end + 1], substitutes):
                new_label = _label_after_review(label, review)
                if new_label is not label and new_label.reply:
                    return new_label.model_copy(update={"reply": _replace_words(new_label.reply, renaming)})
                return new_label
        return label


def _match_substitutes(
    old: Sequence[Message], new: Sequence[Message], substitutes: Collection[str]
) -> dict[str, str]:
    """Return each old word's new one, or nothing if the messages differ in more than their substitutes."""
    renaming: dict[str, str] = {}
    for old_message, new_message in zip(reversed(old), reversed(new), strict=True):
        old_words, new_words = words_in(old_message), words_in(new_message)
        if len(old_words) != len(new_words):
            return {}
        for before, after in zip(old_words, new_words, strict=True):
            if renaming.setdefault(before, after) != after or (before != after and after not in substitutes):
                return {}
    return renaming if len(set(renaming.values())) == len(renaming) else {}


def _replace_words(reply: Message, renaming: dict[str, str]) -> Message:
    """Return the reply with each old substitute replaced by its new one, in its text and its calls."""

    def in_text(text: str) -> str:
        return WORD.sub(lambda word: renaming.get(word[0], word[0]), text)

    def in_data(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: in_data(child) for key, child in value.items()}
        if isinstance(value, list):
            return list(map(in_data, value))
        return in_text(value) if isinstance(value, str) else decode_if_json(in_text(json.dumps(value)))

    calls = tuple(Call(name=call.name, arguments=in_data(call.arguments)) for call in reply.calls)
    return reply.model_copy(update={"content": in_text(reply.content), "calls": calls})
