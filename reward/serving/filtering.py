"""Score dialogues by their lowest-scoring assistant turn, and pick the best of them."""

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
"""The most earlier messages that a turn is read with. Without a limit, time would be quadratic."""
_DIALOGUES_AT_ONCE = 64


class Scored(NamedTuple):
    entry: DialogueRow
    weakest: Score


def score_dialogues(model: RewardModel, entries: Iterable[DialogueRow | Note]) -> Iterator[Scored | Reject]:
    """Yield each dialogue with the score of its worst turn, or a reject, in order."""
    for chunk in batched(entries, _DIALOGUES_AT_ONCE):
        turns = [
            _turns_to_score(entry.transcript) if isinstance(entry, DialogueRow) else [] for entry in chunk
        ]
        scores = iter(model.score([group for turn_groups in turns for group in turn_groups]))
        for entry, turn_groups in zip(chunk, turns, strict=True):
            if isinstance(entry, Note):
                yield Reject(id=entry.place, reason="unreadable", detail=entry.cause)
            elif not turn_groups:
                yield Reject(id=entry.place, reason="no_reply", detail="there is no assistant turn to score")
            else:
                yield Scored(
                    entry, min((next(scores)[0] for _ in turn_groups), key=lambda score: score.score)
                )


def has_no_call_turn(transcript: Transcript) -> bool:
    """Whether the assistant replies to some user message without a call."""
    turns = pairwise(transcript.messages)
    return any(before.role == "user" and reply.is_target and not reply.calls for before, reply in turns)


def best_positions(
    scores: Sequence[float], strata: Sequence[bool], share: float, min_score: float
) -> set[int]:
    """Return the positions of the top `share` of scores in each stratum, if they reach `min_score`.

    Right calls score higher than right refusals, so one ranking would drop most dialogues with a no-call
    turn. Of equal scores, the earlier goes first.
    """
    groups = defaultdict(list)
    for at in sorted(range(len(scores)), key=lambda at: -scores[at]):
        groups[strata[at]].append(at)
    depths = {at: (rank + 0.5) / len(group) for group in groups.values() for rank, at in enumerate(group)}
    ranked = sorted(depths, key=depths.__getitem__)
    return {at for at in ranked[: math.ceil(round(share * len(scores), 6))] if scores[at] >= min_score}


def _turns_to_score(transcript: Transcript) -> list[CandidateGroup]:
    """Return each assistant turn of a transcript with its context."""
    messages = transcript.messages
    targets = (at for at, message in enumerate(messages) if message.is_target and at)
    return [(Context(transcript.tools, _prompt_window(messages, at)), [messages[at]]) for at in targets]


def _prompt_window(messages: Sequence[Message], end: int) -> Sequence[Message]:
    """Return the first message and the latest ones before `end`. A result stays with its call."""
    start = max(end - WINDOW, 1)
    while start > 1 and messages[start].role == "tool":
        start -= 1
    return (messages[0], *messages[start:end])
