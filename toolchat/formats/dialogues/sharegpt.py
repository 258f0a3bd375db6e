"""ShareGPT as LLaMA-Factory trains on it: one `function_call` and one `observation` for each turn's calls."""

from itertools import groupby

from toolchat.formats.dialogues.conversation import as_text, results_in_call_order, with_thought
from toolchat.formats.openai import tool_row
from toolchat.records import Json, Message, Transcript

_SPEAKERS = {"system": "system", "user": "human", "assistant": "gpt"}


def write_sharegpt(transcript: Transcript) -> Json:
    turns: list[Json] = []
    messages = results_in_call_order(transcript.messages)
    for is_result, run in groupby(messages, key=lambda message: message.role == "tool"):
        if is_result:
            turns.append({"from": "observation", "value": _one_or_all([result.content for result in run])})
        else:
            turns += map(_message_turn, run)
    return {
        "conversations": turns,
        "tools": as_text([tool_row(tool)["function"] for tool in transcript.tools]),
    }


def turn_row(message: Message, value: str) -> Json:
    """Return a ShareGPT turn from this message's speaker, with `value` as its text."""
    labels = message.model_dump(include={"name", "weight"}, exclude_none=True)
    return {"from": _SPEAKERS[message.role], "value": value} | labels


def _message_turn(message: Message) -> Json:
    """Return the ShareGPT turn for a message that is not a tool's result."""
    if not message.calls:
        return turn_row(message, with_thought(message.reasoning, message.content))
    value = with_thought(message.reasoning, _one_or_all([call.model_dump() for call in message.calls]))
    # Speakers must alternate, so words said beside a call cannot have a turn of their own.
    words = {"text": message.content} if message.content else {}
    return turn_row(message, value) | {"from": "function_call"} | words


def _one_or_all(values: list[str] | list[Json]) -> str:
    """Return a single value as text, and several as a JSON list."""
    return as_text(values[0] if len(values) == 1 else values)
