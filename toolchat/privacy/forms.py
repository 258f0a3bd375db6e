"""Personal values that are recognised by their format alone: emails, cards, phones, keys and the like."""

import re
from collections.abc import Callable, Iterator, Sequence

import regex
from presidio_analyzer import EntityRecognizer
from presidio_analyzer import predefined_recognizers as known

from toolchat.privacy.dates import DATE
from toolchat.privacy.fields import labels_impersonal_number
from toolchat.privacy.kinds import LATIN, PHONE_DIGITS, STREET_WORDS, PersonalDataKind, PersonalDataSpan

_MIN_SCORE = 0.3
"""Presidio scores a bare run of digits below this."""
_CHUNK, _MARGIN = 2000, 100
"""Presidio compares each hit with every other, so it gets a long line in overlapping parts."""
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]")
"""These scripts put no space around a number or an address."""

_EMAIL = re.compile(r"[^\W_][\w.%+'-]{0,63}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
_CARD_START = re.compile(
    rf"(?<![{LATIN}])(?=((?<!\d\.)\d{{13,19}}|\d{{4,8}}(?:(?:[./-]| - | {{1,2}})\d{{1,8}}){{1,4}}))"
)
_CARD = re.compile(r"4\d{12}(?:\d{3}){0,2}|(?:2[2-7]|35|5\d|6\d)\d{14,17}|3[47]\d{13}|3[0689]\d{12,14}")
_IBAN_START = re.compile(rf"(?ai)(?<![{LATIN}])(?=([a-z]{{2}} ?\d\d(?:[ -]?[a-z\d]){{11,30}}))")
_KEY_PREFIXES = """sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ hf_ gsk_ xai- pplx- r8_ nvapi- ghp_ gho_
ghu_ ghs_ ghr_ github_pat_ glpat- npm_ pypi- xoxa- xoxb- xoxp- xoxr- xoxs- xapp- AIza ya29. GOCSPX- SG. shpat_
shpss_ sq0atp- sq0csp- dop_v1_ lin_api_ ntn_ key- eyJ""".split()
_KEY = re.compile(
    rf"(?a)(?<![\w-])(?:(?:{'|'.join(map(re.escape, _KEY_PREFIXES))})(?=[\w.-]{{0,80}}?[^\W_]{{12}})"
    r"[\w-]{16,}+(?:\.[\w-]{10,}+)*+|A[KS]IA[0-9A-Z]{16}\b|\d{8,10}:[\w-]{35}\b)"
    r"|(?<=[:=] Basic )(?=[a-zA-Z]*+[\d+/=])[A-Za-z\d+/]{12,}+=*"
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]*+:([^\s/@]++)@")
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----((?:\s++|[A-Za-z\d+/=]++)++)")
_STREET = regex.compile(
    rf"\b\d{{1,5}}[A-Za-z]? (?:(?:\p{{Lu}}[\p{{L}}'-]+ |\d{{1,3}}(?:st|nd|rd|th) |[NSEW]\.? ){{1,3}}"
    rf"(?i:{'|'.join(sorted(STREET_WORDS))})"
    # In small letters, "2 miles down the road" is no address, and nor is "a 3 hour drive".
    r"|(?:(?!(?:the|a|per|of|on|off|by|for|in|day|mile|km)s? )[\p{Ll}\d'-]{2,} ){1,2}"
    r"(?:street|st|road|rd|avenue|ave|lane|boulevard|blvd)(?! trip))\b"
)
_EXTENSION = re.compile(r"(?i)[ ,;]*(?:ext\w*\.?|x|#)[ =]*\d+$")
_AMOUNT = re.compile(r"\d+\.\d\d|\d{1,3}(?:\.\d{3})+")
_CARDS, _IBANS = known.CreditCardRecognizer(), known.IbanRecognizer()


class FormatRecogniser:
    def __init__(self, phone_regions: Sequence[str]) -> None:
        self._phones = known.PhoneRecognizer(supported_regions=phone_regions)
        self._recognisers: list[tuple[PersonalDataKind, EntityRecognizer]] = [
            ("ip", known.IpRecognizer()),
            ("code", known.UsSsnRecognizer()),
            ("code", known.UkNinoRecognizer()),
        ]

    def spans(self, line: str) -> Iterator[PersonalDataSpan]:
        """Yield the values in a plain line, the surest kinds first. They may overlap."""
        spaced = _UNSPACED.sub(" ", line)
        if "@" in line:
            yield from (
                PersonalDataSpan(*found.span(1), "password") for found in _URL_PASSWORD.finditer(spaced)
            )
            for text in (spaced, line):
                yield from (PersonalDataSpan(*found.span(), "email") for found in _EMAIL.finditer(text))
        yield from (PersonalDataSpan(*found.span(), "key") for found in _KEY.finditer(spaced))
        digits = sum(map(str.isdecimal, line))
        if digits >= PHONE_DIGITS:
            yield from _checksum_spans(_IBAN_START, line, "iban", _is_iban)
            yield from card_spans(line)
        for kind, recogniser in self._recognisers if digits > 3 or "::" in line else ():
            yield from _presidio_spans(recogniser, spaced, kind)
        for span in _presidio_spans(self._phones, spaced, "phone") if digits >= PHONE_DIGITS else ():
            number = _EXTENSION.sub("", line[span.start : span.end])
            if _is_phone(number, line[max(span.start - 40, 0) : span.start]):
                yield PersonalDataSpan(span.start, span.start + len(number), "phone")
        yield from (PersonalDataSpan(*found.span(), "street") for found in _STREET.finditer(spaced))


def card_spans(text: str) -> Iterator[PersonalDataSpan]:
    """Yield the payment card numbers in a text whose check digit is right."""
    return _checksum_spans(_CARD_START, text, "card", _is_card)


def private_key_spans(text: str) -> Iterator[PersonalDataSpan]:
    for key in _PRIVATE_KEY.finditer(text):
        yield from (
            PersonalDataSpan(*line.span(), "key")
            for line in re.compile(r"\S{16,}").finditer(text, *key.span(1))
        )


def _checksum_spans(
    starts: re.Pattern[str], text: str, kind: PersonalDataKind, is_valid: Callable[[list[str]], bool]
) -> Iterator[PersonalDataSpan]:
    """Yield the numbers whose check digits are right. Each ends early, since an expiry date may follow."""
    for run in starts.finditer(text):
        groups = list(re.finditer(r"[^\W_]+", run[1]))
        is_cut = bool(re.match(f"[{LATIN}]", text[run.end(1) : run.end(1) + 1]))
        for count in range(1, len(groups) + 1 - is_cut):
            if is_valid([group[0] for group in groups[:count]]):
                yield PersonalDataSpan(run.start(), run.start() + groups[count - 1].end(), kind)
                break


def _is_card(groups: list[str]) -> bool:
    number = "".join(groups)
    is_grouped = all(len(group) >= 4 for group in groups[:-1])
    return is_grouped and bool(_CARD.fullmatch(number)) and _CARDS.validate_result(number)


def _is_iban(groups: list[str]) -> bool:
    number = "".join(groups).upper()
    return len(number) >= 15 and bool(_IBANS.validate_result(number))


def _is_phone(number: str, before: str) -> bool:
    """Whether a match is a phone number, and not an order number, a date or an amount."""
    if sum(map(str.isdecimal, number)) < PHONE_DIGITS or DATE.match(number) or _AMOUNT.fullmatch(number):
        return False
    return number[0] in "+(" or not (
        labels_impersonal_number(before) or re.search("(?:[A-Z]-|[$€£])$", before)
    )


def _presidio_spans(
    recogniser: EntityRecognizer, line: str, kind: PersonalDataKind
) -> Iterator[PersonalDataSpan]:
    """Yield what a Presidio recogniser finds in a line, which it reads in overlapping chunks."""
    for start in range(0, len(line), _CHUNK):
        offset = max(start - _MARGIN, 0)
        chunk = line[offset : start + _CHUNK + _MARGIN]
        for hit in recogniser.analyze(chunk, recogniser.supported_entities, None):  # type: ignore[arg-type]
            if hit.score >= _MIN_SCORE and start <= offset + hit.start < start + _CHUNK:
                yield PersonalDataSpan(offset + hit.start, offset + hit.end, kind)
