import pytest

from retrieval.catalogue.compaction import compact, count_tokens
from retrieval.catalogue.overlay import Overlay
from retrieval.catalogue.reading import read_catalogue
from toolchat.errors import InputError
from toolchat.formats.openai import tool_row
from toolchat.records import Tool
from toolchat.schemas import is_valid, unit_of

STRING = {"type": "string"}


def operation(name, **properties):
    body = {"content": {"application/json": {"schema": {"properties": properties}}}}
    return {"operationId": name, "tags": [name[-7:]], "requestBody": body}


SPEC = {
    "openapi": "3.0.0",
    "paths": {
        "/{Account}/refunds": {
            "post": operation(
                "PostRefunds",
                amount={"type": "integer"},
                charge=STRING,
                expand=STRING,
                payee={"properties": {"city": STRING}},
            ),
            "get": operation("GetRefunds", expand=STRING),
        },
        "/{Account}/coupons": {"post": operation("PostCoupons")},
    },
}


@pytest.fixture
def shaped(save):
    def shaped(text):
        overlay = Overlay.load(save("overlay.yaml", text))
        return {tool.name: tool for tool in read_catalogue([SPEC], overlay).tools}

    return shaped


def test_an_overlay_says_what_the_spec_does_not(shaped):
    tools = shaped("""
        exclude: ["*Coupons"]
        parameters: {Account: {hide: true}}
        tools:
          POST /{Account}/refunds:
            name: refund_charge
            description: Refund a charge.
            risk: destructive
            cost: 5
            exclude: [expand]
            parameters:
              amount: {description: How much., unit: cents}
              charge: {name: charge_id, required: true, id_format: 'ch_\\d{4}'}
              payee.city: {required: true}
    """)
    tool = tools["refund_charge"]
    assert list(tools) == ["refund_charge", "GetRefunds"]
    assert (tool.description, tool.risk, tool.cost, tool.original_name) == (
        "Refund a charge.",
        "destructive",
        5,
        "PostRefunds",
    )
    assert (list(tool.properties), tool.required) == (["amount", "charge_id", "payee"], ["charge_id"])
    assert unit_of(tool.properties["amount"]) == "cents"
    assert is_valid({"charge_id": "ch_1234"}, tool.parameters)
    assert not is_valid({"charge_id": "ch_12345"}, tool.parameters)
    assert not is_valid({"charge_id": "ch_1234", "payee": {}}, tool.parameters)
    assert (tool.injected, tool.wire["Account"], tool.wire["charge_id"]) == (
        ("Account",),
        "path:Account",
        "body:charge",
    )


def test_include_keeps_what_is_named_and_what_is_required(shaped):
    tools = shaped("include: ['POST *']\ntools: {PostRefunds: {include: [amount]}}")
    assert {name: list(tool.properties) for name, tool in tools.items()} == {
        "PostRefunds": ["Account", "amount"],
        "PostCoupons": ["Account", "body"],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tools: {PostRefund: {risk: read}}", "matches no tool. Did you mean PostRefunds"),
        ("parameters: {Acount: {hide: true}}", "Did you mean Account"),
        ("tools: {PostRefunds: {rsk: read}}", "Did you mean risk"),
        ("tools: {PostRefunds: {parameters: {amount: {units: cents}}}}", "Did you mean unit"),
        ("tools: {PostRefunds: {risk: scary}}", "'read', 'write' or 'destructive'"),
        ("tools: {PostRefunds: {name: a.b}}", "at most 64 letters"),
        ("tools: {PostRefunds: {name: GetRefunds}}", "2 tools would be called GetRefunds"),
        ("tools: {PostRefunds: {exclude: [Account]}}", "Account is required. Use `hide"),
        ("parameters: {amount: {name: charge}}", "two parameters would be called charge"),
        ("parameters: {amount: {examples: [ten]}}", "does not fit amount"),
        ("parameters: {charge: {id_format: '('}}", "regular expression"),
        ("exclude: ['*']", "leave no tools"),
    ],
)
def test_a_mistake_in_an_overlay_is_named(shaped, text, message):
    with pytest.raises(InputError, match=f"overlay.yaml: .*{message}"):
        shaped(text)


@pytest.fixture(scope="module")
def large():
    prose = {"type": "string", "description": "One more thing to know about it. " * 12}
    properties = {
        f"field_{n}": {"type": "object", "properties": dict.fromkeys("abc", prose)} for n in range(30)
    }
    return Tool(
        name="large", parameters={"type": "object", "properties": properties, "required": ["field_29"]}
    )


@pytest.mark.parametrize("budget", [100, 400, 2000, 6000])
def test_compaction_meets_its_budget_and_keeps_what_is_required(large, budget):
    tool, causes = compact(large, budget)
    assert count_tokens(tool_row(tool)) <= budget < count_tokens(tool_row(large))
    assert "field_29" in tool.properties
    assert any("dropped" in cause for cause in causes) == (len(tool.properties) < 30)


def test_compaction_spares_pinned_arguments_and_small_tools(large, tools):
    assert compact(large, 100, {"field_20"})[0].properties["field_20"] == large.properties["field_20"]
    assert compact(tools["place_order"], 1000) == (tools["place_order"], [])
