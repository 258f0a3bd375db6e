"""Typed Python functions as tool definitions. They are inspected, never called."""

import inspect
import typing
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import docstring_parser
from pydantic import BaseModel, Field, PydanticUserError, TypeAdapter, create_model
from pydantic.json_schema import GenerateJsonSchema

from toolchat.errors import InputError
from toolchat.formats.tools import EXTRAS
from toolchat.records import Json


class _WithoutTitles(GenerateJsonSchema):
    """A field's title would only repeat its name."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def define_function(function: Callable[..., Any]) -> Json:
    """Return a typed function's tool definition, in OpenAI's shape, described by its docstring."""
    name = getattr(function, "__name__", repr(function))
    try:
        hints = typing.get_type_hints(function, include_extras=True)
        parameters = _parameters_schema(function, hints)
    except (NameError, TypeError, ValueError, PydanticUserError) as error:
        cause = f"its types have no JSON Schema: {str(error).splitlines()[0]:.200}"
        raise InputError(
            name, cause, "Use JSON types, dataclasses, TypedDicts or pydantic models."
        ) from error
    docstring = docstring_parser.parse(inspect.getdoc(function) or "")
    for documented in docstring.params:
        if documented.description and documented.arg_name in parameters["properties"]:
            parameters["properties"][documented.arg_name].setdefault("description", documented.description)
    extras: Json = {"parent": function.__module__}
    with suppress(KeyError, PydanticUserError):
        extras["output"] = TypeAdapter(hints["return"]).json_schema(schema_generator=_WithoutTitles)
    definition = {
        "name": name,
        "description": (docstring.description or "").strip(),
        "parameters": parameters,
    }
    return {"function": definition, EXTRAS: extras}


def _parameters_schema(function: Callable[..., Any], hints: Json) -> Json:
    # Aliases let a parameter be called `json`, `schema` or `_id`, which a pydantic field cannot.
    fields: Json = {}
    for at, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            annotation: Any = typing.Annotated[hints.get(name, Any), Field(alias=name)]
            fields[f"field_{at}"] = (
                annotation,
                ... if parameter.default is parameter.empty else parameter.default,
            )
    model: type[BaseModel] = create_model("Arguments", **fields)
    schema = model.model_json_schema(schema_generator=_WithoutTitles)
    return {key: value for key, value in schema.items() if key != "title"}
