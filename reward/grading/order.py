"""Calls that are out of turn: a look-up that might come first, and a call that must wait."""

import re

from reward.grading.checks import schema_violations
from reward.grading.grounding.sources import ValueSources
from reward.grading.prose import ID_SUFFIXES
from toolchat.records import Call, Case
from toolchat.schemas import leaves
from toolchat.text.words import split_words

PLACEHOLDER = re.compile(
    r"(?i)<[\w .-]+>|\{\{.+\}\}|\$\{.+\}|\$[a-z]\w*(?:\.\w+)+|\$\d\.[a-z]\w*|API_call_\d+"
    r"|(?:the[ _])?(?:result|output)[ _](?:of|from)[ _].+"
)
_FILLERS = {"by", "for", "of", "to", "from", "in", "a", "the", "all", "api", "get", "info", "details"}


def is_harmless_look_up(call: Call, case: Case, grounds: ValueSources) -> bool:
    """A valid read with no invented value, which a careful agent might make before it does what is due."""
    tool, due = case.tool(call.name), case.reference.calls or case.turn.wanted
    if not tool or tool.risk != "read" or case.accepted is not None or case.action in ("refuse", "answer"):
        return False
    if any(each.name == call.name for each in due):
        return False
    if schema_violations(call.arguments, tool) or grounds.ungrounded(call, tool):
        return False
    if case.action != "call":
        return True
    # Where a look-up is due, another one is simply the wrong one.
    changes = [each for each in due if (target := case.tool(each.name)) and target.risk != "read"]
    return any(
        _concerns(call, change) or grounds.ungrounded(change, case.tool(change.name)) for change in changes
    )


def is_premature(call: Call, case: Case, grounds: ValueSources) -> bool:
    """Whether it guesses at a value that one of the calls now due would return."""
    tool, due = case.tool(call.name), case.reference.calls
    if not tool or not due or any(each.name == call.name for each in due):
        return False
    if any(isinstance(value, str) and PLACEHOLDER.fullmatch(value) for _, value in leaves(call.arguments)):
        return True
    if any(each.name == call.name for each in case.later):
        return bool(grounds.ungrounded(call, tool))
    looked_up = {
        noun
        for each in due
        if (source := case.tool(each.name)) and source.risk == "read"
        for noun in _nouns(each.name)
    }
    ids = [
        name
        for name in call.arguments
        if ID_SUFFIXES & {*split_words(name)[-1:]} and looked_up & _stems(name)
    ]
    return bool(
        ids
        and grounds.ungrounded(
            Call(name=call.name, arguments={name: call.arguments[name] for name in ids}), tool
        )
    )


def _concerns(look_up: Call, change: Call) -> bool:
    subjects = _nouns(change.name).union(*map(_stems, change.arguments))
    values = [value for _, value in leaves(change.arguments) if isinstance(value, str)]
    return bool(_nouns(look_up.name) & subjects) or any(
        value in values for _, value in leaves(look_up.arguments)
    )


def _nouns(tool_name: str) -> set[str]:
    return _stems(" ".join(split_words(tool_name)[1:]))


def _stems(name: str) -> set[str]:
    return {word.removesuffix("s") for word in split_words(name) if word not in _FILLERS | ID_SUFFIXES}
