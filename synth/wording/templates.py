"""A model's text with its values cut out, so that other values can take their places."""

import re
from collections.abc import Iterable, Sequence

from synth.lines import Slot

_PLACEHOLDER = re.compile(
    r"(?P<before>\b(?:[Aa]n?|[Oo]n|[Tt]he) )?\{(?P<name>[^{}]+)\}(?P<after> [a-z]{3,}\b(?! \{))?"
)
_QUOTES = "\"'\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}"
_FIRST_MARKER = 0xE000
"""Characters for private use stand in for found values, so that no later search looks into them."""


class Misworded(Exception):
    """Raised with what is wrong with a wording."""


def as_template(text: str, slots: Sequence[Slot]) -> str:
    """Return a text with `{name}` in the place of each slot's words. Each must be there exactly once."""
    if {*"{}"} & {*text}:
        raise Misworded("it has braces")
    literal = sorted((slot for slot in slots if slot.text), key=lambda slot: -len(slot.text))
    for at, slot in enumerate(literal):
        text, count = _pattern_of(slot).subn(chr(_FIRST_MARKER + at), text)
        if count != 1:
            raise Misworded(f"it {'repeats' if count else 'lacks'} the {slot.label}")
    return text.translate({_FIRST_MARKER + at: f"{{{slot.name}}}" for at, slot in enumerate(literal)})


def says_value(text: str, slot: Slot) -> bool:
    """Whether a text has a slot's words, in any of their spellings."""
    return bool(slot.text and _pattern_of(slot).search(text))


def without_values(text: str, slots: Iterable[Slot]) -> str:
    for slot in (slot for slot in slots if slot.text):
        text = _pattern_of(slot).sub("X", text)
    return text


def placeholders_in(template: str) -> list[str]:
    return [found["name"] for found in _PLACEHOLDER.finditer(template)]


def without_placeholders(template: str) -> str:
    return _PLACEHOLDER.sub(r"\g<before>_\g<after>", template)


def fill(template: str, slots: Iterable[Slot]) -> str:
    """Return a template with each slot's words in their place, and with the word before them in agreement."""
    by_name = {slot.name: slot for slot in slots}

    def words(found: re.Match[str]) -> str:
        slot, before = by_name[found["name"]], found["before"] or ""
        text = f"{_agreeing(before, slot)}{slot.text}"
        lead = template[: found.start()]
        opens_sentence = not lead or lead.endswith((". ", "? ", "! "))
        may_be_capitalised = text != slot.text or slot.form not in ("text", "list")  # An id keeps its case.
        text = text[0].upper() + text[1:] if opens_sentence and may_be_capitalised else text
        after = found["after"] or ""
        return text if text.lower().endswith(after) else text + after  # Not "a Thai dish dish".

    return _PLACEHOLDER.sub(words, template)


def _agreeing(before: str, slot: Slot) -> str:
    word = before.strip().lower()
    if word in ("a", "an"):
        return f"{before[0]}{'n' * (slot.text[0].lower() in 'aeio8')} "
    is_redundant = slot.is_adverb or (word == "the" and slot.text.lower().startswith("the "))
    return "" if is_redundant else before


def _pattern_of(slot: Slot) -> re.Pattern[str]:
    spellings = sorted(
        {words.strip('"') or words for words in (slot.text, *slot.spellings)} - {""}, key=len, reverse=True
    )
    words = "|".join(re.escape(words).replace('"', f"[{_QUOTES}]?") for words in spellings)
    quoted, bare = (
        rf"(?<!\w)[{_QUOTES}](?:{words})[{_QUOTES}](?!\w)",
        rf"(?<![^\W_])(?:{words})(?![^\W_]|[.:,]\d)",
    )
    return re.compile(f"{quoted}|{bare}" if slot.text.isascii() else f"{quoted}|{words}", re.IGNORECASE)
