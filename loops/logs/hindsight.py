"""Mistakes that a whole log shows, with no other reply to compare: what came of a turn says much about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from loops.logs.excerpts import FOR_MODELS
from loops.logs.records import Finding
from loops.logs.survey import Finders
from reward.features.context import Context
from reward.features.linear_scorer import reply_features
from reward.features.table import FEATURES
from reward.features.turn_rules import against_parallel_calls, against_words_with_calls
from reward.grading.consent.claims import Claim
from reward.grading.consent.model import classify_claim
from reward.grading.history import failure_kind
from reward.grading.prose import names_argument, request_sentences
from toolchat.records import Call, Message, Tool
from toolchat.text.words import gist, spaced

MEANINGS = {
    "refused_call": "a tool refuses its call, and it has to try again",
    "futile_retry": "it repeats a call that has failed for good",
    "invented_id": "it uses an id that no user or result has given",
    "claims_after_failure": "it claims success after an error",
    "missed_look_up": "it insists on an id that the user lacks, and a tool can find",
    "words_with_call": "it speaks and calls in one turn, against its system prompt",
    "parallel_calls": "it makes several calls in one turn, against its system prompt",
}
_DOUBTED = ("crosses_limit", "offers_breach", "skips_consent", "skips_look_up", "invented_id")
"""A small model reads the first four from prose, and an id may be one that the caller is meant to make up."""
_SURE, _QUOTED_WORDS = 0.8, 30


@dataclass(frozen=True)
class LoggedTurn:
    messages: Sequence[Message]
    position: int
    context: Context

    @property
    def reply(self) -> Message:
        return self.messages[self.position]

    @property
    def until_the_user(self) -> list[Message]:
        """The results and turns that follow, before the user speaks again."""
        following = (self.messages[at] for at in range(self.position + 1, len(self.messages)))
        return list(islice(takewhile(lambda message: message.role != "user", following), FOR_MODELS))

    @property
    def errors(self) -> dict[int, str]:
        """The result of each of its calls that has failed for good, by the call's position."""
        results = takewhile(lambda message: message.role == "tool", self.until_the_user)
        return {
            result.answers: gist(result.content, _QUOTED_WORDS)
            for result in results
            if result.answers is not None and failure_kind(result.content) == "permanent"
        }

    @property
    def is_a_sound_look_up(self) -> bool:
        """Whether it only reads, with values that the conversation gives, and gets results."""
        calls, tools = self.reply.calls, [self.context.tool(call.name) for call in self.reply.calls]
        results = list(takewhile(lambda message: message.role == "tool", self.until_the_user))
        has_worked = len(results) == len(calls) > 0 and not any(
            failure_kind(each.content) for each in results
        )
        if not (has_worked and all(tool and tool.risk == "read" for tool in tools)):
            return False
        sources = map(self.context.value_sources.sources, calls, tools)
        return all(source for own in sources for _, _, source in own)


def findings_in(turn: LoggedTurn, finders: Finders) -> list[Finding]:
    """Return what is wrong with a logged turn, and then what only may be."""
    found = [*_of_evidence(turn), *_refused_calls(turn), *_missed_look_ups(turn, finders), *_of_form(turn)]
    by_fault = {finding.fault: finding for finding in sorted(found, key=lambda each: each.is_certain)}
    return sorted(by_fault.values(), key=lambda finding: not finding.is_certain)


def _of_evidence(turn: LoggedTurn) -> Iterator[Finding]:
    """Yield those of the reward model's features that are seldom wrong, and need no training."""
    has_rules = any(tool.rules for tool in turn.context.tools)  # Then the checks know the policy better.
    for kind, _, call, _, detail in reply_features(turn.context, turn.reply, reads_prose=not has_rules):
        has_failed = call in turn.errors
        is_certain = kind == "claims_after_failure" or (
            has_failed and kind in ("futile_retry", "invented_id")
        )
        if is_certain or kind in _DOUBTED:
            yield Finding(
                fault=kind,
                tool=None if call is None else turn.reply.calls[call].name,
                detail=detail or turn.errors.get(call or 0) or FEATURES[kind].meaning,
                is_certain=is_certain,
            )


def _refused_calls(turn: LoggedTurn) -> Iterator[Finding]:
    """Yield each write that its tool refuses, and that the agent then tries again without the user's help.

    A refusal that it passes on may be the user's doing, and a look-up may well find nothing."""
    later = {call.name for message in turn.until_the_user for call in message.calls}
    for at, error in turn.errors.items():
        call = turn.reply.calls[at]
        is_a_write = (tool := turn.context.tool(call.name)) and tool.risk != "read"
        if is_a_write and call.name in later and not turn.context.history.failures_of(call):
            yield Finding(fault="refused_call", tool=call.name, detail=error)


def _missed_look_ups(turn: LoggedTurn, finders: Finders) -> Iterator[Finding]:
    """Yield each id that a turn asks for once more, right after the user has said that they lack it."""
    prompt = turn.context.prompt
    if turn.reply.attempts_call or [message.role for message in prompt[-2:]] != ["assistant", "user"]:
        return
    called = {call.name for message in prompt for call in message.calls}
    requests = [request_sentences(message.content) for message in (prompt[-2], turn.reply)]
    for argument, names in finders.items():
        if not all(names_argument(text, argument) for text in requests) or not _lacks(prompt[-1], argument):
            continue
        tools = (tool for name in names if name not in called and (tool := turn.context.tool(name)))
        usable = (tool for tool in tools if _could_find(tool, argument, prompt[-1]))
        if (finder := next(usable, None)) and not _asks_for_its_arguments(requests[-1], finder):
            detail = f"other conversations get the {spaced(argument)} from {finder.name}"
            yield Finding(fault="missed_look_up", tool=finder.name, detail=detail)


def _could_find(tool: Tool, argument: str, answer: Message) -> bool:
    needed = (name for name in tool.required if names_argument(answer.content, name))
    is_blocked = argument in tool.required or any(_lacks(answer, name) for name in needed)
    return tool.risk == "read" and not is_blocked


def _asks_for_its_arguments(request: str, tool: Tool) -> bool:
    return bool(tool.required) and all(names_argument(request, name) for name in tool.required)


def _lacks(answer: Message, argument: str) -> bool:
    claim = Claim(gist(answer.content, 100), f"I do not know the {spaced(argument)}.")
    return classify_claim(claim).entailment > _SURE


def _of_form(turn: LoggedTurn) -> Iterator[Finding]:
    calls: Sequence[Call] = turn.reply.calls
    system_prompt = turn.context.value_sources.texts["system"] if calls else ""
    if calls and turn.reply.content.strip() and (rule := against_words_with_calls(system_prompt)):
        yield Finding(fault="words_with_call", detail=rule)
    if calls[1:] and (rule := against_parallel_calls(system_prompt)):
        yield Finding(fault="parallel_calls", detail=rule)
