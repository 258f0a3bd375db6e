"""What a language model is shown before it writes one line."""

from collections.abc import Iterable

from toolchat.records import Message


def few_shot_prompt(
    cue: str, instructions: str, examples: Iterable[tuple[str, str]] = ()
) -> tuple[Message, ...]:
    """Each example is a cue and its reply, shown as an earlier exchange."""
    messages = [Message(role="system", content=instructions)]
    for asked, reply in examples:
        messages += [Message(role="user", content=asked), Message(role="assistant", content=reply)]
    return (*messages, Message(role="user", content=cue))


def assistant_background(system_prompt: str) -> str:
    """What a writer is told about the assistant, before its own instructions."""
    if not system_prompt:
        return ""
    return f"For background, the assistant in these conversations is told:\n{system_prompt!r}\n\n"
