"""Rows of a log as conversations in the catalogue's terms, with their personal data replaced."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from loops.logs.excerpts import FOR_MODELS, Excerpts, words_in
from loops.logs.records import Log
from loops.run.config import Config
from reward.grading.actions import turn_for_reference
from reward.grading.rows import prompt_of, read_reply, read_tools
from synth.drafts import DialogueRejected, with_messages
from synth.seeds.actions import infer_turn
from synth.seeds.adoption import LOG_WRITER, with_catalogue_names
from synth.seeds.offered_tools import OfferedToolPicker
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.dialogues.sources import training_files
from toolchat.formats.fields import sequence
from toolchat.formats.held_out import HELD_OUT, without_held_out_rows
from toolchat.formats.rows import Row, read_rows
from toolchat.identity import content_id
from toolchat.records import Dialogue, Message, Note, Provenance, Reject, Tool, Transcript, Turn
from toolchat.secrets.tools import without_credentials

if TYPE_CHECKING:
    from toolchat.privacy.scrubbing import Scrubber


class LogReader:
    """With no catalogue, each log's own tools stand."""

    def __init__(self, config: Config, catalogue: Sequence[Tool]) -> None:
        self._config, self._system_prompt = config, config.agent_prompt
        self._rules_in_words = config.loaded_policy.statements
        self._ours = {tool.source_name: tool for tool in catalogue} | {tool.name: tool for tool in catalogue}
        self._offers = OfferedToolPicker(catalogue, config.plan, config.embedder)
        self._seen: set[str] = set()
        self.cut_short: Counter[str] = Counter()
        self.substitutes: dict[str, set[str]] = {}
        """The made-up words in each dialogue, by its id."""

    @cached_property
    def scrubber(self) -> "Scrubber | None":
        if not self._config.privacy:
            return None
        from toolchat.privacy.scrubbing import Scrubber

        return Scrubber(self._config.privacy, self._system_prompt)

    def read(self, sources: Sequence[str]) -> Iterator[Log | Reject]:
        for row in (row for source in sources for row in _rows(source)):
            try:
                if not isinstance(row, Row):
                    raise (
                        DialogueRejected("held_out", row.cause)
                        if row.cause == HELD_OUT
                        else Unreadable(row.cause)
                    )
                yield self._log(row.place, *_transcript(row.value))
            except DialogueRejected as unfit:
                yield unfit.as_reject(row.place)
            except Unreadable as error:
                yield Reject(
                    id=row.place, reason="unreadable", detail=self._without_personal_data(str(error))
                )

    def _log(self, place: str, transcript: Transcript, samples: list[Message]) -> Log:
        if any(message.parts for message in transcript.messages):
            raise DialogueRejected("has_media", "a message holds an image, audio or a file")
        messages, flaw = self._usable_part(transcript)
        samples = samples if len(messages) == len(transcript.messages) else []
        messages = real = [with_catalogue_names(each, self._ours) for each in (*messages, *samples)]
        if self.scrubber:
            messages = self.scrubber.scrub(messages, [*transcript.tools, *self._called(messages)])
        changed = [(old, new) for old, new in zip(real, messages, strict=True) if old != new]
        cut = len(messages) - len(samples)
        messages, samples = self._instructed(messages[:cut]), messages[cut:]

        dialogue = _as_logged(self._tools(transcript, messages), messages)
        if (key := content_id(dialogue.id, samples)) in self._seen:
            raise DialogueRejected("duplicate", "an earlier log is the same")
        self._seen.add(key)
        self.substitutes[dialogue.id] = {
            word for old, new in changed for word in set(words_in(new)).difference(words_in(old))
        }
        self.cut_short.update(filter(None, [flaw]))
        return Log(place=place, dialogue=dialogue, samples=tuple(samples))

    def _usable_part(self, transcript: Transcript) -> tuple[list[Message], str | None]:
        """Up to its last whole turn, and why that is not all. A tool that was never offered is a mistake."""
        messages, listed = list(transcript.messages), {tool.name for tool in transcript.tools}
        gone = [
            (at, call.name)
            for at, message in enumerate(messages if self._ours else ())
            for call in message.calls
            if call.name not in self._ours and (call.name in listed or not listed)
        ]
        is_whole = messages[-1].role == "assistant" and (not messages[-1].calls or messages[-1].weight == 1)
        flaw = "retired_tool" if gone else None if is_whole else "ends_mid_turn"
        messages = messages[: gone[0][0]] if gone else messages
        if not any(message.is_target for message in messages):
            detail = f"{gone[0][1]} is not in the catalogue" if gone else "the assistant has not replied"
            raise DialogueRejected(flaw or "no_reply", detail)
        return messages, flaw

    def _instructed(self, messages: list[Message]) -> list[Message]:
        """A log's own system prompt stays, and gains the rules that it does not state."""
        first, *rest = messages
        if first.role != "system":
            return (
                [Message(role="system", content=self._system_prompt), *messages]
                if self._system_prompt
                else messages
            )
        unsaid = "\n".join(each for each in self._rules_in_words if each not in first.content)
        return [
            first.model_copy(update={"content": "\n\n".join(filter(None, [first.content, unsaid]))}),
            *rest,
        ]

    def _tools(self, transcript: Transcript, messages: Sequence[Message]) -> list[Tool]:
        if not self._ours:
            if not transcript.tools:
                raise DialogueRejected("no_tools", "it lists no tools, and the config names no catalogue")
            return [without_credentials(tool)[0] for tool in transcript.tools]
        listed = {ours.name: ours for tool in transcript.tools if (ours := self._ours.get(tool.name))}
        return list(listed.values()) or self._offers.for_conversation(messages)

    def _called(self, messages: Sequence[Message]) -> list[Tool]:
        return [self._ours[call.name] for each in messages for call in each.calls if call.name in self._ours]

    def _without_personal_data(self, cause: str) -> str:
        return (
            self.scrubber.scrub([Message(role="user", content=cause)])[0].content if self.scrubber else cause
        )


def _rows(source: str) -> Iterator[Row | Note]:
    files, left_out = training_files(source)
    yield from left_out
    yield from without_held_out_rows(
        (row for file in files for row in read_rows(file)), lambda row: row.value
    )


def _transcript(row: Any) -> tuple[Transcript, list[Message]]:
    """A conversation, or one case of `prompt` and `reply`, which may bring `samples` of its own."""
    if not (isinstance(row, dict) and "reply" in row):
        return read_transcript(row, lambda _: None), []
    tools = read_tools(row.get("tools"))
    prompt = [each.model_copy(update={"weight": 0}) if each.is_target else each for each in prompt_of(row)]
    reply = read_reply(row, tools).model_copy(update={"weight": 1})
    samples = [read_reply({"reply": each}, tools) for each in sequence(row.get("samples") or [], "`samples`")]
    return Transcript(tools=tools, messages=(*prompt, reply)), samples


def _as_logged(tools: Sequence[Tool], messages: Sequence[Message]) -> Dialogue:
    offered = {tool.name: tool.as_offered() for tool in tools}
    is_known = all(call.name in offered for message in messages for call in message.calls)
    excerpts = Excerpts(messages, tools)

    def turn_at(at: int) -> Turn:
        prompt = excerpts.prompt(at)
        inferred = is_known and infer_turn([*prompt, *messages[at : at + FOR_MODELS]], len(prompt), offered)
        return inferred or turn_for_reference(messages[at], prompt, tools, None)

    turns = (turn_at(at) for at, message in enumerate(messages) if message.is_target)
    provenance = Provenance(round=1, origin="seeds", writer=LOG_WRITER, label_source="log")
    dialogue = Dialogue(
        id="",
        split="train",
        tools=tuple(offered.values()),
        messages=(),
        turns=tuple(turns),
        provenance=provenance,
    )
    return with_messages(dialogue, messages)
