import ast
import json

import pytest

import toolhone


def calling(name, **arguments):
    return {
        "role": "assistant",
        "reasoning_content": "Hm.",
        "function_call": {"name": name, "arguments": arguments},
    }


ROW = {
    "tools": [{"name": "find"}, {"name": "orders.cancel"}],
    "messages": [
        {"role": "user", "content": "Cancel Kim's order.\nNow."},
        calling("find", who="Kim"),
        {"role": "function", "content": '[{"id": "ord_7"}]'},
        calling("orders.cancel", order="ord_7", **{"from": 1}),
        {"role": "function", "content": "ok"},
        {"role": "assistant", "content": "Done."},
    ],
}


@pytest.fixture
def view(save, tmp_path):
    def convert(to, **options):
        toolhone.convert(save("in.jsonl", [ROW]), to, tmp_path / "out.jsonl", **options)
        return [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]

    return convert


def test_each_turn_is_a_row_that_holds_only_its_own_reasoning(view):
    rows = view("turns")
    assert [len(row["prompt"]) for row in rows] == [1, 3, 5]
    assert (json.dumps(rows[1]).count("Hm."), rows[1]["completion"][0]["reasoning_content"]) == (1, "Hm.")
    assert "Hm." not in json.dumps(view("turns", strip_reasoning=True))


def test_each_turn_has_a_planner_and_then_a_caller_or_a_summarizer(view):
    rows = view("roles")
    assert [row["role"] for row in rows] == ["planner", "caller"] * 2 + ["planner", "summarizer"]
    assert rows[0]["completion"][0]["content"] == rows[1]["plan"] == "Next: call find."


def test_a_plan_is_python_that_reads_from_earlier_results(view):
    [row] = view("python")
    assert "result_2 = tools['orders.cancel'](order=result_1[0]['id'], **{'from': 1})" in row["plan"]
    assert isinstance(ast.parse(row["plan"]).body[0], ast.FunctionDef)
