"""The numbers in a text: in digits of any convention, in English words, or in Chinese numerals."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from reward.grading.grounding.text import normalize_text

NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SMALL = {word: at for at, word in enumerate(NUMBER_WORDS)} | {
    word: 20 + 10 * at for at, word in enumerate(_TENS)
}
_FACTORS = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SUFFIXES = _FACTORS | {
    "k": 10**3,
    "K": 10**3,
    "M": 10**6,
    "bn": 10**9,
    "千": 10**3,
    "万": 10**4,
    "亿": 10**8,
}

_DIGITS = re.compile(r"(?<![A-Za-z0-9_.-])-?(?:\d++(?:[.,]\d++)*+|\.\d++)(?:[eE][-+]?\d{1,3}\b)?(?!-\d)")
_RANGE = re.compile(r"(?<![\w.-])(\d{1,4})-(\d{1,4})(?![\w-])", re.ASCII)
_SPACED_GROUPS = re.compile(r"(?<![\w.,])\d{1,3}(?:[ ']\d{3}){1,5}(?!\d)")
_CONVENTIONS = (
    (re.compile(r"-?(?:\d+|\d{1,3}(?:,\d{2,3})*,\d{3})?(?:\.\d+)?(?:[eE].+)?"), str.maketrans("", "", ",")),
    (re.compile(r"-?(?:\d+,(?!\d{3}$)\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?)"), str.maketrans(",", ".", ".")),
)
"""The notations 1,234.5 and 1.234,5, each with the translation into Python's."""
_SUFFIX = re.compile(rf" ?({'|'.join(_SUFFIXES)})(?![A-Za-z])")
_WORD = "|".join([*_SMALL, *_FACTORS])
_WORDS = re.compile(rf"\b(?:{_WORD})(?:(?:[ -]|(?<=d) and )(?:{_WORD})){{0,12}}\b", re.IGNORECASE)
_NUMERALS = re.compile("[零\u3007一二两三四五六七八九十百千万億亿]{1,20}")
_MAX_LENGTH = 80


class Number(NamedTuple):
    value: Decimal
    start: int
    end: int


def states_number(text: str, number: float | Decimal) -> bool:
    return Decimal(str(number)) in _number_values_in(text)


@lru_cache(maxsize=256)
def _number_values_in(text: str) -> frozenset[Decimal]:
    return frozenset(found.value for found in numbers_in(text))


@lru_cache(maxsize=256)
def numbers_in(text: str) -> tuple[Number, ...]:
    """Return each reading of each number ("1.200" has two), with its span in the normalised text."""
    text = normalize_text(text)
    return (*_numbers_in_digits(text), *_numbers_in_english_words(text), *_numbers_in_chinese_numerals(text))


def _numbers_in_digits(text: str) -> Iterator[Number]:
    for found in _DIGITS.finditer(text):
        written = found[0][:_MAX_LENGTH]
        readings = [written.translate(change) for form, change in _CONVENTIONS if form.fullmatch(written)]
        # Commas that do not group thousands may also part a list.
        if not _CONVENTIONS[0][0].fullmatch(written):
            readings += [part for part in written.split(",") if re.fullmatch(r"-?\d+(?:\.\d+)?", part)]
        for value in map(Decimal, readings):
            yield Number(value, *found.span())
            if suffix := _SUFFIX.match(text, found.end()):
                yield Number(value * _SUFFIXES[suffix[1]], found.start(), suffix.end())
    for found in _RANGE.finditer(text):
        yield from (Number(Decimal(bound), *found.span()) for bound in found.groups())
    for found in _SPACED_GROUPS.finditer(text):
        yield Number(Decimal(re.sub(r"\D", "", found[0])), *found.span())


def _numbers_in_english_words(text: str) -> Iterator[Number]:
    for found in _WORDS.finditer(text):
        total = group = 0
        for word in re.split("[ -]", found[0].casefold().replace(" and", "")):
            if word in _SMALL:
                group += _SMALL[word]
            elif _FACTORS[word] < 1000:
                group = (group or 1) * _FACTORS[word]
            else:
                total, group = total + (group or 1) * _FACTORS[word], 0
        yield Number(Decimal(total + group), *found.span())


def _numbers_in_chinese_numerals(text: str) -> Iterator[Number]:
    for found in _NUMERALS.finditer(text):
        total = group = digits = 0
        for numeral in found[0]:
            value = int(unicodedata.numeric(numeral, 2))  # Unicode has no value for 两.
            if value < 10:
                digits = 10 * digits + value
            elif value < 10**4:
                group, digits = group + (digits or 1) * value, 0
            else:
                total, group, digits = total + (group + digits or 1) * value, 0, 0
        yield Number(Decimal(total + group + digits), *found.span())
