"""Tool names that OpenAI accepts, and that no two tools share."""

import re
from collections import Counter
from collections.abc import Sequence

import inflection

from toolchat.formats.openai import MAX_NAME_LENGTH, is_accepted_name
from toolchat.identity import content_id
from toolchat.records import Call, Message, Transcript


def unique_names(names: Sequence[str]) -> list[str]:
    """Return the names made valid for OpenAI and unique. The first tool with a valid name keeps it."""
    reserved = set(filter(is_accepted_name, names))
    given: set[str] = set()
    numbers: Counter[str] = Counter()
    unique = []
    for name in names:
        candidate = stem = _make_valid_name(name)
        while candidate in given or (candidate != name and candidate in reserved):
            numbers[stem] += 1
            suffix = f"_{numbers[stem] + 1}"
            candidate = stem[: MAX_NAME_LENGTH - len(suffix)] + suffix
        given.add(candidate)
        unique.append(candidate)
    return unique


def with_accepted_names(transcript: Transcript) -> Transcript:
    """Return the transcript with tool names that OpenAI accepts: `math.hypot` as `math_hypot`."""
    called = (call.name for message in (*transcript.messages, *transcript.rejected) for call in message.calls)
    old = list(dict.fromkeys([*(tool.name for tool in transcript.tools), *called]))
    new = dict(zip(old, unique_names(old), strict=True))

    def renamed(message: Message) -> Message:
        calls = tuple(Call(name=new[call.name], arguments=call.arguments) for call in message.calls)
        return message.model_copy(update={"calls": calls})

    return Transcript(
        tools=tuple(tool.model_copy(update={"name": new[tool.name]}) for tool in transcript.tools),
        messages=tuple(map(renamed, transcript.messages)),
        prompt_length=transcript.prompt_length,
        rejected=tuple(map(renamed, transcript.rejected)),
    )


def _make_valid_name(name: str) -> str:
    if is_accepted_name(name):
        return name
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", inflection.transliterate(re.sub(r"\W+", " ", name))).strip("_")
    if 0 < len(plain) <= MAX_NAME_LENGTH:
        return plain
    # A long name says most at its two ends. A hash stays the same as the catalogue grows.
    ends = f"{plain[: MAX_NAME_LENGTH - 32]}_{plain[-24:]}" if plain else "tool"
    return f"{ends}_{content_id(name)[:6]}"
