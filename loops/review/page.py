"""Render an annotation task as HTML. The template escapes all text, so that none is taken for markup."""

import json
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from loops.review.annotation_tasks import AnnotationTask
from loops.review.conversations import ConversationTask
from toolchat.formats.calls.python import NAME
from toolchat.formats.replies import render_call
from toolchat.records import Call, Json, Message

_MAX_LINE_LENGTH = 60
_MIN_SHARED_TEXT = 0.5
"""Replies that share less text than this are highlighted whole, since what they share is chance."""
_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "\n\r$"}
_TOKEN = re.compile(r"\w+|\s+|.")


class DiffSpan(NamedTuple):
    text: str
    differs: bool


def page_of(task: AnnotationTask) -> str:
    """Return the HTML that a reviewer sees: the conversation, both replies and the tools."""
    called = {call.name for reply in (task.a, task.b) for call in reply.calls}
    page = _PAGE.render(
        prompt=task.prompt,
        omitted=task.omitted,
        replies=diff_spans(as_editable_text(task.a), as_editable_text(task.b)),
        tools=sorted(task.tools, key=lambda tool: tool.name not in called),
        called=called,
    )
    return page.replace("\n", " ")


def conversation_page(task: ConversationTask) -> str:
    """Return the HTML of a whole conversation, with the calls of its task's solution and the tools."""
    called = {call.name for message in task.conversation for call in message.calls}
    page = _TEMPLATES.get_template("conversation.jinja").render(
        conversation=task.conversation,
        solution="\n".join(map(_format_call, task.solution)),
        tools=sorted(task.tools, key=lambda tool: tool.name not in called),
        called=called,
    )
    return page.replace("\n", " ")


def as_editable_text(message: Message) -> str:
    """Return a message as text that a reviewer can copy, edit and send back as a correction."""
    parts = [message.content, *map(_format_call, message.calls), *(call.raw for call in message.malformed)]
    return "\n".join(filter(None, parts))


def diff_spans(first: str, second: str) -> tuple[list[DiffSpan], list[DiffSpan]]:
    """Split two replies into spans, marking those in which they differ."""
    a, b = _TOKEN.findall(first), _TOKEN.findall(second)
    matcher = SequenceMatcher(a=a, b=b)
    blocks = matcher.get_matching_blocks()
    shared = sum(len("".join(a[block.a : block.a + block.size])) for block in blocks)
    blocks = blocks if shared >= _MIN_SHARED_TEXT * min(len(first), len(second)) else []
    return (
        _group_into_spans(a, {block.a + step for block in blocks for step in range(block.size)}),
        _group_into_spans(b, {block.b + step for block in blocks for step in range(block.size)}),
    )


def _group_into_spans(tokens: Sequence[str], shared: set[int]) -> list[DiffSpan]:
    runs = groupby(range(len(tokens)), key=lambda index: index not in shared)
    return [DiffSpan("".join(tokens[index] for index in run), differs) for differs, run in runs]


def _format_call(call: Call) -> str:
    """Return a call in Python syntax, or as JSON if a name is not a Python identifier."""
    if not all(re.fullmatch(NAME, name) for name in (call.name, *call.arguments)):
        return render_call(call)
    arguments = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call.arguments.items()]
    line = f"{call.name}({', '.join(arguments)})"
    return line if len(line) <= _MAX_LINE_LENGTH else f"{call.name}(\n  " + ",\n  ".join(arguments) + "\n)"


def _format_constraints(schema: Json) -> str:
    kind = schema.get("type", "any")
    rest = (
        f"{key} {json.dumps(value, ensure_ascii=False)}"
        for key, value in schema.items()
        if key not in ("type", "description", "title", "examples")
    )
    return ", ".join([" or ".join(kind) if isinstance(kind, list) else str(kind), *rest])


def _escape_for_argilla(value: object) -> Markup:
    """Escape HTML, and also the newlines and dollars that Argilla's Markdown would interpret."""
    if isinstance(value, Markup):  # A macro's output, whose values have been through this.
        return value
    return Markup(str(escape(value)).translate(_ENTITIES))


_TEMPLATES = Environment(
    loader=PackageLoader("loops.review", "."),
    autoescape=True,
    finalize=_escape_for_argilla,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters |= {"as_editable_text": as_editable_text, "constraints": _format_constraints}
_PAGE = _TEMPLATES.get_template("page.jinja")
