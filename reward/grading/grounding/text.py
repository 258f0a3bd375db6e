"""Phrases in a text, in any script."""

import re
import unicodedata
from functools import lru_cache

_ACCENT = re.compile("[\u0300-\u036f]")
_DIGIT = re.compile(r"\d")
_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u00ab\u00bb\u2212\u066b\u066c", '\'\'""""-.,')
_CASE_MATTERS = re.compile(r"[A-Z]{2,3}|(?=.*\d)[\w:-]{12,}", re.ASCII)
_CONTINUES_CODE = re.compile(r"[-.@][A-Za-z0-9]")
_LITERAL = re.compile(r'"([^"\n]+)"|(?<![^\s(])(?=[^\s"(]*?[\d@])([^\s"(][^\s")]*+)')
_MIN_INFLECTED_LETTERS = 5


@lru_cache(maxsize=256)
def normalize_text(text: str) -> str:
    """With ASCII digits and quotes, single spaces, and neither accents nor full-width forms."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
        text = _DIGIT.sub(lambda digit: str(int(digit[0])), text).translate(_PUNCTUATION)
    return " ".join(text.split())


def contains(text: str, phrase: str) -> bool:
    """As whole words, where the script has them: `high` is in "high-priority", `ORD-1` not in "ORD-1-B"."""
    phrase = normalize_text(phrase)
    text, phrase = (
        (normalize_text(text), phrase) if is_case_sensitive(phrase) else (_folded(text), phrase.casefold())
    )
    is_code = bool(re.search(r"[\d@]", phrase))
    start = text.find(phrase) if phrase else -1
    while start >= 0:
        end = start + len(phrase)
        runs_on = _joins(text[end : end + 1], phrase[-1]) or (is_code and _CONTINUES_CODE.match(text, end))
        if not (runs_on or _joins(text[start - 1 : start], phrase[0])):
            return True
        start = text.find(phrase, start + 1)
    return False


def contains_inflected(text: str, word: str) -> bool:
    """Greek and Cyrillic names change their ending with their place in the sentence."""
    word = normalize_text(word).casefold()
    if len(word) < _MIN_INFLECTED_LETTERS or not re.fullmatch("[\u0370-\u04ff]+", word):
        return False
    return bool(re.search(rf"\b{word[:-1]}\w{{1,3}}\b", normalize_text(text).casefold()))


def is_case_sensitive(phrase: str) -> bool:
    """`US` is not "us", and a long id is only itself."""
    return bool(_CASE_MATTERS.fullmatch(phrase))


def is_quoted(text: str, phrase: str) -> bool:
    core = normalize_text(phrase).rstrip(".!").casefold()
    return bool(
        re.search(rf"""["'\u300c]{re.escape(core)}[.!,]?["'\u300d]""", normalize_text(text).casefold())
    )


def literals(text: str) -> list[str]:
    """The quoted phrases of a text, and its words that hold a digit or an @."""
    found = (quoted or word for quoted, word in _LITERAL.findall(text))
    return list(dict.fromkeys(literal.rstrip(".,;:!?") for literal in found))


@lru_cache(maxsize=64)
def _folded(text: str) -> str:
    return normalize_text(text).casefold()


def _joins(neighbour: str, edge: str) -> bool:
    """Scripts without case mostly write words, or their particles, with no space between."""
    return all(each.isdigit() or each.upper() != each.lower() for each in (neighbour, edge))
