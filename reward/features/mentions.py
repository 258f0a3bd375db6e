"""Whether a request mentions an enum option, a day, or what a code stands for."""

import re

from reward.features.context import description_of, share_in, topic
from reward.grading.grounding.dates import days_in
from reward.grading.grounding.sources import MAX_VALUES
from reward.grading.grounding.text import contains
from toolchat.records import Json
from toolchat.schemas import items_of

CLAUSE_END = re.compile(r"[,.;!?] | and | but ")
NEAR = 40
"""Characters within which two words belong together."""

_STANDS_FOR = r"""['"]?(?: (?:for|is|means|represents|indicates)| ?[:=]) ?([^,;.]+)"""
_RELATIVE_DAY = re.compile(r"(?i)\b(?:tomorrow|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b")


def mentions_a_day(text: str) -> bool:
    return bool(days_in(text) or _RELATIVE_DAY.search(text))


def mentions_option(text: str, option: str) -> bool:
    return share_in(topic(option), topic(text)) == 1 or (len(option) > 2 and contains(text, option))


def hints_at(text: str, option: str) -> bool:
    """Whether a word of the text shares a prefix with the option, as "popular" does with `pop`."""
    pairs = ((own, word) for own in topic(option) for word in topic(text) if min(len(own), len(word)) > 2)
    return any(word.startswith(own) or own.startswith(word) for own, word in pairs)


def mentioned_options(text: str, schema: Json) -> list[str]:
    options = schema.get("enum") or items_of(schema).get("enum", [])
    return [
        option for option in options[:MAX_VALUES] if isinstance(option, str) and mentions_option(text, option)
    ]


def mentions_meaning_of(text: str, code: str, schema: Json) -> bool:
    """Whether the text says what a code means: "large" for 2, if the schema says "2 for large"."""
    meanings = re.findall(rf"(?<![\w.]){re.escape(code[:40])}{_STANDS_FOR}", description_of(schema))
    return any(topic(meaning) & topic(text) for meaning in meanings)
