import pytest

from loops.run.config_file import load_config
from retrieval.catalogue.policy import Policy
from toolchat.errors import InputError
from toolchat.records import Tool


@pytest.fixture
def load(save, agent_tools):
    def load(*rules):
        policy = Policy.load(save("policy.yaml", f"rules: [{', '.join(f'{{{each}}}' for each in rules)}]"))
        policy.check_against([tool.model_copy(update={"rules": ()}) for tool in agent_tools.values()])
        return policy

    return load


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            ["kind: never, tool: refnd_order"],
            "rule 1, refnd_order is not a tool. The nearest is refund_order",
        ),
        (["kind: never, tool: refundsCreate"], "The nearest is refund_order"),
        (["kind: before, tool: refund_order, first: fetch_order"], "fetch_order is not a tool. The nearest"),
        (["kind: limit, tool: refund_order, argument: amont, max: 1"], "not an argument.*nearest is amount"),
        (["kind: limit, tool: refund_order, argument: amount"], "there is no bound"),
        (["kind: limit, tool: refund_order, max: 3"], "argument is missing"),
        (["kind: limit, tool: refund_order, argument: amount, min: 5, max: 3"], "min is above max"),
        (
            ["kind: limit, tool: refund_order, argument: amount, max: $100"],
            r"rules.0.max is '\$100'. It should be a",
        ),
        (["kind: limit, tool: transfer_to_human, argument: team, allowed: [sales]"], "not a valid team"),
        (["kind: never, tool: mark_paid, max: 3"], "max does not belong"),
        (["kind: forbid, tool: mark_paid"], "'limit', 'condition', 'before', 'confirm'"),
        (["kind: never, tools: mark_paid"], r"Did you mean tool\?"),
        (["kind: hand_off, tool: mark_paid, to: transfer_to_human"], "transfer_to_human needs a team"),
        (["kind: hand_off, tool: mark_paid, to: transfer_to_human, arguments: {tem: x}"], "nearest is team"),
        (
            ["kind: never, tool: get_order", "kind: before, tool: mark_paid, first: get_order"],
            "rule 2.*forbids",
        ),
        (
            [
                "kind: before, tool: get_order, first: mark_paid",
                "kind: before, tool: mark_paid, first: get_order",
            ],
            "would each have to come first",
        ),
    ],
)
def test_a_bad_rule_is_refused_with_its_place_and_remedy(load, rules, message):
    with pytest.raises(InputError, match=f"policy.yaml: .*{message}"):
        load(*rules)


def test_an_empty_file_is_not_taken_for_a_policy_that_allows_everything(save):
    with pytest.raises(InputError, match="no system_prompt and no rules"):
        Policy.load(save("policy.yaml", ""))


def test_a_limit_reaches_a_field_in_a_list_of_objects(save):
    items = {"type": "array", "items": {"type": "object", "properties": {"quantity": {"type": "integer"}}}}
    tool = Tool(name="buy", parameters={"properties": {"items": items}})
    policy = Policy.load(save("p.yaml", "rules: [{kind: limit, tool: buy, argument: items.quantiy, max: 3}]"))
    with pytest.raises(InputError, match=r"The nearest is items\.quantity"):
        policy.check_against([tool])


def test_a_run_refuses_it_before_any_work(command, agent, save, tmp_path):
    policy = save("policy.yaml", "rules: [{kind: confirm, tool: cancel}]")
    status, _, error = command("run", agent, "--out", "run", "--set", f"policy={policy}")
    assert (status, "The nearest is cancel_order" in error, (tmp_path / "run").exists()) == (2, True, False)


def test_the_rules_follow_the_system_prompt_in_words(agent, save):
    rules = "[{kind: limit, tool: refund_order, argument: amount, max: 500, to: t, arguments: {team: a}}]"
    policy = save("policy.yaml", f"system_prompt: Be kind.\nrules: {rules}")
    assert load_config(agent, [f"policy={policy}", "system_prompt=Hello."]).agent_prompt == (
        "Hello.\n\nBe kind.\n\n"
        'Call refund_order only if amount is at most 500. Otherwise call t with team "a".'
    )
