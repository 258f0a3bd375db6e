import pytest

from retrieval.graph.tool_graph import Feed, ToolGraph
from retrieval.repository import ToolRepository
from toolchat.errors import InputError
from toolchat.records import Tool


def tool(name, takes="", gives="", description="", **fields):
    def schema(names):
        return {"type": "object", "properties": {name: {"type": "string"} for name in names.split()}}

    fields = {"risk": "read", "parent": "shop", "output": schema(gives)} | fields
    return Tool(
        name=name, description=description, parameters=schema(takes) | {"required": takes.split()}, **fields
    )


@pytest.fixture(scope="module")
def shop(index):
    tools = [
        tool("find_customer", "email", "id"),
        tool("list_orders", "customer_id", "order_id customer_id"),
        tool("search_all_orders", "email", "orderId", cost=5),
        tool("create_order", "email", "order_id", risk="write", cost=0),
        tool("refund_order", "order_id", risk="destructive"),
        tool("track_order", "order_id", parent="courier"),
        tool("get_weather", "city", description="Get the weather in a city.", cost=3),
        tool("fetch_weather", "city", description="The current weather of a city."),
        tool("get_daily_sales", description="Get the daily sales report."),
        tool("get_monthly_sales", description="Get the monthly sales report."),
    ]
    return ToolRepository(index.extended(tools, keep_others=False))


def test_look_alikes_are_similar_and_only_true_twins_are_equivalent(shop):
    assert shop.graph.similar("get_daily_sales")[0][0] == "get_monthly_sales"
    assert shop.graph.equivalent("get_daily_sales") == []
    assert shop.graph.equivalent("get_weather") == ["fetch_weather"]


def test_an_id_feeds_its_own_api_and_an_echo_feeds_nothing(shop):
    assert list(shop.graph.feeds("find_customer")) == [
        Feed("find_customer", "id", "list_orders", "customer_id")
    ]
    assert {feed.consumer for feed in shop.graph.feeds("list_orders")} == {"refund_order"}


def test_the_cheapest_chain_is_not_the_shortest_and_makes_nothing_on_the_way(shop):
    chains = shop.chains("refund_order", count=5)
    assert [([step.tool for step in chain.steps], chain.cost) for chain in chains] == [
        (["find_customer", "list_orders", "refund_order"], 3),
        (["search_all_orders", "refund_order"], 6),
    ]
    assert chains[0].steps[2].sources == {"order_id": ("list_orders", "order_id")}


def test_a_chain_uses_known_ids_and_cheaper_twins(shop):
    assert [step.tool for step in shop.chains("refund_order", have=["customerId"])[0].steps] == [
        "list_orders",
        "refund_order",
    ]
    assert [step.tool for step in shop.chains("get_weather")[0].steps] == ["fetch_weather"]
    assert shop.chains("track_order") == []
    with pytest.raises(InputError, match="Did you mean refund_order"):
        shop.chains("refund_orders")


def test_feeds_read_the_same_from_both_ends(index):
    graph = ToolGraph(index)
    forwards = {feed for name in index.tools for feed in graph.feeds(name)}
    assert forwards == {feed for name in index.tools for feed in graph.fed_by(name)}
    assert any(
        (feed.producer, feed.consumer) == ("list_customer_orders", "cancel_order") for feed in forwards
    )
