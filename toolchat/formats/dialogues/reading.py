"""A row of any dialogue format as a transcript. Its keys say which format it is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.dialects.messages import is_message, standard_turns
from toolchat.formats.dialects.requests import without
from toolchat.formats.dialects.table import is_translated, translated, unknown_format
from toolchat.formats.dialogues import answer_keys, hermes
from toolchat.formats.dialogues.chat import content_of, is_result_turn, read_messages, speaker_of
from toolchat.formats.dialogues.conversation import Conversation
from toolchat.formats.dialogues.segments import as_context
from toolchat.formats.fields import decode_if_json, first_key, first_of, mapping, sequence
from toolchat.formats.keywords import Report
from toolchat.formats.rows import Row, read_rows
from toolchat.formats.tools import read_tool, tool_entries
from toolchat.formats.unread import check_dialogue_read, is_contained_in, unread_error
from toolchat.records import Json, Message, Note, Tool, Transcript

RowReader = Callable[[Json, Sequence[Tool], Conversation], list[str]]
"""Adds a row's messages to the conversation, given its tools, and returns the keys that it has read."""

READERS: tuple[tuple[set[str], RowReader], ...] = (
    ({"query", "answers"}, answer_keys.read_xlam),
    ({"query", "calling"}, answer_keys.read_call_graph),
    ({"task", "call"}, answer_keys.read_call_graph),
    ({"question", "function"}, answer_keys.read_bfcl),
    ({"question", "involved_classes"}, answer_keys.read_bfcl),
)
"""The formats that are answer keys, with the keys that mark their rows. Any other row is read as a chat."""

_OPENING_KEYS = ("messages", "conversations", "conversation", "prompt")
_TOOL_KEYS = ("tools", "functions", "function", "api", "api_list")


@dataclass(frozen=True)
class DialogueRow:
    place: str
    transcript: Transcript
    notes: tuple[Note, ...]
    row: Any
    """As the file has it."""


@dataclass
class DatasetContext:
    """What rows rely on but do not hold: a catalogue, and the files that their dataset keeps beside them."""

    path: Path | None = None
    catalogue: Mapping[str, Tool] = field(default_factory=dict)
    takes_stray_results: bool = False
    """Whether a chat may hold a result that answers no call. One that is only judged, and not learnt, may."""

    def look_up_tools(self, names: list[str]) -> list[Tool]:
        """Return those of the named tools that the catalogue or Seal-Tools' own file has."""
        found = ((name, self.catalogue.get(name) or self._seal_tools.get(name)) for name in names)
        return [tool.model_copy(update={"name": name}) for name, tool in found if tool]

    @cached_property
    def bfcl_answers(self) -> Json:
        """Return BFCL's ground truth by row id, from the `possible_answer` folder beside the file."""
        rows = self._rows_beside(f"possible_answer/{self.path.name}") if self.path else []
        return {str(row.get("id")): row.get("ground_truth") for row in rows}

    @cached_property
    def _seal_tools(self) -> dict[str, Tool]:
        """Return the tools in Seal-Tools' tool.jsonl beside the file, by name."""
        return {tool.name: tool for tool in read_tools(self._rows_beside("tool.jsonl"), lambda _: None)}

    def _rows_beside(self, name: str) -> list[Json]:
        """Return the rows of a file beside the dataset's, or none if it does not exist."""
        if not (self.path and (self.path.parent / name).is_file()):
            return []
        values = (row.value for row in read_rows(self.path.parent / name) if isinstance(row, Row))
        return [value for value in values if isinstance(value, dict)]


def read_transcript(value: Any, report: Report, context: DatasetContext | None = None) -> Transcript:
    """Return one row of any known format as a transcript, or raise `Unreadable`."""
    row = translated({"messages": value} if isinstance(value, list) else mapping(value, "the row"))
    context = context or DatasetContext()
    transcript = _read_with_reader(row, report, context) or _read_chat(row, report, context)
    if not transcript.messages:
        raise Unreadable("the row has no messages")
    if not any(message.role == "assistant" for message in transcript.messages):
        report("there is no reply, only a prompt")
    return _with_called_tools(transcript, report, context)


def read_tools(holder: Any, report: Report) -> list[Tool]:
    """Return the tools in a list of definitions, and report each one that cannot be read."""
    tools = []
    for entry in tool_entries(holder):
        try:
            tools.append(read_tool(entry, report))
        except Unreadable as error:
            report(f"a tool was left out: {error}")
    return tools


def is_dialogue(value: Any) -> bool:
    """Whether a row has the keys of any known dialogue format."""
    row = value if isinstance(value, dict) else {}
    is_plain = row.keys() & {*_OPENING_KEYS, "chosen"} or any(wanted <= row.keys() for wanted, _ in READERS)
    return bool(is_plain) or is_translated(row)


def is_whole_dialogue(row: Json) -> bool:
    """Whether a row is a conversation in any format, and neither a pair nor a prompt with one reply."""
    if any(row.get(key) is not None for key in ("reply", "chosen", "chosen_response")):
        return False
    return row.get("completion") is not None or is_dialogue(without(row, "prompt", "chosen"))


def _listed_tools(row: Json, report: Report) -> list[Tool]:
    listed = row.get(first_key(row, *_TOOL_KEYS))
    return read_tools(
        sequence(listed, "tools") if isinstance(decode_if_json(listed), str) and listed else listed, report
    )


def _read_with_reader(row: Json, report: Report, context: DatasetContext) -> Transcript | None:
    """Return the row as read by its entry in `READERS`, or None if it has no entry there."""
    reader = next((reader for keys, reader in READERS if keys <= row.keys()), None)
    if reader is None or row.keys() & {"messages", "conversations"}:
        return None
    tools, conversation = _listed_tools(row, report), Conversation(report)
    if reader is answer_keys.read_bfcl:
        row = {"ground_truth": context.bfcl_answers.get(str(row.get("id")))} | row
    if "calling" in row and not tools:
        names = (str(mapping(step, "a call").get("api")) for step in sequence(row["calling"], "calling"))
        tools = context.look_up_tools(list(dict.fromkeys(names)))
    read_messages(_system_turns(row), conversation, calls_in_text=False)
    _check_read(row, reader(row, tools, conversation), conversation.messages)
    return Transcript(tools=tuple(tools), messages=tuple(conversation.messages))


def _read_chat(row: Json, report: Report, context: DatasetContext) -> Transcript:
    """Return the transcript of a row with a list of messages, or with a prompt and its replies."""
    if not is_dialogue(row):
        raise unknown_format(row)
    if row.get("label") is False or ("completion" in row and decode_if_json(row.get("label")) == 0):
        raise Unreadable("its `label` marks it as a reply not to learn")
    opening_key, chosen_key = first_key(row, *_OPENING_KEYS), first_key(row, "chosen", "completion")
    opening = [*_system_turns(row), *_as_turns(row.get(opening_key), "user")]
    chosen, rejected = (_as_turns(row.get(side), "assistant") for side in (chosen_key, "rejected"))
    if rejected:
        opening, chosen, rejected = _split_shared_prompt(opening_key, opening, chosen, rejected)

    tools = _listed_tools(row, report)
    calls_in_text = _is_hermes(row, [*opening, *chosen, *rejected])
    prompt = Conversation(report, context.takes_stray_results)
    read_messages(opening, prompt, calls_in_text=calls_in_text)
    if calls_in_text and prompt.messages and prompt.messages[0].role == "system":
        first, names = prompt.messages.pop(0), {tool.name for tool in tools}
        tools += [tool for tool in _tools_in_tags(first, tools, report) if tool.name not in names]
        content = hermes.without_instructions(first.content, tools)
        if content or first.parts:
            prompt.messages.insert(0, first.model_copy(update={"content": content}))

    def continued(turns: list[Json]) -> tuple[Message, ...]:
        read_messages(turns, branch := prompt.branch(), calls_in_text=calls_in_text)
        return tuple(branch.messages)

    # A prompt bears no loss, and may hold the very mistake that its completion corrects.
    history = as_context(prompt.messages) if chosen and not rejected else prompt.messages
    messages = (*history, *continued(chosen))
    _check_read(row, [opening_key, chosen_key, "rejected"], messages)
    return Transcript(
        tools=tuple(tools),
        messages=messages,
        prompt_length=len(prompt.messages) if rejected else None,
        rejected=continued(rejected),
    )


def _check_read(row: Json, read: Sequence[str], messages: Sequence[Message]) -> None:
    """Raise `Unreadable` if the row has a part of its dialogue outside the `read` keys."""
    is_whole = {"user", "assistant"} <= {message.role for message in messages} and messages[-1].role != "user"
    check_dialogue_read(row, [*read, "system", first_key(row, *_TOOL_KEYS)], is_whole=is_whole)


def _system_turns(row: Json) -> list[Json]:
    """Return the row's `system` column as a list of one turn, or an empty list."""
    return [{"role": "system", "content": row["system"]}] if row.get("system") else []


def _tools_in_tags(system: Message, listed: Sequence[Tool], report: Report) -> list[Tool]:
    try:
        return read_tools(hermes.listed_tools(system.content), report)
    except Unreadable:
        if not listed:
            raise
        report("the tools in its system prompt cannot be read, so those of its `tools` stand")
        return []


def _as_turns(value: Any, role: str) -> list[Json]:
    """Return a list of turns from a list, from one message, from either as JSON, or from plain words."""
    decoded = decode_if_json(value)
    turns = [decode_if_json(turn) for turn in decoded] if isinstance(decoded, list) else [decoded]
    if isinstance(value, str) and not all(map(is_message, turns)):
        return [{"role": role, "content": value}]
    return [] if value is None else list(standard_turns(turns))


def _split_shared_prompt(
    opening_key: str, opening: list[Json], chosen: list[Json], rejected: list[Json]
) -> tuple[list[Json], list[Json], list[Json]]:
    """Return the prompt, chosen and rejected turns, where both sides repeat the prompt, as TRL allows."""
    if not chosen:
        raise Unreadable("the row has `rejected` but no `chosen`")
    if speaker_of(chosen[0]) not in ("system", "user", "human"):
        return opening, chosen, rejected
    shortest = min(len(chosen), len(rejected)) - 1
    fork = next((at for at in range(shortest) if chosen[at] != rejected[at]), shortest)
    while fork and all(is_result_turn(turn) for turn in chosen[fork - 1 : fork + 1]):
        fork -= 1  # One turn's results are read together.
    system = [turn for turn in opening if speaker_of(turn) == "system" != speaker_of(chosen[0])]
    replaced = [turn | {"role": None, "from": None} for turn in opening if turn not in system]
    if any(value for turn in replaced for value in turn.values()) and not is_contained_in(replaced, chosen):
        raise unread_error("beside sides that each hold a prompt, the row", opening_key)
    return [*system, *chosen[:fork]], chosen[fork:], rejected[fork:]


def _is_hermes(row: Json, turns: list[Json]) -> bool:
    """Whether the row writes its tools and calls in Hermes tags.

    In OpenAI's shape with a `tools` key, tags are only text."""
    has_own_calls = any(
        "call" in speaker_of(turn) or first_of(turn, "tool_calls", "function_call") for turn in turns
    )
    if has_own_calls or ("tools" in row and not any("from" in turn for turn in turns)):
        return False
    texts = [(speaker_of(turn), str(content_of(turn))) for turn in turns]
    return any(
        "<tools>" in words
        if speaker == "system"
        else speaker in ("gpt", "assistant") and hermes.OPENS_CALL.search(words)
        for speaker, words in texts
    )


def _with_called_tools(transcript: Transcript, report: Report, context: DatasetContext) -> Transcript:
    """Return the transcript with its called tools looked up, if it defines none."""
    called = list(dict.fromkeys(call.name for message in transcript.messages for call in message.calls))
    tools = transcript.tools or tuple(context.look_up_tools(called))
    if not {tool.name for tool in tools}.issuperset(called):
        report("a tool is called but not defined")
    return transcript.model_copy(update={"tools": tools})
