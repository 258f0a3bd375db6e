"""A command that asks a model keeps to the budget, and never writes an outage down as a result."""

import json

import pytest

import toolhone
from toolchat.formats.openai import message_rows

QUICK = ["student=null", "plan.offer=fixed", "grading.entailment_model=null"]
TASKS = [
    [f"Where is ORD-{number}?", ("track_order", {"order_id": f"ORD-{number}"}, {"ok": True}), "Done."]
    for number in (1000, 2000)
]


def costing_100(text):
    usage = {"prompt_tokens": 90, "completion_tokens": 10}
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": "stop"}], "usage": usage}


def is_probe(request):
    return request["max_tokens"] == 1


def paid(server):
    return [request for request in server.requests if not is_probe(request)]


def going_down(request):
    return "ok" if is_probe(request) else (503, {})


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def judged(command, save):
    """Runs a command on six rows that only a judge can grade."""
    rows = [
        {
            "tools": [],
            "prompt": f"Book table {number}.",
            "reference": "For which day?",
            "reply": "When would you like to come?",
        }
        for number in range(6)
    ]
    save("rows.jsonl", rows)

    def run(name, server, *overrides):
        judge = f"judge={{model: j, base_url: '{server.url}', retries: 0, concurrency: 1}}"
        settings = [judge, "grading.entailment_model=null", *overrides]
        return command(name, "rows.jsonl", "--out", "out.jsonl", "--set", *settings)

    return run


@pytest.fixture
def compared(command, agent, save, talk):
    save("test.jsonl", [message_rows(talk(*task)) for task in TASKS])

    def run(servers, *overrides):
        models = [{"model": name, "base_url": server.url, "retries": 0} for name, server in servers.items()]
        settings = [*QUICK, f"extra_students={json.dumps(models)}", *overrides]
        return command("compare", agent, "--on", "test.jsonl", "--out", "out", "--set", *settings)

    return run


def test_grade_writes_the_rows_that_its_budget_paid_for_and_pays_for_none_twice(judged, serve, tmp_path):
    server = serve(lambda _: costing_100("Verdict: both"))
    for _ in range(2):
        status, _, error = judged("grade", server, "budget.tokens=700")
        assert (status, len(paid(server)), "covers only the first 3 rows" in error) == (1, 7, True)
        assert [row["grader"] for row in lines_of(tmp_path / "out.jsonl")] == ["judge"] * 3
    assert judged("grade", server, "budget.tokens=1200")[0] == 0
    assert (len(paid(server)), len(lines_of(tmp_path / "out.jsonl"))) == (12, 6)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "rows.jsonl"]


@pytest.mark.parametrize("name", ["grade", "pairs"])
@pytest.mark.parametrize(
    ("script", "budget", "expected", "message"),
    [
        (going_down, "{}", 1, "is not answering: HTTP 503"),
        (lambda _: (503, {}), "{}", 1, "is not answering: HTTP 503"),
        (lambda _: costing_100("Verdict: both"), "{tokens: 1}", 1, "reached budget.tokens"),
        (lambda _: "Verdict: both", "{cost: 1}", 2, "has no price"),
    ],
    ids=["outage", "down from the start", "budget", "no price"],
)
def test_a_judge_that_cannot_be_asked_leaves_the_old_output(
    judged, serve, save, name, script, budget, expected, message
):
    out = save("out.jsonl", "old")
    status, _, error = judged(name, serve(script), f"budget={budget}")
    assert (status, message in error, out.read_text()) == (expected, True, "old")


def test_compare_saves_the_models_that_its_budget_paid_for(compared, serve, tmp_path):
    servers = {name: serve(lambda _: costing_100("Done.")) for name in ("first", "second")}
    assert compared(servers, "budget.cost=1")[0] == 2
    assert compared(servers, "budget.tokens=500")[0] == 1
    assert [len(paid(server)) for server in servers.values()] == [4, 1]
    assert list(json.loads((tmp_path / "out/comparison.json").read_text())["results"]) == ["first"]


def test_compare_counts_neither_an_outage_nor_a_refusal_as_a_mistake(compared, serve, tmp_path):
    assert compared({"m": serve(going_down)})[0] == 1
    assert not (tmp_path / "out/comparison.json").exists()
    server = serve(lambda request: (413, {}) if "ORD-2000" in json.dumps(request) else "Done.")
    assert compared({"m": server})[0] == 0
    result = json.loads((tmp_path / "out/comparison.json").read_text())["results"]["m"]
    assert (result["refused_steps"], result["refused_tasks"], result["no_reply"]) == (2, 1, 0)


def test_compare_leaves_replies_that_are_cut_off_out_of_its_rates(compared, serve, tmp_path):
    def script(request):
        if "ORD-2000" in json.dumps(request["messages"]):
            return 200, {"choices": [{"message": {"content": "Let me"}, "finish_reason": "length"}]}
        call = '<tool_call>{"name": "track_order", "arguments": {"order_id": "ORD-1000"}}</tool_call>'
        return "Done." if request["messages"][-1]["role"] == "tool" else call

    status, shown, _ = compared({"m": serve(script)})
    result = json.loads((tmp_path / "out/comparison.json").read_text())["results"]["m"]
    assert (status, result["no_reply"], result["cut_off_tasks"], "cut off, left" in shown) == (0, 2, 1, True)
    assert [result["rates"][measure]["share"] for measure in ("exact_calls", "tasks_completed")] == [1, 1]


def test_a_critic_is_not_measured_through_an_outage_or_past_the_budget(serve, pairs_file):
    def measure(server, *overrides):
        critic = f"critic={{base_url: '{server.url}', retries: 0}}"
        return toolhone.evaluate_critic(pairs_file, overrides=[critic, *overrides])

    with pytest.raises(toolhone.WorkError, match="is not answering"):
        measure(serve(going_down))
    with pytest.raises(toolhone.WorkError, match=r"budget\.tokens"):
        measure(server := serve(lambda _: costing_100("Choice: A")), "budget.tokens=300")
    assert len(paid(server)) == 3
