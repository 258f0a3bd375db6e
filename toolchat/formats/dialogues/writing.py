"""A transcript as rows of the format asked for, and only if each row reads back the same."""

import json
from collections.abc import Callable, Iterator
from itertools import chain

from toolchat.errors import Unreadable
from toolchat.formats.dialogues.conversation import results_in_call_order, split_thought
from toolchat.formats.dialogues.hermes import write_hermes
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.dialogues.segments import (
    is_masked,
    prompts_and_completions,
    with_history_as_text,
    with_masked_malformed_as_text,
)
from toolchat.formats.dialogues.sharegpt import write_sharegpt
from toolchat.formats.dialogues.views import VIEWS
from toolchat.formats.documents import decode_json
from toolchat.formats.openai import message_rows, preference_sides, tool_row
from toolchat.records import Json, Transcript

_IGNORES_WEIGHTS = ("trl-sft", "sharegpt", "hermes")
"""The formats whose trainers put loss on every assistant turn of a conversation."""


def _tools_column(transcript: Transcript) -> Json:
    return {"tools": [tool_row(tool) for tool in transcript.tools]}


def _write_openai(transcript: Transcript) -> Json:
    return _tools_column(transcript) | {"messages": message_rows(transcript.messages)}


def _write_trl_sft(transcript: Transcript) -> Json:
    return _tools_column(transcript) | {"messages": message_rows(transcript.messages, for_templates=True)}


def _write_trl_preference(transcript: Transcript) -> Json:
    if transcript.prompt_length is None:
        raise Unreadable("there is no rejected reply to prefer this one to")
    prompt, chosen = (
        transcript.messages[: transcript.prompt_length],
        transcript.messages[transcript.prompt_length :],
    )
    if any(map(is_masked, chosen)):
        raise Unreadable("a turn of `chosen` has `weight: 0`, and DPO would train on it")
    return _tools_column(transcript) | preference_sides(
        prompt, chosen, transcript.rejected, for_templates=True
    )


WRITERS: dict[str, Callable[[Transcript], Json]] = {
    "openai": _write_openai,
    "trl-sft": _write_trl_sft,
    "trl-preference": _write_trl_preference,
    "sharegpt": write_sharegpt,
    "hermes": write_hermes,
}
"""The output formats, by the name that `toolhone convert --to` takes. reading.py must read each one back."""


def needs_splitting(transcript: Transcript, format: str) -> bool:
    """Return whether this format's trainer would put loss on a masked turn, if given the whole dialogue."""
    return format in _IGNORES_WEIGHTS and any(map(is_masked, transcript.messages))


def lines_of(transcript: Transcript, format: str, *, split: bool = False) -> Iterator[str]:
    """Yield the lines of JSON that train on the transcript's targets, and on no masked turn.

    `split` gives a dialogue with no masked turn the same shape as one that has some.
    `Unreadable` is raised before the first line, or not at all.
    """
    transcript = with_masked_malformed_as_text(transcript)
    whole = write_transcript(transcript, "openai" if format in VIEWS else format)
    if not (format in VIEWS or split or needs_splitting(transcript, format)):
        yield whole
        return
    rows = VIEWS[format](transcript) if format in VIEWS else _split_rows(transcript, format)
    if (first := next(rows, None)) is None:
        raise Unreadable(f"it has no {'call' if format == 'python' else 'reply'} to train on")
    yield from (json.dumps(row, ensure_ascii=False) for row in chain([first], rows))


def write_transcript(transcript: Transcript, format: str) -> str:
    """Return one line of JSON. Raises `Unreadable` rather than teach a broken call or change a value."""
    if broken := [call for message in transcript.messages for call in message.malformed]:
        raise Unreadable(f"a call is malformed, and must not be trained on: {broken[0].reason}")
    line = json.dumps(WRITERS[format](transcript), ensure_ascii=False)
    try:
        is_exact = _comparable_text(read_transcript(decode_json(line), lambda _: None)) == _comparable_text(
            transcript
        )
    except Unreadable:
        is_exact = False
    if not is_exact:
        has_media = any(message.parts for message in transcript.messages)
        what = "images, audio or files" if has_media else "this dialogue without changing it"
        raise Unreadable(f"{format} cannot hold {what}")
    return line


def _split_rows(transcript: Transcript, format: str) -> Iterator[Json]:
    """Yield a row for each span of turns to train on, for a format that cannot mask turns."""
    if format == "trl-sft":
        return (_tools_column(transcript) | row for row in prompts_and_completions(transcript.messages))
    parts = with_history_as_text(transcript.messages)
    return (WRITERS[format](Transcript(tools=transcript.tools, messages=part)) for part in parts)


def _comparable_text(transcript: Transcript) -> str:
    """Return what a round trip must keep of a transcript, as text, in which 1, 1.0 and true differ.

    Formats may differ in call ids, and in where reasoning is kept."""
    rows = []
    for message in results_in_call_order(transcript.messages):
        row = message.model_dump(exclude={"call_ids"})
        if message.role == "assistant" and not message.reasoning:
            row["reasoning"], row["content"] = split_thought(message.content)
        if message.role != "system" or message.content or message.parts:
            rows.append(row)
    return json.dumps([_tools_column(transcript), rows])
