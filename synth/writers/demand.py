"""Which lines a phrasebook should gain, given those that a round's dialogues will say."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from synth.lines import Line, Slot
from synth.wording.kinds import ALIAS, GOAL, KINDS, versions_of
from synth.wording.phrasebook import Key, Phrasebook, alias_line, goal_line, key_of, split_line
from toolchat.text.words import VERBS

MAX_FAILED_WORDINGS = 6
"""After this many, and none that passed, a line is given up."""
_SAMPLES = 7
_USES_A_WORDING = 3
"""A line gets more wordings only while each would be used this often."""
_WHOLE_LINE_SHARE = 0.09
"""Of a tool's budget, as a limit to its longer lines."""
_LEAST_USES_OF_A_LONGER_LINE, _LEAST_USES_OF_AN_ALIAS = 2, 12
_USER_WEIGHT = 2
"""A student must understand the user in any words, and needs only one good way to answer."""


class Order(NamedTuple):
    """One request to the writer."""

    key: Key
    line: Line
    number: int
    """No other request for this key has had it."""


@dataclass
class LineUses:
    """How often each line is said, with a few of those that say it."""

    counts: Counter[Key] = field(default_factory=Counter)
    samples: dict[Key, list[Line]] = field(default_factory=lambda: defaultdict(list))

    def add_spoken(self, line: Line, language: str, count: int = 1) -> None:
        """Count a line, and the goal and the aliases that its wordings may be filled with."""
        is_users = KINDS[line.kind].speaker == "user"
        aliases = (alias_line(slot) for slot in line.slots if slot.may_have_aliases and is_users)
        for part in filter(None, [line, goal_line(line), *aliases]):
            self.add(part, language, count)

    def thinned(self, factor: int) -> "LineUses":
        """Return the uses divided by a factor, without the lines that then have none."""
        return LineUses(+Counter({key: count // factor for key, count in self.counts.items()}), self.samples)

    def add(self, line: Line, language: str, count: int = 1) -> None:
        key = key_of(line, language)
        self.counts[key] += count
        if line not in (samples := self.samples[key]):
            samples[:] = sorted([*samples, line], key=_is_awkward)[:_SAMPLES]


def next_orders(said: LineUses, book: Phrasebook, budget: int) -> list[Order]:
    """Return the requests to make now: for each line that has no wording, and for the commonest, more.

    `budget` is for each tool, and for the lines that all share. It counts what the phrasebook already has."""
    uses = _as_worded(said, book, budget)
    goals = Counter(key for key in uses.counts if key.kind == GOAL and not book.tries[key])
    requests = goals or _allocate(uses, book, budget)
    numbered = ((key, book.tries[key] + at) for key in sorted(requests) for at in range(requests[key]))
    return [Order(key, _sample_for(uses.samples[key], number), number) for key, number in numbered]


def _sample_for(samples: Sequence[Line], number: int) -> Line:
    """Return one line with the rivals of them all, since a wording will stand beside any of those tools."""
    line = samples[number % len(samples)]
    rivals = {
        name: purpose
        for other in samples
        if other.tool == line.tool
        for name, purpose in other.rivals.items()
    }
    return line.model_copy(update={"rivals": rivals})


def _as_worded(said: LineUses, book: Phrasebook, budget: int) -> LineUses:
    """Return the uses after the rarer lines with several slots have been split into simpler ones."""
    longer = {key for key in said.counts if _can_be_split(said.samples[key][0], key.language)}
    taken = Counter(_owner_of(key, said) for key in longer if book.tries[key])
    whole = set[Key]()
    for key, count in sorted(said.counts.items(), key=lambda entry: (-entry[1], entry[0])):
        owner = _owner_of(key, said)
        is_worth_it = count >= _LEAST_USES_OF_A_LONGER_LINE and taken[owner] < budget * _WHOLE_LINE_SHARE
        if key in longer and _is_lacking(key, book) and (is_worth_it or book.tries[key]):
            whole.add(key)
            taken[owner] += not book.tries[key]
    uses = LineUses()
    for key, count in said.counts.items():
        for at, sample in enumerate(said.samples[key]):
            for part in split_line(
                sample, key.language, lambda key: key in whole or bool(book.wordings_of(key))
            ):
                uses.add(part, key.language, 0 if at else count)
    return uses


def _allocate(uses: LineUses, book: Phrasebook, budget: int) -> Counter[Key]:
    """Return how many requests to make for each key."""
    spoken = [key for key in uses.counts if key.kind in KINDS]
    requests = Counter(key for key in spoken if _is_lacking(key, book))
    aliases = (key for key in uses.counts if key.kind == ALIAS and not book.tries[key])
    requests.update(key for key in aliases if uses.counts[key] >= _LEAST_USES_OF_AN_ALIAS)
    written = book.tries + Counter({key: versions_of(key.kind) for key in requests})
    by_owner: dict[str, list[Key]] = defaultdict(list)
    for key in spoken:
        by_owner[_owner_of(key, uses)].append(key)
    for keys in by_owner.values():
        left = budget - sum(written[key] for key in keys)
        workable = [key for key in keys if key in requests or book.wordings_of(key)]
        requests.update(list(_most_worn(workable, uses.counts, written, left)))
    return requests


def _most_worn(keys: Iterable[Key], uses: Counter[Key], written: Counter[Key], budget: int) -> Iterator[Key]:
    """Yield the key whose wordings would be repeated most, and give it more, until the budget ends."""

    def entry(key: Key, wordings: int) -> tuple[float, Key, int]:
        weight = _USER_WEIGHT if KINDS[key.kind].speaker == "user" else 1
        return -weight * uses[key] / (wordings + 1) ** 1.5, key, wordings

    heap = sorted(entry(key, written[key]) for key in keys)
    while heap and budget > 0:
        _, key, wordings = heapq.heappop(heap)
        more = versions_of(key.kind)
        if more <= budget and uses[key] >= (wordings + more) * _USES_A_WORDING:
            yield key
            heapq.heappush(heap, entry(key, wordings + more))
            budget -= more


def _owner_of(key: Key, uses: LineUses) -> str:
    """Return the tool whose budget a line is written from, or "" for one that all share."""
    is_shared = key.kind not in KINDS or KINDS[key.kind].scope == "any"
    return "" if is_shared else uses.samples[key][0].tool


def _is_lacking(key: Key, book: Phrasebook) -> bool:
    return not book.wordings_of(key) and book.tries[key] < MAX_FAILED_WORDINGS


def _can_be_split(line: Line, language: str) -> bool:
    return len(split_line(line, language, is_stored=lambda _: False)) > 1


def _is_awkward(line: Line) -> bool:
    """Whether a line is a poor example: its values could be confused, or shape the words around them."""
    texts = [str(slot.value).casefold() for slot in line.slots if slot.text]
    is_confusable = any(
        text in other for at, text in enumerate(texts) for other in texts[:at] + texts[at + 1 :]
    )
    return is_confusable or any(map(_shapes_its_sentence, line.slots))


def _shapes_its_sentence(slot: Slot) -> bool:
    """Whether others would not fit where a value has stood: "could you show it", "Charles' orders"."""
    is_a_name_in_s = slot.form in ("text", "quote") and slot.text.rstrip('"').endswith("s")
    return slot.is_adverb or is_a_name_in_s or slot.text in VERBS or len(slot.text.split()) > 4
