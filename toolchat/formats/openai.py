"""Records in OpenAI's chat shapes, which TRL's conversational rows share."""

import json
import re
from collections.abc import Sequence

from toolchat.identity import content_id
from toolchat.records import Call, Dialogue, Json, Message, Pair, Tool

MAX_NAME_LENGTH = 64
_CALL_ID_LENGTH = 9
"""Mistral's templates and servers refuse any id but one of nine letters and digits."""
_OF_A_RUN = ("dialogue_id", "split", "decided_by", "reviewers")


def is_accepted_name(name: str) -> bool:
    """Whether OpenAI accepts this as a tool's name."""
    return bool(re.fullmatch(rf"[A-Za-z0-9_-]{{1,{MAX_NAME_LENGTH}}}", name))


def tool_row(tool: Tool) -> Json:
    """Return the tool in OpenAI's shape."""
    function = tool.model_dump(include={"name", "description", "parameters", "strict"}, exclude_none=True)
    return {"type": "function", "function": function}


def message_rows(messages: Sequence[Message], *, for_templates: bool = False) -> list[Json]:
    """Return the messages in OpenAI's shape, or with `for_templates` as a chat template takes them.

    A chat template wants arguments as an object, and a result's tool by name. The API wants neither."""
    rows: list[Json] = []
    open_calls: list[Json] = []
    for at, message in enumerate(messages):
        # A malformed call has no place in `tool_calls`, so it stays the text that the model wrote.
        texts = [message.content, *(call.raw for call in message.malformed)]
        row: Json = {"role": message.role, "content": list(message.parts) or "\n".join(filter(None, texts))}
        row |= message.model_dump(include={"name", "weight"}, exclude_none=True)
        if message.reasoning:
            row["reasoning_content"] = message.reasoning
        if message.calls:
            own_ids = (content_id(at, *numbered)[:_CALL_ID_LENGTH] for numbered in enumerate(message.calls))
            pairs = zip(message.call_ids or own_ids, message.calls, strict=True)
            open_calls = row["tool_calls"] = [_call_row(*pair, for_templates) for pair in pairs]
        if message.answers is not None:
            answered = open_calls[message.answers]
            row["tool_call_id"] = answered["id"]
            row |= {"name": answered["function"]["name"]} if for_templates else {}
        rows.append(row)
    return rows


def _call_row(call_id: str, call: Call, for_templates: bool) -> Json:
    arguments = call.arguments if for_templates else json.dumps(call.arguments, ensure_ascii=False)
    return {"id": call_id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def preference_sides(
    prompt: Sequence[Message],
    chosen: Sequence[Message],
    rejected: Sequence[Message],
    *,
    for_templates: bool = False,
) -> Json:
    """Return the `prompt`, `chosen` and `rejected` columns of a preference row."""

    def after_prompt(side: Sequence[Message]) -> list[Json]:
        return message_rows([*prompt, *side], for_templates=for_templates)[len(prompt) :]

    return {
        "prompt": message_rows(prompt, for_templates=for_templates),
        "chosen": after_prompt(chosen),
        "rejected": after_prompt(rejected),
    }


def without_reasoning(messages: Sequence[Message]) -> list[Message]:
    return [
        message.model_copy(update={"reasoning": ""}) if message.reasoning else message for message in messages
    ]


def as_prompt(messages: Sequence[Message]) -> list[Message]:
    """Return the messages without training weights and call ids, which a strict model refuses."""
    return [message.model_copy(update={"weight": None, "call_ids": ()}) for message in messages]


def dialogue_row(dialogue: Dialogue, *, with_reasoning: bool = False) -> Json:
    """Return a dialogue as a row of a run's dialogues.jsonl."""
    return {
        "id": dialogue.id,
        "split": dialogue.split,
        "tools": [tool_row(tool) for tool in dialogue.tools],
        "messages": message_rows(
            dialogue.messages if with_reasoning else without_reasoning(dialogue.messages)
        ),
        "actions": [turn.action for turn in dialogue.turns],
        "offered": [list(turn.offered or (tool.name for tool in dialogue.tools)) for turn in dialogue.turns],
        "provenance": dialogue.provenance.model_dump(mode="json", exclude={"label_source"}),
    }


def logged_pair_row(pair: Pair, source: str) -> Json:
    """Return the row for a pair from a user's log, without the columns that only a run has."""
    row = {key: value for key, value in pair_row(pair).items() if key not in _OF_A_RUN}
    action = "no_call" if pair.case.accepted == () else pair.case.action
    return row | {"action": action, "source": source or row["source"], "rejected_id": pair.rejected.id}


def pair_row(pair: Pair) -> Json:
    """Return a pair as a row of a run's pairs.jsonl."""
    return {
        "id": pair.id,
        "dialogue_id": pair.case.dialogue_id,
        "split": pair.case.split,
        "tools": [tool_row(tool) for tool in pair.case.tools],
        **preference_sides(without_reasoning(pair.case.prompt), [pair.chosen], [pair.rejected.message]),
        "action": pair.case.action,
        "gap": pair.gap,
        "faults": list(pair.faults),
        "source": pair.rejected.source,
        "author": pair.rejected.author,
        "decided_by": "review" if pair.reviewers else "machine",
        "reviewers": pair.reviewers,
    }
