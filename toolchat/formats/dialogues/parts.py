"""A message's content as a list of parts: text, media, and Anthropic's blocks."""

from collections.abc import Sequence
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.dialogues.conversation import as_text
from toolchat.formats.fields import first_key, mapping, text
from toolchat.formats.unread import check_read, unread_error
from toolchat.records import Json

_TEXT = ("text", "input_text", "output_text", "refusal")
_IMAGES = ("image", "image_url", "input_image")
_MEDIA = (*_IMAGES, *"audio audio_url input_audio video video_url file input_file document".split())
"""They are kept as they are."""
_TEXT_PART_KEYS = {"type", "text", "cache_control", "citations", "annotations", "_meta", "meta"}


def content_parts(content: Any) -> list[Json]:
    """Return the content as parts, also where it is plain text."""
    if not isinstance(content, list):
        return [{"type": "text", "text": text(content, "a message's content")}]
    return [
        {"type": "text", "text": part} if isinstance(part, str) else mapping(part, "a content part")
        for part in content
    ]


def read_content(content: Any, blocks: Sequence[str] = ()) -> tuple[str, tuple[Json, ...]]:
    """Return the text, and all the parts in OpenAI's shape if some are media.

    `blocks` names the further types that the caller reads. A part of any other type raises `Unreadable`.
    """
    if isinstance(content, str):
        return content, ()
    parts = [_as_openai_part(part) for part in content_parts(content) if part.get("type") not in blocks]
    texts = [_text_of(part) for part in parts if part.get("type") not in _MEDIA]
    return "\n".join(texts), tuple(parts) if len(texts) < len(parts) else ()


def read_result_content(content: Any) -> tuple[str, tuple[Json, ...]]:
    """Return a tool result's text and media parts. Any JSON that is not plainly parts is kept as text."""
    if isinstance(content, list) and content and all(map(_is_plain_part, content)):
        return read_content(content)
    return as_text("" if content is None else content), ()


def _is_plain_part(value: Any) -> bool:
    """Whether a value is a text or image part, and not data that happens to have a `type`.

    A search hit may have a `type` and a `text` too, and then its other keys are no metadata."""
    kind = value.get("type") if isinstance(value, dict) else None
    if kind not in _TEXT:
        return kind in _IMAGES
    # SDKs and Parquet fill absent keys with nulls, and LangChain gives each part an id of its own.
    filled = {key for key in value if value[key] is not None}
    return filled - _TEXT_PART_KEYS <= ({"id"} if str(value.get("id")).startswith("lc_") else set())


def _text_of(part: Json) -> str:
    """Return a text part's text, or raise `Unreadable` if it is another kind of part or holds more."""
    if (kind := part.get("type")) not in _TEXT:
        what = f"the type {kind!s:.40}" if kind else f"no type, and the keys {', '.join(part):.60}"
        raise Unreadable(f"a content part has {what}, which cannot be read there")
    key = first_key(part, "text", "refusal")
    if key not in part and (others := part.keys() - _TEXT_PART_KEYS):
        raise unread_error("a text part", min(others))
    check_read("a text part", part, [key])
    return text(part.get(key), "text")


def _as_openai_part(part: Json) -> Json:
    """Return one of Anthropic's images in OpenAI's shape, and any other part as it is."""
    match part:
        case {"type": "image", "source": {"url": url}}:
            check_read("an image", part, ["source"])
        case {"type": "image", "source": {"media_type": media_type, "data": data}}:
            check_read("an image", part, ["source"])
            url = f"data:{media_type};base64,{data}"
        case _:
            return part
    return {"type": "image_url", "image_url": {"url": url}}
