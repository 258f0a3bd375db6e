"""What labelled logs teach: dialogues of their confirmed turns, and a pair and a seed for each mistake."""

from collections.abc import Iterator
from typing import NamedTuple

from loops.evolution.repairs import relabelled
from loops.logs.records import Log
from reward.grading import rules
from reward.grading.policy import breaches
from reward.pairs.candidates import pair_of
from synth.drafts import with_messages, with_provenance
from toolchat.identity import content_id
from toolchat.records import Dialogue, Grade, Pair, Reply


class Mistake(NamedTuple):
    dialogue: Dialogue
    """It ends with the right reply."""
    pair: Pair


def dialogue_of(log: Log) -> Dialogue | None:
    """It ends at the first wrong turn, put right if that can be done, since all that followed answered it."""
    wrong = next((at for at, label in enumerate(log.labels) if label.logged == "wrong"), len(log.labels))
    if wrong < len(log.labels) and log.labels[wrong].is_mistake:
        return _mistake(log, wrong).dialogue
    right = [at for at in range(wrong) if log.labels[at].logged == "right"]
    return _confirmed(log, right[-1]) if right else None


def mistakes_in(log: Log) -> Iterator[Mistake]:
    return (_mistake(log, at) for at, label in enumerate(log.labels) if label.is_mistake)


def _confirmed(log: Log, last: int) -> Dialogue:
    """Up to that turn. The earlier ones that are not known to be right are context, and bear no loss."""
    cases = log.dialogue.cases()[: last + 1]
    kept = [at for at in range(last) if log.labels[at].logged == "right"] + [last]
    targets = {len(cases[at].prompt) for at in kept}
    messages = [
        each.model_copy(update={"weight": None if at in targets else 0}) if each.role == "assistant" else each
        for at, each in enumerate((*cases[-1].prompt, cases[-1].reference))
    ]
    dialogue = with_messages(log.dialogue, messages, turns=tuple(cases[at].turn for at in kept))
    tiers = (log.labels[at].tier for at in kept)
    return with_provenance(dialogue, checks=tuple(dict.fromkeys(f"label_{tier}" for tier in tiers)))


def _mistake(log: Log, turn: int) -> Mistake:
    label, faulty = log.labels[turn], _confirmed(log, turn)
    logged = faulty.cases()[-1]
    assert label.reply and label.tier
    dialogue = relabelled(faulty, logged, label.reply, 1, label.author, label.tier, label.explanation)
    if label.tier == "checks":
        [breach, *_] = breaches(logged.tools, logged.prompt, logged.reference)
        shown = {"barred": logged.reference.calls[breach.call], "rule": breach.rule.name}
        dialogue = dialogue.model_copy(
            update={"turns": (*dialogue.turns[:-1], dialogue.turns[-1].model_copy(update=shown))}
        )
    case = dialogue.cases()[-1]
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
        pair_of(case, reply, label.faults).model_copy(update={"gap": gap, "reviewers": label.reviewers}),
    )
