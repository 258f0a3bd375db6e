"""Measure the data's diversity, to warn when aiming at failures has narrowed it."""

import math
from collections import Counter
from collections.abc import Sequence

from data_cards.record import Diversity
from synth.tasks.expansion import catalogue_name
from toolchat.identity import seeded
from toolchat.records import Dialogue
from toolchat.text.words import split_words

SAMPLE_SIZE = 200
"""Dialogues. The share of distinct phrases falls as more text is read, so each round reads as many."""
MIN_SHARE_OF_FIRST = 0.75


class DiversityTracker:
    def __init__(self) -> None:
        self._tools: Counter[str] = Counter()
        self._sample: list[Dialogue] = []

    def add(self, dialogues: Sequence[Dialogue]) -> Diversity:
        """Add these dialogues, and return the diversity of all that have been added."""
        for dialogue in dialogues:
            calls = (call for turn in dialogue.turns for call in turn.wanted)
            self._tools.update({catalogue_name(dialogue, call.name) for call in calls})
        self._sample = sorted([*self._sample, *dialogues], key=lambda dialogue: seeded(dialogue.id).random())[
            :SAMPLE_SIZE
        ]

        total = self._tools.total()
        entropy = -math.fsum(count / total * math.log(count / total) for count in self._tools.values())
        messages = (message for dialogue in self._sample for message in dialogue.messages)
        requests = (split_words(message.content) for message in messages if message.role == "user")
        phrases = [phrase for words in requests for phrase in zip(words, words[1:], words[2:], strict=False)]
        return Diversity(
            tools=len(self._tools),
            effective_tools=round(math.exp(entropy), 1) if total else 0,
            distinct_phrases=round(len(set(phrases)) / (len(phrases) or 1), 3),
        )


def narrowing_warning(first: Diversity, latest: Diversity) -> str | None:
    """Return a warning if a measure of diversity has fallen by over a quarter since the first round."""
    for name in ("effective_tools", "distinct_phrases"):
        before, now = getattr(first, name), getattr(latest, name)
        if now < MIN_SHARE_OF_FIRST * before:
            remedy = "Lower evolve.focus, or the shares in evolve.mix."
            return f"{name} has fallen from {before} to {now}. {remedy}"
    return None
