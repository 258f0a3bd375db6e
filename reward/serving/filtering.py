"""Score dialogues as whole runs, and pick the best of them."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from reward.model.scorer import RewardModel
from reward.model.scores import RunScore
from reward.reading import run_of
from toolchat.batching import batched
from toolchat.formats.dialogues.reading import DialogueRow
from toolchat.records import Note, Reject, Transcript

_DIALOGUES_AT_ONCE = 64


class Scored(NamedTuple):
    entry: DialogueRow
    score: RunScore


def score_dialogues(model: RewardModel, entries: Iterable[DialogueRow | Note]) -> Iterator[Scored | Reject]:
    """Yield each dialogue with its score, or a reject, in order."""
    for chunk in batched(entries, _DIALOGUES_AT_ONCE):
        runs = [run_of(entry.transcript, entry.place) for entry in chunk if isinstance(entry, DialogueRow)]
        scores = iter(model.score_runs(runs))
        for entry in chunk:
            if isinstance(entry, Note):
                yield Reject(id=entry.place, reason="unreadable", detail=entry.cause)
            elif (score := next(scores)).turns:
                yield Scored(entry, score)
            else:
                yield Reject(id=entry.place, reason="no_reply", detail="there is no assistant turn to score")


def stratum_of(transcript: Transcript) -> Hashable:
    """Return the first tool that is called, and whether some user message gets a reply without a call."""
    first_tool = next((call.name for message in transcript.messages for call in message.calls), None)
    turns = pairwise(transcript.messages)
    return first_tool, any(
        before.role == "user" and reply.is_target and not reply.calls for before, reply in turns
    )


def best_positions(
    scores: Sequence[float], strata: Sequence[Hashable], share: float, min_score: float
) -> set[int]:
    """Return the positions of the best `share` of the scores, if they reach `min_score`.

    Right calls score higher than right refusals, and some tools' than others', so one ranking would drop
    whole strata. So those that are probably right take turns by stratum, and the rest follow by score.
    Of equal scores, the earlier goes first.
    """
    by_score = sorted(range(len(scores)), key=lambda at: -scores[at])
    groups = defaultdict(list)
    for at in (at for at in by_score if scores[at] >= 0):
        groups[strata[at]].append(at)
    depths = {at: (rank + 0.5) / len(group) for group in groups.values() for rank, at in enumerate(group)}
    ranked = [*sorted(depths, key=depths.__getitem__), *(at for at in by_score if at not in depths)]
    return {at for at in ranked[: math.ceil(round(share * len(scores), 6))] if scores[at] >= min_score}
