"""Values that a label marks as personal: a JSON key, an XML tag, a table's header, or the words before."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, TypeGuard

from faker.providers.lorem.en_US import Provider as English

from toolchat.privacy.dates import DATE
from toolchat.privacy.documents import LABEL_KEYS
from toolchat.privacy.fields import FIELD_NAME, PLACEHOLDERS, PersonalField, field_at, field_of
from toolchat.privacy.kinds import PersonalDataSpan

_OWNER = r"(?: (?:for|of|on|to)(?: [^\s:=]{1,40}){1,4}?(?=:| is | was ))?"
_SIGN = r"""["'*`)\]]{0,3} {0,3}(?:=>|[:=])[*]{0,2}"""
_VERBS = "is|was|are|to|as|be|should|will|now|still|just|it's|its|on|the|ist|lautet|est|es|é|это"
_VERB = rf",? (?:{_VERBS})\b|'s| ?[是为為は는은]"
_LINK = re.compile(
    rf"(?i){_OWNER}(?:(?P<sign>{_SIGN})|(?P<verb>(?:{_VERB}){{1,4}}):?|[,#]| [-|#]|)"
    r"""(?(sign)(?P<new_line> ?\r?\n)?)[ \t]{0,20}(?:(?P<quote>["'`“\u2018「])(?P<quoted>[^\n]{1,200}?)"""
    r"(?:(?P=quote)|[”」]|$)(?![A-Za-z0-9]))?"
)
_TAG = re.compile(r"<(/?)(?:\w+:)?([^\W\d][\w.-]*+)([^<>]*+)>(?:\s*+<!\[CDATA\[)?((?:(?!\]\]>)[^<])*+)")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)=["']([^"']*+)["']""")
_CELL_TAGS = ("td", "dd", "string", "value")
_COLUMN_NAME = re.compile(r"[\w#./()-]{0,30}(?: [\w#./-]{1,30}){0,2}(?: [A-Z]\w*)?(?: ?\([^()]*\))?")
_STATES = frozenset(
    """incorrect invalid valid okay gone missing mandatory optional hidden forgotten stolen broken
    sent set reset null empty casesensitive""".split()
).union(English.parts_of_speech["adjective"], English.parts_of_speech["adverb"])
_CLAUSE_END = re.compile(r"(?m)[.,;!?)]|[ \t]*$| (?:and|but|so|please|thanks|if)\b| \w+[:=]|[^\x00-\u04ff]")
_EQUATES = re.compile(r"(?i)(?:\b(?:is|was|be|now|still|just|ist|lautet|est|es|é|это)|'s|[是为為は는은]):?$")
_SETS = re.compile(r"(?i)\b(?:change|set|reset|update)d? (?:\w+ ){0,2}$")
_NAMED_AFTER = re.compile(r"(?i)(?<!\S)(\S{4,200}) (?:is|was|as) (?:my|the|our) (?:\w+ )?(?=pass|pin\b)")

_Link = Literal["adjacent", "leads_to", "equates", "sign"]
"""What joins a label to the next word, from the least to the most sure that this is its value."""


def labelled_spans(text: str, own_field: PersonalField | None) -> list[PersonalDataSpan]:
    """Return the labelled values in a plain text, which may itself be the value of a field."""
    whole = _spans_in_field(own_field, text, 0, len(text))
    return [*whole, *_spans_in_markup(text), *_spans_in_tables(text), *_spans_in_prose(text)]


def answer_span(question: str, answer: str) -> PersonalDataSpan | None:
    """Return the value, if a question asks for a field and the answer holds nothing else."""
    for name in FIELD_NAME.finditer(question) if len(answer) < 100 else ():
        field = field_of(name)
        start, end = len(answer) - len(answer.lstrip()), len(answer.rstrip(". \n"))
        for span in _unquoted_value(field, answer, start, "adjacent"):
            if span.end >= end:
                return span
    return None


def _spans_in_field(
    field: PersonalField | None, text: str, start: int, end: int
) -> Iterator[PersonalDataSpan]:
    """Yield the personal values in a span that holds a field. A placeholder such as "unknown" is none."""
    held = text[start:end]
    start, held = start + len(held) - len(held.lstrip()), held.strip()
    if field and held.lower() not in PLACEHOLDERS:
        for found in re.finditer(field.value, held):
            first, last = found.span(found.lastgroup or 0)
            yield PersonalDataSpan(start + first, start + last, field.kind)


def _spans_in_markup(text: str) -> Iterator[PersonalDataSpan]:
    """Yield the values that an XML or HTML tag, or its attributes, label as personal."""
    open_tags, previous_text = [""], ""
    for tag in _TAG.finditer(text):
        is_closing, name, attributes, content = tag.groups()
        if is_closing:
            open_tags = open_tags if len(open_tags) > 1 else ["", ""]
            open_tags.pop()
            continue
        given = {found[1].lower(): found for found in _ATTRIBUTE.finditer(attributes)}
        labels = [found[2] for key, found in given.items() if key in LABEL_KEYS]
        labels += [previous_text] if name.lower() in _CELL_TAGS else []
        field = field_at(name, open_tags[-1]) or next(filter(None, map(field_at, labels)), None)
        if not (name.lower() in _CELL_TAGS and field_at(content.strip())):  # One label may follow another.
            yield from _spans_in_field(field, text, *tag.span(4))
        if value := given.get("value"):
            yield from _spans_in_field(
                field, text, tag.start(3) + value.start(2), tag.start(3) + value.end(2)
            )
        open_tags += [] if attributes.endswith("/") else [name]
        previous_text = content.strip()


def _spans_in_tables(text: str) -> Iterator[PersonalDataSpan]:
    """Yield the cells of a CSV-like table whose column's name is a personal field.

    A header is a line of short names, and its table ends with the first line of another width."""
    delimiter, columns = "", list[PersonalField | None]()
    for line in re.finditer(r"[^\r\n]+", text) if "\n" in text else ():
        cells = list(_cell_pattern(delimiter).finditer(line[0])) if columns else []
        if not columns or len(cells) != len(columns):
            delimiter, columns = _parse_header(line[0])
            continue
        for field, cell in zip(columns, cells, strict=True):
            start, end = cell.span(cell.lastindex or 0)
            yield from _spans_in_field(field, text, line.start() + start, line.start() + end)


def _parse_header(line: str) -> tuple[str, list[PersonalField | None]]:
    """Return a header line's delimiter and each column's field, or no columns if none is personal."""
    delimiter = max(",;\t|", key=line.count)
    names = [cell[cell.lastindex or 0].strip() for cell in _cell_pattern(delimiter).finditer(line)]
    columns = list(map(field_at, names)) if all(map(_COLUMN_NAME.fullmatch, names)) else []
    if len(columns) == 1:  # A lone word may be a heading, so only a value's own form can confirm it.
        columns = [
            field._replace(value=f"^(?:{field.in_prose})$")
            for field in columns
            if _has_recognisable_format(field)
        ]
    return delimiter, columns if any(columns) else []


def _has_recognisable_format(field: PersonalField | None) -> TypeGuard[PersonalField]:
    return field is not None and field.kind not in ("name", "password")


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    return re.compile(rf'(?:^|(?<=[{delimiter}]))(?: *+"((?:[^"]|"")*+)"|([^{delimiter}]*+))')


def _spans_in_prose(text: str) -> Iterator[PersonalDataSpan]:
    """Yield the values that a label in a sentence marks, as in "my password is hunter2"."""
    position = 0
    while name := FIELD_NAME.search(text, position):
        field, link = field_of(name), _LINK.match(text, name.end())
        assert link, "every part of a link is optional"
        if link["quoted"]:
            is_apart = link["sign"] or link["verb"] or text[name.end()] == " "
            spans = [*_spans_in_field(field, text, *link.span("quoted"))] if is_apart else []
        else:
            is_apart = link[0] or not name[0].isascii()
            spans = [*_unquoted_value(field, text, link.end(), _link_of(link, name))] if is_apart else []
        yield from spans
        position = spans[-1].end if spans else name.end()
    for said in _NAMED_AFTER.finditer(text):
        if label := FIELD_NAME.match(text, said.end()):
            yield from _unquoted_value(field_of(label), text, said.start(), "adjacent")


def _link_of(link: re.Match[str], name: re.Match[str]) -> _Link:
    """Classify the words between a label and its candidate value, by how surely they mark it."""
    if not link["verb"]:
        return "sign" if link["sign"] and not link["new_line"] else "adjacent"
    is_set = link["verb"] == " to" and _SETS.search(name.string, max(name.start() - 40, 0), name.start())
    return "equates" if is_set or _EQUATES.search(link["verb"]) else "leads_to"


def _unquoted_value(field: PersonalField, text: str, start: int, link: _Link) -> Iterator[PersonalDataSpan]:
    """Yield the value that starts here. A name or a password can be any word, so it needs a surer link."""
    if not (found := re.compile(field.in_prose).match(text, start)):
        return
    value = found[0].rstrip(".,;:?)") if field.kind == "password" else found[0]
    span = PersonalDataSpan(start, start + len(value), field.kind)
    word = value.rstrip("!").replace("-", "").replace("'", "")
    is_word = word.isalpha() and (word[1:].islower() or word.isupper())
    if _has_recognisable_format(field):
        is_value = True
    elif value.lower() in PLACEHOLDERS or DATE.fullmatch(value) or not re.search(r"[^\W_]", value):
        is_value = False
    elif field.kind == "password" and not is_word:
        is_value = len(value) > 3 and (link != "adjacent" or _mixes_letters_and_digits(value))
    else:
        is_name = field.kind == "name" and (link == "sign" or not value.islower())
        is_last = is_name or bool(_CLAUSE_END.match(text, span.end))
        is_value = link in ("equates", "sign") and is_last and not _describes_a_state(word)
    if is_value:
        yield span


def _mixes_letters_and_digits(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search("[a-z]", value))


def _describes_a_state(word: str) -> bool:
    """Return whether a word tells of the field, as in "the password is wrong", and is not its value."""
    return word.lower() in _STATES or (word.islower() and word.endswith(("ed", "ing")))
