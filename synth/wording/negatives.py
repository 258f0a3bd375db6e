"""The words and values of wrong replies. They come from the right ones' writer, so style shows no label."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from random import Random
from typing import Any

from synth.lines import Line, Lines
from synth.wording.frames import framed_confirmation, framed_question
from synth.wording.phrasebook import Phrasebook, Voice
from synth.wording.plain import plain_text
from synth.wording.slots import argument_slot, line_about, question_slot
from synth.wording.spoken import ENGLISH, Speech
from synth.world.reading import is_speakable_id
from synth.world.value_specs import believable_spec, valid_spec
from synth.world.values import draw_value
from synth.world.world import World
from toolchat.records import Call, Tool
from toolchat.schemas import is_id_field, is_valid


@dataclass(frozen=True)
class Negatives:
    """The fault table's `NegativeGenerator`. A line that its phrasebook lacks makes no wrong reply."""

    world: World | None = None
    """With one, a wrong value is another record's, and looks no different from a right one."""
    book: Phrasebook | None = None
    """With none, the plain writer words every line."""
    language: str = ENGLISH
    today: date | None = None

    def value(self, tool: Tool, name: str, rng: Random) -> Any:
        schema = tool.properties[name]
        held = self.world.sample_argument(tool.disguises or tool.name, name, rng) if self.world else None
        if held is not None and is_valid(held, schema):
            return held
        spec = valid_spec(name, schema) if name in tool.required else believable_spec(name, schema)
        return spec and draw_value(spec, rng)

    def question(self, tool: Tool, name: str, rng: Random) -> str | None:
        original, names = self._undisguised(tool)
        return self._say(framed_question(_question(original, names.get(name, name)), rng), rng)

    def confirmation(self, tool: Tool, call: Call, rng: Random) -> str | None:
        original, names = self._undisguised(tool)
        arguments = {names.get(name, name): value for name, value in call.arguments.items()}
        speech = Speech(rng, self.today, self.language)
        summary = confirmation_line(original, Call(name=original.name, arguments=arguments), speech)
        return self._say(framed_confirmation(summary, rng), rng)

    def line(self, kind: str, tool: Tool | None, rng: Random) -> str | None:
        return self._say((line_about(kind, self._undisguised(tool)[0]) if tool else Line(kind=kind),), rng)

    def _say(self, lines: Lines, rng: Random) -> str | None:
        return Voice(self.book, rng, self.language).say(lines) if self.book else plain_text(lines)

    def _undisguised(self, tool: Tool) -> tuple[Tool, dict[str, str]]:
        """Return a tool as the catalogue has it, and its arguments' names there. Noise keeps their order."""
        if not (self.book and self.world and (original := self.world.tools.get(tool.disguises or tool.name))):
            return tool, {}
        return original, dict(
            zip(tool.properties, original.properties, strict=False)
        ) if tool.disguises else {}


def confirmation_line(tool: Tool, call: Call, speech: Speech) -> Line:
    """Return the line that sums a call up for consent. It leaves out the ids that nobody would say."""
    said = (
        argument_slot(tool, name, value, speech)
        for name in tool.properties
        if (value := call.arguments.get(name)) is not None
        and (not is_id_field(name) or is_speakable_id(value))
    )
    return line_about("confirm", tool, *said)


def negative_lines(tool: Tool, call: Call, speech: Speech) -> Iterator[Line]:
    """Yield the lines that wrong replies may need, where this call is due."""
    yield from (line_about(kind, tool) for kind in ("promise", "refuse", "apology", "vague_question"))
    for name in (name for name in tool.required if name in call.arguments and not is_id_field(name)):
        yield from framed_question(_question(tool, name), speech.rng)
    if tool.risk != "read":
        yield line_about("done", tool)
    if tool.needs_consent:
        yield from framed_confirmation(confirmation_line(tool, call, speech), speech.rng)


def _question(tool: Tool, name: str) -> Line:
    slot = argument_slot(tool, name, "", Speech(Random(0)))
    return line_about("ask", tool, question_slot(tool, slot))
