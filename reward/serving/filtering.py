"""Anyone's dialogues, each scored by its weakest assistant turn."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from reward.features.context import Context
from reward.model.scorer import CandidateGroup, RewardModel
from reward.model.scores import Score
from toolchat.batching import batched
from toolchat.formats.dialogues.reading import DialogueRow
from toolchat.records import Message, Note, Reject, Transcript

WINDOW = 60
"""Messages. Each turn reads its own prompt, so without this, time would be quadratic."""
_DIALOGUES_AT_ONCE = 64


class Scored(NamedTuple):
    entry: DialogueRow
    weakest: Score


def score_dialogues(model: RewardModel, entries: Iterable[DialogueRow | Note]) -> Iterator[Scored | Reject]:
    """One result for each entry, in order."""
    for chunk in batched(entries, _DIALOGUES_AT_ONCE):
        turns = [_turns(each.transcript) if isinstance(each, DialogueRow) else [] for each in chunk]
        scores = iter(model.score([slate for slates in turns for slate in slates]))
        for entry, slates in zip(chunk, turns, strict=True):
            if isinstance(entry, Note):
                yield Reject(id=entry.place, reason="unreadable", detail=entry.cause)
            elif not slates:
                yield Reject(id=entry.place, reason="no_reply", detail="there is no assistant turn to score")
            else:
                yield Scored(entry, min((next(scores)[0] for _ in slates), key=lambda each: each.score))


def has_no_call_turn(transcript: Transcript) -> bool:
    """Whether the assistant meets some request with words alone."""
    turns = pairwise(transcript.messages)
    return any(before.role == "user" and reply.is_target and not reply.calls for before, reply in turns)


def best_positions(scores: Sequence[float], kinds: Sequence[bool], share: float, least: float) -> set[int]:
    """Each kind keeps its share. A right call has more evidence for it than a right refusal has, so one
    ranking would drop most of the dialogues that hold back. Of equal scores, the earlier goes first."""
    groups = defaultdict(list)
    for at in sorted(range(len(scores)), key=lambda at: -scores[at]):
        groups[kinds[at]].append(at)
    depths = {at: (rank + 0.5) / len(group) for group in groups.values() for rank, at in enumerate(group)}
    ranked = sorted(depths, key=depths.__getitem__)
    return {at for at in ranked[: math.ceil(round(share * len(scores), 6))] if scores[at] >= least}


def _turns(transcript: Transcript) -> list[CandidateGroup]:
    messages = transcript.messages
    targets = (at for at, each in enumerate(messages) if each.is_target and at)
    return [(Context(transcript.tools, _before(messages, at)), [messages[at]]) for at in targets]


def _before(messages: Sequence[Message], end: int) -> Sequence[Message]:
    """The opening, and the latest messages. A result stays with its call."""
    start = max(end - WINDOW, 1)
    while start > 1 and messages[start].role == "tool":
        start -= 1
    return (messages[0], *messages[start:end])
