"""Rows of a log as conversations in the catalogue's terms, with their personal data replaced."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from loops.logs.excerpts import FOR_MODELS, words_in
from loops.logs.records import Log
from loops.logs.rows import parse_log
from loops.run.config import Config
from reward.grading.actions import turn_for_reference
from reward.shortening import PromptShortener
from synth.drafts import DialogueRejected, with_messages
from synth.seeds.actions import infer_turn
from synth.seeds.adoption import LOG_WRITER, with_catalogue_names
from synth.seeds.offered_tools import OfferedToolPicker
from toolchat.errors import Unreadable
from toolchat.formats.held_out import HELD_OUT
from toolchat.formats.rows import Row
from toolchat.identity import content_id
from toolchat.records import Dialogue, Json, Message, Note, Provenance, Reject, Tool, Transcript, Turn
from toolchat.secrets.tools import without_credentials

if TYPE_CHECKING:
    from toolchat.privacy.scrubbing import Scrubber


class LogReader:
    """Reads log rows, and gives them the catalogue's tools. With no catalogue, each log keeps its own."""

    def __init__(self, config: Config, catalogue: Sequence[Tool]) -> None:
        self._config, self._system_prompt = config, config.agent_prompt
        self._rules_in_words = config.loaded_policy.statements
        self._catalogue = {tool.source_name: tool for tool in catalogue}
        self._catalogue |= {tool.name: tool for tool in catalogue}
        self._tool_picker = OfferedToolPicker(catalogue, config.plan, config.embedder)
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

    def read(self, rows: Iterable[Row | Note]) -> Iterator[Log | Reject]:
        """Yield a log for each usable row, and a reject for each other one."""
        for row in rows:
            try:
                if not isinstance(row, Row):
                    raise (
                        DialogueRejected("held_out", row.cause)
                        if row.cause == HELD_OUT
                        else Unreadable(row.cause)
                    )
                yield self._make_log(row.place, *parse_log(row.value))
            except DialogueRejected as rejected:
                yield rejected.as_reject(row.place)
            except Unreadable as error:
                yield Reject(
                    id=row.place, reason="unreadable", detail=self._without_personal_data(str(error))
                )

    def _make_log(self, place: str, transcript: Transcript, samples: list[Message], own: Json) -> Log:
        """Return a transcript as a log: cut to its usable part, scrubbed, and with our tools and prompt."""
        if any(message.parts for message in transcript.messages):
            raise DialogueRejected("has_media", "a message holds an image, audio or a file")
        messages, cut_reason = self._usable_part(transcript)
        samples = samples if len(messages) == len(transcript.messages) else []
        messages = real = [
            with_catalogue_names(message, self._catalogue) for message in (*messages, *samples)
        ]
        if self.scrubber:
            # Scrubbed with the conversation, its metadata gets the same substitutes.
            facts = Message(role="tool", content=json.dumps(own, ensure_ascii=False))
            tools = [*transcript.tools, *self._called_tools(messages)]
            *messages, facts = self.scrubber.scrub([*messages, facts], tools)
            own = dict(zip(own, json.loads(facts.content).values(), strict=True))
        changed = [(old, new) for old, new in zip(real, messages, strict=True) if old != new]
        cut = len(messages) - len(samples)
        messages, samples = self._with_system_prompt(messages[:cut]), messages[cut:]

        dialogue = _logged_dialogue(self._offered_tools(transcript, messages), messages)
        if (key := content_id(dialogue.id, samples)) in self._seen:
            raise DialogueRejected("duplicate", "an earlier log is the same")
        self._seen.add(key)
        self.substitutes[dialogue.id] = {
            word for old, new in changed for word in set(words_in(new)).difference(words_in(old))
        }
        self.cut_short.update(filter(None, [cut_reason]))
        return Log(place=place, dialogue=dialogue, samples=tuple(samples), **own)

    def _usable_part(self, transcript: Transcript) -> tuple[list[Message], str | None]:
        """Return the messages before any call to a retired tool, and why the log is incomplete, if it is.

        A call to a tool that the log never offered stays, since it is a mistake to learn from.
        """
        messages, listed = list(transcript.messages), {tool.name for tool in transcript.tools}
        gone = [
            (position, call.name)
            for position, message in enumerate(messages if self._catalogue else ())
            for call in message.calls
            if call.name not in self._catalogue and (call.name in listed or not listed)
        ]
        is_whole = messages[-1].role == "assistant" and (not messages[-1].calls or messages[-1].weight == 1)
        cut_reason = "retired_tool" if gone else None if is_whole else "ends_mid_turn"
        messages = messages[: gone[0][0]] if gone else messages
        if not any(message.is_target for message in messages):
            detail = f"{gone[0][1]} is not in the catalogue" if gone else "the assistant has not replied"
            raise DialogueRejected(cut_reason or "no_reply", detail)
        return messages, cut_reason

    def _with_system_prompt(self, messages: list[Message]) -> list[Message]:
        """Return the messages with our system prompt, or with the log's own plus the rules that it lacks."""
        first, *rest = messages
        if first.role != "system":
            return (
                [Message(role="system", content=self._system_prompt), *messages]
                if self._system_prompt
                else messages
            )
        unsaid = "\n".join(rule for rule in self._rules_in_words if rule not in first.content)
        return [
            first.model_copy(update={"content": "\n\n".join(filter(None, [first.content, unsaid]))}),
            *rest,
        ]

    def _offered_tools(self, transcript: Transcript, messages: Sequence[Message]) -> list[Tool]:
        """Return the tools on offer in a log: ours for those that it lists, or else retrieved ones."""
        if not self._catalogue:
            if not transcript.tools:
                raise DialogueRejected("no_tools", "it lists no tools, and no --config names a catalogue")
            return [without_credentials(tool)[0] for tool in transcript.tools]
        listed = {ours.name: ours for tool in transcript.tools if (ours := self._catalogue.get(tool.name))}
        return list(listed.values()) or self._tool_picker.for_conversation(messages)

    def _called_tools(self, messages: Sequence[Message]) -> list[Tool]:
        names = (call.name for message in messages for call in message.calls)
        return [self._catalogue[name] for name in names if name in self._catalogue]

    def _without_personal_data(self, cause: str) -> str:
        """Return an error message with any personal data that it quotes replaced."""
        return (
            self.scrubber.scrub([Message(role="user", content=cause)])[0].content if self.scrubber else cause
        )


def _logged_dialogue(tools: Sequence[Tool], messages: Sequence[Message]) -> Dialogue:
    """Return a dialogue whose labels are the logged replies, right or wrong."""
    offered = {tool.name: tool.as_offered() for tool in tools}
    is_known = all(call.name in offered for message in messages for call in message.calls)
    shortener = PromptShortener(messages, tools)

    def turn_at(position: int) -> Turn:
        """Return the action that the logged reply at this position takes."""
        prompt = shortener.prompt(position, (), FOR_MODELS)
        following = messages[position : position + FOR_MODELS]
        inferred = is_known and infer_turn([*prompt, *following], len(prompt), offered)
        return inferred or turn_for_reference(messages[position], prompt, tools, None)

    turns = (turn_at(position) for position, message in enumerate(messages) if message.is_target)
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
