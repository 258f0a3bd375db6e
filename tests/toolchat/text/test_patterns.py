"""Users' patterns give the right answer where a backtracking engine would never finish."""

import re
from random import Random

import pytest

from synth.world.patterns import draw_matching
from toolchat.errors import InputError
from toolchat.schemas import is_valid
from toolchat.text import patterns
from toolchat.text.patterns import find_spans, schema_pattern, search_pattern

WORDS = "minutes of the annual general meeting of the harbour rowing association"
DOUBLING = "(k)" + "".join(rf"(\{group}\{group})" for group in range(1, 60))


@pytest.mark.parametrize("pattern", [r"^(\w+ ?)+$", r"^(?=m)([a-z]+\s*)*$", r"^(?:[a-z ]|[a-z ]{2})+$"])
def test_nested_repeats_are_decided(pattern):
    assert is_valid(WORDS, {"pattern": pattern})
    assert not is_valid(WORDS + "!", {"pattern": pattern})
    closed = {"patternProperties": {pattern: {}}, "additionalProperties": False}
    assert is_valid({WORDS: 1}, closed)
    assert not is_valid({WORDS + "!": 1}, closed)
    assert not is_valid({WORDS + "!": 1}, {"propertyNames": {"pattern": pattern}})


def test_a_search_that_backtracks_without_end_is_no_match():
    assert not is_valid("k" * 90, {"pattern": r"^(k+)+\1;$"})


@pytest.mark.parametrize(
    ("pattern", "fits", "fails"),
    [
        (r"^(?!tmp)[a-z]+$", "home", "tmpdir"),
        (r"(?<=#)\d+$", "#12", "12"),
        (r"^(\d)-\1$", "4-4", "4-5"),
        (r"^(?P<digit>\d)-(?P=digit)$", "4-4", "4-5"),
        (r"^{\d+}\<$", "{7}<", "7<"),
        (r"\A[a-z]{,3}\Z", "abc", "abcd"),
        (r"^\\Z[{,}]$", "\\Z,", "\\Z0"),
        (r"^\p{Lu}\p{Ll}+$", "Åse", "åse"),
    ],
)
def test_look_arounds_back_references_and_both_dialects_are_checked(pattern, fits, fails):
    assert is_valid(fits, {"pattern": pattern})
    assert not is_valid(fails, {"pattern": pattern})


@pytest.mark.parametrize("pattern", ["[a-", r"((?=q)){900000000}", r"(?:(?:(?=q)){9000}){9000}", DOUBLING])
def test_a_pattern_that_cannot_run_checks_nothing_and_spares_the_rest(pattern):
    assert schema_pattern(pattern) is None
    schema = {"$ref": "#/shared/code", "shared": {"code": {"pattern": pattern, "maxLength": 2}}}
    assert is_valid("q", schema)
    assert not is_valid("qqq", schema)
    with pytest.raises(ValueError):
        search_pattern(pattern)


def test_spans_are_those_of_pythons_engine():
    text = "Åsa has badge B-17.\nB-204 is spare"
    for pattern in (r"(?<=badge )B-\d+", r"^\w+", r"B-\d+|x*"):
        expected = [match.span() for match in re.finditer(pattern, text, re.MULTILINE) if match[0]]
        assert find_spans(pattern, text, "privacy.patterns") == expected


def test_a_search_that_is_cut_off_is_an_error_not_a_miss(monkeypatch):
    monkeypatch.setattr(patterns, "SEARCH_SECONDS", 0.01)
    with pytest.raises(InputError, match=r"privacy\.patterns: .* took over"):
        find_spans("(k|kk)+$", "k" * 90 + ".", "privacy.patterns")


@pytest.mark.parametrize("pattern", [r"^[A-Z]{2}\d{12,}$", r"^(\d)-\1$", r"^[\u4e00-\u9fa5]{2,9000}$"])
def test_a_drawn_string_matches(pattern):
    assert is_valid(draw_matching(pattern, Random(0)), {"type": "string", "pattern": pattern})


@pytest.mark.parametrize(
    "pattern",
    [
        r"\d{50000000}",
        r"(((k{9,99}){9,99}){9,99}){9,99}",
        DOUBLING,
    ],
)
def test_no_huge_string_is_drawn(pattern):
    assert draw_matching(pattern, Random(0)) is None
