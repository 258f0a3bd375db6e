"""The names under which personal data is kept, and what a value under each looks like."""

import re
from functools import lru_cache
from typing import NamedTuple

from toolchat.privacy.dates import DATE
from toolchat.privacy.kinds import PersonalDataKind
from toolchat.text.words import spaced

PLACEHOLDERS = frozenset(
    """unknown none null n/a guest anonymous customer user true false string password redacted
    yes required optional success pending failed""".split()
) | {"not set", "not given", "[redacted]"}


class PersonalField(NamedTuple):
    kind: PersonalDataKind
    names: str
    """A pattern for the end of its name. A space stands for any way to join two words."""
    value: str
    """A pattern that finds the value in all that the field holds."""
    in_prose: str = "(?!)"
    """A pattern for the value where nothing but its own form says where it ends."""


_ALL = r"(?s:\S(?:.{0,4000}\S)?)"
_NAME = r"^(?=.*[^\W\d_])[^\n@]{2,80}$"
_NAME_IN_PROSE = r"[^\W\d_][\w'-]+(?: (?![\w-]+ ?[:=])[^\W\d_a-z][\w'-]+){0,3}"
_PHONE = rf"(?!{DATE.pattern}|\d+\.\d\d(?![\d.]))[+(]{{0,2}}\d(?:(?!\.0$)[ ()./-]{{0,2}}\d)"
_POSTCODE = r"(?i:[a-z]{1,2}\d[a-z\d]? \d[a-z][a-z\d])"
_CODE = rf"{_POSTCODE}|\d{{3,4}}(?: \d{{2,4}}){{2,3}}|[A-Za-z]{{0,4}}-?\d[A-Za-z\d]*(?:-\d+)*"
_KEY = r"(?=\S{0,40}[A-Za-z])(?=\S{0,16}\d|\S{16})[\w+/~-][\w+/.=~-]{4,4000}[\w=]"
_MIXED = r"(?=\S{0,40}\d)(?=\S{0,40}[a-z])[!-~]{6,100}"
_PEOPLE = """customer contact recipient sender patient passenger guest employee applicant beneficiary
payee payer buyer traveller traveler driver student person cardholder holder""".split()

FIELDS = (
    PersonalField("email", "e mail(?: address)?", r"^\S+@\S+$"),
    PersonalField(
        "phone",
        "(?:(?:tele|cell )?phone|mobile|fax|whatsapp)(?: number| num| no)?|(?:contact|cell) (?:number|no)"
        "|tel|msisdn|telefon|teléfono|telefono|téléphone|电话|手机号?|電話番号|전화 번호",
        rf"(?<![\w./-]){_PHONE}{{3,16}}",
        rf"{_PHONE}{{6,14}}",
    ),
    PersonalField("phone", "cell|contact|caller", r"^\+?\d{10,15}(?=(?:\.0)?$)"),
    PersonalField(
        "name",
        f"(?:sur|first|last|middle|given|family|full|maiden|legal|account holder|{'|'.join(_PEOPLE)}) name"
        "|name (?:first|last|middle|given|family)|(?:user|member|author)[ _]name|card holder|姓名|氏名",
        _NAME,
        _NAME_IN_PROSE,
    ),
    # Under these, "Express" or "Next Day Delivery" names a service.
    PersonalField(
        "name",
        "(?:shipping|billing|ship to|bill to)(?: address| details)? name",
        r"(?i)^(?!.*\b(?:shipping|delivery|express|standard|ground|day|mail|plan)\b)"
        r"[^\W\d_][^\d\n]{0,40} [^\d\n]{1,40}$",
    ),
    PersonalField("ip", "ip(?: address)?", r"^[\da-fA-F]*[.:][\da-fA-F.:]*[.:][\da-fA-F]+$"),
    PersonalField(
        "street",
        r"street|address|(?:street|address|line) \d",
        r"(?s)^(?!0x|\w+://)(?=.*(?:\d|\w \w)).{2,200}$",
        r"\d{1,5}[A-Za-z]? (?:[A-Z\d][\w'-]*)(?: [A-Z][\w'-]*){0,4}",
    ),
    PersonalField("location", "lat|latitude|lon|lng|longitude", *[r"(?<![\d.])-?\d{1,3}\.\d{4,}"] * 2),
    PersonalField(
        "birthday",
        r"dob|d\.o\.b\.?|birth (?:day|date)|date of birth|born(?: on)?|geburtsdatum|date de naissance"
        "|fecha de nacimiento|data de nascimento|дата рождения|出生日期|生日|生年月日|생년월일",
        rf"{DATE.pattern}|^(?=\D*\d)[\w ./,-]{{1,30}}$",
        DATE.pattern,
    ),
    PersonalField(
        "birthday", "(?:birth|birth date|birthday|dob) (?:year|month|day)|year of birth", r"^\d{1,4}$"
    ),
    PersonalField(
        "password",
        r"pass (?:word|phrase|code)(?: confirm(?:ation)?| hash| \d)?|passwd|pwd?|(?:user|db) pass"
        "|(?:security|secret) answer|passwort|kennwort|mot de passe|contraseña|senha|пароль"
        "|密码|密碼|パスワード|비밀번호",
        rf"^(?!/\w+/|(?:is|must|too|can't) )(?=[\W_]*[^\W_]){_ALL}",
        r"""(?!/\w+/)(?:(?!&\w+=|[,;]\w+=|</)[!-~\xa1-\u04ff]){3,200}""",
    ),
    PersonalField("password", "(?<!boarding.)(?<!season.)pass", rf"^{_MIXED}$", _MIXED),
    PersonalField(
        "key",
        "(?:api|secret|access|private|licen[cs]e|subscription) key|secret"
        "|(?:access|auth|refresh|api|bearer|session|id|secret|reset|oauth) token|bearer|jwt",
        rf"^(?:(?:Bearer|Basic) )?(?P<value>{_KEY}|[A-Za-z]{{8,}})$",
        _KEY,
    ),
    PersonalField(
        "key",
        "(?<!page.)(?<!next.)(?<!sync.)token",
        rf"^(?=\S{{16}})(?!0x|tok_){_KEY}$",
        rf"(?=\S{{16}}){_KEY}",
    ),
    PersonalField(
        "code",
        r"pin(?: code| number)?|cv[cv]2?|(?:security|verification) code|otp|last (?:4|four)",
        r"^\d{3,12}$",
        r"\d{3,12}(?![.,-]?\w)",
    ),
    PersonalField(
        "code",
        "(?:passport|account|routing|card|tax|licen[cs]e|social security|national insurance) (?:number|no)"
        "|post(?:al)? code|zip(?: code)?|ssn|social security|iban|(?:tax|national) id|passport",
        r"^(?=.*\d).{2,40}$",
        rf"(?=[\w -]{{4}})(?!{DATE.pattern}|\d{{1,3}}\b(?![ -]\d))(?:{_CODE})(?![.,]?\w)",
    ),
)


def _with_any_separator(names: str) -> str:
    """Return the pattern with each space matching any way to join two words."""
    return re.sub(r" (?![^\[]*\])", "[ _.-]?", names)


_WORD_START = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?![A-Za-z]))"
_ANY_NAME = "|".join(f"({_with_any_separator(field.names)})" for field in FIELDS)
FIELD_NAME = re.compile(rf"{_WORD_START}(?i:(?:{_ANY_NAME})(?:e?s)?)(?![A-Za-z_])")
"""The number of the group that matches is the field's in `FIELDS`."""
_WHOLE_NAME = re.compile(rf"{FIELD_NAME.pattern}$")
_VAGUE_NAMES = frozenset("value values val answer number raw formatted e164 date text data s n".split())
_QUALIFIER = re.compile(r" (?:new|old|current|home|work|primary|secondary|iso|raw|plain|str|value|\d)$")
_IMPERSONAL = re.compile(
    r"(?i)(?<![a-z])(?:order|invoice|tracking|ticket|booking|transaction|sku|amount|total|price|balance"
    r"|quantity|timestamp|epoch|^created|(?:created|updated|modified|expires)[ _]?at)"
    r"(?:[ _]?(?:id|number|no\.?))?(?: is|:)? ?#?$"
)


@lru_cache(maxsize=2**12)
def field_at(name: str, parent: str = "", label: str = "") -> PersonalField | None:
    """Return the personal field that a value is in, by its name, its parent's, or a label beside it."""
    own, above = spaced(name[:80].partition("(")[0]), spaced(parent[:80])
    names = [own, _QUALIFIER.sub("", own), f"{above} {own}", f"{above.removesuffix('s')} {own}"]
    names += [spaced(label[-80:]), above] if own in _VAGUE_NAMES else []
    found = next(filter(None, map(_WHOLE_NAME.search, names)), None)
    return field_of(found) if found else None


def field_of(name: re.Match[str]) -> PersonalField:
    return FIELDS[(name.lastindex or 1) - 1]


def labels_impersonal_number(before: str) -> bool:
    """Return whether the words before a number say that it is an order's, an amount or the like."""
    return bool(_IMPERSONAL.search(before[-40:]))
