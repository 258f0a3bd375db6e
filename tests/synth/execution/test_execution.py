import sys
from datetime import date
from random import Random

import pytest
from synth.values.arguments import draw_arguments
from synth.values.kinds import Scene
from synth.world.simulator import ToolSimulator

from retrieval.catalogue.reading import read_catalogue
from synth.execution.executor import PendingCall, open_executor
from synth.settings import ExecutionSettings
from toolchat.models.chat import ModelSettings
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Call, Tool
from toolchat.schemas import is_valid


def world(seed=0):
    return ToolSimulator(date(2026, 3, 4), Random(seed))


def test_results_follow_their_schemas_and_their_seed(tools):
    for tool in tools.values():
        call = Call(name=tool.name, arguments=draw_arguments(tool, {}, Scene(Random(0))))
        result = world().call(tool, call)
        assert is_valid(result, tool.output or {}), tool.name
        assert result == world().call(tool, call)


def test_what_was_created_can_be_read_and_what_was_deleted_cannot(tools):
    shop = world()

    def run(name, /, **arguments):
        return shop.call(tools[name], Call(name=name, arguments=arguments))

    def listed():
        return [row["product_id"] for row in run("search_products", query="tent")]

    product = run("create_product", name="Tent", price=90)["product_id"]
    assert run("get_product", product_id=product).items() >= {"name": "Tent", "price": 90}.items()
    run("update_product", product_id=product, price=75)
    assert run("get_product", product_id=product).items() >= {"name": "Tent", "price": 75}.items()
    assert product in listed()
    run("delete_product", product_id=product)
    assert run("get_product", product_id=product)["error"]["status"] == 404
    assert product not in listed()


def results_of(settings, jobs):
    with open_executor(settings, None, ImportScrubber(None)) as executor:
        return executor.run(
            [
                PendingCall(world(), tool, Call(name=tool.name, arguments=arguments))
                for tool, arguments in jobs
            ]
        )


def test_a_models_result_counts_only_if_it_fits(serve, tools):
    server = serve(
        lambda request: (
            '{"status": "shipped"}'
            if "ORD-1" in request["messages"][-1]["content"][-30:]
            else '{"status": 5}'
        )
    )
    settings = ExecutionSettings(model=ModelSettings(model="api", base_url=server.url))
    fitting, unfit = results_of(
        settings, [(tools["get_order"], {"order_id": order_id}) for order_id in ("ORD-1", "ORD-2")]
    )
    assert (fitting, unfit.source) == (({"status": "shipped"}, "api"), "simulator")


def test_a_recorded_result_is_replayed_for_an_equal_call(save, tools):
    call = {"role": "assistant", "function_call": {"name": "get_order", "arguments": '{"order_id": "ORD-1"}'}}
    log = save(
        "log.jsonl",
        [[{"role": "user", "content": "Hi"}, call, {"role": "function", "content": '{"total": 7}'}]],
    )
    same, other = results_of(
        ExecutionSettings(replay=[str(log)]),
        [(tools["get_order"], {"order_id": order_id}) for order_id in ("ORD-1", "ORD-2")],
    )
    assert (same, other.source) == (({"total": 7}, "replay"), "simulator")


@pytest.mark.slow
def test_a_real_mcp_server_runs_its_reads_alone(examples):
    source = f"mcp:{sys.executable} {examples.parent / 'tests/retrieval/catalogue/paged_server.py'} stdio"
    read, destructive, *_ = read_catalogue([source]).tools
    ran, spared = results_of(
        ExecutionSettings(live=[source]), [(read, {"path": "a"}), (destructive, {"path": "a"})]
    )
    assert (ran, spared.source) == (({"ran": "step.0"}, "live"), "simulator")


def test_a_page_inside_an_envelope_holds_named_rows_and_counts_them():
    number, text = {"type": "integer"}, {"type": "string"}
    items = {"type": "array", "items": {"properties": {"id": text, "name": text}}}
    output = {"properties": {"pots": {"properties": {"limit": number, "total": number, "items": items}}}}
    tool = Tool(name="list_pots", parameters={}, risk="read", output=output)
    page = ToolSimulator(date(2026, 1, 5), Random(0)).call(tool, Call(name="list_pots", arguments={}))["pots"]
    assert page["total"] == len([item["name"] for item in page["items"]]) > 1


def test_a_result_repeats_an_argument_under_the_name_that_the_spec_gives_it():
    def about_texts(name, risk, arguments, **wire):
        fields = {field: {"type": "string"} for field in ("id", "body", "sender_name")}
        parameters = {"properties": {argument: {"type": "string"} for argument in arguments}}
        output = {"properties": fields, "required": list(fields)}
        tool = Tool(name=name, parameters=parameters, risk=risk, output=output, wire=wire)
        return phone.call(tool, Call(name=name, arguments=arguments))

    phone, said = world(), {"text": "On my way", "SenderName": "Depot"}
    sent = about_texts("send_text", "write", said, text="body:Body", SenderName="body:SenderName")
    assert (sent["body"], sent["sender_name"]) == ("On my way", "Depot")
    assert about_texts("get_text", "read", {"id": sent["id"]}) == sent
