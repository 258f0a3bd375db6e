"""A sheet as HTML. The template escapes every text, so that none can be taken for markup."""

import json
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from loops.review.annotation_tasks import AnnotationTask
from toolchat.formats.calls.python import NAME
from toolchat.formats.replies import render_call
from toolchat.records import Call, Json, Message

_ONE_LINE = 60
_ALIKE = 0.5
"""Below this, what two replies share is chance, and marking around it would only distract."""
_ENTITIES = {ord(each): f"&#{ord(each)};" for each in "\n\r$"}
_TOKEN = re.compile(r"\w+|\s+|.")


class DiffSpan(NamedTuple):
    text: str
    differs: bool


def page_of(sheet: AnnotationTask) -> str:
    called = {call.name for reply in (sheet.a, sheet.b) for call in reply.calls}
    page = _PAGE.render(
        prompt=sheet.prompt,
        omitted=sheet.omitted,
        replies=diff_spans(as_editable_text(sheet.a), as_editable_text(sheet.b)),
        tools=sorted(sheet.tools, key=lambda tool: tool.name not in called),
        called=called,
    )
    return page.replace("\n", " ")


def as_editable_text(message: Message) -> str:
    """In a form that a reviewer can copy, edit and send back as a correction."""
    parts = [message.content, *map(_call, message.calls), *(each.raw for each in message.malformed)]
    return "\n".join(filter(None, parts))


def diff_spans(first: str, second: str) -> tuple[list[DiffSpan], list[DiffSpan]]:
    a, b = _TOKEN.findall(first), _TOKEN.findall(second)
    matcher = SequenceMatcher(a=a, b=b)
    blocks = matcher.get_matching_blocks()
    shared = sum(len("".join(a[each.a : each.a + each.size])) for each in blocks)
    blocks = blocks if shared >= _ALIKE * min(len(first), len(second)) else []
    return (
        _spans(a, {each.a + step for each in blocks for step in range(each.size)}),
        _spans(b, {each.b + step for each in blocks for step in range(each.size)}),
    )


def _spans(tokens: Sequence[str], shared: set[int]) -> list[DiffSpan]:
    runs = groupby(range(len(tokens)), key=lambda at: at not in shared)
    return [DiffSpan("".join(tokens[at] for at in run), differs) for differs, run in runs]


def _call(call: Call) -> str:
    if not all(re.fullmatch(NAME, name) for name in (call.name, *call.arguments)):
        return render_call(call)
    arguments = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call.arguments.items()]
    line = f"{call.name}({', '.join(arguments)})"
    return line if len(line) <= _ONE_LINE else f"{call.name}(\n  " + ",\n  ".join(arguments) + "\n)"


def _constraints(schema: Json) -> str:
    """All that a parameter's schema says, but for its description."""
    kind = schema.get("type", "any")
    rest = (
        f"{key} {json.dumps(value, ensure_ascii=False)}"
        for key, value in schema.items()
        if key not in ("type", "description", "title", "examples")
    )
    return ", ".join([" or ".join(kind) if isinstance(kind, list) else str(kind), *rest])


def _inert(value: object) -> Markup:
    """Argilla takes HTML through Markdown, where a blank line ends it and a dollar opens a formula."""
    return Markup(str(escape(value)).translate(_ENTITIES))


_TEMPLATES = Environment(
    loader=PackageLoader("loops.review", "."),
    autoescape=True,
    finalize=_inert,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters |= {"as_editable_text": as_editable_text, "constraints": _constraints}
_PAGE = _TEMPLATES.get_template("page.jinja")
