"""Reviewers' verdicts by logged case, even where a log's personal data has since got other substitutes."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from loops.logs.excerpts import WORD, LogCases
from loops.logs.human_review import overruled
from loops.logs.records import Label
from loops.review.verdicts import Review
from toolchat.formats.fields import unquoted
from toolchat.privacy.spelling import PlainText
from toolchat.records import Call, Message


class Verdicts:
    def __init__(self, reviews: Iterable[Review]) -> None:
        self._by_id: dict[str, Review] = {}
        self._by_position: dict[int, list[tuple[Review, list[Message]]]] = defaultdict(list)
        for review in reviews:
            case = review.hard.case
            self._by_id[review.hard.rival.case_id] = review
            if not review.hard.omitted:
                self._by_position[len(case.prompt)].append((review, [*case.prompt, case.reference]))

    def applied(self, label: Label, cases: LogCases, turn: int, substitutes: Collection[str]) -> Label:
        """Return the label as reviewers want it. `substitutes` are the made-up words in this log."""
        if review := self._by_id.get(f"{cases.dialogue.id}-{turn}"):
            return overruled(label, review)
        end = cases.targets[turn]
        for review, reviewed in self._by_position.get(end, ()) if substitutes else ():
            if renaming := _renaming(reviewed, cases.dialogue.messages[: end + 1], substitutes):
                verdict = overruled(label, review)
                if verdict is not label and verdict.reply:
                    return verdict.model_copy(update={"reply": _renamed(verdict.reply, renaming)})
                return verdict
        return label


def words_in(message: Message) -> list[str]:
    calls = [json.dumps([call.name, call.arguments], ensure_ascii=False) for call in message.calls]
    texts = [message.role, message.content, *calls, *(call.raw for call in message.malformed)]
    return WORD.findall(PlainText("\n".join(texts)).text)


def _renaming(old: Sequence[Message], new: Sequence[Message], substitutes: Collection[str]) -> dict[str, str]:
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


def _renamed(reply: Message, renaming: dict[str, str]) -> Message:
    def renamed(text: str) -> str:
        return WORD.sub(lambda word: renaming.get(word[0], word[0]), text)

    def in_data(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: in_data(child) for key, child in value.items()}
        if isinstance(value, list):
            return list(map(in_data, value))
        return renamed(value) if isinstance(value, str) else unquoted(renamed(json.dumps(value)))

    calls = tuple(Call(name=call.name, arguments=in_data(call.arguments)) for call in reply.calls)
    return reply.model_copy(update={"content": renamed(reply.content), "calls": calls})
