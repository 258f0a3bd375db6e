"""Calls that are out of order: a harmless look-up that comes first, and a call that is too early."""

import re

from reward.grading.checks import schema_violations
from reward.grading.grounding.sources import ValueSources
from reward.grading.prose import ID_SUFFIXES, is_id_name
from toolchat.records import Call, Case
from toolchat.schemas import leaves
from toolchat.text.words import split_words

PLACEHOLDER = re.compile(
    r"(?i)<[\w .-]+>|\{\{.+\}\}|\$\{.+\}|\$[a-z]\w*(?:\.\w+)+|\$\d\.[a-z]\w*|API_call_\d+"
    r"|(?:the[ _])?(?:result|output)[ _](?:of|from)[ _].+"
)
_FILLERS = {"by", "for", "of", "to", "from", "in", "a", "the", "all", "api", "get", "info", "details"}


def is_harmless_look_up(call: Call, case: Case, sources: ValueSources) -> bool:
    """Whether a call is a valid read with no invented value, which a careful agent might make first."""
    tool, due = case.tool(call.name), case.reference.calls or case.turn.wanted
    if not tool or tool.risk != "read" or case.accepted is not None or case.action in ("refuse", "answer"):
        return False
    if any(due_call.name == call.name for due_call in due):
        return False
    if schema_violations(call.arguments, tool) or sources.ungrounded(call, tool):
        return False
    if case.action != "call":
        return True
    # Where a look-up is due, another one is simply the wrong one.
    changes = [due_call for due_call in due if (target := case.tool(due_call.name)) and target.risk != "read"]
    return any(
        _is_related_look_up(call, change) or sources.ungrounded(change, case.tool(change.name))
        for change in changes
    )


def is_premature(call: Call, case: Case, sources: ValueSources) -> bool:
    """Whether a call guesses at a value that one of the calls now due would return."""
    tool, due = case.tool(call.name), case.reference.calls
    if not tool or not due or any(due_call.name == call.name for due_call in due):
        return False
    if any(isinstance(value, str) and PLACEHOLDER.fullmatch(value) for _, value in leaves(call.arguments)):
        return True
    if any(later.name == call.name for later in case.later):
        return bool(sources.ungrounded(call, tool))
    looked_up = {
        noun
        for due_call in due
        if (source := case.tool(due_call.name)) and source.risk == "read"
        for noun in _nouns(due_call.name)
    }
    ids = {
        name: value for name, value in call.arguments.items() if is_id_name(name) and looked_up & _stems(name)
    }
    return bool(sources.ungrounded(Call(name=call.name, arguments=ids), tool))


def _is_related_look_up(look_up: Call, change: Call) -> bool:
    """Whether a look-up shares a noun or a value with the call that changes something."""
    subjects = _nouns(change.name).union(*map(_stems, change.arguments))
    values = [value for _, value in leaves(change.arguments) if isinstance(value, str)]
    return bool(_nouns(look_up.name) & subjects) or any(
        value in values for _, value in leaves(look_up.arguments)
    )


def _nouns(tool_name: str) -> set[str]:
    """Return the nouns in a tool's name: its words after the verb, in the singular."""
    return _stems(" ".join(split_words(tool_name)[1:]))


def _stems(name: str) -> set[str]:
    """Return an identifier's words in the singular, without fillers and id suffixes."""
    return {word.removesuffix("s") for word in split_words(name) if word not in _FILLERS | ID_SUFFIXES}
