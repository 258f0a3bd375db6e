import re
from random import Random

import pytest
from synth.values.arguments import context_parameters, draw_arguments
from synth.values.drawing import draw
from synth.values.kinds import Scene

from synth.phrasing.user import request
from synth.tasks.catalogue import IdFormats
from toolchat.records import Tool
from toolchat.schemas import is_valid

STRING = {"type": "string"}


def tool(name, required, optional=None, **fields):
    parameters = {"type": "object", "properties": required | (optional or {}), "required": list(required)}
    return Tool(name=name, parameters=parameters, **fields)


def draws(tool, count=30):
    return [draw_arguments(tool, {}, Scene(Random(seed))) for seed in range(count)]


def test_every_example_tool_gets_valid_arguments(tools):
    for each in tools.values():
        assert all(drawn is not None and is_valid(drawn, each.parameters) for drawn in draws(each, 5)), (
            each.name
        )


@pytest.mark.parametrize(
    ("name", "schema", "shape"),
    [
        ("contactEmail", STRING, r"\w+@example\.\w+"),
        ("To", STRING | {"format": "phone-number"}, r"\+1\d{3}55501\d\d"),
        ("Sid", STRING | {"pattern": "^QU[0-9a-fA-F]{32}$"}, r"QU[0-9a-f]{32}"),
        ("resource_uri", STRING, r"https://\S+"),
        ("slug", STRING | {"pattern": r"^x-[^/]{4}.\d$"}, r"x-[a-z]{5}\d"),
        ("order_id", STRING | {"examples": ["ORD-4821"]}, r"ORD-\d{4}"),
        ("mode", STRING | {"description": "Can be: `mono` or `dual`. See `docs`."}, "mono|dual"),
        ("ticker", STRING | {"description": "A symbol (e.g., AAPL, MSFT)"}, "AAPL|MSFT"),
        ("country", STRING | {"description": "An ISO 3166 code."}, "[A-Z]{2}"),
        ("stars", {"type": "integer", "minimum": 1, "maximum": 5}, "[1-5]"),
        ("amount", {"anyOf": [{"type": "null"}, {"type": "integer"}]}, r"\d+"),
    ],
)
def test_a_value_has_the_shape_that_its_parameter_suggests(name, schema, shape):
    values = {str(draw(name, schema, Scene(Random(seed)), required=True)) for seed in range(12)}
    assert len(values) > 1
    assert all(re.fullmatch(shape, value) for value in values), values


def test_the_values_of_one_call_agree(tools):
    assert all(each["origin"] != each["destination"] for each in draws(tools["search_flights"]))
    assert all(each["arrival_date"] < each["departure_date"] for each in draws(tools["search_hotels"]))


def test_an_update_always_changes_something(tools):
    assert all(len(each) > 1 for each in draws(tools["update_product"]))


def test_nobody_asks_for_plumbing_or_for_what_cannot_be_guessed():
    optional = {"PageToken": STRING | {"examples": ["x"]}, "offset": {"type": "integer"}, "frob": STRING}
    assert draws(tool("list_calls", {}, optional, risk="read")) == [{}] * 30


def test_an_impossible_schema_gives_no_arguments():
    assert draws(tool("f", {"n": {"type": "integer", "minimum": 5, "maximum": 1}}), 1) == [None]


def test_only_an_id_that_nearly_every_tool_needs_is_context(tools):
    catalogue = [tool(f"t{n}", {"AccountSid": STRING, "query": STRING, "id": STRING}) for n in range(12)]
    assert list(context_parameters(catalogue)) == ["AccountSid"]
    assert context_parameters(tools.values()) == {}


@pytest.mark.parametrize("schema", [STRING, {}])
def test_a_bare_id_borrows_its_format_from_another_tool(schema):
    described = tool("get_call", {"Sid": STRING | {"pattern": r"^CA\d{6}$"}}, route="GET /Calls/{Sid}")
    bare = tool("mute", {"CallSid": schema})
    [drawn] = draws(IdFormats([described, bare]).fill_in(bare), 1)
    assert re.fullmatch(r"CA\d{6}", drawn["CallSid"])


def test_a_list_of_anything_is_drawn_and_put_into_words():
    tagging = tool("add_tags", {"tags": {"type": "array", "items": True}})
    [drawn] = draws(IdFormats([tagging]).fill_in(tagging), 1)
    assert drawn["tags"][0] in request(tagging, drawn, Random(0))


def test_an_empty_object_is_put_into_words():
    assert "empty" in request(tool("save", {"metadata": {"type": "object"}}), {"metadata": {}}, Random(0))
