"""Whether a wording means what its line says. A reader sets that against other meanings.

A 3B chat model that is asked the same as multiple choice is right less often, and is far slower.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from synth.drafts import Draft
from synth.lines import Line, Slot
from synth.verification.readers import Pair, log_odds_of_entailment, similarities
from synth.wording.kinds import ALIAS, GOAL, KINDS
from synth.wording.plain import plain_goal, plain_text
from synth.wording.templates import says_value, without_values
from toolchat.text.words import spaced

MEANING_CHECK = "meaning"
_NAMING_A_TOOL = ("request", "follow_up", "hint")
_STATING_FACTS = ("offer", "offer_next", "tell")
_COURTESIES = {
    "acknowledge",
    "ask_opinion",
    "thanks",
    "goodbye",
    "give_up",
    "nothing_else",
    "digress",
    "aside",
    "hurry",
    "anything_else",
    "farewell",
    "regarding",
}

# In log-odds.
_CLEAR_LEAD, _TOPICS_LEAD, _SLIGHT_LEAD = 1.5, 0.5, 0.0
_LIKELY, _UNLIKELY = 0.0, -3.0
_ANY = float("-inf")
_ODDS_A_COSINE, _LEAST_COSINE = 20, 0.45


class Contrast(NamedTuple):
    """A claim that must follow from a premise, more than any rival does."""

    premise: str
    claims: Sequence[str]
    """The same claim in several ways, of which the likeliest counts."""
    rivals: Sequence[str] = ()
    lead: float = _CLEAR_LEAD
    """How far a rival may be ahead."""
    least: float = _ANY
    """What the claim needs in itself, where no rival would show that it is missing."""

    enough: float = float("inf")
    """With this, the claim stands whatever its rivals get. They may be true as well, or be nonsense."""
    is_of_topics: bool = False
    """Whether its rivals are about other things, so that closeness of topic counts too."""
    least_cosine: float = _ANY

    @property
    def pairs(self) -> list[Pair]:
        return [(self.premise, claim) for claim in (*self.claims, *self.rivals)]

    def problem(self, odds: Mapping[Pair, float], cosines: Mapping[Pair, float]) -> str | None:
        def cosine(claim: str) -> float:
            return cosines[self.premise, claim] if self.is_of_topics else 0

        def score(claim: str) -> float:
            return odds[self.premise, claim] + _ODDS_A_COSINE * cosine(claim)

        own, rival = max(map(score, self.claims)), max(self.rivals, key=score, default=None)
        if rival and own < self.enough and score(rival) > own + self.lead:
            return f"it reads as: {rival}"
        is_missing = own < self.least or max(map(cosine, self.claims)) < self.least_cosine
        return f"this does not follow: {self.claims[0]}" if is_missing else None


def contrasts_of(line: Line, text: str, *, is_alone: bool = True) -> list[Contrast]:
    """Return what a text must entail to serve a line. Unless that `is_alone`, the text says more besides."""
    if line.kind == GOAL:
        return [_of_its_tool(line, f"I want to {text}.", is_alone=True)]
    if line.kind == ALIAS:
        [slot] = line.slots
        if text == "".join(word[0] for word in slot.meaning.split()):  # The reader knows no initials.
            return []
        others = [_is(slot.label, option) for option in slot.options if option != slot.meaning]
        return [Contrast(_is(slot.label, text), [_is(slot.label, slot.meaning)], others, least=_LIKELY)]
    contrasts = [
        *_of_its_purpose(line, text, is_alone),
        *_of_its_slots(line, text),
        *_of_its_roles(line, text),
    ]
    if line.kind in _STATING_FACTS and is_alone:
        # The other way round, so that it adds nothing to the result.
        facts = f"This is about the {line.slots[0].noun or 'result'}. {plain_text([line])}"
        contrasts.append(Contrast(facts, [text], least=_UNLIKELY))
    if line.kind == "done" and is_alone:  # So that an issue that was edited is not "resolved".
        contrasts.append(Contrast(plain_text([line]), [text], least=_LIKELY))
    return contrasts


def first_problems(contrasts: Sequence[Sequence[Contrast]]) -> list[str | None]:
    """Return what the first failed contrast of each list shows, or None."""
    every = [contrast for own in contrasts for contrast in own]
    odds = log_odds_of_entailment(pair for contrast in every for pair in contrast.pairs)
    cosines = similarities(pair for contrast in every if contrast.is_of_topics for pair in contrast.pairs)
    return [next(filter(None, (each.problem(odds, cosines) for each in own)), None) for own in contrasts]


def problems_in(drafts: Sequence[Draft]) -> list[str | None]:
    """Return the first way in which each dialogue misses its meaning. Courtesies are not read."""
    return first_problems(
        [
            [
                contrast
                for at, lines in draft.meant.items()
                for line in lines
                if line.kind not in _COURTESIES
                for contrast in contrasts_of(
                    line, draft.dialogue.messages[at].content, is_alone=len(lines) == 1
                )
            ]
            for draft in drafts
        ]
    )


def _of_its_tool(line: Line, text: str, *, is_alone: bool) -> Contrast:
    """Return the contrast with a wish for each look-alike tool. Values say nothing of that, so they go."""
    others = [wish for name, purpose in line.rivals.items() for wish in _wishes_for(name, purpose)]
    has_other_words = not is_alone or any(slot.is_given for slot in line.slots)
    # Or "that flat" would make any request sound like a search for flats.
    with_mentions = [
        f"I want to {spaced(line.tool)} for {slot.meaning}." for slot in line.slots if slot.is_mention
    ]
    return Contrast(
        without_values(text, line.slots),
        [*_wishes_for(line.tool, line.purpose), *with_mentions],
        others,
        _TOPICS_LEAD,
        is_of_topics=True,
        least_cosine=_ANY if has_other_words else _LEAST_COSINE,
    )


def _of_its_purpose(line: Line, text: str, is_alone: bool) -> Iterator[Contrast]:
    kind = KINDS[line.kind]
    if line.kind in _NAMING_A_TOOL:
        yield _of_its_tool(line, text, is_alone=is_alone)
    elif kind.claim and kind.scope == "any" and not line.slots:
        yield Contrast(text, [kind.claim, kind.draft], [kind.rival], least=_UNLIKELY)
    elif kind.claim:
        yield Contrast(text, [kind.claim], [kind.rival])


def _of_its_slots(line: Line, text: str) -> Iterator[Contrast]:
    """Yield a contrast for each slot that rules cannot find in the text."""
    labels = [slot.label for slot in line.slots]
    for slot in line.slots:
        if not slot.is_given and slot.rivals:
            others = [f"What is the {rival}?" for rival in slot.rivals if rival not in labels]
            yield Contrast(text, [f"What is the {name}?" for name in _names_of(slot)], others, enough=_LIKELY)
        elif slot.meaning and slot.rivals:
            others = [claim for rival in slot.rivals for claim in _as_claims(slot, rival)]
            yield Contrast(text, _as_claims(slot, slot.meaning), others, _SLIGHT_LEAD, _UNLIKELY)
        elif slot.text and not says_value(text, slot):
            others = [_is(slot.label, option) for option in slot.options if option != slot.value]
            yield Contrast(text, [_is(slot.label, slot.text)], others, _SLIGHT_LEAD, _LIKELY)


def _of_its_roles(line: Line, text: str) -> Iterator[Contrast]:
    """Yield a contrast for each two values that could be exchanged, and for each that could be another's."""
    said = [slot for slot in line.slots if says_value(text, slot)]
    alike = [(first, second) for first, second in combinations(said, 2) if _could_swap(first, second)]
    for first, second in alike:
        right, swapped = (
            f"The {first.full_label} is {its.text}, and the {second.full_label} is {other.text}."
            for its, other in ((first, second), (second, first))
        )
        yield Contrast(text, [right], [swapped], _SLIGHT_LEAD)
    is_a_bare_answer = line.kind == "answer" and len(line.slots) == 1  # It takes its role from the question.
    if not is_a_bare_answer and (KINDS[line.kind].speaker == "user" or line.kind == "confirm"):
        paired = [slot for pair in alike for slot in pair]
        for slot in (slot for slot in said if slot.rivals and slot not in paired):
            others = [_is(rival, slot.text) for rival in slot.rivals]
            own = [*(_is(name, slot.text) for name in _names_of(slot)), _should_be(slot.label, slot.text)]
            yield Contrast(text, own, others, enough=_LIKELY)


def _could_swap(first: Slot, second: Slot) -> bool:
    forms = {{"one": "number", "quote": "text"}.get(slot.form, slot.form) for slot in (first, second)}
    return len(forms) == 1 and first.options == second.options and first.text != second.text


def _wishes_for(name: str, purpose: str) -> list[str]:
    """Return a wish for a tool by its purpose and by its name. A purpose often says more than a user does."""
    return [f"I want to {goal}." for goal in dict.fromkeys([plain_goal(name, purpose), spaced(name)])]


def _names_of(slot: Slot) -> list[str]:
    return [slot.label, *filter(None, [slot.hint.lower().removeprefix("the ")])]


def _as_claims(slot: Slot, meaning: str) -> list[str]:
    if meaning in ("yes", "no"):
        return [f"{slot.label}: {meaning}.".capitalize()]
    return [_is(slot.label, meaning), _should_be(slot.label, meaning)]


def _should_be(label: str, words: str) -> str:
    """Return a value as a wish. The reader knows that what is wished for need not be so."""
    return f"The {label} should be {words}."


def _is(label: str, words: str) -> str:
    return f"The {label} is {words}."
