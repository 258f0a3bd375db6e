"""What labelled logs teach: dialogues of their confirmed turns, and a pair and a seed for each mistake."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loops.evolution.repairs import relabelled
from loops.logs.excerpts import LogCases
from loops.logs.records import Log
from reward.grading import rules
from reward.grading.policy import breaches
from reward.pairs.candidates import make_pair
from synth.drafts import with_messages, with_provenance
from toolchat.identity import content_id
from toolchat.records import Case, Dialogue, Grade, Message, Pair, Reply


class Mistake(NamedTuple):
    dialogue: Dialogue
    """It ends with the right reply."""
    pair: Pair


def dialogue_of(log: Log) -> Dialogue | None:
    """It ends at the first wrong turn, put right if that can be done, since all that followed answered it."""
    cases = LogCases(log.dialogue)
    wrong = next((at for at, label in enumerate(log.labels) if label.logged == "wrong"), len(log.labels))
    if wrong < len(log.labels) and log.labels[wrong].is_mistake:
        return _mistake(log, cases, wrong, range(cases.targets[wrong])).dialogue
    right = [at for at in range(wrong) if log.labels[at].is_confirmed]
    return _confirmed(log, cases, right[-1], range(cases.targets[right[-1]])) if right else None


def mistakes_in(log: Log) -> Iterator[Mistake]:
    cases = LogCases(log.dialogue)
    for turn, label in enumerate(log.labels):
        if label.reply and label.is_mistake:
            yield _mistake(log, cases, turn, cases.excerpts.positions(cases.targets[turn], [label.reply]))


def _confirmed(log: Log, cases: LogCases, last: int, prompt: Sequence[int]) -> Dialogue:
    """Return these messages and that turn. Earlier turns that are not known to be right bear no loss."""
    messages, kept = list[Message](), list[int]()
    for position in (*prompt, cases.targets[last]):
        message, turn = log.dialogue.messages[position], bisect_left(cases.targets, position)
        is_kept = message.is_target and (turn == last or log.labels[turn].is_confirmed)
        weight = {"weight": None if is_kept else 0}
        messages.append(message.model_copy(update=weight) if message.role == "assistant" else message)
        kept += [turn] if is_kept else []
    dialogue = with_messages(log.dialogue, messages, turns=tuple(log.dialogue.turns[turn] for turn in kept))
    tiers = (log.labels[turn].tier for turn in kept)
    return with_provenance(dialogue, checks=tuple(dict.fromkeys(f"label_{tier}" for tier in tiers)))


def _last_case(dialogue: Dialogue) -> Case:
    return LogCases(dialogue).case(len(dialogue.turns) - 1, recent=len(dialogue.messages))


def _mistake(log: Log, cases: LogCases, turn: int, prompt: Sequence[int]) -> Mistake:
    label, faulty = log.labels[turn], _confirmed(log, cases, turn, prompt)
    logged = _last_case(faulty)
    assert label.reply and label.tier
    dialogue = relabelled(faulty, logged, label.reply, 1, label.author, label.tier, label.explanation)
    if label.tier == "checks" and (broken := breaches(logged.tools, logged.prompt, logged.reference)):
        breach = broken[0]
        shown = {"barred": logged.reference.calls[breach.call], "rule": breach.rule.name}
        dialogue = dialogue.model_copy(
            update={"turns": (*dialogue.turns[:-1], dialogue.turns[-1].model_copy(update=shown))}
        )
    case = _last_case(dialogue)
    reply = Reply(
        id=content_id(case.id, logged.reference),
        case_id=case.id,
        message=logged.reference,
        source="logged",
        author="log",
    )
    grade = rules.grade(case, reply.message, rules.BY_RULE_ALONE)
    gap = round(1 - grade.overall, 4) if isinstance(grade, Grade) else 0
    return Mistake(
        dialogue,
        make_pair(case, reply, label.faults).model_copy(update={"gap": gap, "reviewers": label.reviewers}),
    )
