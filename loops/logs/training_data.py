"""What labelled logs teach: dialogues of their confirmed turns, and a pair and a seed for each mistake."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loops.evolution.repairs import replace_label
from loops.logs.excerpts import FOR_MODELS, LogCases
from loops.logs.records import Label, Log
from reward.grading import rules
from reward.grading.policy import breaches
from reward.pairs.candidates import make_pair
from synth.drafts import with_messages, with_provenance
from synth.sampling_weights import Difficulty, Seed
from synth.tasks.expansion import seed_from_failure
from toolchat.identity import content_id
from toolchat.records import Case, Dialogue, Grade, Message, Pair, Reply


class CorrectedMistake(NamedTuple):
    dialogue: Dialogue
    """It ends with the right reply."""
    pair: Pair


def training_dialogue(log: Log) -> Dialogue | None:
    """Return a log as a training dialogue, or None if no turn of it is known to be right.

    It ends at the first wrong turn, corrected if that can be done, since all that followed answered it.
    """
    cases = LogCases(log.dialogue)
    wrong = next((turn for turn, label in enumerate(log.labels) if label.derails), len(log.labels))
    if wrong < len(log.labels) and log.labels[wrong].is_mistake:
        return _correct_mistake(log, cases, wrong, range(cases.targets[wrong])).dialogue
    right = [turn for turn in range(wrong) if log.labels[turn].is_confirmed]
    return _dialogue_up_to(log, cases, right[-1], range(cases.targets[right[-1]])) if right else None


def seeds_from_mistakes(log: Log) -> Iterator[Seed]:
    """Yield a seed for each kind of mistake in a log that has no right reply. Its tasks will have one."""
    cases, seen = LogCases(log.dialogue), set[tuple[str, str | None]]()
    for turn, label in enumerate(log.labels):
        tool = next((finding.tool for finding in label.findings if finding.is_certain), None)
        if label.derails and not label.reply and (kind := (label.faults[0], tool)) not in seen:
            seen.add(kind)
            prompt = cases.shortener.positions(cases.targets[turn], [], FOR_MODELS)
            dialogue = _dialogue_up_to(log, cases, turn, prompt, with_every_turn=True)
            yield _seed_on_its_tool(seed_from_failure(dialogue, _last_case(dialogue)), label, tool)


def _seed_on_its_tool(seed: Seed, label: Label, tool: str | None) -> Seed:
    if label.faults[0] == "missed_look_up":  # Its tasks are those in which an id has to be looked up first.
        nested = Difficulty(calls=2, is_nested=True)
        return seed.model_copy(update={"tool": tool, "action": "call", "difficulty": nested})
    return with_own_tool(seed)


def with_own_tool(seed: Seed) -> Seed:
    """Return a seed whose tasks keep its tool. A deployed agent will meet that very tool again."""
    return seed.model_copy(update={"own_tools": (seed.tool,) if seed.tool else ()})


def mistakes_in(log: Log) -> Iterator[CorrectedMistake]:
    """Yield a corrected dialogue and a pair for each wrong reply whose right one is known."""
    cases = LogCases(log.dialogue)
    for turn, label in enumerate(log.labels):
        if label.reply and label.is_mistake:
            prompt = cases.shortener.positions(cases.targets[turn], [label.reply], FOR_MODELS)
            if (mistake := _correct_mistake(log, cases, turn, prompt)).pair.id not in log.dropped_pairs:
                yield mistake


def _dialogue_up_to(
    log: Log, cases: LogCases, last: int, prompt: Sequence[int], *, with_every_turn: bool = False
) -> Dialogue:
    """Return a dialogue of the `prompt` positions and turn `last`. Unconfirmed turns get weight 0."""
    messages, kept = list[Message](), list[int]()
    for position in (*prompt, cases.targets[last]):
        message, turn = log.dialogue.messages[position], bisect_left(cases.targets, position)
        is_kept = message.is_target and (with_every_turn or turn == last or log.labels[turn].is_confirmed)
        weight = {"weight": None if is_kept else 0}
        messages.append(message.model_copy(update=weight) if message.role == "assistant" else message)
        kept += [turn] if is_kept else []
    dialogue = with_messages(log.dialogue, messages, turns=tuple(log.dialogue.turns[turn] for turn in kept))
    tiers = (log.labels[turn].tier for turn in kept)
    return with_provenance(dialogue, checks=tuple(dict.fromkeys(f"label_{tier}" for tier in tiers)))


def _last_case(dialogue: Dialogue) -> Case:
    """Return the case of a dialogue's last turn, with its whole prompt."""
    return LogCases(dialogue).case(len(dialogue.turns) - 1, recent=len(dialogue.messages))


def _correct_mistake(log: Log, cases: LogCases, turn: int, prompt: Sequence[int]) -> CorrectedMistake:
    """Return a wrong turn as a corrected dialogue, and a pair of the right and the logged reply."""
    label, faulty = log.labels[turn], _dialogue_up_to(log, cases, turn, prompt)
    logged = _last_case(faulty)
    assert label.reply and label.tier
    dialogue = replace_label(faulty, logged, label.reply, 1, label.author, label.tier, label.explanation)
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
    return CorrectedMistake(
        dialogue,
        make_pair(case, reply, label.faults).model_copy(update={"gap": gap, "reviewers": label.reviewers}),
    )
