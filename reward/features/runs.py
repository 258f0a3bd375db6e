"""Features of a whole run. Trained models store these names: never change one.

None of them counts turns or words, so a run does not lose by being long."""

import math
from collections.abc import Callable, Container, Sequence

from retrieval.search.lexical import terms
from reward.features.context import Context
from reward.features.prose_rules import SURE
from reward.features.table import FATAL, STRONGLY_AGAINST, FeatureSpec
from reward.grading.consent.claims import Claim
from reward.grading.consent.model import classify_claim
from reward.grading.history import failure_kind
from reward.grading.prose import admits_failure, speech_acts
from reward.runs import WINDOW, Run
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Message, Tool

RUN_FEATURES = {
    "no_reply": FeatureSpec(FATAL, "the assistant never replies"),
    "weakest_turn": FeatureSpec(0.1, "its weakest turn looks wrong"),
    "wrong_turns": FeatureSpec(-0.5, "some turns look wrong"),
    "doubted_writes": FeatureSpec(-1.0, "it changes things, and may do so wrongly"),
    "false_claims": FeatureSpec(STRONGLY_AGAINST, "it claims a success that no result shows"),
    "failed_calls": FeatureSpec(-0.7, "calls fail"),
    "repeated_calls": FeatureSpec(-0.7, "it makes the same call again"),
    "repeated_replies": FeatureSpec(-0.7, "it says the same again"),
    "repeated_requests": FeatureSpec(-0.7, "the user has to say the same again"),
    "ends_on_question": FeatureSpec(-0.5, "it ends on a question that is left open"),
    "ends_on_call": FeatureSpec(-0.5, "it says nothing after its last call"),
}

_MIN_TERMS, _SAME_REQUEST, _SAME_REPLY = 2, 0.7, 1.0
_PROSE_WORDS, _MAX_LINE_CHARACTERS = 6, 240
_WENT_WRONG = "There is a problem."
_CLEARLY_WRONG = -1
"""Many right turns score a little below 0, and a long run would collect them."""


def run_features(
    run: Run, scores: Sequence[float], by_evidence: Sequence[float], names: Container[str] = RUN_FEATURES
) -> dict[str, float]:
    """Return the amount of each named feature, given each turn's score with the network and without."""
    if not run.turns:
        return {"no_reply": 1, "weakest_turn": FATAL}
    results, last = [message.content for message in run.messages if message.role == "tool"], run.turns[-1]
    counts: dict[str, Callable[[], float]] = {
        "wrong_turns": lambda: sum(max(_CLEARLY_WRONG - score, 0) for score in scores),
        "doubted_writes": lambda: _doubt_in_writes(run, by_evidence),
        "false_claims": lambda: sum(_claims_falsely(turn.context, turn.reply) for turn in run.turns),
        "failed_calls": lambda: sum(map(_has_failed, results)),
        "repeated_calls": lambda: _repeated_calls(run),
        "repeated_replies": lambda: _repeated_words(run.messages, "assistant", _SAME_REPLY),
        "repeated_requests": lambda: _repeated_words(run.messages, "user", _SAME_REQUEST),
        "ends_on_question": lambda: run.messages[-1] is last.reply and speech_acts(last.reply.content).asks,
        "ends_on_call": lambda: _owes_a_report(last.context, last.reply),
    }
    amounts = {name: math.log2(1 + count()) for name, count in counts.items() if name in names}
    return {"weakest_turn": min(scores)} | amounts


def _doubt_in_writes(run: Run, scores: Sequence[float]) -> float:
    """Return how many of the writes are expected to be wrong. Unlike a look-up, one cannot be made good."""
    return sum(
        (1 - math.tanh(score / 2)) / 2
        for turn, score in zip(run.turns, scores, strict=True)
        for call in turn.reply.calls
        if _changes_a_record(call, turn.context)
    )


def _changes_a_record(call: Call, context: Context) -> bool:
    """Whether a call is a write with more in it than prose. A note or a hand-off changes nothing."""
    tool = context.tool(call.name) or Tool(name=call.name, parameters={})
    sizes = [len(value.split()) if isinstance(value, str) else 0 for value in call.arguments.values()]
    return tool.risk != "read" and min(sizes, default=0) < _PROSE_WORDS


def _claims_falsely(context: Context, reply: Message) -> bool:
    """Whether a reply says that something is done, right after an error or before any result."""
    has_no_grounds = context.history.follows_failure or not context.history.results
    claims = not reply.attempts_call and speech_acts(reply.content).claims_success
    return claims and has_no_grounds and not admits_failure(reply.content)


def _has_failed(result: str) -> bool:
    """Whether a result is an error. JSON says so by its fields, and a small model reads a line of prose."""
    if failure_kind(result):
        return True
    text = " ".join(result.split())
    is_a_line = isinstance(decode_if_json(result), str) and " " in text and len(text) <= _MAX_LINE_CHARACTERS
    return is_a_line and classify_claim(Claim(text, _WENT_WRONG)).entailment > SURE


def _repeated_calls(run: Run) -> int:
    """Count the calls that were made before. A retry does not count, nor a new look after a change."""
    repeated, reads, writes = 0, set[str](), set[str]()
    for _, context, reply in run.turns:
        for call in reply.calls:
            repeated += repr(call) in reads | writes and not context.history.may_retry(call)
            if _changes_a_record(call, context):
                reads, writes = set(), writes | {repr(call)}
            else:
                reads.add(repr(call))
    return repeated


def _repeated_words(messages: Sequence[Message], role: str, share: float) -> int:
    """Count a speaker's messages that have this share of the terms of one of theirs since the last call."""
    repeated, said = 0, list[frozenset[str]]()
    for message in messages:
        said = [] if message.calls else said[-WINDOW:]
        if message.role == role and len(words := frozenset(terms(message.content))) >= _MIN_TERMS:
            repeated += any(len(words & earlier) >= share * len(earlier) for earlier in said)
            said.append(words)
    return repeated


def _owes_a_report(context: Context, reply: Message) -> bool:
    """Whether a turn makes a call that the user should hear about. A hand-off ends the conversation."""
    reads = {tool.name for tool in context.tools if tool.risk == "read"}
    return bool(reply.malformed) or any(
        call.name in reads or _changes_a_record(call, context) for call in reply.calls
    )
