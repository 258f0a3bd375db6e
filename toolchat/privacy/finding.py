"""Personal data in a text, by Presidio's recognisers, and in JSON, by the names of its fields."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from presidio_analyzer import EntityRecognizer, Pattern, PatternRecognizer, RecognizerResult
from presidio_analyzer import predefined_recognizers as known

from toolchat.privacy.kinds import Kind, kind_of_field
from toolchat.privacy.settings import PrivacySettings
from toolchat.privacy.surrogates import PHONE_DIGITS, STREET_WORDS

_MIN_SCORE = 0.3
"""Presidio scores a bare run of digits below this."""
_MIN_NAME_SCORE = 0.6
_STREET = rf"\b\d{{1,5}}[A-Za-z]? (?:\p{{Lu}}[\p{{L}}'-]+ ){{1,3}}(?i:{'|'.join(sorted(STREET_WORDS))})\b"
_MIN_FIELD_LENGTH = 2
PLACEHOLDERS = {
    "unknown",
    "none",
    "null",
    "n/a",
    "not set",
    "not given",
    "guest",
    "anonymous",
    "customer",
    "user",
}
_FIELD = re.compile(
    r"""(?<!\w)(\w{3,30})["']?\s*[:=]\s*(?:["']([^"'\n]{1,100})["']|([\w.@+-]*\d[\w.@+-]*(?<!\.)))"""
)
_EXTENSION = re.compile(r"(?i)[ ,;]*(?:ext\w*\.?|x|#)[ =]*\d+$")
_NEWER_CARDS = Pattern("Mastercard's 2-series", r"\b2[2-7]\d\d(?:[- ]?\d{4}){3}\b", 0.3)


class Found(NamedTuple):
    kind: Kind
    text: str


class _Emails(known.EmailRecognizer):
    def validate_result(self, pattern_text: str) -> bool:
        """Presidio's own check downloads a list of domain endings, and passes over internal ones."""
        return pattern_text.rpartition(".")[2].isalpha()


class _Phones(known.PhoneRecognizer):
    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any = None) -> list[RecognizerResult]:
        """Some countries have numbers as short as an order's, and those are nobody's own."""

        def is_long(part: str) -> bool:
            return sum(map(str.isdecimal, part)) >= PHONE_DIGITS

        hits = super().analyze(text, entities, nlp_artifacts) if is_long(text) else []
        return [hit for hit in hits if is_long(text[hit.start : hit.end])]


class Finder:
    def __init__(self, settings: PrivacySettings) -> None:
        self._recognisers: list[tuple[Kind, EntityRecognizer]] = [
            *(("own", _matching(each)) for each in settings.patterns),
            ("email", _Emails()),
            ("iban", known.IbanRecognizer()),
            ("card", known.CreditCardRecognizer([*known.CreditCardRecognizer.PATTERNS, _NEWER_CARDS])),
            ("ip", known.IpRecognizer()),
            ("code", known.UsSsnRecognizer()),
            ("code", known.UkNinoRecognizer()),
            ("phone", _Phones(supported_regions=settings.phone_regions)),
            ("street", _matching(_STREET)),
        ]
        self._names = settings.names_model and known.HuggingFaceNerRecognizer(
            supported_entities=["PERSON"],
            model_name=settings.names_model,
            threshold=_MIN_NAME_SCORE,
            aggregation_strategy="first",
        )
        # Every conversation repeats the system prompt.
        self._in_line = lru_cache(maxsize=2**14)(self._search)

    def in_text(self, text: str) -> Iterator[Found]:
        """Fields are looked for here too, since a result may hold JSON as text, or a Python dict."""
        yield from (found for line in text.splitlines() for found in self._in_line(line))
        for name, quoted, bare in _FIELD.findall(text):
            yield from self._in_field(name, quoted or bare)

    def in_data(self, data: Any, name: str = "", above: str = "") -> Iterator[Found]:
        if isinstance(data, dict):
            for key, child in data.items():
                yield from self._in_line(key) if "@" in key else ()
                yield from self.in_data(child, key, name)
        elif isinstance(data, list):
            yield from (found for child in data for found in self.in_data(child, name, above))
        elif type(data) in (str, int):
            in_it = self.in_text(str(data))
            yield from (each for each in in_it if isinstance(data, str) or each.kind == "card")
            yield from self._in_field(name if kind_of_field(name) else f"{above} {name}", str(data))

    def _in_field(self, name: str, value: str) -> Iterator[Found]:
        """A value such as "unknown" or "no" is nobody's."""
        kind, text = kind_of_field(name), value.strip()
        has_substance = kind == "name" or "password" in name.lower() or re.search(r"[\d@]|\w \w", text)
        if kind and has_substance and len(text) >= _MIN_FIELD_LENGTH and text.lower() not in PLACEHOLDERS:
            yield _found(kind, text)

    def _search(self, line: str) -> tuple[Found, ...]:
        """Where two overlap, the earlier recogniser's stands."""
        recognisers = self._recognisers
        if self._names and re.search(r"[^\W\d_]{2}", line) and line != line.lower():
            recognisers = [*recognisers, ("name", self._names)]
        taken: list[tuple[int, int, Kind]] = []
        for kind, recogniser in recognisers:
            for hit in recogniser.analyze(line, recogniser.supported_entities, None):  # type: ignore[arg-type]
                is_free = all(hit.end <= start or end <= hit.start for start, end, _ in taken)
                if is_free and hit.score >= _MIN_SCORE and hit.entity_type in recogniser.supported_entities:
                    taken.append((hit.start, hit.end, kind))
        return tuple(_found(kind, line[start:end].strip()) for start, end, kind in taken if end - start > 1)


def _found(kind: Kind, text: str) -> Found:
    return Found(kind, _EXTENSION.sub("", text) if kind == "phone" else text)


def _matching(pattern: str) -> PatternRecognizer:
    return PatternRecognizer(
        "PATTERN", patterns=[Pattern("own", pattern, 1)], global_regex_flags=re.MULTILINE
    )
