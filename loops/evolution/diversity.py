"""Whether aiming at failures has narrowed the data."""

import math
from collections import Counter
from collections.abc import Sequence

from data_cards.record import Diversity
from toolchat.identity import seeded
from toolchat.records import Dialogue
from toolchat.words import split_words

SAMPLE = 200
"""The share of distinct phrases falls as more text is read, so every round is measured on as much."""
NARROWED = 0.75


def diversity_of(dialogues: Sequence[Dialogue]) -> Diversity:
    tools = Counter(
        name
        for dialogue in dialogues
        for name in {_catalogue_name(dialogue, call.name) for turn in dialogue.turns for call in turn.wanted}
    )
    entropy = -math.fsum(count / tools.total() * math.log(count / tools.total()) for count in tools.values())
    sample = sorted(dialogues, key=lambda each: seeded(each.id).random())[:SAMPLE]
    requests = (
        split_words(each.content) for dialogue in sample for each in dialogue.messages if each.role == "user"
    )
    phrases = [phrase for words in requests for phrase in zip(words, words[1:], words[2:], strict=False)]
    return Diversity(
        tools=len(tools),
        effective_tools=round(math.exp(entropy), 1) if tools else 0,
        distinct_phrases=round(len(set(phrases)) / (len(phrases) or 1), 3),
    )


def narrowing(first: Diversity, latest: Diversity) -> str | None:
    for name in ("effective_tools", "distinct_phrases"):
        before, now = getattr(first, name), getattr(latest, name)
        if now < NARROWED * before:
            return (
                f"{name} has fallen from {before} to {now}. Lower evolve.focus, or the shares in evolve.mix."
            )
    return None


def _catalogue_name(dialogue: Dialogue, name: str) -> str:
    return next((tool.disguises for tool in dialogue.tools if tool.name == name and tool.disguises), name)
