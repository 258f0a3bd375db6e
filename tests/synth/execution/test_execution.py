import sys

import pytest

from retrieval.catalogue.reading import read_catalogue
from synth.execution.executor import WORLD, PendingCall, open_executor
from synth.execution.real import RealResult
from synth.settings import ExecutionSettings
from synth.world.building import world_of_tools
from toolchat.models.chat import ModelSettings
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Call, Tool
from toolchat.schemas import is_valid

OF_THE_WORLD = RealResult({"status": "pending"}, WORLD)


def test_results_follow_their_schemas_and_their_seed(tools, draft_call, example_world):
    for tool in tools.values():
        calls = [draft_call(example_world, tool, seed) for seed in range(6)]
        results, again = (
            [example_world.call(example_world.start(), call) for call in calls if call] for _ in range(2)
        )
        values = [result.value for result in results if not result.has_failed]
        assert values and all(is_valid(value, tool.output or {}) for value in values), tool.name
        assert results == again


def test_what_was_created_can_be_read_and_what_was_deleted_cannot(example_world):
    state = example_world.start()

    def run(name, /, **arguments):
        return example_world.call(state, Call(name=name, arguments=arguments)).value

    def listed():
        return [row["product_id"] for row in run("search_products", query="yurt")]

    product = run("create_product", name="Yurt", price=90)["product_id"]
    assert run("get_product", product_id=product).items() >= {"name": "Yurt", "price": 90}.items()
    run("update_product", product_id=product, price=75)
    assert run("get_product", product_id=product).items() >= {"name": "Yurt", "price": 75}.items()
    assert product in listed()
    run("delete_product", product_id=product)
    assert run("get_product", product_id=product)["error"]["status"] == 404
    assert product not in listed()


def results_of(settings, jobs, world_result=OF_THE_WORLD):
    with open_executor(settings, None, ImportScrubber(None)) as executor:
        return executor.run(
            [
                PendingCall(tool, Call(name=tool.name, arguments=arguments), world_result)
                for tool, arguments in jobs
            ]
        )


def test_a_model_plays_only_what_the_world_does_not_and_its_result_must_fit(serve, tools):
    server = serve(
        lambda request: (
            '{"status": "shipped"}'
            if "ORD-1" in request["messages"][-1]["content"][-30:]
            else '{"status": 5}'
        )
    )
    settings = ExecutionSettings(model=ModelSettings(model="api", base_url=server.url))
    jobs = [(tools["get_order"], {"order_id": order_id}) for order_id in ("ORD-1", "ORD-2")]
    assert (results_of(settings, jobs), server.requests) == ([OF_THE_WORLD] * 2, [])
    fitting, unfit = results_of(settings, jobs, None)
    assert (fitting, unfit.has_failed) == (({"status": "shipped"}, "api"), True)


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
    assert (same, other.source) == (({"total": 7}, "replay"), "world")


@pytest.mark.slow
def test_a_real_mcp_server_runs_its_reads_alone(examples):
    source = f"mcp:{sys.executable} {examples.parent / 'tests/retrieval/catalogue/paged_server.py'} stdio"
    read, destructive, *_ = read_catalogue([source]).tools
    ran, spared = results_of(
        ExecutionSettings(live=[source]), [(read, {"path": "a"}), (destructive, {"path": "a"})]
    )
    assert (ran, spared.source) == (({"ran": "step.0"}, "live"), "world")


def test_a_page_inside_an_envelope_holds_named_rows_and_counts_them():
    number, text = {"type": "integer"}, {"type": "string"}
    items = {"type": "array", "items": {"properties": {"id": text, "name": text}}}
    output = {"properties": {"pots": {"properties": {"limit": number, "total": number, "items": items}}}}
    tool = Tool(name="list_pots", parameters={}, risk="read", output=output)
    world = world_of_tools([tool])
    page = world.call(world.start(), Call(name="list_pots", arguments={})).value["pots"]
    assert page["total"] == len(world.spec.records["pot"]) > len([item["name"] for item in page["items"]]) > 1


def test_a_result_repeats_an_argument_under_the_name_that_the_spec_gives_it():
    def about_texts(name, risk, arguments, **wire):
        fields = {field: {"type": "string"} for field in ("id", "body", "sender_name")}
        parameters = {
            "properties": {argument: {"type": "string"} for argument in arguments},
            "required": list(arguments),
        }
        output = {"properties": fields, "required": list(fields)}
        return Tool(name=name, parameters=parameters, risk=risk, output=output, wire=wire)

    said = {"text": "On my way", "SenderName": "Depot"}
    sending = about_texts("send_text", "write", said, text="body:Body", SenderName="body:SenderName")
    phone = world_of_tools([sending, about_texts("get_text", "read", ["id"])])
    state = phone.start()
    sent = phone.call(state, Call(name="send_text", arguments=said)).value
    assert (sent["body"], sent["sender_name"]) == ("On my way", "Depot")
    assert phone.call(state, Call(name="get_text", arguments={"id": sent["id"]})).value == sent
