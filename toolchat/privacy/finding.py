"""Personal data in a text: by its form, by its label, and by a model that reads names."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from presidio_analyzer.predefined_recognizers import HuggingFaceNerRecognizer

from toolchat.privacy.documents import TextPiece, pieces_of
from toolchat.privacy.fields import labels_impersonal_number
from toolchat.privacy.forms import FormatRecogniser, card_spans, private_key_spans
from toolchat.privacy.kinds import PersonalDataKind, PersonalDataSpan
from toolchat.privacy.labels import labelled_spans
from toolchat.privacy.settings import PrivacySettings
from toolchat.privacy.spelling import PlainText
from toolchat.text.patterns import find_spans

_MIN_NAME_SCORE = 0.6


class PersonalValue(NamedTuple):
    kind: PersonalDataKind
    text: str
    """In plain characters."""


class PersonalDataFinder:
    def __init__(self, settings: PrivacySettings) -> None:
        self._patterns, self._forms = settings.patterns, FormatRecogniser(settings.phone_regions)
        self._names = settings.names_model and HuggingFaceNerRecognizer(
            supported_entities=["PERSON"],
            model_name=settings.names_model,
            threshold=_MIN_NAME_SCORE,
            aggregation_strategy="first",
        )
        # Every conversation repeats the system prompt.
        self._in_line = lru_cache(maxsize=2**14)(self._search_line)

    def in_text(self, text: str) -> Iterator[PersonalValue]:
        """Yield each personal value in a text once, from prose and from JSON at any depth of encoding."""
        pieces = pieces_of(text)
        found = list(chain.from_iterable(map(self._in_piece, pieces)))
        if self._patterns and pieces != [TextPiece(text)]:  # A pattern may look at a value's key.
            plain = PlainText(text).text
            found += (
                PersonalValue("own", plain[start:end]) for start, end, _ in self._custom_pattern_spans(plain)
            )
        return iter(dict.fromkeys(found))

    def in_data(self, data: Any) -> Iterator[PersonalValue]:
        return self.in_text(json.dumps(data, ensure_ascii=False))

    def _in_piece(self, piece: TextPiece) -> Iterator[PersonalValue]:
        """Yield the personal values in one piece, found by their form or by their label."""
        text = PlainText(piece.text).text
        if piece.is_number:
            by_form = [PersonalValue("card", text[start:end]) for start, end, _ in card_spans(text)]
        else:
            by_form = [found for line in text.splitlines() for found in self._in_line(line)]
        if text.isdecimal() and labels_impersonal_number(piece.name):
            by_form = [found for found in by_form if found.kind == "own"]
        labelled = [
            PersonalValue(kind, text[start:end])
            for start, end, kind in (*labelled_spans(text, piece.field), *private_key_spans(text))
        ]
        # The names model takes some passwords, and parts of them, for people.
        secrets = "\n".join(found.text for found in labelled if found.kind in ("password", "key"))
        yield from (found for found in by_form if found.kind != "name" or found.text not in secrets)
        # A label does not say where a phone number ends, and its form does.
        phones = {found.text for found in by_form if found.kind == "phone"}
        for found in labelled:
            starts = (found.text[:end] for end in range(len(found.text)) if found.text[end] == " ")
            yield from [] if found.kind == "phone" and phones.intersection(starts) else [found]

    def _search_line(self, line: str) -> tuple[PersonalValue, ...]:
        """Return the personal values in a line. Where two overlap, the more certain kind wins."""
        is_taken, found = bytearray(len(line)), list[PersonalValue]()
        for start, end, kind in chain(
            self._custom_pattern_spans(line), self._forms.spans(line), self._name_spans(line)
        ):
            if end - start > 1 and not any(is_taken[start:end]):
                is_taken[start:end] = b"\1" * (end - start)
                found.append(PersonalValue(kind, line[start:end].strip()))
        return tuple(found)

    def _custom_pattern_spans(self, text: str) -> Iterator[PersonalDataSpan]:
        for pattern in self._patterns:
            yield from (
                PersonalDataSpan(*span, "own") for span in find_spans(pattern, text, "privacy.patterns")
            )

    def _name_spans(self, line: str) -> Iterator[PersonalDataSpan]:
        if self._names and re.search(r"[^\W\d_]{2}", line) and line != line.lower():
            hits = self._names.analyze(line, ["PERSON"], None)
            yield from (
                PersonalDataSpan(hit.start, hit.end, "name") for hit in hits if hit.entity_type == "PERSON"
            )
