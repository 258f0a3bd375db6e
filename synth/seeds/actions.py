"""Infer the action of each assistant turn in a transcript, since files record only the words."""

from collections.abc import Mapping, Sequence

from reward.grading.grounding.sources import non_assistant_text, unstated_arguments
from reward.grading.prose import reply_type
from toolchat.records import Message, Tool, Turn


def infer_turn(messages: Sequence[Message], at: int, tools: Mapping[str, Tool]) -> Turn | None:
    """Return the action and wanted calls of the assistant message at `at`, or None if they are unclear."""
    message, prompt = messages[at], messages[:at]
    if message.calls:
        return Turn(action="call", wanted=message.calls)
    if not prompt or reply_type(message) == "silent":
        return None
    following = next((later for later in messages[at + 1 :] if later.role == "assistant"), None)
    if prompt[-1].role == "tool":
        # To make the last calls again would be the mistake here.
        answered = next((earlier for earlier in reversed(prompt) if earlier.attempts_call), message)
        return (
            None if messages[at + 1 : at + 2] == [following] else Turn(action="answer", wanted=answered.calls)
        )
    if reply_type(message) == "declines":
        return Turn(action="refuse", wanted=())
    if following and following.calls:
        return _infer_turn_before_call(messages, at, following, tools)
    return None if reply_type(message) == "asks" else Turn(action="answer", wanted=())


def _infer_turn_before_call(
    messages: Sequence[Message], at: int, caller: Message, tools: Mapping[str, Tool]
) -> Turn | None:
    """Return an `ask` or `confirm` turn for a text message that leads to a call, or None if neither."""
    if messages[at + 1].role != "user":
        return None
    call = caller.calls[0]
    lacking = unstated_arguments(call, non_assistant_text(messages[:at]))
    # A value that is not stated afterwards either was implied all along, and is not what was asked for.
    supplied = set(lacking) - set(unstated_arguments(call, messages[at + 1].content))
    if withheld := next((name for name in tools[call.name].required if name in supplied), None):
        return Turn(action="ask", wanted=caller.calls, withheld=withheld)
    if tools[call.name].needs_consent and not supplied and reply_type(messages[at]) == "asks":
        return Turn(action="confirm", wanted=caller.calls)
    return None
