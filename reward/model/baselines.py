"""Scorers that learn nothing. A reward model is worth running only where it beats them."""

import re
from collections.abc import Callable

from reward.features.context import Context
from reward.grading.checks import fits_schemas
from reward.grading.grounding.sources import non_assistant_text
from toolchat.formats.replies import render_reply
from toolchat.records import Json, Message
from toolchat.schemas import typed_leaves

Rank = tuple[float, ...]


def _heuristic(context: Context, reply: Message) -> Rank:
    """The schema, then the fewest values that are absent from the request, then the most arguments."""
    told, absent = non_assistant_text(context.prompt).casefold(), 0
    for call in reply.calls:
        tool = context.tool(call.name)
        scalars = typed_leaves(call.arguments, "", tool.parameters if tool else {})
        absent += sum(_is_absent(value, schema, told) for _, value, schema in scalars)
    return fits_schemas(reply, context.tools), -absent, sum(len(call.arguments) for call in reply.calls)


def _is_absent(value: object, schema: Json, told: str) -> bool:
    if isinstance(value, bool) or value in schema.get("enum", ()) or value == schema.get("default"):
        return False
    return not any(word in told for word in re.findall(r"\w+", str(value).casefold()) or [""])


BASELINES: dict[str, Callable[[Context, Message], Rank]] = {
    "length": lambda _, reply: (len(render_reply(reply)),),
    "schema_only": lambda context, reply: (fits_schemas(reply, context.tools),),
    "heuristic": _heuristic,
}
