"""Messages with known values replaced by their surrogates, in time linear in their length."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from toolchat.privacy.dates import DATE, parse_birth_date
from toolchat.privacy.documents import TextPiece, rewrite_pieces
from toolchat.privacy.fields import labels_impersonal_number
from toolchat.privacy.kinds import LATIN, PHONE_DIGITS, PersonalDataKind, PersonalDataSpan
from toolchat.privacy.labels import labelled_spans
from toolchat.privacy.spelling import PlainText
from toolchat.privacy.surrogates import Surrogates
from toolchat.records import Call, MalformedCall, Message

_NAME_PART = re.compile(r"[^\W\d_]{2,}")
_UNIT = re.compile(rf"\d+|[{LATIN.removeprefix('0-9')}]+|\S")
_INSIDE_A_WORD = re.compile(f"(?<=[{LATIN}])(?=[{LATIN}])")
_SEPARATORS = re.compile(r"[ ()./-]{0,3}")
_ID_OR_AMOUNT = re.compile(r"(?<=[-#$€£.])|\d+[.,]\d")
_MAX_SHORT = 3


class _LiteralMatcher:
    """Finds any of many texts, whatever their case, without trying each in turn."""

    def __init__(self, texts: Iterable[tuple[str, PersonalDataKind]]) -> None:
        self._kinds = {_lower_in_place(text): kind for text, kind in texts}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for text in self._kinds:
            self._lengths["".join(_UNIT.findall(text)[:1])].add(len(text))

    def spans(self, text: str) -> Iterator[PersonalDataSpan]:
        """Yield where each known text occurs as whole words."""
        folded = _lower_in_place(text)
        for unit in _UNIT.finditer(folded) if self._kinds else ():
            start = unit.start()
            for end in (start + length for length in self._lengths.get(unit[0], ())):
                kind = self._kinds.get(folded[start:end]) if end <= len(text) else None
                if kind and (kind == "own" or _is_whole_word(text, start, end)):
                    yield PersonalDataSpan(start, end, kind)


class Replacer:
    def __init__(self, kinds: dict[str, PersonalDataKind], surrogates: Surrogates) -> None:
        self._kinds, self._surrogates = kinds, surrogates
        names = [text for text, kind in kinds.items() if kind == "name"]
        parts = {part for name in names for part in _NAME_PART.findall(name)}
        self._name_parts = _LiteralMatcher((part, "name") for part in parts)
        # Alone and in small letters, "Will" or "Mark" is more likely a word than a person.
        self._lone_names = {*names, *map(str.title, parts), *map(str.upper, parts)}
        self._literals = _LiteralMatcher(
            (text, kind)
            for text, kind in kinds.items()
            if not (kind == "name" and text in parts) and not _is_short_number(text, kind)
        )
        self._birthdays = {
            parse_birth_date(text)
            for text, kind in kinds.items()
            if kind == "birthday" and DATE.fullmatch(text)
        }
        self._numbers = {key: kind for text, kind in kinds.items() if (key := _number_key(text, kind))}
        self._number_lengths = sorted(set(map(len, self._numbers)))

    def message(self, message: Message) -> Message:
        """Return the message with every known personal value replaced, in its text and its calls."""
        answer = message.content.strip(". \n")
        if message.role == "user" and answer.isdecimal() and answer in self._kinds:
            content = message.content.replace(answer, self._surrogates.of(self._kinds[answer], answer))
        else:
            content = self._replace_in_text(message.content)
        return message.model_copy(
            update={
                "content": content,
                "reasoning": self._replace_in_text(message.reasoning),
                "name": message.name and self._replace_in_text(message.name),
                "calls": tuple(map(self._replace_in_call, message.calls)),
                "malformed": tuple(
                    MalformedCall(
                        raw=self._replace_in_text(call.raw), reason=self._replace_in_text(call.reason)
                    )
                    for call in message.malformed
                ),
            }
        )

    def _replace_in_call(self, call: Call) -> Call:
        arguments = self._replace_in_text(json.dumps(call.arguments, ensure_ascii=False))
        return Call(name=call.name, arguments=json.loads(arguments))

    def _replace_in_text(self, text: str) -> str:
        return text and rewrite_pieces(TextPiece(text), self._replace_in_piece)

    def _replace_in_piece(self, piece: TextPiece) -> str:
        """Return a piece's text with the known values replaced.

        A short number changes only where it has a label for personal data, so amounts stay."""
        plain = PlainText(piece.text)
        text = plain.text
        spans = [
            PersonalDataSpan(start, end, self._kinds[text[start:end]])
            for start, end, _ in labelled_spans(text, piece.field)
            if text[start:end] in self._kinds
        ]
        if piece.is_number:
            spans += self._number_spans(text.partition(".")[0])
        else:
            literals = (span for span in self._literals.spans(text) if not _is_coincidence(span, text, piece))
            spans += (*literals, *self._name_spans(text), *self._number_spans(text), *self._date_spans(text))
        changes: list[tuple[int, int, str]] = []
        for start, end, kind in sorted(spans, key=lambda span: (span.start, -span.end)):
            if not changes or start >= changes[-1][1]:
                changes.append((start, end, self._surrogates.of(kind, text[start:end])))
        return plain.replaced(changes)

    def _name_spans(self, text: str) -> Iterator[PersonalDataSpan]:
        """Yield each part of a name that is spelled as one, and any two or more in a row."""
        run_starts: dict[int, int] = {}
        for start, end, _ in self._name_parts.spans(text):
            follows_a_part = start - 1 in run_starts and text[start - 1] == " "
            run_starts[end] = run_starts[start - 1] if follows_a_part else run_starts.get(end, start)
            if follows_a_part or text[start:end] in self._lone_names:
                yield PersonalDataSpan(run_starts[end], end, "name")

    def _number_spans(self, text: str) -> Iterator[PersonalDataSpan]:
        """Yield the long numbers however they are grouped. A phone number is known by its last digits."""
        run, positions = list[str](), list[int]()
        for group in re.finditer("[0-9A-Za-z]+", text) if self._numbers else ():
            if positions and not _SEPARATORS.fullmatch(text, positions[-1] + 1, group.start()):
                run, positions = [], []
            run += group[0].lower()
            positions += range(*group.span())
            for length in self._number_lengths:
                if length <= len(run) and (kind := self._numbers.get("".join(run[-length:]))):
                    start = positions[-length]
                    if kind == "phone" or _is_whole_word(text, start, group.end()):
                        yield PersonalDataSpan(start, group.end(), kind)

    def _date_spans(self, text: str) -> Iterator[PersonalDataSpan]:
        """Yield the dates that are a known birth date, in any notation."""
        dates = DATE.finditer(text) if self._birthdays else ()
        return (
            PersonalDataSpan(*date.span(), "birthday")
            for date in dates
            if parse_birth_date(date[0]) in self._birthdays
        )


def _lower_in_place(text: str) -> str:
    """Return a text in small letters, each at its own position."""
    return text.replace("İ", "I").lower().replace("ς", "σ")  # noqa: RUF001


def _is_whole_word(text: str, start: int, end: int) -> bool:
    return not (_INSIDE_A_WORD.match(text, start) or _INSIDE_A_WORD.match(text, end))


def _is_short_number(text: str, kind: PersonalDataKind) -> bool:
    """Return whether this is a number too short to tell from others, such as a CVV or a year of birth."""
    longest = PHONE_DIGITS if kind == "birthday" else _MAX_SHORT
    return text.isdecimal() and len(text) <= longest and kind != "own"


def _is_coincidence(span: PersonalDataSpan, text: str, piece: TextPiece) -> bool:
    """Return whether the digits of a PIN or a postcode stand here in an id, an amount or a date."""
    start, end, kind = span
    if kind == "own" or end - start >= PHONE_DIGITS or not text[start:end].isdecimal():
        return False
    dates = DATE.finditer(text, max(start - 20, 0), end + 20)
    return (
        bool(_ID_OR_AMOUNT.match(text, start))
        or labels_impersonal_number(text[max(start - 40, 0) : start] or piece.name)
        or any(date.start() <= start < date.end() for date in dates)
    )


def _number_key(text: str, kind: PersonalDataKind) -> str | None:
    """Return what is the same in all notations of a long number."""
    digits = re.sub(r"\D", "", text)
    if kind not in ("phone", "card", "iban", "code") or len(digits) < PHONE_DIGITS:
        return None
    return digits[-PHONE_DIGITS:] if kind == "phone" else re.sub(r"[\W_]", "", text).lower()
