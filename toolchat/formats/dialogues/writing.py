"""A transcript as rows of the format asked for, and only if each row reads back the same."""

import json
from collections.abc import Callable, Iterator, Sequence

from toolchat.errors import Unreadable
from toolchat.formats.dialogues.conversation import results_in_call_order, split_thought
from toolchat.formats.dialogues.hermes import write_hermes
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.dialogues.segments import (
    is_masked,
    segments,
    with_history_as_text,
    with_masked_malformed_as_text,
)
from toolchat.formats.dialogues.sharegpt import write_sharegpt
from toolchat.formats.dialogues.views import VIEWS
from toolchat.formats.documents import decode_json
from toolchat.formats.openai import message_rows, preference_sides, tool_row
from toolchat.records import Json, Message, Transcript

_IGNORES_WEIGHTS = ("trl-sft", "sharegpt", "hermes")
"""The formats whose trainers put loss on every assistant turn of a conversation."""


def _tools(transcript: Transcript) -> Json:
    return {"tools": [tool_row(tool) for tool in transcript.tools]}


def _write_openai(transcript: Transcript) -> Json:
    return _tools(transcript) | {"messages": message_rows(transcript.messages)}


def _write_trl_sft(transcript: Transcript) -> Json:
    return _tools(transcript) | {"messages": message_rows(transcript.messages, for_templates=True)}


def _write_trl_preference(transcript: Transcript) -> Json:
    if transcript.prompt_length is None:
        raise Unreadable("there is no rejected reply to prefer this one to")
    prompt, chosen = (
        transcript.messages[: transcript.prompt_length],
        transcript.messages[transcript.prompt_length :],
    )
    if any(map(is_masked, chosen)):
        raise Unreadable("a turn of `chosen` has `weight: 0`, and DPO would train on it")
    return _tools(transcript) | preference_sides(prompt, chosen, transcript.rejected, for_templates=True)


WRITERS: dict[str, Callable[[Transcript], Json]] = {
    "openai": _write_openai,
    "trl-sft": _write_trl_sft,
    "trl-preference": _write_trl_preference,
    "sharegpt": write_sharegpt,
    "hermes": write_hermes,
}


def needs_splitting(transcript: Transcript, format: str) -> bool:
    """Return whether this format's trainer would put loss on a masked turn, if given the whole dialogue."""
    return format in _IGNORES_WEIGHTS and any(map(is_masked, transcript.messages))


def lines_of(transcript: Transcript, format: str, *, split: bool = False) -> list[str]:
    """Return the lines of JSON that train on the transcript's targets, and on no masked turn.

    `split` gives a dialogue with no masked turn the same shape as one that has some.
    """
    transcript = with_masked_malformed_as_text(transcript)
    if format in VIEWS:
        write_transcript(transcript, "openai")  # Whatever must not be trained on is refused here too.
        lines = [json.dumps(row, ensure_ascii=False) for row in VIEWS[format](transcript)]
    elif split or needs_splitting(transcript, format):
        lines = list(_split_lines(transcript, format))
    else:
        lines = [write_transcript(transcript, format)]
    if not lines:
        raise Unreadable(f"it has no {'call' if format == 'python' else 'reply'} to train on")
    return lines


def write_transcript(transcript: Transcript, format: str) -> str:
    """Return one line of JSON. Raises `Unreadable` rather than teach a broken call or change a value."""
    _check_calls(transcript)
    return _exact_line(WRITERS[format](transcript), transcript, format)


def _split_lines(transcript: Transcript, format: str) -> Iterator[str]:
    _check_calls(transcript)
    for prompt, completion in segments(transcript):
        if format == "trl-sft":
            segment = Transcript(tools=transcript.tools, messages=(*prompt, *completion))
            rows = message_rows(segment.messages, for_templates=True)
            row = _tools(segment) | {"prompt": rows[: len(prompt)], "completion": rows[len(prompt) :]}
        else:
            messages = (*with_history_as_text(prompt), *completion)
            segment = Transcript(tools=transcript.tools, messages=messages)
            row = WRITERS[format](segment)
        yield _exact_line(row, segment, format)


def _check_calls(transcript: Transcript) -> None:
    if broken := [call for message in transcript.messages for call in message.malformed]:
        raise Unreadable(f"a call is malformed, and must not be trained on: {broken[0].reason}")


def _exact_line(row: Json, transcript: Transcript, format: str) -> str:
    line = json.dumps(row, ensure_ascii=False)
    try:
        is_exact = _essence(read_transcript(decode_json(line), lambda _: None)) == _essence(transcript)
    except Unreadable:
        is_exact = False
    if not is_exact:
        has_media = any(message.parts for message in transcript.messages)
        what = "images, audio or files" if has_media else "this dialogue without changing it"
        raise Unreadable(f"{format} cannot hold {what}")
    return line


def _essence(transcript: Transcript) -> str:
    """As text, in which 1, 1.0 and true all differ."""
    return json.dumps([_tools(transcript), _said(transcript.messages)])


def _said(messages: Sequence[Message]) -> list[Json]:
    """Formats differ in their call ids, and in whether reasoning has a key of its own."""
    rows = []
    for message in results_in_call_order(messages):
        row = message.model_dump(exclude={"call_ids"})
        if message.role == "assistant" and not message.reasoning:
            row["reasoning"], row["content"] = split_thought(message.content)
        if message.role != "system" or message.content or message.parts:
            rows.append(row)
    return rows
