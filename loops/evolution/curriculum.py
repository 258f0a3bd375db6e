"""The order in which a round's dialogues go into the student's token budget.

What it fails comes first. A share of the rest is mixed in, and calls keep their balance with words."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, zip_longest
from random import Random
from typing import NamedTuple

from loops.evolution.played_tasks import PlayedTask
from toolchat.records import Dialogue, Record

_LOOKAHEAD = 4
"""The balance is kept by choosing among this many dialogues at the head of a queue."""


class RankedDialogue(Record):
    id: str


class _Entry(NamedTuple):
    id: str
    calls: int
    replies: int
    """Its turns that answer the user. Those are where a model decides between calling and talking."""
    last_tool: str
    own_calls: float
    """The student's needless or wrong calls before the solution takes over. Infinite if it never does."""


def order_for_training(
    planned: Iterable[Dialogue],
    on_policy: Sequence[Dialogue],
    played: Sequence[PlayedTask],
    replay: float,
    rng: Random,
) -> list[RankedDialogue]:
    """Return every dialogue once. In any first part of the list, a share of `replay` is not aimed."""
    states = {each.dialogue_id: each.state for each in played}
    of_task: dict[str | None, list[_Entry]] = defaultdict(list)
    for dialogue in on_policy:
        of_task[dialogue.provenance.parent].append(_entry_of(dialogue))
    entries, expansions, others, mastered = (list[_Entry]() for _ in range(4))
    failing: dict[str, list[list[_Entry]]] = {"failed": [], "borderline": []}
    for dialogue in planned:
        entries.append(entry := _entry_of(dialogue))
        state, provenance = states.get(dialogue.id, ""), dialogue.provenance
        if state in failing:
            failing[state].append(_lessons(entry, of_task[dialogue.id], rng))
        # An episode meets no perturbation but the user's, so it does not show those to be mastered.
        elif state and all(change.site == "intent" for change in provenance.perturbations):
            mastered.append(entry)
        else:
            (expansions if provenance.origin != "fresh" and not state else others).append(entry)
    # A task that it fails only sometimes may have met a slip of sampling, and teaches less.
    failed = [lessons for own in failing.values() for lessons in rng.sample(own, len(own))]
    first, *further = [list(filter(None, layer)) for layer in zip_longest(*failed)] or [[]]
    aimed = [*first, *rng.sample(expansions, len(expansions)), *chain.from_iterable(further)]
    call_share = sum(entry.calls for entry in entries) / (sum(entry.replies for entry in entries) or 1)
    mixed = _mixed(deque(aimed), deque([*_varied(others, rng), *_varied(mastered, rng)]), replay, call_share)
    return [RankedDialogue(id=name) for name in dict.fromkeys(entry.id for entry in mixed)]


def _lessons(planned: _Entry, on_policy: list[_Entry], rng: Random) -> list[_Entry]:
    """Return a failed task's dialogues. The first is the one that corrects it soonest, if any does."""
    first, *rest = sorted(rng.sample(on_policy, len(on_policy)), key=lambda entry: entry.own_calls) or [
        planned
    ]
    return list(dict.fromkeys([first, planned, *rest]))


def _varied(entries: list[_Entry], rng: Random) -> list[_Entry]:
    """Return the entries with the tools that they end on taking turns.

    The twins of failed tasks are mostly mastered, and would otherwise fill the replay with their opposite."""
    by_tool = defaultdict(list)
    for entry in rng.sample(entries, len(entries)):
        by_tool[entry.last_tool].append(entry)
    return list(filter(None, chain.from_iterable(zip_longest(*by_tool.values()))))


def _mixed(aimed: deque[_Entry], rest: deque[_Entry], replay: float, call_share: float) -> Iterator[_Entry]:
    count = replayed = 0
    surplus = 0.0
    """The calls so far, less those that the planned dialogues' balance would give."""

    def surplus_of(entry: _Entry) -> float:
        return entry.calls - call_share * entry.replies

    while aimed or rest:
        count += 1
        queue = rest if rest and (not aimed or replayed + 1 <= replay * count) else aimed
        replayed += queue is rest
        head = [queue[at] for at in range(min(len(queue), _LOOKAHEAD))]
        entry = min(head, key=lambda entry: int(abs(surplus + surplus_of(entry))))
        queue.remove(entry)
        surplus += surplus_of(entry)
        yield entry


def _entry_of(dialogue: Dialogue) -> _Entry:
    replies = [
        reply for asked, reply in pairwise(dialogue.messages) if asked.role == "user" and reply.is_target
    ]
    called = [call.name for message in dialogue.messages for call in message.calls]
    strays = sum(message.weight == 0 and message.attempts_call for message in dialogue.messages)
    own_calls = math.inf if dialogue.provenance.teacher else strays
    return _Entry(
        dialogue.id,
        sum(bool(reply.calls) for reply in replies),
        len(replies),
        called[-1] if called else "",
        own_calls,
    )
