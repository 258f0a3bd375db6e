"""A model writes a dialogue whole. It sees the calls, their results, and a draft of every message."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from synth.drafts import Draft
from synth.prompts import assistant_background, few_shot_prompt
from synth.settings import WriterSettings
from synth.wording.plain import plain_text
from synth.world.questions.answers import object_schema
from toolchat.formats.dialogues.conversation import as_text
from toolchat.identity import seed_from
from toolchat.models.chat import ChatResult, Request, RequestFailure, json_in
from toolchat.models.client import complete_all
from toolchat.records import Reject

_INSTRUCTIONS = """\
You turn the outline of a conversation between a user and an app's assistant into the real thing.
Each numbered message has a stiff draft. Rewrite it as that speaker would really put it, so that it \
follows on from the message before.
- Keep each message's meaning. Say every quoted value in its own message, and add no other value or fact.
- The user types as people do, often in a fragment, and never uses a draft's labels as they stand.
- The assistant is brief and natural, and says nothing of a result that its draft does not.
Reply with a JSON object that has the text of each numbered message."""
_EXAMPLE = (
    """The user is a gardener.

1 user: I want to order seeds. The packet count is "3".
2 assistant: Can you tell me the plant name?
3 user: The plant name is "basil".
(the assistant calls order_seeds {"plant_name": "basil", "packet_count": 3})
(it returns {"status": "packed", "shed": "B12"})
4 assistant: Done. I was able to order seeds. The status is "packed".""",
    '{"1 user": "Could I get 3 packets of seeds?", "2 assistant": "Of course. What would you like to grow?", '
    '"3 user": "basil, please", "4 assistant": "Your seeds are ordered, and they\'re already packed."}',
)
_MAX_TOKENS, _MAX_RESULT_LENGTH = 1500, 500


class Style(NamedTuple):
    """How one dialogue should sound."""

    language: str
    tone: str
    persona: str = ""
    examples: Sequence[str] = ()
    """Requests by real users."""
    has_one_voice: bool = False


def write_whole(
    drafts: Sequence[tuple[Draft, Style]], writer: WriterSettings, system_prompt: str, cache: Path | None
) -> list[dict[int, str] | Reject]:
    """Return the text of each draft's messages by their positions, or why there is none."""
    requests = [_request(draft, style, system_prompt) for draft, style in drafts]
    results = complete_all(
        writer.model_copy(update={"max_tokens": max(writer.max_tokens, _MAX_TOKENS)}), requests, cache
    )
    return [_texts_in(result, draft) for (draft, _), result in zip(drafts, results, strict=True)]


def _request(draft: Draft, style: Style, system_prompt: str) -> Request:
    notes = [
        f"The user is {style.persona}." if style.persona else "",
        f"They are {style.tone}." if style.tone else "",
        f"Write it in {style.language}.",
        "The assistant keeps as close to its drafts as good grammar allows." if style.has_one_voice else "",
        *(f"Real users write like this: {as_text([example])[1:-1]}" for example in style.examples),
    ]
    names, outline = _names_of(draft), []
    for at, message in enumerate(draft.dialogue.messages):
        if at in names:
            outline.append(f"{names[at]}: {plain_text(draft.meant[at], is_quoting=True)}")
        elif message.role == "tool":
            outline.append(f"(it returns {message.content[:_MAX_RESULT_LENGTH]})")
        outline += [f"(the assistant calls {call.name} {as_text(call.arguments)})" for call in message.calls]
    prompt = "\n".join([" ".join(filter(None, notes)), "", *outline])
    return Request(
        messages=few_shot_prompt(prompt, assistant_background(system_prompt) + _INSTRUCTIONS, [_EXAMPLE]),
        json_schema=object_schema({name: {"type": "string"} for name in names.values()}),
        seed=seed_from(draft.dialogue.id),
    )


def _names_of(draft: Draft) -> dict[int, str]:
    """Return the key of each message in the reply. It names the speaker, so that none is swapped."""
    return {at: f"{number} {draft.dialogue.messages[at].role}" for number, at in enumerate(draft.meant, 1)}


def _texts_in(result: ChatResult, draft: Draft) -> dict[int, str] | Reject:
    name = draft.dialogue.provenance.plan or draft.dialogue.id
    if isinstance(result, RequestFailure):
        return Reject(id=name, reason="writer_failed", detail=result.reason)
    if result.cut_off:
        return Reject(id=name, reason="cut_off", detail=result.message.content)
    written = found if isinstance(found := json_in(result), dict) else {}
    texts = {at: written.get(key) for at, key in _names_of(draft).items()}
    if not all(isinstance(text, str) and text.strip() for text in texts.values()):
        return Reject(id=name, reason="incomplete", detail=result.message.content)
    return {at: str(text).strip() for at, text in texts.items()}
