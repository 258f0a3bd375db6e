"""Dialogues that say what another does, or what an evaluation set does."""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from toolchat.formats.dialogues.sources import evaluation_entries
from toolchat.identity import content_id
from toolchat.records import Dialogue, Message, Transcript
from toolchat.text.words import split_words

CONTAMINATION_WORDS, CONTAMINATED_SHARE = 8, 0.5
_PROBES, _MAX_CANDIDATES = 4, 100
_SKETCH_BITS = 256


def wording_key(dialogue: Dialogue) -> str:
    """Return the text by which duplicates are found: a hash of the first label's kind, and the user's words.

    A twin, or a perturbed copy, has another hash, and so is no duplicate.
    """
    provenance = dialogue.provenance
    is_seeds_twin = bool(provenance.twin_of) and not provenance.plan
    first = dialogue.turns[0]
    heading = content_id(
        first.action,
        first.barred and [call.name for call in first.wanted],
        provenance.perturbations,
        is_seeds_twin,
    )
    return " ".join([heading, *(word for said in _user_words(dialogue.messages) for word in said)])


class _Sketch(NamedTuple):
    bits: int
    """One for each shingle. Two differ in no more bits than shingles, which rules most out at once."""
    shingles: Sequence[int]


class NearDuplicateSet:
    """A set of wording keys that also contains their near duplicates, which share enough pairs of words."""

    def __init__(self, threshold: float, known: Iterable[str] = ()) -> None:
        self._threshold = threshold
        self._by_probe: dict[tuple[str, int], list[_Sketch]] = defaultdict(list)
        self._exact: set[str] = set()
        for key in known:
            self.add(key)

    def __contains__(self, key: str) -> bool:
        """Whether this key, or a near duplicate, was added. Their few smallest hashes find each other."""
        heading, (bits, shingles) = _sketch_key(key)
        own, most_unshared = set(shingles), len(shingles) * (1 / self._threshold - 1) + 1
        candidates = (
            other
            for probe in shingles[:_PROBES]
            for its_bits, other in self._by_probe.get((heading, probe), [])[-_MAX_CANDIDATES:]
            if (bits ^ its_bits).bit_count() <= most_unshared
        )
        is_near = self._threshold < 1 and any(
            len(own.intersection(other)) >= self._threshold * len(own.union(other)) for other in candidates
        )
        return key in self._exact or is_near

    def add(self, key: str) -> None:
        heading, sketch = _sketch_key(key)
        self._exact.add(key)
        for probe in sketch.shingles[:_PROBES]:
            self._by_probe[heading, probe].append(sketch)


class EvaluationSets:
    """The user requests of evaluation data, to keep training data from overlapping them."""

    def __init__(self, sources: Sequence[str], mask: Callable[[str], str] = str) -> None:
        """Read the sets. `mask` removes what should not count from the requests on both sides."""
        self._mask = mask
        self._places: dict[tuple[str, ...], str] = {}
        for entry in evaluation_entries(sources):
            for words in _user_words(entry.transcript.messages, mask):
                # "Yes, go ahead" is in every set, and gives nothing away.
                self._places |= dict.fromkeys(_ngrams(words) if len(words) > 3 else (), entry.place)

    def find_overlap(self, dialogue: Dialogue | Transcript) -> str | None:
        """Return the place of an evaluation row that shares half of the 8-grams of a request, or None."""
        for runs in map(_ngrams, _user_words(dialogue.messages, self._mask) if self._places else ()):
            places = [self._places[run] for run in runs if run in self._places]
            if places and len(places) >= CONTAMINATED_SHARE * len(runs):
                return places[0]
        return None


def _user_words(messages: Iterable[Message], mask: Callable[[str], str] = str) -> list[list[str]]:
    return [split_words(mask(message.content)) for message in messages if message.role == "user"]


def _ngrams(words: list[str]) -> list[tuple[str, ...]]:
    """Return each run of eight words, or all the words if there are fewer."""
    return [
        tuple(words[start : start + CONTAMINATION_WORDS])
        for start in range(max(len(words) - CONTAMINATION_WORDS, 0) + 1)
    ]


def _sketch_key(key: str) -> tuple[str, _Sketch]:
    """Return a wording key's leading hash, and a sketch of the hashes of its pairs of words."""
    heading, *words = key.split(" ")
    pairs = zip(words, [*words[1:], ""], strict=False)
    shingles = {zlib.crc32(f"{first} {second}".encode()) for first, second in pairs}
    bits = sum({1 << shingle % _SKETCH_BITS for shingle in shingles})
    return heading, _Sketch(bits, array("I", sorted(shingles)))
