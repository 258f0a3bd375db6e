"""Errors in the shape that a tool's spec gives them."""

from http import HTTPStatus
from typing import Any, NamedTuple

from reward.grading.history import failure_kind
from synth.world.schemas import constant_of, is_list, is_object, properties_of, richest
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Json, Tool
from toolchat.schemas import is_valid, items_of, leaves, type_of
from toolchat.text.words import spaced, split_words

_MESSAGES = {"message", "detail", "details", "description", "error", "reason", "msg"}
_TELLING = _MESSAGES | {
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
_WORDS_OF_AN_OUTAGE = {"unavailable", "timeout", "internal", "api"}
_TRANSIENT = (429, 503)
_MAX_DEPTH = 3


class CallRefused(Exception):
    """The world answers this call with an error."""

    def __init__(self, status: int, message: str, subject: str = "") -> None:
        super().__init__(message)
        self.status, self.message, self.subject = status, message, subject


class _Failure(NamedTuple):
    status: int
    message: str
    subject: str


def spoken(entity: str) -> str:
    """Return an entity's name as a message has it."""
    return entity.replace("_", " ")


def error_result(tool: Tool, status: int, message: str, subject: str = "") -> Any:
    """Return a failed call's result. `subject`, the entity that it concerns, may pick an error code."""
    shaped = _fill("", tool.error, _Failure(status, message, subject), depth=0) if tool.error else None
    if tool.error and isinstance(shaped, dict):
        for result in (shaped, shaped | {"status": status}):
            if _reads_as_a_failure(result, status) and is_valid(result, tool.error):
                return result
    return {"error": {"status": status, "message": message}}


def error_message(result: Any) -> str:
    """Return what an error says, or its code in words."""
    texts = [(name, text) for name, text in leaves(result) if isinstance(text, str)]
    said = next((text for _, text in texts if " " in text), None)
    return said or next((spaced(text) for name, text in texts if name in _MESSAGES), "it did not say why")


def _reads_as_a_failure(result: Json, status: int) -> bool:
    """Whether what reads a dialogue can tell that the call failed, and that a retry may help if it would."""
    kind = failure_kind(as_text(result))
    return kind == "transient" if status in _TRANSIENT else bool(kind)


def _fill(name: str, schema: Json, failure: _Failure, depth: int) -> Any:
    """Return the value of one part of an error."""
    schema = richest(schema)
    if (constant := constant_of(schema)) is not None:
        return constant
    if is_list(schema):
        return [_fill(name.removesuffix("s"), items_of(schema), failure, depth + 1)]
    if is_object(schema):
        return _fill_object(schema, failure, depth)
    if codes := [option for option in schema.get("enum", []) if isinstance(option, str)]:
        return max(codes, key=lambda code: _aptness(code, failure))
    if type_of(schema) != "string":
        return False if type_of(schema) == "boolean" else failure.status
    if _MESSAGES.intersection(split_words(name)[-1:]):
        return failure.message
    return HTTPStatus(failure.status).phrase.lower().replace(" ", "_")


def _fill_object(schema: Json, failure: _Failure, depth: int) -> Json:
    """Return the fields that are required or telling. The message is added if none of them holds it."""
    properties = properties_of(schema) if depth < _MAX_DEPTH else {}
    filled = {
        name: _fill(name, child, failure, depth + 1)
        for name, child in properties.items()
        if name in schema.get("required", []) or spaced(name) in _TELLING
    }
    is_said = any(leaf == failure.message for _, leaf in leaves(filled))
    is_closed = schema.get("additionalProperties") is False
    return filled if is_said or is_closed else filled | {"message": failure.message}


def _aptness(code: str, failure: _Failure) -> tuple[int, ...]:
    """Return the signs that a code such as `order_not_found` says what went wrong, the strongest first."""
    words = set(split_words(code))
    return (
        not words.isdisjoint(_WORDS_BY_STATUS.get(failure.status, _WORDS_OF_AN_OUTAGE)),
        not words.isdisjoint(split_words(failure.subject)),
        not words.isdisjoint({"invalid", "request"}),
        -len(words),
    )
