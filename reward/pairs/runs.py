"""Pairs from runs that have rewards: of whole runs, and of turns where one went wrong.

Neither length nor author may give a winner away, so each is matched, and then balanced."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from operator import eq
from random import Random

from reward.grading.facts import facts_missing_from, facts_of
from reward.preferences import Preference
from reward.runs import Run, RunPair, RunTurn
from toolchat.formats.replies import render_reply
from toolchat.records import Message

FIRST_MISTAKE, MISPLACED_LINE = "first_mistake", "misplaced_line"
_CANDIDATES = 16
"""A run that has no better one at its own task is set against the nearest in length of this many others."""


def pair_runs(runs: Sequence[Run], rng: Random) -> list[RunPair]:
    """Set each run against a better one. The same author matters most, then the task, then the length."""
    by_task = _grouped(runs, lambda run: run.task)
    by_author = _grouped(sorted(runs, key=_reward), lambda run: run.author)
    pairs = []
    for run in runs:
        siblings = [other for other in by_task[run.task] if _reward(other) > _reward(run)]
        own = by_author[run.author]
        better = range(bisect_right(own, _reward(run), key=_reward), len(own))
        rivals = (
            [other for other in siblings if other.author == run.author]
            or [own[at] for at in rng.sample(better, min(len(better), _CANDIDATES))]
            or siblings
        )
        if rivals:
            best = min(rivals, key=lambda other: abs(math.log((1 + other.length) / (1 + run.length))))
            kind = "same_task" if best.task == run.task else "other_task"
            pairs.append(RunPair(run.id, best, run, run.task, kind, run.author or "unnamed"))
    return pairs


def length_balancing_weights(pairs: Sequence[RunPair]) -> list[float]:
    """Return weights under which the longer run wins as often as the shorter, if either ever does."""
    signs = list(map(_longer_wins, pairs))
    counts = Counter(signs)
    return [len(signs) / len(counts) / counts[sign] for sign in signs]


def longer_win_rate(pairs: Sequence[RunPair]) -> float | None:
    return round(sum(map(_longer_wins, pairs)) / len(pairs), 4) if pairs else None


def _longer_wins(pair: RunPair) -> bool:
    return pair.chosen.length > pair.rejected.length


def pair_turns(runs: Sequence[Run], rng: Random) -> list[Preference]:
    """Return each failed run's first mistake, against what a better run did at the same point."""
    by_task, pairs, borrowed = _grouped(runs, lambda run: run.task), {}, list[tuple[Run, Run]]()
    for run in runs:
        if not (turn := next((turn for turn in run.turns if turn.position == run.wrong_turn), None)):
            continue
        better = (other for other in by_task[run.task] if _reward(other) > _reward(run))
        in_step = [other for other in better if _is_right_in_place_of(other, run, turn.position)]
        if not (best := max(in_step, key=lambda other: other.author == run.author, default=None)):
            continue
        chosen = best.messages[turn.position]
        key = (run.task, turn.position, render_reply(chosen), render_reply(turn.reply))
        if key not in pairs:
            pairs[key] = _preference(run, turn, chosen, turn.reply, FIRST_MISTAKE)
            borrowed += [(run, best)] * (best.author != run.author and not chosen.attempts_call)
    return [*pairs.values(), *_style_counterweights(borrowed, runs, rng)]


def pair_weakest_turns(pairs: Sequence[RunPair], score: Callable[[RunTurn], float]) -> list[Preference]:
    """Return, where nobody knows the mistake, the weakest turn of each side that the other does not share."""
    found = []
    for pair in (pair for pair in pairs if pair.rejected.wrong_turn is None):
        shared = sum(takewhile(bool, map(eq, pair.chosen.messages, pair.rejected.messages)))
        good, bad = (
            min((turn for turn in run.turns if turn.position >= shared), key=score, default=None)
            for run in (pair.chosen, pair.rejected)
        )
        if good and bad:
            turns = _preference(pair.rejected, good, good.reply, bad.reply, pair.kind)
            found.append(replace(turns, id=pair.id, group=pair.group, rejected_context=bad.context))
    return found


def _is_right_in_place_of(better: Run, run: Run, position: int) -> bool:
    """Whether a better run came to the same point, and did something else that was no mistake.

    Words that drew the same answer from the user count as the same."""
    if len(better.messages) <= position or (better.wrong_turn or math.inf) <= position:
        return False
    earlier = zip(better.messages[:position], run.messages[:position], strict=True)
    ours, theirs = better.messages[position], run.messages[position]
    is_other = ours.calls != theirs.calls or (not ours.calls and render_reply(ours) != render_reply(theirs))
    return ours.is_target and is_other and all(_course(one) == _course(other) for one, other in earlier)


def _course(message: Message) -> object:
    return message.calls if message.role == "assistant" else (message.role, message.content)


def _style_counterweights(
    borrowed: Sequence[tuple[Run, Run]], runs: Sequence[Run], rng: Random
) -> Iterator[Preference]:
    """For each win of one author's words over another's, yield one that goes the other way.

    The loser's words from a faultless run beat the winner's, taken from a run about other things."""
    best = max(map(_reward, runs), default=0)
    lines: dict[str, list[tuple[Run, RunTurn]]] = defaultdict(list)
    for run in runs:
        if _reward(run) == best and run.wrong_turn is None:
            lines[run.author] += [(run, turn) for turn in run.turns if not turn.reply.attempts_call]
    for loser, winner in borrowed:
        if not (lines[loser.author] and lines[winner.author]):
            continue
        run, turn = rng.choice(lines[loser.author])
        known = "\n".join(message.content for message in turn.context.prompt)
        drawn = (other.reply for _, other in rng.choices(lines[winner.author], k=_CANDIDATES))
        if line := next((line for line in drawn if facts_missing_from(facts_of(line.content), known)), None):
            yield _preference(run, turn, turn.reply, line, MISPLACED_LINE, source="injected")


def _preference(
    run: Run, turn: RunTurn, chosen: Message, rejected: Message, kind: str, source: str = "student"
) -> Preference:
    action = "call" if chosen.attempts_call else "no_call"
    return Preference(
        f"{run.id}/{turn.position}", turn.context, chosen, rejected, run.task, kind, action, source
    )


def _reward(run: Run) -> float:
    assert run.reward is not None
    return run.reward


def _grouped(runs: Sequence[Run], key: Callable[[Run], str]) -> dict[str, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return groups
