"""Prompts for the language models that write dialogues."""

from collections.abc import Iterable

from toolchat.records import Message


def few_shot_prompt(
    request: str, instructions: str, examples: Iterable[tuple[str, str]] = ()
) -> tuple[Message, ...]:
    """Return a chat prompt: the instructions, each example as an earlier exchange, then the request."""
    messages = [Message(role="system", content=instructions)]
    for asked, reply in examples:
        messages += [Message(role="user", content=asked), Message(role="assistant", content=reply)]
    return (*messages, Message(role="user", content=request))


def assistant_background(system_prompt: str) -> str:
    """Return a preamble that shows a writer model the assistant's system prompt, or "" if it has none."""
    if not system_prompt:
        return ""
    return f"For background, the assistant in these conversations is told:\n{system_prompt!r}\n\n"
