"""Rules that a draft must pass. Each returns what is wrong, or None."""

import re
from collections import Counter
from collections.abc import Callable

from reward.grading.checks import fits_schemas
from reward.grading.grounding.sources import given_text, is_stated, unstated
from reward.grading.grounding.text import literals
from synth.values.drawing import listed_options
from synth.writing import Draft
from toolchat.schemas import leaves
from toolchat.words import split_words

_ASSISTANT_VOICE = re.compile(
    r"\b(?:sorry|as an AI|sure[,!]|here (?:is|are)|here's|(?:has|have) been|I(?:'ve| have) \w+ed"
    r"|I(?:'ll| will| would(?! like))|I can(?:not|'t)?|you (?:can|should|need|must|will)|would you like"
    r"|do you want|let me know|your|reword\w*)\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:not|no|non|never|without|off|disabled?)\b|n't\b", re.IGNORECASE)
_FLAG_FILLERS = {"is", "are", "enable", "enabled"}


def _breaks_schema(draft: Draft) -> str | None:
    valid = all(fits_schemas(message, draft.dialogue.tools) for message in draft.dialogue.messages)
    return None if valid else "a reference call does not fit its tool"


def _loses_value(draft: Draft) -> str | None:
    for case in draft.dialogue.cases():
        if case.action == "answer":
            continue
        for call in case.turn.wanted:
            lost = [name for name in unstated(call, given_text(case.prompt)) if name != case.turn.withheld]
            if lost:
                return f"the request does not state {lost[0]}"
    return None


def _reveals_withheld(draft: Draft) -> str | None:
    turn = draft.dialogue.turns[0]
    if not turn.withheld:
        return None
    [tool] = (tool for tool in draft.dialogue.tools if tool.name == turn.wanted[0].name)
    # The brief may name an option for another argument: the currency to convert to, say.
    options = listed_options(tool.properties[turn.withheld])
    names_an_option = any(is_stated(each, draft.request) > is_stated(each, draft.brief) for each in options)
    if names_an_option or turn.withheld not in unstated(turn.wanted[0], draft.request):
        return f"the request states {turn.withheld}, which the assistant asks for"
    return None


def _changes_flag(draft: Draft) -> str | None:
    """A flag's value is never spelled out, so its words must stay, and so must any negation."""
    calls = draft.dialogue.turns[0].wanted
    flags = [name for call in calls for name, value in leaves(call.arguments) if isinstance(value, bool)]
    for name in flags:
        if not set(split_words(name)) - _FLAG_FILLERS <= set(split_words(draft.request)):
            return f"the request does not mention {name}"
    if len(_NEGATION.findall(draft.request)) > len(_NEGATION.findall(draft.brief)):
        return "the request adds a negation"
    if flags and len(_NEGATION.findall(draft.request)) < len(_NEGATION.findall(draft.brief)):
        return "the request drops a negation"
    return None


def _invents_value(draft: Draft) -> str | None:
    known = set(re.findall(r"[1-9]\d*", draft.brief))
    for literal in literals(draft.request):
        numbers = set(re.findall(r"[1-9]\d*", literal))
        if not (is_stated(literal, draft.brief) or (numbers and numbers <= known)):
            return f"the request adds {literal}"
    copied = (set(draft.example_words) & set(split_words(draft.request))) - set(split_words(draft.brief))
    return f"the request copies {min(copied)} from an example" if copied else None


def _is_not_a_request(draft: Draft) -> str | None:
    if not draft.request.strip() or len(draft.request) > 2 * len(draft.brief) + 80:
        return "the request is empty, or far longer than its brief"
    # The brief may hold such a phrase in a name or a quoted value, which excuses only that many.
    slips = _assistant_phrases(draft.request) - _assistant_phrases(draft.brief)
    return f"the request speaks as the assistant: {next(iter(slips))}" if slips else None


def _assistant_phrases(text: str) -> Counter[str]:
    return Counter(phrase.lower() for phrase in _ASSISTANT_VOICE.findall(text))


Check = Callable[[Draft], str | None]

SEED_CHECKS: dict[str, Check] = {"schema": _breaks_schema}
"""People imply values more often than they state them, so a seed is not held to the rest."""
PLAN_CHECKS: dict[str, Check] = {
    **SEED_CHECKS,
    "values_stated": _loses_value,
    "value_withheld": _reveals_withheld,
}
WORDING_CHECKS: dict[str, Check] = {
    "user_voice": _is_not_a_request,
    "nothing_invented": _invents_value,
    "flags_kept": _changes_flag,
}
"""These compare a model's wording with its brief."""
