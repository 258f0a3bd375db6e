"""A conversation put together message by message, with each tool result tied to its call."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.fields import decode_if_json
from toolchat.formats.keywords import Report
from toolchat.records import Json, Message

_THOUGHT = re.compile(r"<think>\n?(.*?)\n?</think>\n{0,2}", re.DOTALL)


@dataclass(frozen=True)
class UnlinkedResult:
    content: str
    call_id: Any = None
    tool: Any = None
    parts: tuple[Json, ...] = ()


@dataclass
class Conversation:
    report: Report
    takes_stray_results: bool = False
    """Whether a result whose call is not shown is kept."""
    messages: list[Message] = field(default_factory=list, init=False)
    _caller: Message | None = field(default=None, init=False)
    _unanswered: list[int] = field(default_factory=list, init=False)
    """The positions of the caller's calls that have no result yet."""
    _is_open: bool = field(default=False, init=False)
    """Whether the latest message is a piece of a turn, which the next one may go on with."""

    def add(self, message: Message, *, is_a_piece: bool = False) -> None:
        """Append a message, or join a piece of a turn to the rest. The next results answer its calls."""
        if (is_a_piece or self._is_open) and self.messages and _is_same_turn(self.messages[-1], message):
            message = _joined([self.messages.pop(), message])
        self._is_open = is_a_piece
        self.messages.append(message)
        if message.attempts_call:
            self._caller, self._unanswered = message, list(range(len(message.calls)))

    def add_call(self, message: Message) -> None:
        """Append a message that can only hold calls. Straight after other calls, it is parallel to those."""
        self.add(message, is_a_piece=bool(self.messages) and self.messages[-1].attempts_call)
        self._is_open = False

    def add_results(self, results: Sequence[UnlinkedResult]) -> None:
        """Add the results. Each finds its call by id, else by the tool's name, else by its turn."""
        if not (self._caller or self.takes_stray_results):
            raise Unreadable("a tool result comes before any call")
        self._join_parallel_calls(results)
        caller = self._caller or Message(role="assistant")
        if len(results) == 1 < len(self._unanswered) and not (results[0].call_id or results[0].tool):
            results = self._split_result(results[0], len(self._unanswered))
        for result in results:
            if (position := _answered_call(result, caller, self._unanswered)) is not None:
                self._unanswered.remove(position)
            elif not (caller.malformed or self.takes_stray_results):
                raise Unreadable(f"the tool result {result.call_id or ''} answers no call")
            self.add(Message(role="tool", content=result.content, parts=result.parts, answers=position))

    def was_called_with(self, arguments: Any) -> bool:
        """Return whether one of the latest calls had just these arguments."""
        return any(call.arguments == arguments for call in self._caller.calls) if self._caller else False

    def branch(self) -> "Conversation":
        """Return a conversation with no messages yet, which goes on from this one."""
        branch = Conversation(self.report, self.takes_stray_results)
        branch._caller, branch._unanswered = self._caller, list(self._unanswered)
        return branch

    def _join_parallel_calls(self, results: Sequence[UnlinkedResult]) -> None:
        """Make one turn of the latest messages with calls, if the results answer more than the last."""
        last = self._caller
        if not (last and self.messages and self.messages[-1] is last):
            return
        ids = {str(result.call_id) for result in results if result.call_id and last.call_ids}
        if len(results) > len(last.calls) + len(last.malformed) or not ids <= set(last.call_ids):
            run = list(
                takewhile(
                    lambda each: each.attempts_call and _is_same_turn(each, last), reversed(self.messages)
                )
            )
            del self.messages[-len(run) :]
            self._is_open = False
            self.add(_joined(run[::-1]))

    def _split_result(self, result: UnlinkedResult, count: int) -> list[UnlinkedResult]:
        """Split one result into one for each call. ShareGPT has one observation for all of a turn's calls."""
        listed = decode_if_json(result.content)
        if isinstance(listed, list) and len(listed) == count and not result.parts:
            return [UnlinkedResult(as_text(item)) for item in listed]
        self.report("one result stood for several calls, and each was given all of it")
        return [result] * count


def as_text(value: Any) -> str:
    """Return a string as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def split_thought(text: str) -> tuple[str, str]:
    """Return the reasoning in a text's opening `<think>` block, and the rest."""
    thought = _THOUGHT.match(text)
    return (thought[1], text[thought.end() :]) if thought else ("", text)


def with_thought(reasoning: str, text: str) -> str:
    """Return the text, after a `<think>` block if there is any reasoning."""
    return f"<think>\n{reasoning}\n</think>\n\n{text}" if reasoning else text


def results_in_call_order(messages: Sequence[Message]) -> list[Message]:
    """Return the messages with each turn's results sorted like its calls, for formats with no ids."""
    keys, anchor = [], 0
    for at, message in enumerate(messages):
        anchor = anchor if message.role == "tool" else at
        keys.append((anchor, -1 if message.answers is None else message.answers, at))
    return [messages[at] for *_, at in sorted(keys)]


def _is_same_turn(first: Message, second: Message) -> bool:
    is_alike = (first.role, first.weight, first.name) == (second.role, second.weight, second.name)
    return is_alike and first.role == "assistant" and not (first.parts or second.parts)


def _joined(pieces: Sequence[Message]) -> Message:
    calls = tuple(call for piece in pieces for call in piece.calls)
    ids = tuple(name for piece in pieces for name in piece.call_ids)
    return pieces[0].model_copy(
        update={
            "content": "\n".join(filter(None, (piece.content for piece in pieces))),
            "reasoning": "\n".join(filter(None, (piece.reasoning for piece in pieces))),
            "calls": calls,
            "call_ids": ids if len(ids) == len(calls) else (),
            "malformed": tuple(attempt for piece in pieces for attempt in piece.malformed),
        }
    )


def _answered_call(result: UnlinkedResult, caller: Message, unanswered: list[int]) -> int | None:
    """Return the position of the call that a result answers: by id, else by name, else the next."""
    if result.call_id and caller.call_ids:
        return next((at for at in unanswered if caller.call_ids[at] == str(result.call_id)), None)
    named = (at for at in unanswered if caller.calls[at].name == result.tool) if result.tool else ()
    return next(chain(named, unanswered), None)
