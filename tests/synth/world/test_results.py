"""Known results and errors."""

from datetime import date, timedelta

import pytest

from reward.grading.history import failure_kind
from synth.world.building import world_of_tools
from synth.world.spec import TODAY
from tests.synth.world.samples import (
    CHOIR,
    GARDEN,
    IN_ALL,
    PENDING,
    RECENT,
    SHOP,
    WORKSHOP,
    call,
    repair_where,
    tools_of,
    world_of,
    world_under,
)
from toolchat.formats.dialogues.conversation import as_text
from toolchat.schemas import is_valid


@pytest.mark.parametrize(
    ("tool", "status", "arguments", "http", "code"),
    [
        ("get_repair", None, {"repair_id": "rep_0"}, 404, "not_found"),
        ("create_refund", None, {"repair_id": "rep_0", "amount": 5}, 404, "not_found"),
        ("update_repair", "pending", {"price": 9000}, 400, "bad_input"),
        ("get_repair", "pending", {"colour": "red"}, 400, "bad_input"),
        ("cancel_repair", "completed", {}, 409, "state_conflict"),
        ("create_refund", "pending", {"amount": 101}, 403, "forbidden"),
    ],
)
def test_an_error_has_the_specs_own_shape(tool, status, arguments, http, code):
    world = world_under(IN_ALL)
    named = {"repair_id": repair_where(world, lambda row: row["status"] == status)["id"]} if status else {}
    result = world.call(world.start(), call(tool, **named, **arguments))
    assert (result.status, result.value["ok"], result.value["error"]["code"]) == (http, False, code)
    assert is_valid(result.value, world.tools[tool].error)
    assert failure_kind(as_text(result.value))


def test_an_rpc_error_takes_the_code_that_names_what_is_missing():
    world = world_of(CHOIR)
    result = world.call(world.start(), call("singers_info", singer="nobody"))
    assert result.value == {"ok": False, "error": "singer_not_found"}


def test_an_rpc_write_is_read_back_in_its_envelope():
    world = world_of(CHOIR)
    state, singer = world.start(), next(row for row in world.spec.records["singer"] if row["voice"] != "bass")
    world.call(state, call("singers_setVoice", singer=singer["id"], voice="bass"))
    read = world.call(state, call("singers_info", singer=singer["id"]))
    assert read.value == {"ok": True, "singer": singer | {"voice": "bass"}}


def test_tools_with_no_output_schema_return_whole_records():
    world = world_of(GARDEN)
    plants = world.call(world.start(), call("list_plants", bed="north")).value
    assert plants and all(plant["bed"] == "north" and plant["name"] for plant in plants)
    assert world.call(world.start(), call("get_plant", plant_id=plants[0]["plant_id"])).value == plants[0]


def test_a_conversion_comes_back_in_the_wanted_currency_and_can_be_undone():
    world = world_of(SHOP)

    def convert(amount, source, target):
        made = call("convert_currency", amount=amount, source_currency=source, target_currency=target)
        return world.call(world.start(), made).value

    dollars = convert(19.99, "CHF", "USD")
    assert dollars["currency"] == "USD" and dollars["amount"] != 19.99
    assert convert(dollars["amount"], "USD", "CHF") == {
        "amount": pytest.approx(19.99, abs=0.01),
        "currency": "CHF",
    }


def test_a_delete_that_says_it_cancels_leaves_the_record_to_be_read():
    tools = [tool for tool in tools_of(WORKSHOP) if tool.name not in ("cancel_repair", "delete_repair")]
    tools.append(
        world_of(WORKSHOP).tools["delete_repair"].model_copy(update={"description": "Cancels a repair."})
    )
    world = world_of_tools(tools)
    state, key = world.start(), repair_where(world, lambda row: row["status"] == "pending")["id"]
    world.call(state, call("delete_repair", repair_id=key))
    assert world.call(state, call("get_repair", repair_id=key)).value["status"] == "cancelled"


@pytest.mark.parametrize("today", [TODAY, date(2031, 2, 28)])
def test_a_rule_on_dates_bars_exactly_the_older_records(today):
    world = world_under(RECENT)
    for repair in world.spec.records["repair"][:150]:
        result = world.call(world.start(today), call("create_refund", repair_id=repair["id"], amount=5))
        is_old = date.fromisoformat(repair["created_at"]) < TODAY - timedelta(30)
        assert result.status == (403 if is_old else 200)


def test_a_rule_on_state_bars_the_call_in_its_own_words():
    world = world_under(PENDING)
    results = {
        status: world.call(world.start(), call("cancel_repair", repair_id=repair["id"]))
        for status in ("pending", "in_progress")
        for repair in [repair_where(world, lambda row, status=status: row["status"] == status)]
    }
    assert results["pending"].value["status"] == "cancelled"
    assert results["in_progress"].value["error"]["detail"] == PENDING["says"]


def test_a_rule_on_a_sum_counts_only_the_calls_that_succeeded():
    world = world_under(IN_ALL)
    state, repair = world.start(), repair_where(world, lambda row: row["price"] > 100)["id"]
    results = [
        world.call(state, call("create_refund", repair_id=repair, amount=amount))
        for amount in (60, 41, 40, 1)
    ]
    assert [result.status for result in results] == [200, 403, 200, 403]
    assert sorted(change.fields["amount"] for change in state.changes()) == [40, 60]


def test_a_field_named_after_a_linked_records_label_repeats_that_label(examples):
    tables = world_of(examples / "demo/openapi.yaml").tables
    products, orders = tables["product"].rows, tables["order"].rows.values()
    assert {order["product_name"] == products[order["product_id"]]["name"] for order in orders} == {True}
