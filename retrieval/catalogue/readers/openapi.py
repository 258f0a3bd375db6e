"""Swagger 2.0 and OpenAPI 3: each operation becomes a tool, with its parameters and body as arguments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from retrieval.catalogue.readers.references import DanglingReference, References
from retrieval.catalogue.readers.schemas import inline_input_schema, inline_output_schema
from toolchat.errors import Unreadable
from toolchat.formats.fields import decode_if_json, first_of, mapping, object_at, sequence
from toolchat.records import Json, Note, Tool
from toolchat.risk import infer_risk
from toolchat.schemas import is_valid
from toolchat.secrets.redaction import without_url_keys

_METHODS = ("get", "put", "post", "delete", "patch", "head", "options", "trace", "query")
_RESERVED_HEADERS = {"accept", "content-type", "authorization"}
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_MAX_EXAMPLES = 5


@dataclass(frozen=True)
class _Argument:
    location: str
    name: str
    """Empty for a body that is sent whole."""
    schema: Json
    required: bool


@dataclass(frozen=True)
class Licence:
    """As a spec states its own."""

    terms: str


@dataclass(frozen=True)
class Credential:
    """A header, query field or cookie that a spec's security schemes name."""

    name: str


def read_openapi(spec: Json, references: References) -> Iterator[Tool | Note | Licence | Credential]:
    """Yield a tool for each operation, with the spec's licence and credential names, and any notes."""
    info = object_at(spec, "info")
    title = str(info.get("title") or "").strip()
    match info:
        case {"license": {"name": str(name)} | str(name)}:
            yield Licence(name)
        case {"termsOfService": str(address)}:
            yield Licence(f"the terms at {without_url_keys(address)}")
    yield from _credentials(spec, references)
    for path, node in object_at(spec, "paths").items():
        if path.startswith("x-"):
            continue
        try:
            item = references.follow(node, "the path")
        except Unreadable as error:
            yield Note(kind="skipped", place=path, cause=str(error))
            continue
        operations = {key: item[key] for key in item if key.lower() in _METHODS}
        for method, given in (operations | object_at(item, "additionalOperations")).items():
            route = f"{method.upper()} {path}"
            try:
                operation = _Operation(references, path, item, references.follow(given, "the operation"))
                yield operation.as_tool(method.lower(), title)
            except Unreadable as error:
                yield Note(kind="skipped", place=route, cause=str(error))
            else:
                for cause in dict.fromkeys(operation.causes):
                    yield Note(kind="simplified", place=route, cause=cause)
    for name in object_at(spec, "webhooks") | object_at(spec, "x-webhooks"):
        yield Note(kind="skipped", place=name, cause="a webhook is a call from the API, not to it")


def _credentials(spec: Json, references: References) -> Iterator[Credential]:
    """Yield the names of the headers, query fields and cookies in the spec's security schemes."""
    schemes = object_at(spec, "securityDefinitions") | object_at(
        object_at(spec, "components"), "securitySchemes"
    )
    for node in schemes.values():
        with suppress(Unreadable):
            if name := references.follow(node, "a security scheme").get("name"):
                yield Credential(str(name))


@dataclass
class _Operation:
    references: References
    path: str
    item: Json
    node: Json
    causes: list[str] = field(default_factory=list)
    """What had to be simplified."""
    body_examples: list[Any] = field(default_factory=list)

    def as_tool(self, method: str, title: str) -> Tool:
        arguments: dict[str, _Argument] = {}
        for argument in (*self._parameters(), *self._request_body_arguments()):
            key = argument.name or "body"
            while key in arguments:
                key = f"{argument.location}_{key}"
            arguments[key] = argument
        if self.node.get("callbacks"):
            self.causes.append("callbacks were left out")
        parameters = {
            "type": "object",
            "properties": {key: argument.schema for key, argument in arguments.items()},
            "required": [key for key, argument in arguments.items() if argument.required],
        }
        name = str(self.node.get("operationId") or re.sub(r"\W+", "_", f"{method} {self.path}").strip("_"))
        tags = sequence(self.node.get("tags") or [], "tags")
        group = str(tags[0]) if tags else _first_noun(self.path)
        return Tool(
            name=name,
            description=self._description(),
            parameters=parameters,
            risk=infer_risk(name, method),
            parent="/".join(part.replace("/", " ") for part in (title, group) if part) or None,
            output=self._output_schema(),
            error=self._error_schema(),
            examples=self._example_calls(arguments, parameters),
            route=f"{method.upper()} {self.path}",
            wire={key: f"{argument.location}:{argument.name}" for key, argument in arguments.items()},
        )

    def _description(self) -> str:
        summary, details = (
            str(self.node.get(key) or "")
            .strip()
            .removeprefix("<p>")
            .removesuffix("</p>")
            .replace("</p>\n\n<p>", "\n\n")
            for key in ("summary", "description")
        )
        is_repeated = not details or details.startswith(summary.rstrip("."))
        words = (details or summary) if is_repeated else f"{summary.rstrip('.')}. {details}"
        return f"Deprecated. {words}".strip() if self.node.get("deprecated") is True else words

    def _parameters(self) -> Iterator[_Argument]:
        # A placeholder is required even if undeclared. An operation's parameter replaces its path's.
        declared: dict[tuple[str, str], Json] = {}
        for owner in (self.item, self.node):
            for node in sequence(owner.get("parameters") or [], "parameters"):
                parameter = self._follow(node, "a parameter")
                if parameter and parameter.get("in") == "querystring":
                    parameter = {"name": "query"} | parameter
                if parameter and not parameter.get("name"):
                    raise Unreadable("a parameter has no name")
                if parameter:
                    location = str(parameter.get("in", "query")).lower().replace("formdata", "formData")
                    declared[location, str(parameter["name"])] = parameter
        for name in _PLACEHOLDER.findall(self.path):
            declared.setdefault(("path", name), {"type": "string"})

        for (location, name), parameter in sorted(declared.items(), key=lambda entry: entry[0][0] == "body"):
            is_required = location == "path" or decode_if_json(parameter.get("required")) is True
            if location == "body":
                yield from self._body_arguments(
                    parameter, self._inline_schema(parameter.get("schema", {})), is_required
                )
            elif location == "querystring":
                yield from _query_arguments(name, self._parameter_schema(parameter), is_required)
            elif not (location == "header" and name.lower() in _RESERVED_HEADERS):
                yield _Argument(location, name, self._parameter_schema(parameter), is_required)

    def _parameter_schema(self, parameter: Json) -> Json:
        schema = first_of(parameter, "schema") or self._media(parameter).get("schema")
        beside: Json = {key: parameter[key] for key in ("description", "deprecated") if key in parameter}
        if examples := self._examples(parameter):
            beside["examples"] = examples
        # Swagger 2.0 writes the schema's keywords on the parameter itself.
        own = {key: value for key, value in parameter.items() if key not in ("required", "examples")}
        return self._inline_schema(mapping(schema or own, "a parameter's schema") | beside)

    def _request_body_arguments(self) -> Iterator[_Argument]:
        if not self.node.get("requestBody"):
            return
        body = self._follow(self.node["requestBody"], "the request body")
        media = self._media(body or {})
        self.body_examples = self._examples(media)
        is_required = decode_if_json((body or {}).get("required")) is True
        if body is None or media.get("schema") is not None or is_required:
            yield from self._body_arguments(
                body or {}, self._inline_schema(media.get("schema", {})), is_required
            )

    def _body_arguments(self, body: Json, schema: Json, is_required: bool) -> Iterator[_Argument]:
        """Yield an argument for each field of an object body, or one for the whole of any other body."""
        properties = schema.get("properties", {})
        is_closed = schema.get("additionalProperties") is False and "properties" in schema
        if (properties or is_closed) and not schema.keys() & {"anyOf", "allOf"}:
            self.body_examples += schema.get("examples", [])
            if isinstance(schema.get("additionalProperties"), dict) or schema.get("additionalProperties"):
                self.causes.append("the body's undeclared fields are not offered")
            required = schema.get("required", [])
            for name in {**properties, **dict.fromkeys(required)}:
                if name not in properties:
                    self.causes.append("a required field of the body is not described, so it takes any value")
                yield _Argument("body", name, properties.get(name, {}), name in required)
        else:
            described = (
                {"description": body["description"]} if isinstance(body.get("description"), str) else {}
            )
            yield _Argument("body", "", described | schema, is_required)

    def _example_calls(self, arguments: dict[str, _Argument], parameters: Json) -> tuple[Json, ...]:
        """Return the body's examples, each with an example of every other required argument."""
        others = {
            key: argument.schema["examples"][0]
            for key, argument in arguments.items()
            if argument.required and argument.location != "body" and argument.schema.get("examples")
        }
        keys = {argument.name: key for key, argument in arguments.items() if argument.location == "body"}
        calls = []
        for example in self.body_examples[:_MAX_EXAMPLES]:
            fields = example if isinstance(example, dict) and "" not in keys else {"": example}
            calls.append(others | {keys[name]: value for name, value in fields.items() if name in keys})
        partial: Json = parameters | {"required": []}
        return tuple(call for call in calls if call and is_valid(call, partial))

    def _output_schema(self) -> Json | None:
        responses = object_at(self.node, "responses")
        successes = sorted(code for code in responses if code.startswith("2"))
        return self._response_schema(successes or [*responses.keys() & {"default"}])

    def _error_schema(self) -> Json | None:
        """Return the shape of an error, without its prose and its optional objects, which can be huge."""
        codes = sorted(object_at(self.node, "responses"), key=lambda code: (code != "404", code))
        has_success = any(code.startswith("2") for code in codes)
        errors = [
            code for code in codes if code.startswith(("4", "5")) or (code == "default" and has_success)
        ]
        return _outline_of(schema) if (schema := self._response_schema(errors)) else None

    def _response_schema(self, codes: list[str]) -> Json | None:
        responses = object_at(self.node, "responses")
        for code in codes:
            with suppress(Unreadable):
                response = self.references.follow(responses[code], "a response")
                media = self._media(response)
                streamed = {"type": "array", "items": media["itemSchema"]} if "itemSchema" in media else None
                if schema := response.get("schema") or media.get("schema") or streamed:
                    return inline_output_schema(schema, self.references)
        return None

    def _inline_schema(self, schema: Any) -> Json:
        return inline_input_schema(schema, self.references, self.causes.append, is_openapi=True)

    def _follow(self, node: Any, what: str) -> Json | None:
        """Return the object that a node is or refers to, or None, with a note, if its `$ref` is broken."""
        try:
            return self.references.follow(node, what)
        except DanglingReference as error:
            self.causes.append(f"{what} is unknown: {error}")
            return None

    def _media(self, owner: Json) -> Json:
        """Return the preferred entry of a `content` map: JSON, else a form, else the first."""
        content = mapping(owner.get("content") or {}, "content")
        by_preference = sorted(content, key=lambda kind: ("json" not in kind, "form" not in kind))
        return (self._follow(content[by_preference[0]] or {}, by_preference[0]) or {}) if content else {}

    def _examples(self, owner: Json) -> list[Any]:
        named = []
        for node in list(object_at(owner, "examples").values())[:_MAX_EXAMPLES]:
            with suppress(Unreadable):
                named.append(self.references.follow(node, "an example"))
        plain = [owner["example"]] if "example" in owner else []
        return [
            *plain,
            *(example[key] for example in named for key in ("value", "dataValue") if key in example),
        ]


def _query_arguments(name: str, schema: Json, is_required: bool) -> Iterator[_Argument]:
    """Yield the fields of a query string that is described as a whole, or one argument for all of it."""
    for key, child in schema.get("properties", {}).items():
        yield _Argument("query", key, child, key in schema.get("required", []))
    if not schema.get("properties"):
        yield _Argument("querystring", name, schema, is_required)


def _outline_of(schema: Json, depth: int = 0) -> Json:
    kept = ("type", "enum", "const", "required", "additionalProperties")
    outline: Json = {key: schema[key] for key in kept if key in schema}
    if isinstance(schema.get("items"), dict):
        outline["items"] = _outline_of(schema["items"], depth)
    if properties := schema.get("properties"):
        outline["properties"] = {
            name: _outline_of(child, depth + 1)
            for name, child in properties.items()
            if isinstance(child, dict)
            and (
                not depth or name in schema.get("required", []) or child.get("type") in ("string", "integer")
            )
        }
    return outline


def _first_noun(path: str) -> str:
    """Return the first resource name in a path: `refunds` in /v1/refunds/{id}."""
    steps = (step for step in re.split(r"[/.]", path) if re.fullmatch(r"(?!api$|v\d)[A-Za-z][\w-]*", step))
    return next(steps, "")
