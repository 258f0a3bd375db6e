"""What a parameter's documentation says about its values: examples, a default, and date templates."""

import re
from functools import lru_cache

from reward.features.context import description_of
from toolchat.records import Json

_QUOTED = re.compile(r"""(?<!\w)(['"`])([^'"`\n]{1,60})\1(?!\w)""")
_ILLUSTRATES = re.compile(r"(?i)\b(?:e\.?g\b\.?|for (?:example|instance)|examples?|such as|like|format\w*)")
_LISTED = re.compile(r"(?i)\b(?:e\.?g\b\.?|for example|such as)[,:]? ([^()\n]+?)(?:\.?$|\. |\))")
_FIELD = r"(?:yyyy|yy|mm|dd|hh|ss|%[ymdhs])"
_TEMPLATE = re.compile(rf"(?i)(?<![a-z]){_FIELD}(?:[-/.: T]{_FIELD})+(?![a-y])")
_DEFAULT = re.compile(
    r"""(?i)\bdefaults?(?: value)?(?: is set to| is| to|:)? ?(?:['"`]([^'"`]*)['"`]|(-?[\w.]*\w))"""
)
_MARKED = re.compile(r"(?!a$)[#+]?[aA9](?:[-,:/.@_][aA9]){0,3}")
_MAX_DESCRIPTION = 2000


def examples_of(schema: Json) -> list[str]:
    """Return a parameter's example values, from its `examples` and from its description."""
    listed = schema.get("examples")
    given = [example for example in listed if isinstance(example, str)] if isinstance(listed, list) else []
    return [*given, *_described_examples(description_of(schema)[:_MAX_DESCRIPTION])]


@lru_cache(maxsize=4096)
def _described_examples(description: str) -> tuple[str, ...]:
    if not (cue := _ILLUSTRATES.search(description)):
        return ()
    if quoted := [text for _, text in _QUOTED.findall(description, cue.start())]:
        return tuple(quoted)
    listed = _LISTED.search(description)
    parts = re.split(r",? (?:or|and) |, ", listed[1]) if listed else []
    return tuple(part for part in parts if part and not part.startswith("etc"))


def described_default(schema: Json) -> str | None:
    """Return the default value that a parameter's description states, or None."""
    found = _DEFAULT.search(description_of(schema)[:_MAX_DESCRIPTION])
    return found and (found[2] or found[1]).casefold()


def fits_template(value: str, schema: Json) -> bool | None:
    """Whether a value fits the description's template, such as YYYY-MM-DD. None if it has none."""
    templates = _TEMPLATE.findall(description_of(schema)[:_MAX_DESCRIPTION].replace("%Y", "yyyy"))
    if not templates:
        return None
    escaped = map(re.escape, templates)
    patterns = (re.sub(rf"(?i){_FIELD}", lambda field: r"\d" * len(field[0]), text) for text in escaped)
    return any(re.fullmatch(rf"{pattern}(?:Z|[.+-][\d:Z]+)?", value) for pattern in patterns)


def is_like_examples(value: str, schema: Json) -> bool | None:
    """Whether a value has the shape of the parameter's examples. None if those are only plain words."""
    shapes = {_shape(example) for example in examples_of(schema)}
    if not shapes or not all(_MARKED.fullmatch(shape) for shape in shapes):
        return None
    return _shape(value) in shapes


def _shape(text: str) -> str:
    """Return a text's pattern of words, codes and digits: `New York, NY` gives `a,A`, and `12:30` `9:9`."""

    def of_word(word: re.Match[str]) -> str:
        is_code = word[0].isupper() and len(word[0]) <= 5
        return "9" if any(map(str.isdigit, word[0])) else "A" if is_code else "a"

    marks = re.sub(r"[^\W_]+", of_word, text[:200].replace("'", "")).replace(" ", "")
    return re.sub(r"(.)\1+", r"\1", re.sub(r"[aA9]*a[aA9]*", "a", marks))
