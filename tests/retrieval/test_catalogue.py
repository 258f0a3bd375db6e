import json

import pytest
from jsonschema import Draft202012Validator

from retrieval.catalogue import read_catalogue
from toolchat.errors import InputError
from toolchat.formats.openai import tool_row
from toolchat.risk import infer_risk
from toolchat.schemas import is_valid

STRING = {"type": "string"}


@pytest.fixture
def read(tmp_path):
    def read(document, name="tools.json"):
        (tmp_path / name).write_text(document if isinstance(document, str) else json.dumps(document))
        return read_catalogue([tmp_path / name])

    return read


def spec(paths, **schemas):
    return {"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}}


def posting(schema, **operation):
    body = {"required": True, "content": {"application/json": {"schema": schema}}}
    return {"post": {"requestBody": body} | operation}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def test_the_example_has_enough_of_everything(tools):
    assert len(tools) >= 60
    assert {tool.risk for tool in tools.values()} == {"read", "write", "destructive"}
    assert tools["place_order"].properties["items"]["items"]["required"] == ["product_id", "quantity"]
    for tool in tools.values():
        Draft202012Validator.check_schema(tool.parameters)
        assert "$ref" not in json.dumps(tool.parameters)


@pytest.mark.parametrize(
    "wrap", [list, lambda rows: {"tools": rows}, lambda rows: [r["function"] for r in rows]]
)
def test_exported_tools_read_back_unchanged(read, tools, wrap):
    rows = [tool_row(tool) for tool in tools.values()]
    assert [tool_row(tool) for tool in read(wrap(rows)).tools] == rows


def test_an_id_in_both_path_and_body_is_reachable_twice(read):
    item = posting({"properties": {"id": {"type": "integer"}}})
    [tool] = read(
        spec({"/pets/{id}": item | {"parameters": [{"name": "id", "in": "path", "schema": STRING}]}})
    ).tools
    assert (tool.name, tool.required) == ("post_pets_id", ["id"])
    assert tool.properties == {"id": STRING, "body_id": {"type": "integer"}}


def test_an_array_body_is_an_argument(read):
    [tool] = read(spec({"/tags": posting({"type": "array", "items": STRING})})).tools
    assert is_valid({"body": ["a"]}, tool.parameters)
    assert not is_valid({}, tool.parameters)


def test_a_schema_that_contains_itself_is_finite_and_takes_a_tree(read):
    node = {
        "type": "object",
        "properties": {"name": STRING, "children": {"type": "array", "items": ref("Node")}},
    }
    [tool] = read(spec({"/trees": posting(ref("Node"))}, Node=node)).tools
    assert is_valid({"children": [{"name": "a", "children": [{"name": "b"}]}]}, tool.parameters)
    assert not is_valid({"children": [{"name": 1}]}, tool.parameters)


def test_all_of_is_merged_without_read_only_fields_and_with_nulls(read):
    base = {"required": ["id", "name"], "properties": {"id": STRING | {"readOnly": True}, "name": STRING}}
    extra = {"properties": {"size": STRING | {"enum": ["s"], "nullable": True}}}
    [tool] = read(spec({"/pets": posting({"allOf": [ref("Base"), extra]})}, Base=base)).tools
    assert (set(tool.properties), tool.required) == ({"name", "size"}, ["name"])
    assert is_valid({"name": "a", "size": None}, tool.parameters)


def test_quoted_numbers_and_flags_are_read_as_what_they_mean(read):
    schema = {"type": "integer", "maximum": "50", "default": "20", "example": "10"}
    parameter = {"name": "limit", "in": "query", "required": "false", "schema": schema}
    [tool] = read(spec({"/a": {"get": {"parameters": [parameter]}}})).tools
    assert tool.required == []
    assert tool.properties["limit"] == {"type": "integer", "maximum": 50, "default": 20, "examples": [10]}


@pytest.mark.parametrize(
    "broken",
    [
        posting(ref("Absent")),
        posting({"$ref": "other.yaml#/Pet"}),
        posting({"properties": {"a": {"type": "text"}}}),
        posting({"properties": {"a": {"type": 7, "example": "1"}}}),
        posting({"properties": {"a": STRING | {"pattern": "("}}}),
        posting({"properties": []}),
        posting(ref("Level0")),
        {"post": {"parameters": [{"in": "query"}]}},
        {"post": None},
        "nonsense",
    ],
)
def test_one_bad_operation_costs_one_tool(read, broken):
    levels = {f"Level{n}": {"properties": dict.fromkeys("abcdefgh", ref(f"Level{n + 1}"))} for n in range(12)}
    catalogue = read(spec({"/bad": broken, "/good": {"get": {}}}, **levels, Level12=STRING))
    assert [tool.name for tool in catalogue.tools] == ["get_good"]
    assert ["/bad" in reject.id for reject in catalogue.skipped] == [True]


def test_one_bad_line_costs_one_tool(read):
    catalogue = read('{"name": "a"}\n\n{"name": \n{"description": "x"}\n{"name": "b"}', "tools.jsonl")
    assert [tool.name for tool in catalogue.tools] == ["a", "b"]
    assert [reject.id for reject in catalogue.skipped] == ["tools.jsonl, line 3", "tools.jsonl, line 4"]


def test_different_tools_of_one_name_are_both_kept(read):
    catalogue = read([{"name": "a"}, {"name": "a"}, {"name": "a", "description": "Other."}])
    assert [tool.name for tool in catalogue.tools] == ["a", "a_2"]


@pytest.mark.parametrize(
    ("document", "complaint"),
    [([], "no tools"), (spec({}), "no tools"), ({"swagger": "2.0"}, "version 2.0"), ({"a": 1}, "not a tool")],
)
def test_a_useless_catalogue_is_refused(read, document, complaint):
    with pytest.raises(InputError, match=complaint):
        read(document)


@pytest.mark.parametrize(
    ("name", "method", "risk"),
    [
        ("cancelOrder", "post", "destructive"),
        ("create_refund_policy", None, "write"),
        ("get_refund", None, "read"),
        ("unfollow", "delete", "destructive"),
        ("frobnicate", None, "write"),
    ],
)
def test_risk_follows_the_method_then_the_first_verb(name, method, risk):
    assert infer_risk(name, method) == risk
