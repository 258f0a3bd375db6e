"""Tool definitions in every dialect but OpenAPI: OpenAI, Anthropic, Gemini, Bedrock, Vercel, MCP, BFCL,
xLAM, Seal-Tools and ToolBench. Names are kept as they are."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from toolchat.errors import Unreadable
from toolchat.formats.fields import decode_if_json, first_of, mapping, object_at, sequence
from toolchat.formats.keywords import Report, repair_schema
from toolchat.formats.openai import tool_row
from toolchat.formats.type_names import schema_of_type
from toolchat.records import Json, Risk, Tool
from toolchat.risk import infer_risk

EXTRAS = "toolhone"
"""The key beside `function` that carries what OpenAI's shape has no room for."""

_LIST_KEYS = ("tools", "functions", "function", "functionDeclarations", "function_declarations")
_LIST_KEYS_OF_DATASETS = ("api_list", "api")
_INPUT_KEYS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")
_OUTPUT_KEYS = ("outputSchema", "output_schema", "responseJsonSchema", "response_json_schema")
_OUTPUT_KEYS_OF_DATASETS = ("response", "responses", "return", "returns")
_FLAT_SYNONYMS = {"choices": "enum", "example_values": "examples"}
_MAX_TEMPLATE_DEPTH = 6


def catalogue_row(tool: Tool) -> Json:
    """Return the tool in OpenAI's shape, with its other fields beside it for `read_tool`."""
    row = tool_row(tool)
    extras = tool.model_dump(mode="json", exclude=set(row["function"]), exclude_defaults=True)
    return row | {EXTRAS: {"risk": tool.risk} | extras}


def tool_entries(holder: Any, depth: int = 0) -> Iterator[Any]:
    """Yield the definitions in a list of tools, or in whatever wraps one."""
    holder = decode_if_json(holder)
    if isinstance(holder, list):
        yield from (entry for child in holder for entry in tool_entries(child, depth + 1))
    elif isinstance(holder, dict) and (listed := listed_tools(holder)) is not None:
        # A ToolBench file names its tool once, above all of its APIs.
        shared = {key: holder[key] for key in ("tool_name", "category_name") if key in holder}
        for entry in tool_entries(listed, depth + 1):
            yield shared | entry if shared and isinstance(entry, dict) else entry
    elif _is_by_name(holder):
        yield from ({"name": name} | definition for name, definition in holder.items())
    elif isinstance(holder, dict) and holder.keys() == {"cachePoint"}:  # Bedrock lists these among its tools.
        return
    elif depth or holder not in (None, ""):
        yield holder


def _is_by_name(holder: Any) -> bool:
    """Whether these are tools as Vercel's SDK takes them: an object with a definition under each name."""
    definitions = (
        holder.values() if isinstance(holder, dict) and not holder.keys() & {"function", "toolSpec"} else ()
    )
    return bool(definitions) and all(
        isinstance(each, dict) and "name" not in each and each.keys() & {"inputSchema", "parameters"}
        for each in definitions
    )


def listed_tools(holder: Json) -> list[Any] | None:
    """Return the list of tools that an object holds under any known key, or None."""
    result = holder.get("result")  # A JSON-RPC reply, saved whole.
    inner = result if isinstance(result, dict) and "jsonrpc" in holder else holder
    inner = object_at(inner, "toolConfig") if "tools" in object_at(inner, "toolConfig") else inner
    lists = (decode_if_json(inner.get(key)) for key in (*_LIST_KEYS, *_LIST_KEYS_OF_DATASETS))
    return next((listed for listed in lists if isinstance(listed, list)), None)


def read_tool(entry: Any, report: Report) -> Tool:
    """Return the tool that a definition in any known dialect describes, or raise `Unreadable`."""
    entry = mapping(entry, "the tool")
    function = mapping(entry.get("function") or entry.get("toolSpec") or entry, "function")
    if "required_parameters" in function or "optional_parameters" in function:
        return _read_toolbench(function, report)
    name, parameters = first_of(function, "name", "api_name"), first_of(function, *_INPUT_KEYS)
    if entry.get("type") not in (None, "function") and parameters is None:
        raise Unreadable(f"{entry['type']} is a provider's built-in tool, and has no schema")
    if not isinstance(name, str) or not name.strip():
        raise Unreadable("the tool has no name")
    output = first_of(function, *_OUTPUT_KEYS, *_OUTPUT_KEYS_OF_DATASETS)
    declared_risk = _annotated_risk(object_at(function, "annotations"), name)
    fields = {
        "name": name,
        "description": str(first_of(function, "description", "api_description") or ""),
        "parameters": _read_parameters(parameters, function.get("required"), report),
        "strict": function.get("strict"),
        "risk": declared_risk or infer_risk(name),
        "read_only": declared_risk == "read",
        "parent": function.get("field"),
        # An output schema only guides, so what it loses is not worth a note.
        "output": repair_schema(_as_schema(output, []), lambda _: None)
        if isinstance(output, dict) and output
        else None,
        "examples": function.get("input_examples") or (),
    }
    try:
        return Tool.model_validate(fields | mapping(entry.get(EXTRAS) or {}, EXTRAS))
    except ValidationError as error:
        details = error.errors()[0]
        raise Unreadable(f"{details['loc'][0]} of {name}: {details['msg']}") from error


def _read_parameters(node: Any, required: Any, report: Report) -> Json:
    """Return a tool's parameters as the JSON Schema of an object, however they are listed."""
    node = decode_if_json(node)
    for wrapper in ("json", "jsonSchema"):  # Bedrock's, and Vercel's.
        is_wrapped = isinstance(node, dict) and node.keys() == {wrapper} and _is_object_schema(node[wrapper])
        node = decode_if_json(node[wrapper]) if is_wrapped else node
    if not node:
        return {"type": "object", "properties": {}}
    if isinstance(node, list):
        listed = [mapping(parameter, "a parameter") for parameter in node]
        if not all(isinstance(parameter.get("name"), str) for parameter in listed):
            raise Unreadable("a parameter has no name")
        node = {
            parameter["name"]: {key: parameter[key] for key in parameter if key != "name"}
            for parameter in listed
        }
    schema: Json = repair_schema(_as_schema(mapping(node, "parameters"), required), report)
    types = schema.get("type", "object")
    if "object" not in ([types] if isinstance(types, str) else types):
        raise Unreadable("parameters is not the JSON Schema of an object")
    return schema


def _is_object_schema(node: Any) -> bool:
    node = decode_if_json(node)
    return isinstance(node, dict) and (not node or "properties" in node or node.get("type") == "object")


def _as_schema(node: Json, required: Any) -> Json:
    """Return the node as an object's schema.

    xLAM and Seal-Tools map each name straight to its type, with no object around them."""
    if _is_schema(node):
        # A common slip puts `required` beside `parameters`.
        return node | {"required": required} if required and "required" not in node else node
    specs = {name: spec if isinstance(spec, dict) else {"type": spec} for name, spec in node.items()}
    if not isinstance(required, list):
        required = [name for name, spec in specs.items() if _seems_required(spec)]
    properties = {
        name: {_FLAT_SYNONYMS.get(key, key): spec[key] for key in spec} for name, spec in specs.items()
    }
    return {"type": "object", "properties": properties, "required": required}


def _is_schema(node: Json) -> bool:
    """Whether the node is a JSON Schema, and not a flat map from names to types.

    A flat map's values are all objects, and it may have a parameter named `type` or `properties`."""
    if not isinstance(node.get("type", {}), dict):
        return True
    if isinstance(properties := node.get("properties"), dict):
        return not isinstance(properties.get("type"), str)
    return not all(
        isinstance(spec, dict) or (isinstance(spec, str) and schema_of_type(spec) is not None)
        for spec in node.values()
    )


def _seems_required(spec: Json) -> bool:
    """Whether a parameter in a flat map is required: it says so, or is not optional and has no default."""
    if "required" in spec:
        return decode_if_json(spec["required"]) is True
    return "default" not in spec and "optional" not in str(spec.get("type", "")).lower()


def _annotated_risk(hints: Json, name: str) -> Risk | None:
    """Return the risk that MCP's hints declare, or None.

    Where a server leaves `destructiveHint` out, the name says more than the default does."""
    read_only = first_of(hints, "readOnlyHint", "read_only_hint")
    destructive = first_of(hints, "destructiveHint", "destructive_hint")
    if read_only is True:
        return "read"
    if isinstance(destructive, bool):
        return "destructive" if destructive else "write"
    return "write" if read_only is False and infer_risk(name) == "read" else None


def _read_toolbench(api: Json, report: Report) -> Tool:
    api_name, tool_name = str(first_of(api, "api_name", "name") or ""), str(api.get("tool_name") or "")
    if not api_name:
        raise Unreadable("the tool has no name")
    required, optional = (
        [mapping(entry, "a parameter") for entry in sequence(api.get(key) or [], key)]
        for key in ("required_parameters", "optional_parameters")
    )
    properties: Json = {}
    for parameter in (*required, *optional):
        schema = {key: parameter[key] for key in ("type", "description") if parameter.get(key)}
        # What ToolBench calls a default is the example that RapidAPI's form was filled with.
        if parameter.get("default") not in (None, ""):
            schema["examples"] = [parameter["default"]]
        properties.setdefault(str(parameter.get("name")), schema)
    names = [str(parameter.get("name")) for parameter in required]
    template = api.get("template_response")
    slugs = (re.sub(r"\W+", "_", part).strip("_").lower() for part in (api_name, tool_name) if part)
    parents = (str(api[key]).replace("/", " ") for key in ("category_name", "tool_name") if api.get(key))
    return Tool(
        name="_for_".join(slugs),
        description=str(first_of(api, "api_description", "description") or ""),
        parameters=repair_schema({"type": "object", "properties": properties, "required": names}, report),
        risk=infer_risk(api_name, str(api.get("method", "")).lower()),
        parent="/".join(parents) or None,
        output=_schema_of_template(template, 0) if isinstance(template, dict) and template else None,
        original_name=api_name,
    )


def _schema_of_template(template: Any, depth: int) -> Json:
    """Return the JSON Schema that ToolBench's template of a response implies."""
    if depth < _MAX_TEMPLATE_DEPTH and isinstance(template, dict):
        fields = (name for name in template if name != "_list_length")
        return {
            "type": "object",
            "properties": {name: _schema_of_template(template[name], depth + 1) for name in fields},
        }
    if depth < _MAX_TEMPLATE_DEPTH and isinstance(template, list) and template:
        return {"type": "array", "items": _schema_of_template(template[0], depth + 1)}
    return (schema_of_type(template) if isinstance(template, str) else None) or {}
