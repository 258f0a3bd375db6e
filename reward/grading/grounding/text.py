"""Find phrases in a text, in any script."""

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
    """Return the text with ASCII digits and quotes, single spaces, and no accents or full-width forms."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
        text = _DIGIT.sub(lambda digit: str(int(digit[0])), text).translate(_PUNCTUATION)
    return " ".join(text.split())


def contains(text: str, phrase: str) -> bool:
    """Whether a text has the phrase as whole words: `high` is in "high-end", `ORD-1` not in "ORD-1-B"."""
    phrase = normalize_text(phrase)
    text, phrase = (
        (normalize_text(text), phrase)
        if is_case_sensitive(phrase)
        else (_normalize_and_casefold(text), phrase.casefold())
    )
    is_code = bool(re.search(r"[\d@]", phrase))
    start = text.find(phrase) if phrase else -1
    while start >= 0:
        end = start + len(phrase)
        runs_on = _are_in_one_word(text[end : end + 1], phrase[-1]) or (
            is_code and _CONTINUES_CODE.match(text, end)
        )
        if not (runs_on or _are_in_one_word(text[start - 1 : start], phrase[0])):
            return True
        start = text.find(phrase, start + 1)
    return False


def contains_inflected(text: str, word: str) -> bool:
    """Whether a text has this Greek or Cyrillic word with any ending, since those names inflect."""
    word = normalize_text(word).casefold()
    if len(word) < _MIN_INFLECTED_LETTERS or not re.fullmatch("[\u0370-\u04ff]+", word):
        return False
    return bool(re.search(rf"\b{word[:-1]}\w{{1,3}}\b", normalize_text(text).casefold()))


def is_case_sensitive(phrase: str) -> bool:
    """Whether a phrase must match in case: a short code such as `US`, or a long id."""
    return bool(_CASE_MATTERS.fullmatch(phrase))


def is_quoted(text: str, phrase: str) -> bool:
    core = normalize_text(phrase).rstrip(".!").casefold()
    return bool(
        re.search(rf"""["'\u300c]{re.escape(core)}[.!,]?["'\u300d]""", normalize_text(text).casefold())
    )


def literals(text: str) -> list[str]:
    """Return a text's quoted phrases, and its words that hold a digit or an @."""
    found = (quoted or word for quoted, word in _LITERAL.findall(text))
    return list(dict.fromkeys(literal.rstrip(".,;:!?") for literal in found))


@lru_cache(maxsize=64)
def _normalize_and_casefold(text: str) -> str:
    return normalize_text(text).casefold()


def _are_in_one_word(neighbour: str, edge: str) -> bool:
    """Whether two adjacent characters belong to one word. In scripts without case, they never count so."""
    return all(
        character.isdigit() or character.upper() != character.lower() for character in (neighbour, edge)
    )
