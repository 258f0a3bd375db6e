"""Whatever a catalogue holds, its world is valid, and says why it does not model a tool."""

import re
from random import Random

import pytest

from synth.world.building import WorldSources, draft_from, update_folder, world_of_tools
from synth.world.folder import read_world
from synth.world.patterns import draw_matching
from toolchat.records import Call, Tool

TEXT = {"type": "string"}


def tool(name, arguments, **fields):
    parameters = {"type": "object", "properties": arguments, "required": list(arguments)}
    return Tool(name=name, parameters=parameters, **fields)


def record(**fields):
    return {"type": "object", "properties": fields}


ODD = {
    "no tools": [],
    "a nameless argument": [tool("get_kite", {"": TEXT}, risk="read")],
    "a placeholder with no words": [tool("get_kite", {"_": TEXT}, risk="read", route="GET /kites/{_}")],
    "boolean schemas": [tool("fly_kite", {"wind": True, "rain": False}, output=record(height=True))],
    "an id that is a flag": [
        tool("get_kite", {}, risk="read", output=record(id={"type": "boolean"}, uri=TEXT))
    ],
    "a search by id": [tool("list_kites", {"id": {"enum": ["a", "b", "c", "d"]}}, risk="read")],
    "another script": [
        tool("get_змей", {"змей_id": TEXT}, risk="read", output=record(змей_id=TEXT, цвет=TEXT))
    ],
}


@pytest.mark.parametrize("tools", ODD.values(), ids=list(ODD))
def test_the_world_of_an_odd_catalogue_is_valid_and_reads_back_as_written(tools, tmp_path):
    written, _ = update_folder(tmp_path, draft_from(WorldSources(tools, records=30)), {}, None)
    read = read_world(tmp_path)
    assert (read.entities, read.behaviours, read.records) == (
        written.entities,
        written.behaviours,
        written.records,
    )


@pytest.mark.parametrize("risk", ["read", "write"])
def test_a_required_argument_with_no_schema_is_given_as_the_reason(risk):
    ghostly = Tool(name="weigh_kite", parameters={"type": "object", "required": ["scale"]}, risk=risk)
    behaviour = world_of_tools([ghostly]).behaviours["weigh_kite"]
    assert (behaviour.does, behaviour.reason) == (None, "it requires scale, which has no schema")


def test_an_entity_whose_name_cel_cannot_read_still_has_its_conditions():
    shown = record(id=TEXT, status={"enum": ["open", "cancelled"]})
    world = world_of_tools(
        [
            tool("get", {"id": TEXT}, risk="read", route="GET /3d/{id}", output=shown),
            tool("cancel", {"id": TEXT}, route="POST /3d/{id}/cancel", output=shown),
        ]
    )
    (records,) = world.spec.records.values()
    key = next(row["id"] for row in records if row["status"] == "open")
    state, call = world.start(), Call(name="cancel", arguments={"id": key})
    assert [world.call(state, call).status for _ in range(2)] == [200, 409]


@pytest.mark.parametrize(
    "pattern",
    ["kit_[0-9][A-Za-z0-9]{7}", r"^\d{10}\.\d{6}$", "^[KL][A-Z0-9_]{8,}$", r"a\$", "(ab|cd){2,3}x?"],
)
def test_a_drawn_string_matches_its_pattern(pattern):
    rng = Random(0)
    assert all(re.fullmatch(pattern, draw_matching(pattern, rng)) for _ in range(20))


def test_a_write_that_works_does_not_say_that_it_failed():
    parameters = {"type": "object", "properties": {"plot": {"type": "string"}}, "required": ["plot"]}
    output = {"type": "object", "properties": {"success": {"type": "boolean"}}}
    world = world_of_tools([Tool(name="add_sprinkler", parameters=parameters, risk="write", output=output)])
    result = world.call(world.start(), Call(name="add_sprinkler", arguments={"plot": "north"}))
    assert result.value["success"] is True


@pytest.mark.parametrize("is_booked", [True, False])
def test_what_is_found_by_its_date_and_then_booked_lies_ahead(is_booked):
    tour = record(tour_id=TEXT, date={"type": "string", "format": "date"})
    rows = {"type": "array", "items": tour}
    tools = [tool("find_tours", {"date": tour["properties"]["date"]}, risk="read", output=rows)]
    booking = tool("create_booking", {"tour_id": TEXT}, risk="write", output=record(booking_id=TEXT))
    draft = draft_from(WorldSources(tools + [booking] * is_booked))
    assert (draft.entities["tour"].fields["date"].days[0] >= 0) == is_booked
