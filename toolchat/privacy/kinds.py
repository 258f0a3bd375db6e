"""The kinds of personal data, and the names of the fields that hold them."""

import re
from typing import Literal

from toolchat.words import spaced

Kind = Literal["name", "email", "phone", "card", "iban", "ip", "street", "birthday", "code", "own"]
"""`own` is whatever `privacy.patterns` match."""

_FIELDS: dict[Kind, str] = {
    "email": r"e ?mail(?: address)?",
    "phone": r"(?:phone|telephone|mobile|fax)(?: number| no)?|tel",
    "name": r"(?:sur|first|last|middle|given|family|full|customer|contact|recipient|\w*holder|legal) ?name"
    r"|name (?:first|last|middle|given|family)",
    "ip": r"ip(?: address)?",
    "street": r"street|address|(?:street|address|line) ?\d",
    "birthday": r"dob|birth ?(?:day|date)|date of birth",
    "code": r"post(?:al)? ?code|zip(?: ?code)?|ssn|last ?4|password|cv[cv]|(?:tax|national) id"
    r"|passport|(?:passport|account|routing|card|tax|licen[cs]e) (?:number|no)",
}
_FIELD_KINDS = {kind: re.compile(rf"(?:^| )(?:{names})e?s?$") for kind, names in _FIELDS.items()}


def kind_of_field(name: str) -> Kind | None:
    return next((kind for kind, names in _FIELD_KINDS.items() if names.search(spaced(name))), None)
