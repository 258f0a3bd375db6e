"""A dialogue cut at its turns with `weight: 0`, for trainers that ignore weights."""

from collections.abc import Iterator, Sequence

from toolchat.formats.openai import message_rows, without_reasoning
from toolchat.formats.replies import render_reply
from toolchat.records import Json, Message, Transcript


def is_masked(message: Message) -> bool:
    """Return whether this is an assistant turn that must bear no loss."""
    return message.role == "assistant" and not message.is_target


def as_context(messages: Sequence[Message]) -> list[Message]:
    """Return the messages with every assistant turn masked."""
    return [
        message.model_copy(update={"weight": 0}) if message.is_target else message for message in messages
    ]


def chosen_side(pair: Transcript) -> Transcript:
    """Return a preference as a dialogue in which only the chosen turns bear loss."""
    prompt, chosen = pair.messages[: pair.prompt_length], pair.messages[pair.prompt_length :]
    return pair.model_copy(update={"messages": (*as_context(prompt), *chosen)})


def trained_spans(messages: Sequence[Message]) -> list[range]:
    """Return the longest spans that start and end with a target, and hold no masked turn.

    A correction's span ends at the next request. Some templates move the tools to the latest request, and
    TRL's loss starts where a prompt and its whole row first differ, which would be before the mistake.
    A reply that opens the dialogue is in no span, since no template renders an empty prompt.
    """
    spans: list[range] = []
    is_open = is_correcting = False
    for position, message in enumerate(messages):
        if is_masked(message):
            is_open, is_correcting = False, True
        elif message.role == "user" and is_correcting:
            is_open = is_correcting = False
        elif message.is_target and position:
            start = spans.pop().start if is_open else position
            spans.append(range(start, position + 1))
            is_open = True
    return spans


def prompts_and_completions(messages: Sequence[Message]) -> Iterator[Json]:
    """Yield TRL's `prompt` and `completion` for each trained span. The prompt is all that came before it.

    Prompts have no reasoning: a template that drops it from earlier turns would move the start of the loss.
    """
    rows = message_rows(messages, for_templates=True)
    history = message_rows(without_reasoning(as_context(messages)), for_templates=True)
    for span in trained_spans(messages):
        yield {"prompt": history[: span.start], "completion": rows[span.start : span.stop]}


def with_history_as_text(messages: Sequence[Message]) -> Iterator[tuple[Message, ...]]:
    """Yield a dialogue for each trained span, for formats that put loss on every assistant turn.

    Earlier turns are quoted in one user message. To drop them would leave calls with values from nowhere.
    """
    system = messages[:1] if messages[0].role == "system" else ()
    quotes = [f"{message.role.capitalize()}: {render_reply(message)}" for message in messages]
    for span in trained_spans(messages):
        history = messages[len(system) : span.start]
        if any(message.role == "assistant" for message in history):
            history = [Message(role="user", content="\n\n".join(quotes[len(system) : span.start]))]
        yield (*system, *history, *messages[span.start : span.stop])


def with_masked_malformed_as_text(transcript: Transcript) -> Transcript:
    """Return it with each masked turn that holds a malformed call as plain text, and its results as well.

    No format has a place for such a call, and to refuse the dialogue would lose the correction.
    """
    if not any(message.malformed for message in transcript.messages):
        return transcript
    messages, is_quoting = [], False
    for message in transcript.messages:
        if message.attempts_call:
            is_quoting = is_masked(message) and bool(message.malformed)
        if is_quoting and message.attempts_call:
            message = Message(role="assistant", content=render_reply(message), weight=0)
        elif is_quoting and message.role == "tool":
            message = Message(role="user", content=f"Tool: {message.content}", parts=message.parts)
        messages.append(message)
    return transcript.model_copy(update={"messages": tuple(messages)})
