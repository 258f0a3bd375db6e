"""Fill the manual's reference tables from the code that they describe.

python docs/generate.py

A table stands between a comment that names it, such as `<!-- keys: plan writer -->`, and `<!-- end -->`.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import yaml
from docstring_parser import parse_from_object
from pydantic.fields import FieldInfo

import toolhone
from loops.run.config import Config
from toolchat.models.chat import ModelSettings
from toolchat.settings import Settings

DOCS = Path(__file__).parent
TABLE = re.compile(r"(<!-- (\w+): ([^>]*) -->\n).*?(<!-- end -->)", re.DOTALL)
TOP, ANY_ROLE = "top", "ROLE"


def section_of(field: FieldInfo) -> type[Settings] | None:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((kind for kind in kinds if inspect.isclass(kind) and issubclass(kind, Settings)), None)


def section_at(path: str) -> type[Settings]:
    if path in (TOP, ANY_ROLE):
        return Config if path == TOP else ModelSettings
    parent, _, name = path.rpartition(".")
    section = section_of(section_at(parent or TOP).model_fields[name])
    assert section, f"{path} has no keys"
    return section


def meanings_of(section: type[Settings]) -> dict[str, str]:
    """A language model's common keys are told once, and again only where a role declares its own."""
    owners = [each for each in reversed(section.__mro__) if issubclass(each, Settings)]
    owners = [each for each in owners if each is not ModelSettings or each is section]
    meanings = {
        each.arg_name: " ".join((each.description or "").split())
        for owner in owners
        for each in parse_from_object(owner).params
    }
    return {name: text for name in section.model_fields if (text := meanings.get(name))}


def default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if isinstance(field.default, Settings):
        has_rows = meanings_of(type(field.default))
        return as_yaml({} if has_rows else field.default.model_dump())
    shown = as_yaml(field.default)
    if get_origin(field.annotation) is Literal:
        others = (as_yaml(each) for each in get_args(field.annotation) if each != field.default)
        return f"{shown} (or {', '.join(others)})"
    return shown


def as_yaml(value: Any) -> str:
    return f"`{yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=1000).strip()[1:-1]}`"


def key_rows(path: str) -> Iterator[tuple[str, ...]]:
    section = section_at(path)
    for name, meaning in meanings_of(section).items():
        key = name if path in (TOP, ANY_ROLE) else f"{path}.{name}"
        yield f"`{key}`", default_of(section.model_fields[name]), meaning


def function_rows(name: str) -> Iterator[tuple[str, ...]]:
    function = getattr(toolhone, name)
    bare = [
        each.replace(annotation=inspect.Parameter.empty)
        for each in inspect.signature(function).parameters.values()
    ]
    yield f"`{name}{inspect.Signature(bare)}`", " ".join(function.__doc__.split())


KINDS: dict[str, tuple[tuple[str, ...], Callable[[str], Iterable[tuple[str, ...]]]]] = {
    "keys": (("key", "default", "meaning"), key_rows),
    "functions": (("function", "notes"), function_rows),
}


def filled(page: str) -> str:
    def table(match: re.Match[str]) -> str:
        opening, kind, names, closing = match.groups()
        header, rows_of = KINDS[kind]
        rows = [header, ["---"] * len(header), *(row for name in names.split() for row in rows_of(name))]
        lines = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        return f"{opening}\n{lines}\n{closing}"

    return TABLE.sub(table, page)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
