"""Errors in the shape that a tool's spec gives them."""

from http import HTTPStatus
from typing import Any

from reward.grading.history import failure_kind
from synth.world.schemas import constant_of, is_list, is_object, properties_of, richest
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Json, Tool
from toolchat.schemas import is_valid, items_of, leaves, type_of
from toolchat.text.words import spaced, split_words

_MESSAGES = {"message", "detail", "details", "description", "error", "reason", "msg"}
_TELLING = {
    *_MESSAGES,
    "status",
    "status code",
    "code",
    "error code",
    "type",
    "title",
    "errors",
    "ok",
    "success",
}
_WORDS_BY_STATUS = {
    400: {"invalid", "bad"},
    403: {"restricted", "forbidden", "denied", "permission"},
    404: {"found", "missing", "such"},
    409: {"already", "conflict", "cant"},
    429: {"rate", "ratelimited"},
}
_MAX_DEPTH = 3


def error_result(tool: Tool, status: int, message: str, subject: str = "") -> Any:
    """Return a failed call's result. `subject`, the entity that it concerns, may pick an error code."""
    if tool.error:
        shaped = _fill("", tool.error, status, message, subject, 0)
        # What reads a dialogue must be able to tell that the call failed.
        for result in (shaped, shaped | {"status": status}) if isinstance(shaped, dict) else ():
            kind = failure_kind(as_text(result))
            if kind and (kind == "transient" or status not in (429, 503)) and is_valid(result, tool.error):
                return result
    return {"error": {"status": status, "message": message}}


def error_message(result: Any) -> str:
    """Return what an error says, or its code in words."""
    texts = [(name, text) for name, text in leaves(result) if isinstance(text, str)]
    said = next((text for name, text in texts if " " in text), None)
    return said or next((spaced(text) for name, text in texts if name in _MESSAGES), "it did not say why")


def _fill(name: str, schema: Json, status: int, message: str, subject: str, depth: int) -> Any:
    schema, last = richest(schema), "".join(split_words(name)[-1:])
    if (constant := constant_of(schema)) is not None:
        return constant
    if is_list(schema):
        return [_fill(name.removesuffix("s"), items_of(schema), status, message, subject, depth + 1)]
    if is_object(schema):
        properties, required = properties_of(schema) if depth < _MAX_DEPTH else {}, schema.get("required", [])
        wanted = (key for key in properties if key in required or spaced(key) in _TELLING)
        filled = {key: _fill(key, properties[key], status, message, subject, depth + 1) for key in wanted}
        is_said = any(leaf == message for _, leaf in leaves(filled))
        return (
            filled
            if is_said or schema.get("additionalProperties") is False
            else filled | {"message": message}
        )
    if options := [option for option in schema.get("enum", []) if isinstance(option, str)]:
        return max(options, key=lambda option: _aptness(option, status, subject))
    if type_of(schema) != "string":
        return False if type_of(schema) == "boolean" else status
    return message if last in _MESSAGES else HTTPStatus(status).phrase.lower().replace(" ", "_")


def _aptness(code: str, status: int, subject: str) -> float:
    """Return how well an error code, such as `channel_not_found`, says what went wrong."""
    words = {*split_words(code)}
    fits_status = bool(words & _WORDS_BY_STATUS.get(status, {"unavailable", "timeout", "internal", "api"}))
    return (
        4 * fits_status
        + 2 * bool(words & {*split_words(subject)})
        + bool(words & {"invalid", "request"})
        - len(words) / 100
    )
