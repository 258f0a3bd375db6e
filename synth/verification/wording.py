"""The facts that rules can check in a model's wording: it adds no value, and says no identifier."""

import re
from collections.abc import Iterable
from datetime import date

from reward.grading.facts import facts_missing_from, facts_of, format_fact
from reward.grading.grounding.dates import days_meant
from reward.grading.grounding.numbers import numbers_in
from reward.grading.grounding.text import contains
from synth.wording.spoken import ENGLISH
from toolchat.records import Tool
from toolchat.schemas import listed_options
from toolchat.text.words import split_words

_ANY_DAY = date(2026, 1, 1)
_MARKUP = re.compile(r"[\[\]<>*#\n]|\w_\w")
_NAME = re.compile(r"(?<=[\w,;] )[A-Z][^\W\d_A-Z]+")


def identifiers_of(tools: Iterable[Tool]) -> set[str]:
    """Return the names of tools and arguments that are no ordinary words."""
    names = (name for tool in tools for name in (tool.name, *tool.properties))
    return {name for name in names if re.search(r"[a-z][_A-Z]", name)}


def added_by(words: str, draft: str, tool: Tool | None, language: str) -> str | None:
    """Return a value that `words` has and its draft does not, or None."""
    if markup := [found for found in _MARKUP.findall(words) if found not in draft]:
        return str(markup[0])
    if figures := facts_missing_from(facts_of(words), draft):
        return format_fact(figures[0])
    # "One" is as often a pronoun.
    counts = {number.value for number in numbers_in(words)} - {
        1,
        *(number.value for number in numbers_in(draft)),
    }
    if counts:
        return str(min(counts))
    known = set(split_words(draft))
    options = (
        option for schema in (tool.properties.values() if tool else ()) for option in listed_options(schema)
    )
    added = [
        *(
            name
            for name in sorted(identifiers_of(filter(None, [tool])))
            if name in words and name not in draft
        ),
        *(
            option
            for option in options
            if isinstance(option, str)
            and len(option) > 3
            and contains(words, option)
            and not contains(draft, option)
        ),
        *(
            name
            for name in (_NAME.findall(words) if language == ENGLISH else ())
            if name.lower() not in known and not contains(draft, name)
        ),
    ]
    return next(iter(added), None)


def names_a_day(words: str) -> bool:
    return bool(days_meant(words, _ANY_DAY))
