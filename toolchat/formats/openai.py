"""Records in OpenAI's chat shapes, which TRL's conversational rows share."""

import json
from collections.abc import Sequence

from toolchat.identity import content_id
from toolchat.records import Dialogue, Json, Message, Pair, Tool


def tool_row(tool: Tool) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def message_row(message: Message) -> Json:
    """A malformed call has no place in `tool_calls`, so it stays the text that the model wrote."""
    texts = [message.content, *(call.raw for call in message.malformed)]
    row: Json = {"role": message.role, "content": "\n".join(filter(None, texts))}
    if message.calls:
        row["tool_calls"] = [
            {
                "id": f"call_{content_id(position, call)}",
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
            }
            for position, call in enumerate(message.calls)
        ]
    return row


def message_rows(messages: Sequence[Message]) -> list[Json]:
    return [message_row(message) for message in messages]


def dialogue_row(dialogue: Dialogue) -> Json:
    return {
        "id": dialogue.id,
        "split": dialogue.split,
        "tools": [tool_row(tool) for tool in dialogue.tools],
        "messages": message_rows(dialogue.messages),
        "actions": [turn.action for turn in dialogue.turns],
        "provenance": dialogue.provenance.model_dump(mode="json"),
    }


def pair_row(pair: Pair) -> Json:
    return {
        "id": pair.id,
        "dialogue_id": pair.case.dialogue_id,
        "split": pair.case.split,
        "tools": [tool_row(tool) for tool in pair.case.tools],
        "prompt": message_rows(pair.case.prompt),
        "chosen": [message_row(pair.chosen)],
        "rejected": [message_row(pair.rejected.message)],
        "action": pair.case.action,
        "gap": pair.gap,
        "faults": list(pair.faults),
        "source": pair.rejected.source,
        "author": pair.rejected.author,
    }
