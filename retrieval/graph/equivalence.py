"""Whether two tools do one job, as far as their names and schemas tell."""

import re

from toolchat.records import Tool
from toolchat.text.words import split_words

_FILLERS = {"a", "the", "by", "of", "for", "info", "details", "new", "legacy"}
_SAME_VERB = {
    **dict.fromkeys(("fetch", "retrieve", "read", "lookup", "show", "view"), "get"),
    **{"find": "search", "add": "create", "remove": "delete", "edit": "update", "modify": "update"},
    "compute": "calculate",
}
_MIN_TELLING_WORDS = 4


def do_same_job(tool: Tool, other: Tool) -> bool:
    """Whether two tools that are close in meaning are interchangeable, by risk, arguments and name."""
    if tool.risk != other.risk or _required_argument_words(tool) != _required_argument_words(other):
        return False
    return _share_description(tool, other) or _normalised_name(tool) == _normalised_name(other)


def are_equivalent(tool: Tool, other: Tool) -> bool:
    """Whether two tools are declared equivalent, or are alike in all but the spelling of their names."""
    if other.name in tool.equivalents or tool.name in other.equivalents:
        return True
    return differ_only_in_name(tool, other) and _normalised_name(tool) == _normalised_name(other)


def differ_only_in_name(tool: Tool, other: Tool) -> bool:
    if tool.description != other.description or len(tool.description.split()) < _MIN_TELLING_WORDS:
        return False
    return _share_description(tool, other) and tool.risk == other.risk and tool.parameters == other.parameters


def _share_description(tool: Tool, other: Tool) -> bool:
    """Whether two tools have the same description, other than as two routes of one API."""
    # One API's operations often share a description, and differ by their routes.
    is_sibling = bool(tool.route and other.route) and tool.family == other.family
    return bool(tool.description) and tool.description == other.description and not is_sibling


def _required_argument_words(tool: Tool) -> set[tuple[str, ...]]:
    return {tuple(split_words(name)) for name in tool.required}


def _normalised_name(tool: Tool) -> list[str]:
    """Return the words of a tool's name, in order, with synonyms unified and fillers dropped."""
    words = (_SAME_VERB.get(word, word) for word in split_words(tool.source_name))
    return [word for word in words if word not in _FILLERS and not re.fullmatch(r"v\d+", word)]
