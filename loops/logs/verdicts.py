"""What a log's labels come to: a verdict on each conversation, and the mistakes that are commonest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from loops.logs.hindsight import MEANINGS
from loops.logs.records import OF_FORM, CommonMistake, Finding, Label, Log, LogVerdict, MistakeExample
from toolchat.formats.openai import message_rows, tool_row, without_reasoning
from toolchat.formats.outcomes import reward_in
from toolchat.formats.replies import render_reply
from toolchat.records import Json, Message
from toolchat.text.words import spaced

_EXAMPLES, _SHOWN_CHARACTERS = 3, 200


class TurnFinding(NamedTuple):
    position: int
    """Of the turn, among the log's messages."""
    finding: Finding


def findings_of(log: Log) -> Iterator[TurnFinding]:
    """Yield the main finding about each turn that is wrong or doubted."""
    turns = ((at, message) for at, message in enumerate(log.dialogue.messages) if message.is_target)
    for (position, reply), label in zip(turns, log.labels, strict=True):
        if finding := _main_finding(label, reply):
            yield TurnFinding(position, finding)


def _main_finding(label: Label, reply: Message) -> Finding | None:
    if label.logged != "wrong":
        return next(iter(label.findings), None) if label.logged == "unsure" else None
    fault, tool = next(iter(label.faults), "unspecified"), reply.calls[0].name if reply.calls else None
    own = (finding for finding in label.findings if finding.fault == fault)
    return next(own, Finding(fault=fault, tool=tool, detail=label.explanation))


def verdict_on(log: Log) -> LogVerdict:
    if any(label.derails for label in log.labels):
        return "wrong"
    if all(label.is_confirmed for label in log.labels):
        return "right"
    are_certain = [each.finding.is_certain for each in findings_of(log)]
    if not all(are_certain) or (log.score and log.score.probability < 0.5):
        return "doubted"
    return "slips" if are_certain else "nothing_found"


def wrong_turn_of(log: Log) -> int | None:
    """Return the position of its first mistake. One of form counts only if there is no other."""
    certain = (each for each in findings_of(log) if each.finding.is_certain)
    first = min(certain, key=lambda each: each.finding.fault in OF_FORM, default=None)
    return first.position if first else None


def conversation_row(log: Log) -> Json:
    """Return a row of conversations.jsonl: the whole log with its verdict, in a shape that `train` reads."""
    return {
        "id": log.own_id or log.dialogue.id,
        "place": log.place,
        "verdict": verdict_on(log),
        "wrong_turn": wrong_turn_of(log),
        "findings": [{"turn": position, **finding.model_dump()} for position, finding in findings_of(log)],
        "score": log.score and log.score.model_dump(),
        "reward": reward_in(log.ratings),
        "ratings": log.ratings,
        "metadata": log.metadata,
        "tools": list(map(tool_row, log.dialogue.tools)),
        "messages": message_rows(without_reasoning(log.dialogue.messages)),
    }


def common_mistakes(logs: Iterable[Log]) -> list[CommonMistake]:
    """Return each kind of mistake, with examples from different logs. That in the most logs comes first."""
    turns, in_logs = Counter[tuple[str, str | None]](), Counter[tuple[str, str | None]]()
    examples: dict[tuple[str, str | None], list[MistakeExample]] = defaultdict(list)
    for log in logs:
        own = defaultdict(list)
        for each in (each for each in findings_of(log) if each.finding.is_certain):
            own[each.finding.fault, each.finding.tool].append(each)
        for kind, found in own.items():
            turns[kind] += len(found)
            in_logs[kind] += 1
            examples[kind] += [_example(log, found[0])] if in_logs[kind] <= _EXAMPLES else []
    return [
        CommonMistake(
            fault=fault,
            tool=tool,
            meaning=MEANINGS.get(fault, spaced(fault)),
            logs=count,
            turns=turns[fault, tool],
            examples=examples[fault, tool],
        )
        for (fault, tool), count in in_logs.most_common()
    ]


def _example(log: Log, found: TurnFinding) -> MistakeExample:
    messages = log.dialogue.messages
    said = (messages[at].content for at in reversed(range(found.position)) if messages[at].role == "user")
    return MistakeExample(
        log=log.own_id or log.place,
        turn=found.position,
        user=_shortened(next(said, "")),
        reply=_shortened(render_reply(messages[found.position])),
        why=_shortened(found.finding.detail),
    )


def _shortened(text: str) -> str:
    line, half = " ".join(text.split()), _SHOWN_CHARACTERS // 2
    return line if len(line) <= _SHOWN_CHARACTERS else f"{line[:half]} … {line[-half:]}"
