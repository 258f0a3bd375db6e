"""What holds of a world, whatever is called in it."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synth.tasks.arguments import SamplingError
from synth.tasks.calls import draft_call
from synth.world.spec import TODAY
from tests.synth.world.samples import CHOIR, GARDEN, SHOP, WORKSHOP, call, start_walk, world_of
from toolchat.schemas import is_valid

STATUSES = ["pending", "in_progress", "completed", "cancelled"]
VERBS = ["create", "get", "update", "cancel", "delete"]
steps = st.lists(st.tuples(st.sampled_from(VERBS), st.integers(0, 5), st.integers(0, 400)), max_size=14)
"""Each has a verb, one of a few repairs, and a price, which may be too low for the schema."""
days = st.dates(date(2024, 1, 1), date(2029, 1, 1))


@pytest.fixture(scope="module")
def world():
    return world_of(WORKSHOP)


def play(world, state, steps):
    """Yield each step's call, its result, and the state's changes before it."""
    ids = ["rep_unknown", *(repair["id"] for repair in world.spec.records["repair"][:3])]
    bike = world.spec.records["bike"][0]["id"]
    for verb, which, price in steps:
        arguments = (
            {"bike_id": bike, "part": "chain"} if verb == "create" else {"repair_id": ids[-which % len(ids)]}
        )
        made = call(
            f"{verb}_repair", **arguments | ({"price": price} if verb in ("create", "update") else {})
        )
        before = state.changes()
        result = world.call(state, made)
        ids += [result.value["id"]] if verb == "create" and not result.has_failed else []
        yield made, result, before


def listed(world, state, per_page=100, **filters):
    found, has_more = [], True
    while has_more:
        paging = {"page": len(found) // per_page + 1, "per_page": per_page}
        page = world.call(state, call("list_repairs", **filters, **paging)).value
        found, has_more = found + page["items"], page["has_more"]
    assert page["total"] == len(found)
    return found


def calls_to_every_tool(world, seed):
    for tool in filter(lambda tool: world.models(tool.name), world.tools.values()):
        sampler = start_walk(world, f"{seed}{tool.name}")
        with suppress(SamplingError):
            yield draft_call(sampler.walk, tool).call


@given(steps)
def test_reads_agree_with_earlier_writes(world, steps):
    state, expected = world.start(), {repair["id"]: repair for repair in world.spec.records["repair"]}
    for made, result, _ in play(world, state, steps):
        verb, key, price = made.name.split("_")[0], *map(made.arguments.get, ("repair_id", "price"))
        if price is not None and price < 10:
            assert result.status == 400
        elif verb == "create":
            assert result.value["id"] not in expected
            expected[result.value["id"]] = result.value | made.arguments | {"status": "pending"}
        elif key not in expected:
            assert result.status == 404
        elif verb == "cancel" and expected[key]["status"] in ("completed", "cancelled"):
            assert result.status == 409
        elif verb == "delete":
            assert result.value == expected.pop(key)
        else:
            expected[key] = expected[key] | {
                "update": {"price": price},
                "cancel": {"status": "cancelled"},
            }.get(verb, {})
            assert result.value == expected[key]
    bike = world.spec.records["bike"][0]["id"]
    on_bike = {key: repair for key, repair in expected.items() if repair["bike_id"] == bike}
    assert {repair["id"]: repair for repair in listed(world, state, bike_id=bike)} == on_bike
    assert world.call(state, call("list_repairs")).value["total"] == len(expected)


@pytest.mark.parametrize(
    ("catalogue", "noun", "key", "arguments"),
    [
        (WORKSHOP, "repair", "id", {"part": "tyre", "price": 35}),
        (GARDEN, "plant", "plant_id", {"name": "Sea holly", "bed": "south"}),
    ],
)
def test_what_was_created_is_read_and_listed_until_it_is_deleted(catalogue, noun, key, arguments):
    world = world_of(catalogue)
    state = world.start()
    if noun == "repair":
        arguments = arguments | {"bike_id": world.spec.records["bike"][0]["id"]}
    created = world.call(state, call(f"create_{noun}", **arguments)).value
    named = {f"{noun}_id": created[key]}
    assert arguments.items() <= created.items()
    assert world.call(state, call(f"get_{noun}", **named)).value == created
    assert created[key] in str(world.call(state, call(f"list_{noun}s")).value)

    assert not world.call(state, call(f"delete_{noun}", **named)).has_failed
    assert [world.call(state, call(f"{verb}_{noun}", **named)).status for verb in ("get", "delete")] == [
        404,
        404,
    ]
    assert created[key] not in str(world.call(state, call(f"list_{noun}s")).value)
    assert state.changes() == []


@settings(max_examples=50)
@given(steps)
def test_a_failed_call_or_a_read_changes_nothing(world, steps):
    state = world.start()
    for made, result, before in play(world, state, steps):
        assert state.changes() == before or not (result.has_failed or made.name == "get_repair")


@settings(max_examples=50)
@given(steps, steps, days)
def test_a_replay_is_the_same_whatever_happens_in_another_state(world, steps, others, day):
    first, second = world.start(day, "seed"), world.start(day, "seed")
    results = [result.value for _, result, _ in play(world, first, steps)]
    list(play(world, second.copy(), others))
    list(play(world, world.start(day, "seed"), others))
    assert second.changes() == []
    assert [result.value for _, result, _ in play(world, second, steps)] == results
    assert second.changes() == first.changes()


def transcript():
    lines = []
    for world in map(world_of, (WORKSHOP, CHOIR, GARDEN)):
        state = world.start(date(2027, 3, 1), "seed")
        lines += [[made.arguments, world.call(state, made).value] for made in calls_to_every_tool(world, 0)]
        lines += [change.model_dump() for change in state.changes()]
    return json.dumps(lines)


def test_another_process_with_another_hash_seed_builds_and_replays_the_same(examples):
    code = "from tests.synth.world.test_laws import transcript; print(transcript())"
    environment = os.environ | {"PYTHONHASHSEED": "4711"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=examples.parent, env=environment)
    assert printed.decode().strip() == transcript()


@pytest.mark.parametrize("catalogue", [WORKSHOP, CHOIR, GARDEN, SHOP], ids=lambda path: path.stem)
def test_every_tool_gives_results_and_they_fit_its_schema(catalogue):
    world, answered = world_of(catalogue), set()
    for seed in range(8):
        state = world.start(TODAY + timedelta(seed * 41), str(seed))
        for made in calls_to_every_tool(world, seed):
            result, tool = world.call(state, made), world.tools[made.name]
            assert is_valid(result.value, (tool.error if result.has_failed else tool.output) or {}), made
            answered |= {made.name} if result.value and not result.has_failed else set()
    assert answered == set(filter(world.models, world.tools))
    assert len(answered) >= 0.8 * len(world.tools)


@settings(max_examples=30)
@given(st.sampled_from(STATUSES), st.integers(300, 420), st.integers(7, 100), st.text(max_size=3))
def test_the_pages_of_a_search_have_each_match_once_and_nothing_else(world, status, price, per_page, seed):
    found = listed(world, world.start(seed=seed), per_page, status=status, min_price=price)
    matches = [
        row for row in world.spec.records["repair"] if row["status"] == status and row["price"] >= price
    ]
    assert sorted(found, key=lambda row: row["id"]) == sorted(matches, key=lambda row: row["id"])


@pytest.mark.parametrize("limit", [1, 7, 100])
def test_a_cursor_leads_through_each_record_once(limit):
    world = world_of(CHOIR)
    state = world.start(seed="any")
    pages = [world.call(state, call("singers_list", limit=limit)).value]
    while cursor := pages[-1].get("next_cursor"):
        pages.append(world.call(state, call("singers_list", limit=limit, cursor=cursor)).value)
    found = [singer["id"] for page in pages for singer in page["singers"]]
    assert sorted(found) == sorted(singer["id"] for singer in world.spec.records["singer"])


def test_a_search_by_name_finds_that_name_or_nothing(world):
    rider, state = world.spec.records["rider"][3], world.start()
    found = world.call(state, call("search_riders", query=rider["name"].upper())).value
    assert rider in found
    assert all(set(rider["name"].split()) <= set(other["name"].split()) for other in found)
    assert world.call(state, call("search_riders", query="Zzyzx")).value == []


@settings(max_examples=30)
@given(days)
def test_a_record_has_the_same_age_on_any_day_and_a_new_one_is_of_that_day(world, day):
    stored, state = world.spec.records["repair"][0], world.start(day)
    read = world.call(state, call("get_repair", repair_id=stored["id"])).value
    assert day - date.fromisoformat(read["created_at"]) == TODAY - date.fromisoformat(stored["created_at"])
    assert read in listed(world, state, bike_id=stored["bike_id"])
    created = world.call(state, call("create_repair", bike_id=stored["bike_id"], part="tyre", price=20))
    assert created.value["created_at"] == str(day)
