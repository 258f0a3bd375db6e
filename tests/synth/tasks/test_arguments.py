import re
from datetime import date
from random import Random

import pytest

from synth.wording.spoken import Speech
from synth.world.inference.arguments import context_arguments
from synth.world.value_specs import valid_spec
from synth.world.values import draw_value
from toolchat.records import Call, Tool
from toolchat.schemas import is_valid

STRING = {"type": "string"}


def tool(name, required, optional=None, **fields):
    parameters = {"type": "object", "properties": required | (optional or {}), "required": list(required)}
    return Tool(name=name, parameters=parameters, **fields)


@pytest.fixture
def draws(draft_call, world_for, tools):
    """The arguments of calls to an example tool, or to another in a world of its own."""

    def draws(tool, count=30, beside=()):
        world = world_for(tools.values() if tools.get(tool.name) is tool else [*beside, tool])
        calls = (draft_call(world, tool, seed) for seed in range(count))
        return [call.arguments for call in calls if call]

    return draws


def test_every_example_tool_gets_valid_arguments(tools, draws):
    for each in tools.values():
        drawn = draws(each, 5)
        assert drawn and all(is_valid(arguments, each.parameters) for arguments in drawn), each.name


@pytest.mark.parametrize(
    ("name", "schema", "shape"),
    [
        ("contactEmail", STRING, r"[\w.]+@example\.\w+"),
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
    values = {str(draw_value(valid_spec(name, schema), Random(seed))) for seed in range(12)}
    assert len(values) > 1
    assert all(re.fullmatch(shape, value) for value in values), values


def test_the_values_of_one_call_agree(tools, draws):
    assert all(each["origin"] != each["destination"] for each in draws(tools["search_flights"]))
    assert all(each["arrival_date"] < each["departure_date"] for each in draws(tools["search_hotels"]))


def test_an_update_always_changes_something(tools, draws):
    assert all(len(each) > 1 for each in draws(tools["update_product"]))


def test_nobody_asks_for_plumbing_or_for_what_cannot_be_guessed(draws):
    optional = {"PageToken": STRING | {"examples": ["x"]}, "offset": {"type": "integer"}, "frob": STRING}
    assert draws(tool("list_calls", {}, optional, risk="read")) == [{}] * 30


def test_an_impossible_schema_gives_no_arguments(draws):
    assert draws(tool("f", {"n": {"type": "integer", "minimum": 5, "maximum": 1}}), 1) == []


def test_only_an_id_that_nearly_every_tool_needs_is_context(tools):
    catalogue = [tool(f"t{n}", {"AccountSid": STRING, "query": STRING, "id": STRING}) for n in range(12)]
    assert context_arguments(catalogue) == {"AccountSid"}
    assert context_arguments(tools.values()) == set()


@pytest.mark.parametrize("schema", [STRING, {}])
def test_a_bare_id_borrows_its_format_from_another_tool(schema, draws):
    described = tool("get_call", {"Sid": STRING | {"pattern": r"^CA\d{6}$"}}, route="GET /Calls/{Sid}")
    bare = tool("mute", {"CallSid": schema})
    [drawn] = draws(bare, 1, beside=[described])
    assert re.fullmatch(r"CA\d{6}", drawn["CallSid"])


def test_a_list_of_anything_is_drawn_and_put_into_words(draws):
    tagging = tool("add_tags", {"tags": {"type": "array", "items": True}})
    [drawn] = draws(tagging, 1)
    assert drawn["tags"][0] in Speech(Random(0)).say("tags", drawn["tags"], {}).text


def test_an_empty_object_is_put_into_words():
    assert Speech(Random(0)).say("metadata", {}, {"type": "object"}).text == "none"


def test_most_searches_leave_a_filter_at_its_default(draws):
    size = {"size": {"type": "string", "enum": ["S", "M", "L", "XL", "XXL"], "default": "M"}}
    others = {name: {"type": "string", "enum": ["red", "blue"]} for name in ("colour", "trim", "lining")}
    drawn = draws(tool("search_aprons", {"city": STRING}, others | size), 60)
    assert 0 < sum("size" in arguments for arguments in drawn) < len(drawn) / 2


def test_a_booking_may_leave_out_a_day_that_has_a_default_and_is_then_for_today(draws, world_for):
    day = {"date": STRING | {"format": "date", "default": "2001-02-03"}}
    booking = tool("book_kiln", {"potter_name": STRING}, day)
    assert {"date" in arguments for arguments in draws(booking)} == {True, False}
    world = world_for([booking])
    result = world.call(
        world.start(date(2030, 5, 6)), Call(name="book_kiln", arguments={"potter_name": "Bo"})
    )
    assert "2030-05-06" in str(result.value) and "2001" not in str(result.value)
