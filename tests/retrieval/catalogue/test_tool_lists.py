import json
from dataclasses import dataclass
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

import toolhone
from retrieval.catalogue.names import unique_names
from retrieval.catalogue.reading import read_catalogue
from toolchat.errors import InputError
from toolchat.formats.keywords import KEYWORDS
from toolchat.formats.openai import is_accepted_name, tool_row
from toolchat.formats.tools import catalogue_row
from toolchat.schemas import is_valid


def schema(whole="object", text="string", many="array", count="integer"):
    properties = {"city": {"type": text}, "days": {"type": many, "items": {"type": count}}}
    return {"type": whole, "properties": properties, "required": ["city"]}


HEAD = {"name": "get_weather", "description": "The weather."}
FLAT = {"city": {"type": "str"}, "days": {"type": "List[int], optional"}}
DIALECTS = {
    "openai": [{"type": "function", "function": HEAD | {"parameters": schema()}}],
    "openai responses": [HEAD | {"type": "function", "parameters": schema()}],
    "openai legacy": {"functions": [HEAD | {"parameters": schema()}]},
    "anthropic": {"tools": [HEAD | {"input_schema": schema()}]},
    "gemini": [
        {"functionDeclarations": [HEAD | {"parameters": schema("OBJECT", "STRING", "ARRAY", "INTEGER")}]}
    ],
    "mcp": {"jsonrpc": "2.0", "id": 1, "result": {"tools": [HEAD | {"inputSchema": schema()}]}},
    "bfcl": [{"question": [], "function": [HEAD | {"parameters": schema("dict", many="tuple")}]}],
    "xlam": [{"query": "Hi", "answers": "[]", "tools": json.dumps([HEAD | {"parameters": FLAT}])}],
    "seal-tools": [
        {
            "api_name": "get_weather",
            "api_description": "The weather.",
            "parameters": FLAT,
            "required": ["city"],
        }
    ],
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_gives_the_same_tool(read, dialect):
    catalogue = read(DIALECTS[dialect])
    assert ([tool_row(tool) for tool in catalogue.tools], catalogue.notes) == (DIALECTS["openai"], [])


def test_a_toolbench_api_is_named_after_its_tool_and_keeps_its_hierarchy(read):
    api = {"category_name": "Data", "tool_name": "Word Bank", "api_name": "Get/Word", "method": "GET"}
    api["required_parameters"] = [{"name": "length", "type": "NUMBER", "default": "7"}]
    [tool] = read([{"query": "Hi", "api_list": [api]}]).tools
    assert (tool.name, tool.parent, tool.risk) == ("get_word_for_word_bank", "Data/Word Bank", "read")
    assert (tool.properties, tool.required) == ({"length": {"type": "number", "examples": [7]}}, ["length"])


def test_an_exported_catalogue_reads_back_whole(read, tools):
    assert read(list(map(catalogue_row, tools.values())), "tools.jsonl").tools == list(tools.values())


def test_arguments_may_be_called_what_keywords_are(read):
    flat = {"type": {"type": "str"}, "properties": {"type": "dict"}, "required": {"type": "bool"}}
    assert list(read([{"name": "a", "parameters": flat}]).tools[0].properties) == list(flat)


def test_definitions_are_inlined(read):
    parameters = {"type": "object", "properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"enum": [1]}}}
    [tool] = read([{"name": "a", "parameters": parameters}]).tools
    assert tool.parameters == {"type": "object", "properties": {"a": {"enum": [1]}}}


scalars = st.sampled_from(
    [None, True, 0, -1, 2.5, "", "true", "7", "string", "dict", "#", "#/properties/a", "("]
)
nonsense = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYWORDS, "a", "nullable"]), inner, max_size=4)
    ),
    max_leaves=10,
)


@given(nonsense)
def test_any_argument_ends_as_a_valid_schema_or_a_listed_skip(argument):
    parameters = {"type": "object", "properties": {"a": argument}}
    catalogue = read_catalogue([{"tools": [{"name": "odd", "parameters": parameters}, {"name": "sound"}]}])
    assert len(catalogue.tools) + sum(note.kind == "skipped" for note in catalogue.notes) == 2
    Draft202012Validator.check_schema(catalogue.tools[0].parameters)


@given(st.lists(st.text("aé.中_2 ", min_size=1, max_size=3) | st.text("ab", min_size=63, max_size=70)))
def test_names_are_unique_and_accepted_and_good_ones_stay(names):
    unique = unique_names(names)
    assert len(set(unique)) == len(names)
    assert all(map(is_accepted_name, unique))
    assert all(unique[names.index(name)] == name for name in names if is_accepted_name(name))


def test_different_tools_of_one_name_are_both_kept(read):
    catalogue = read([{"name": "a.b"}, {"name": "a.b"}, {"name": "a.b", "description": "Other."}])
    assert [(tool.name, tool.original_name) for tool in catalogue.tools] == [("a_b", "a.b"), ("a_b_2", "a.b")]


def test_one_bad_line_costs_one_tool(read):
    catalogue = read('{"name": "a"}\n\n{"name": \n{"description": "x"}\n{"name": "b"}', "tools.jsonl")
    assert [tool.name for tool in catalogue.tools] == ["a", "b"]
    assert [note.place.rpartition(", ")[2] for note in catalogue.notes] == ["line 3", "line 4"]


@pytest.mark.parametrize(
    ("document", "complaint"),
    [
        ([], "no tools"),
        ({"openapi": "3.0.0", "paths": {}}, "no tools"),
        ({"swagger": "1.2"}, "version 1.2"),
        ({"name": "package", "version": "1"}, "not a tool"),
        ({"mcpServers": {}}, "To start them, write mcp:"),
    ],
)
def test_a_useless_catalogue_is_refused(read, document, complaint):
    with pytest.raises(InputError, match=complaint):
        read(document)


def test_a_folder_gives_all_its_catalogues_and_lists_its_other_files(save, tmp_path):
    save("a.json", DIALECTS["anthropic"])
    save("deep/b.yaml", "openapi: 3.0.0\npaths: {/b: {get: {}}}")
    save("package.json", {"name": "site"})
    catalogue = read_catalogue([tmp_path])
    assert [tool.name for tool in catalogue.tools] == ["get_weather", "get_b"]
    assert [note.place for note in catalogue.notes] == [str(tmp_path / "package.json")]


@dataclass
class Guest:
    name: str
    age: int | None = None


def cancel_booking(guests: list[Guest], json: bool = False, mode: Literal["soft", "hard"] = "soft") -> Guest:
    """Cancel a booking.

    Args:
        guests: Who will not come.
    """
    raise AssertionError("an import must not call it")


def test_a_typed_function_is_a_tool():
    [tool] = toolhone.import_tools([cancel_booking]).tools
    assert (tool.description, tool.risk, tool.required) == ("Cancel a booking.", "destructive", ["guests"])
    assert tool.properties["guests"]["description"] == "Who will not come."
    assert list(tool.output["properties"]) == ["name", "age"]
    assert is_valid({"guests": [{"name": "A", "age": None}], "json": True}, tool.parameters)
    assert not is_valid({"guests": [], "mode": "loud"}, tool.parameters)


def test_a_function_with_no_json_types_is_named():
    def close(file: json.JSONDecoder): ...

    with pytest.raises(InputError, match="close: its types have no JSON Schema"):
        toolhone.import_tools(close)


@pytest.mark.parametrize("wrap", [lambda tools: tools, lambda tools: {"toolConfig": {"tools": tools}}])
def test_bedrocks_tool_list_is_read_without_its_cache_points(read, wrap):
    schema = {"type": "object", "properties": {"dog": {"type": "string"}}, "required": ["dog"]}
    listed = [
        {"toolSpec": {"name": "feed", "inputSchema": {"json": schema}}},
        {"cachePoint": {"type": "default"}},
    ]
    catalogue = read(wrap(listed))
    assert ([(tool.name, tool.parameters) for tool in catalogue.tools], catalogue.notes) == (
        [("feed", schema)],
        [],
    )
