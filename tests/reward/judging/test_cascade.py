import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reward.judging.cascade import Decided, PassedOn, Tier, TierCosts, run_cascade
from toolchat.models.chat import ModelSettings, Request
from toolchat.models.client import ModelClient, complete_all
from toolchat.models.spending import BudgetReached
from toolchat.records import Message

NAMES = ("rules", "model", "judge")
ANSWERS = {"final": Decided(1), "provisional": Decided(0, is_final=False), "pass": PassedOn("cannot tell")}
SCRIPTS = st.lists(st.fixed_dictionaries(dict.fromkeys(NAMES, st.sampled_from(list(ANSWERS)))), max_size=12)
"""Each item says what each tier will answer about it."""
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def scripted(name, batches=None):
    def decide(items):
        if batches is not None:
            batches.append(items)
        return [ANSWERS[item[name]] for item in items]

    return Tier(name, decide)


@pytest.mark.parametrize(
    ("answers", "tier"),
    [
        ("final final final", "rules"),
        ("pass final final", "model"),
        ("provisional pass pass", "rules"),
        ("provisional provisional pass", "model"),
        ("provisional pass final", "judge"),
        ("pass pass pass", ""),
    ],
)
def test_the_first_final_decision_stands_or_else_the_last_provisional_one(answers, tier):
    [history] = run_cascade([dict(zip(NAMES, answers.split(), strict=True))], map(scripted, NAMES))
    assert history.tier == tier


@seeded
@given(SCRIPTS)
def test_a_tier_gets_one_batch_of_just_what_is_still_open(items):
    batches = []
    run_cascade(items, [scripted("rules"), None, scripted("judge", batches)])
    still_open = [item for item in items if item["rules"] != "final"]
    assert batches == ([still_open] if still_open else [])


@seeded
@given(SCRIPTS, st.integers(0, 12))
def test_batching_changes_no_decision_and_no_share_and_the_shares_add_up(items, cut):
    tiers, whole, parts = list(map(scripted, NAMES)), TierCosts(), TierCosts()
    histories = run_cascade(items, tiers, whole)
    assert run_cascade(items[:cut], tiers, parts) + run_cascade(items[cut:], tiers, parts) == histories
    assert whole.decided() == parts.decided()
    assert sum(whole.decided().values()) == sum(set(item.values()) != {"pass"} for item in items)


def test_a_history_keeps_overruled_decisions_and_the_reasons_for_passing_on():
    [history] = run_cascade(
        [{"rules": "provisional", "model": "pass", "judge": "final"}], map(scripted, NAMES)
    )
    assert (history.by_tier, history.reasons, history.result) == (
        {"rules": 0, "judge": 1},
        ["cannot tell"],
        1,
    )


def test_a_tier_is_charged_for_the_requests_that_it_sends_and_not_for_cached_ones(serve, tmp_path):
    model, costs = ModelSettings(model="m", base_url=serve(lambda _: "Yes.").url), TierCosts()

    def ask(texts):
        requests = [Request(messages=(Message(role="user", content=text),)) for text in texts]
        return [Decided(result, is_final=False) for result in complete_all(model, requests, None)]

    with ModelClient(default_cache=tmp_path / "cache"):
        run_cascade("abc", [Tier("some", ask, lambda text: text != "b"), Tier("all", ask)], costs)
    counts = {name: (cost.seen, cost.decided, cost.usage.requests) for name, cost in costs.items()}
    assert counts == {"some": (2, 0, 2), "all": (3, 3, 1)}
    assert re.fullmatch(r"some saw 2 in .* tokens; all decided 3 of 3 in .* tokens", costs.describe())


def test_a_batch_that_stops_at_the_budget_is_not_counted():
    def stop(_):
        raise BudgetReached("spent")

    costs = TierCosts()
    with pytest.raises(BudgetReached):
        run_cascade([{"rules": "pass"}], [scripted("rules"), Tier("judge", stop)], costs)
    assert not costs
