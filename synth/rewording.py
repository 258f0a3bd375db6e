"""The prompt that has a language model put a request in its own words."""

from collections.abc import Sequence
from random import Random

from synth.seeds.loans import Example
from toolchat.models.chat import Request
from toolchat.records import Message

_INSTRUCTIONS = (
    "You reword requests so that they sound like a person typing to an assistant. Keep the action, and keep "
    "every id, number, date and quoted text exactly. Add no details. Never answer the request."
)
_EXAMPLES = (
    ("Renew loan LN-5521. The number of weeks is 3.", "Could you renew loan LN-5521 for another 3 weeks?"),
    ("Can you list the recipes with cuisine Thai? Just the first 5.", "Show me 5 Thai recipes."),
    ("I want to water a plant.", "Please water a plant for me."),
    (
        'Please label parcel 88A-17. The text is "Leave at the gate" and the colour is yellow.',
        'I need a yellow label on parcel 88A-17 that says "Leave at the gate".',
    ),
    (
        "Help me book a telescope. The date is 4 May 2026 and the site is Tenerife.",
        "Book me a telescope at Tenerife on 4 May 2026.",
    ),
)
_EXAMPLE_WORDS = frozenset(
    "loan weeks recipes thai water plant yellow parcel gate telescope tenerife".split()
)


def rewording_request(brief: str, rng: Random, lent: Sequence[Example] = ()) -> Request:
    """The seeds' examples come last, where a model heeds them most."""
    messages = [Message(role="system", content=_INSTRUCTIONS)]
    for stiff, natural in (*_EXAMPLES[len(lent) :], *((each.brief, each.request) for each in lent)):
        messages += [
            Message(role="user", content=f"Reword: {stiff}"),
            Message(role="assistant", content=natural),
        ]
    messages.append(Message(role="user", content=f"Reword: {brief}"))
    return Request(messages=tuple(messages), seed=rng.randrange(2**31))


def example_words(lent: Sequence[Example]) -> tuple[str, ...]:
    """Small writers copy from their examples. These words give that away."""
    return tuple(sorted(_EXAMPLE_WORDS.union(*(each.value_words for each in lent))))
