"""A policy's conditions on state, held against what a conversation shows of that state."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from reward.grading.grounding.dates import today_in
from reward.grading.history import successful_calls
from toolchat.errors import Unreadable
from toolchat.expressions import evaluate, members_in
from toolchat.formats.documents import nested_objects
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Json, Message, Rule
from toolchat.schemas import is_id_field
from toolchat.text.words import spaced


def is_unmet(rule: Rule, calls: Sequence[Call], prompt: Sequence[Message]) -> bool:
    """Whether the last of a reply's calls breaks a condition. False if the conversation does not show."""
    call, earlier = calls[-1], list(successful_calls(prompt))
    system = " ".join(message.content for message in prompt if message.role == "system")
    made = (*(made for made, _ in earlier), *calls)
    variables: Json = {
        "args": call.arguments,
        "calls": [other.arguments for other in made if other.name == call.name],
    }
    if today := today_in(system, ""):
        variables["today"] = str(today)
    members = list(members_in(rule.that or ""))
    for name in {variable for variable, _ in members} - variables.keys():
        fields = {field for variable, field in members if variable == name}
        shown = _rows_about(call, fields, earlier)
        own = (row for row in shown if not ("id" in row and _links_to(name, row)))
        # The latest, but a refund's status is not its order's.
        if record := min(own, key=partial(_links_to, name), default=None):
            variables[name] = record
    with suppress(Unreadable):  # A logged result may have other types than the rule expects.
        return evaluate(rule.that or "", variables) is False
    return False


def _rows_about(call: Call, fields: set[str], earlier: Sequence[tuple[Call, str]]) -> Iterator[Json]:
    """Yield, latest first, the objects in the results that have these fields, and one of the call's ids."""
    ids = {str(value) for name, value in call.arguments.items() if is_id_field(name) or _is_like_an_id(value)}
    for made, result in reversed(earlier):
        found = [row for row in nested_objects(decode_if_json(result)) if fields <= row.keys()]
        if len(found) == 1 and (not call.arguments or ids & {*map(str, made.arguments.values())}):
            yield found[0]
        else:
            yield from (row for row in found if ids & {*map(str, row.values())})


def _links_to(entity: str, row: Json) -> bool:
    """Whether a row names a record of this entity beside its own key, which is `id` or its first id."""
    key = "id" if "id" in row else next(filter(is_id_field, row), None)
    names = (spaced(entity), f"{spaced(entity)} id")
    return key is not None and any(field != key and spaced(field) in names for field in row)


def _is_like_an_id(value: object) -> bool:
    return isinstance(value, str) and " " not in value and any(map(str.isdigit, value))
