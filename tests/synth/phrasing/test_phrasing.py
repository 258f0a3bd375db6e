from datetime import date
from random import Random

import pytest

from synth.phrasing.answers import report
from synth.phrasing.context import system_message
from synth.phrasing.details import Mention
from synth.phrasing.goals import plain_goal
from synth.phrasing.user import request
from toolchat.records import Call, Tool


@pytest.mark.parametrize(
    ("name", "description", "route", "goal"),
    [
        ("FetchKiln", "Fetch an instance of a Kiln identified by its SID", None, "fetch a kiln"),
        ("ListKiln", "Retrieves a list of kilns belonging to the account", None, "list the kilns"),
        ("likes", "Get Likes. Get the current user's [liked](/docs) posts.", None, "get my liked posts"),
        ("CreateOrder", "Create an order for tea, coffee or cake", None, "create an order"),
        ("leave", "Remove the current user as a follower of a potter", None, "unfollow a potter"),
        ("ListKilnAddress", "", None, "list the kiln addresses"),
        ("ListReadingDaily", "", "GET /Readings/Daily", "list the readings (daily)"),
        ("weather_now", "Temperature and wind.", None, "use weather now"),
    ],
)
def test_api_prose_becomes_a_plain_wish(name, description, route, goal):
    assert plain_goal(Tool(name=name, description=description, parameters={}, route=route)) == goal


@pytest.mark.parametrize(
    ("name", "arguments", "phrase"),
    [
        ("get_order", {"order_id": "ORD-1"}, "the details of order ORD-1"),
        ("assign_ticket", {"ticket_id": "TCK-1", "team": "billing"}, "ticket TCK-1 to team billing"),
        ("search_flights", {"destination": "JFK", "origin": "OSL"}, "flights from OSL to JFK"),
        ("update_product", {"product_id": "PRD-1", "price": 25}, "et the price to 25."),
        ("cancel_meeting", {"meeting_id": "MTG-1", "notify_attendees": False}, "Don't notify the attendees."),
        ("open_ticket", {"subject": "R&D <5, {x} \\1"}, '"R&D <5, {x} \\1"'),
    ],
)
def test_values_take_their_place_in_the_sentence(tools, name, arguments, phrase):
    assert all(phrase in request(tools[name], arguments, Random(seed)) for seed in range(10))


@pytest.mark.parametrize(
    ("description", "phrase"),
    [
        ("Change a kiln's name and on/off state.", "the name and on/off state of kiln K-1"),
        ("Copy a kiln's settings to the archive.", "the settings of kiln K-1 to the archive"),
    ],
)
def test_an_owner_follows_everything_that_it_owns(description, phrase):
    parameters = {"properties": {"kiln_id": {"type": "string"}}, "required": ["kiln_id"]}
    tool = Tool(name="kiln", description=description, parameters=parameters)
    assert phrase in request(tool, {"kiln_id": "K-1"}, Random(0))


def test_a_wish_about_the_speaker_is_not_also_for_them():
    tool = Tool(name="profile", description="Get facts about the current user.", parameters={})
    assert request(tool, {}, Random(0), openings=["Can you {} for me?"]) == "Can you get facts about me?"


def test_a_result_that_is_only_a_flag_is_reported():
    tool = Tool(name="kiln", parameters={}, risk="read")
    exchange = (tool, Call(name="kiln", arguments={}), {"ok": True, "success": True, "door_lock": False}, ())
    assert report([exchange], Random(0)).endswith(": the door lock is false.")


@pytest.mark.parametrize(
    ("items", "answer"),
    [
        ([{"name": "Bowl"}, {"name": "Vase"}], "I found 2 results: name Bowl; name Vase."),
        ([], "I found nothing."),
    ],
)
def test_a_page_is_reported_by_its_items(items, answer):
    tool, page = Tool(name="pots", parameters={}, risk="read"), {"limit": 20, "offset": 0, "total": 2}
    assert report([(tool, Call(name="pots", arguments={}), page | {"items": items}, ())], Random(0)) == answer


def test_things_on_screen_take_the_place_of_vaguer_words():
    parameters = {"properties": {"kiln_id": {"type": "string"}, "pots": {"type": "array"}}}
    tool = Tool(name="unload", description="Remove one or more items from your kiln.", parameters=parameters)
    mentions = {"kiln_id": Mention("kiln", "this kiln"), "pots": Mention("pot", "these pots")}
    assert (
        request(tool, {}, Random(0), openings=["{}."], mentions=mentions)
        == "Remove these pots from this kiln."
    )


def test_an_id_within_an_object_is_told_as_its_value():
    told = system_message("", date(2026, 1, 5), {"current pot ID": [{"uri": "pot:7"}]})
    assert told.endswith("The current pot ID is pot:7.")
