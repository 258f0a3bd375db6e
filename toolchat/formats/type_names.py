"""Types as tool catalogues spell them, such as `List[int]`, `str, optional` or `STRING`, in JSON Schema."""

import re

from toolchat.records import Json

JSON_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")

_SPELLINGS: tuple[tuple[str, Json], ...] = (
    ("string str text char enum time geopoint binary file bytes", {"type": "string"}),
    ("integer int long short byte bigint", {"type": "integer"}),
    ("number float double decimal", {"type": "number"}),
    ("boolean bool", {"type": "boolean"}),
    ("array list tuple set sequence iterable arraylist queue stack", {"type": "array"}),
    ("object dict map mapping hashmap hashtable json", {"type": "object"}),
    ("null none nonetype", {"type": "null"}),
    ("date", {"type": "string", "format": "date"}),
    ("datetime", {"type": "string", "format": "date-time"}),
    ("any type_unspecified", {}),
)
_SCHEMA_OF = {word: schema for words, schema in _SPELLINGS for word in words.split()}
_GENERIC = re.compile(r"(?:typing\.)?(\w+) ?(?:[\[(<](.*)[\])>])?", re.DOTALL)
_MAX_LENGTH = 200


def schema_of_type(name: str) -> Json | None:
    """Return the JSON Schema for a type's name such as `List[int]`, or None if it is not understood."""
    spelled = _split_outside_brackets(name.strip().lower(), ",")[0] if len(name) <= _MAX_LENGTH else ""
    if len(alternatives := _split_outside_brackets(spelled.replace(" or ", "|"), "|")) > 1:
        return _union_schema(alternatives)
    if spelled.endswith("[]"):
        return _array_schema([spelled.removesuffix("[]")])
    generic = _GENERIC.fullmatch(spelled)
    if not generic:
        return None
    word, arguments = generic[1], _split_outside_brackets(generic[2], ",") if generic[2] else []
    if word in ("optional", "union"):
        return _union_schema([*arguments, *(["none"] if word == "optional" else [])])
    schema = _SCHEMA_OF.get(word)
    return _array_schema(arguments) if schema == {"type": "array"} else schema


def _array_schema(arguments: list[str]) -> Json:
    items = _union_schema([argument for argument in arguments if argument != "..."])
    return {"type": "array", "items": items} if items else {"type": "array"}


def _union_schema(names: list[str]) -> Json | None:
    schemas = [schema_of_type(name) for name in dict.fromkeys(names)]
    branches = [schema for schema in schemas if schema]
    if not branches or len(branches) < len(schemas):
        return None if None in schemas else {}
    if len(branches) == 1:
        return branches[0]
    if all(branch.keys() == {"type"} and isinstance(branch["type"], str) for branch in branches):
        return {"type": list(dict.fromkeys(branch["type"] for branch in branches))}
    return {"anyOf": branches}


def _split_outside_brackets(spelled: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for character in spelled:
        depth += (character in "[(<") - (character in "])>")
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]
