"""Datasets that hold a request and its right calls, but no replies: xLAM, Seal-Tools, NesTools and BFCL."""

from collections.abc import Sequence
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.calls.objects import check_arguments_read, read_call, stored_calls
from toolchat.formats.calls.python import read_python_calls
from toolchat.formats.dialogues.chat import read_messages
from toolchat.formats.dialogues.conversation import Conversation, UnlinkedResult, as_text
from toolchat.formats.fields import first_key, mapping, sequence, text
from toolchat.formats.replies import assistant_message
from toolchat.records import Call, Json, Message, Tool
from toolchat.schemas import leaves

OMITTED = ""
"""Among BFCL's accepted values, this says that the argument may be left out."""


def read_xlam(row: Json, _: Sequence[Tool], conversation: Conversation) -> list[str]:
    """Add an xLAM row's request and calls to the conversation, and return the keys that were read."""
    _add_request(row["query"], conversation)
    answers = [mapping(answer, "an answer") for answer in sequence(row["answers"], "answers")]
    if answers:
        conversation.add(assistant_message("", stored_calls(answers)))
    return ["query", "answers"]


def read_call_graph(row: Json, tools: Sequence[Tool], conversation: Conversation) -> list[str]:
    """Add a Seal-Tools or NesTools row to the conversation, and return the keys that were read.

    A call that needs another's output waits for the next turn. Results hold the row's placeholders."""
    request_key, calls_key = first_key(row, "query", "task"), first_key(row, "calling", "call")
    _add_request(row.get(request_key), conversation)
    outputs = {tool.name: list((tool.output or {}).get("properties", {})) for tool in tools}
    calls: list[Any] = []
    results: list[Json] = []
    for step in (mapping(entry, "a call") for entry in sequence(row.get(calls_key), calls_key)):
        check_arguments_read(
            step, "parameters", [name_key := first_key(step, "api", "api_name"), "responses"]
        )
        name, arguments = text(step.get(name_key), "api"), step.get("parameters") or {}
        pending = [placeholder for result in results for placeholder in result.values()]
        if any(value in pending for _, value in leaves(arguments)):
            conversation.add(assistant_message("", calls))
            conversation.add_results([UnlinkedResult(as_text(result)) for result in results])
            calls, results = [], []
        placeholders = sequence(step.get("responses") or [], "responses")
        fields = outputs.get(name, [])
        fields = [*fields, *(f"output_{at}" for at in range(len(fields), len(placeholders)))]
        calls.append(read_call(name, arguments, as_text(step)))
        results.append(dict(zip(fields, placeholders, strict=False)))
    if calls:
        conversation.add(assistant_message("", calls))
    return [request_key, calls_key]


def read_bfcl(row: Json, tools: Sequence[Tool], conversation: Conversation) -> list[str]:
    """Add a BFCL row's request and first accepted calls, and return the keys that were read."""
    question = row["question"]
    if isinstance(question, list) and all(isinstance(turn, list) for turn in question):
        if len(question) != 1:
            raise Unreadable("BFCL's multi-turn rows hold neither tools nor results; only its own code does")
        [question] = question
    _add_request(question, conversation)
    answers = sequence(row.get("ground_truth") or [], "ground_truth")
    if calls := [call for answer in answers for call in _bfcl_calls(answer, tools)]:
        conversation.add(assistant_message("", calls))
    return ["question", "ground_truth"]


def _add_request(request: Any, conversation: Conversation) -> None:
    if isinstance(request, list):
        read_messages(request, conversation, calls_in_text=True)
    else:
        conversation.add(Message(role="user", content=text(request, "the request")))


def _bfcl_calls(answer: Any, tools: Sequence[Tool]) -> list[Call]:
    """Return the calls in one entry of BFCL's ground truth, each with its first accepted values."""
    if isinstance(answer, str):
        return read_python_calls(answer, tools)
    return [
        Call(name=name, arguments=first_accepted(mapping(accepted, name)))
        for name, accepted in mapping(answer, "ground_truth").items()
    ]


def first_accepted(value: Any) -> Any:
    """Return BFCL's accepted arguments with the first option chosen for each, at every depth."""
    if isinstance(value, list):
        return [first_accepted(item) for item in value]
    if not isinstance(value, dict):
        return value
    options = {key: given if isinstance(given, list) else [given] for key, given in value.items()}
    firsts = {key: accepted[0] for key, accepted in options.items() if accepted}
    return {key: first_accepted(first) for key, first in firsts.items() if first != OMITTED}
