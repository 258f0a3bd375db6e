"""Features of a whole run. Trained models store these names: never change one.

None of them counts turns or words, so a run does not lose by being long."""

import math
from collections import Counter
from collections.abc import Sequence

from reward.features.context import topic
from reward.features.table import FATAL, FeatureSpec
from reward.grading.history import failure_kind
from reward.grading.prose import speech_acts
from reward.runs import WINDOW, Run
from toolchat.records import Message

RUN_FEATURES = {
    "no_reply": FeatureSpec(FATAL, "the assistant never replies"),
    "weakest_turn": FeatureSpec(0.1, "its weakest turn looks wrong"),
    "wrong_turns": FeatureSpec(-0.5, "some turns look wrong"),
    "doubted_writes": FeatureSpec(-1.0, "it changes things, and may do so wrongly"),
    "failed_calls": FeatureSpec(-0.7, "calls fail"),
    "repeated_calls": FeatureSpec(-0.7, "it makes the same call again"),
    "repeated_replies": FeatureSpec(-0.7, "it says the same again"),
    "repeated_requests": FeatureSpec(-0.7, "the user has to say the same again"),
    "ends_on_question": FeatureSpec(-0.5, "it ends on a question that is left open"),
    "ends_on_call": FeatureSpec(-0.5, "it says nothing after its last call"),
}

_MIN_REQUEST_TERMS, _SAME_SHARE = 2, 0.7


def run_features(run: Run, scores: Sequence[float]) -> dict[str, float]:
    """Return the amount of each feature, given the score of each of the run's turns."""
    if not run.turns:
        return {"no_reply": 1, "weakest_turn": FATAL}
    last = run.turns[-1].reply
    counts = {
        "wrong_turns": sum(max(-score, 0) for score in scores),
        "doubted_writes": _doubt_in_writes(run, scores),
        "failed_calls": sum(
            bool(failure_kind(message.content)) for message in run.messages if message.role == "tool"
        ),
        "repeated_calls": _repeated_calls(run),
        "repeated_replies": _repeats([turn.reply.content for turn in run.turns if not turn.reply.calls]),
        "repeated_requests": _repeated_requests(run.messages),
        "ends_on_question": run.messages[-1] is last and speech_acts(last.content).asks,
        "ends_on_call": last.attempts_call,
    }
    return {"weakest_turn": min(scores)} | {name: math.log2(1 + count) for name, count in counts.items()}


def _doubt_in_writes(run: Run, scores: Sequence[float]) -> float:
    """Return how many of the writes are expected to be wrong. Unlike a look-up, one cannot be made good."""
    reads = {tool.name for tool in run.tools if tool.risk == "read"}
    return sum(
        (1 - math.tanh(score / 2)) / 2
        for turn, score in zip(run.turns, scores, strict=True)
        for call in turn.reply.calls
        if call.name not in reads
    )


def _repeated_calls(run: Run) -> int:
    """Count the calls that were made before, with the same result."""
    made: list[str] = []
    caller = Message(role="assistant")
    for message in run.messages:
        caller = message if message.calls else caller
        if message.answers is not None:
            made.append(repr((caller.calls[message.answers], message.content)))
    return _repeats(made)


def _repeats(texts: Sequence[str]) -> int:
    return sum(count - 1 for count in Counter(texts).values())


def _repeated_requests(messages: Sequence[Message]) -> int:
    """Count the user's messages that mostly say again what they have said since the last call."""
    repeated, said = 0, list[frozenset[str]]()
    for message in messages:
        said = [] if message.calls else said[-WINDOW:]
        if message.role == "user" and len(words := topic(message.content)) >= _MIN_REQUEST_TERMS:
            repeated += any(len(words & earlier) >= _SAME_SHARE * len(earlier) for earlier in said)
            said.append(words)
    return repeated
