import json
from pathlib import Path

import pytest

import toolhone

WEATHER = {
    "name": "get_weather",
    "parameters": {"properties": {"city": {"type": "string"}}, "required": ["city"]},
}
CANCEL = {"name": "cancel_trip", "parameters": {"properties": {"city": {"type": "string"}}}}
ROW = {
    "id": 1,
    "tools": [WEATHER, CANCEL],
    "prompt": [{"role": "user", "content": "Weather in Åse's R&D <5 town, Oslo?"}],
    "reference": [{"get_weather": {"city": ["Oslo"]}}],
    "reply": "[get_weather(city='Oslo')]",
}
WRONG = ROW | {"id": 2, "reply": "<think>A secret.</think>[get_weather(city='Rome')]", "model": "small"}


def rows(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def test_grade_writes_a_row_for_each_row_whatever_is_wrong_with_it(command, save, tmp_path):
    broken = [
        ROW | {"id": "no reference", "reference": None},
        {key: ROW[key] for key in ROW if key != "reply"},
        ROW | {"reference": [{"get_time": {}}]},
        ROW | {"tools": [{"description": "Nameless."}]},
        ROW | {"prompt": [{"role": "narrator", "content": "Hm."}]},
        [1, 2],
    ]
    lines = [
        *map(json.dumps, [ROW, *broken]),
        '{"id": "cut',
        json.dumps(WRONG),
        json.dumps(ROW | {"reply": 42}),
    ]
    save("in.jsonl", "\ufeff" + "\r\n".join(lines) + "\r\n\r\n")
    status, _, said = command("grade", "in.jsonl", "--out", "out.jsonl")
    right, *unusable, wrong, unreadable = rows(tmp_path / "out.jsonl")

    assert status == 0
    assert "1 correct (33.3% of those graded), 2 wrong, 0 undecided, 7 unusable" in said
    assert (right["id"], right["score"], right["correct"], right["faults"]) == (1, 1, True, [])
    assert right["calls"] == [{"name": "get_weather", "arguments": {"city": "Oslo"}}]
    assert all(mark["explanation"] for mark in right["dimensions"].values())
    assert (wrong["score"], wrong["stage"], wrong["model"]) == (0.5, "binding", "small")
    assert (unreadable["correct"], unreadable["faults"]) == (False, ["malformed"])
    causes = [
        "no `reference`",
        "no `reply`",
        "get_time",
        "no name",
        "narrator",
        "not an object",
        "not valid JSON",
    ]
    for line, (row, cause) in enumerate(zip(unusable, causes, strict=True), 2):
        assert (row["score"], row["correct"]) == (None, None)
        assert row["error"].startswith(f"in.jsonl, line {line}: ")
        assert cause in row["error"]


CALL = {"name": "get_weather", "arguments": {"city": "Oslo"}}
MESSAGE = {"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": CALL}]}


@pytest.mark.parametrize(
    "form",
    [
        MESSAGE,
        [MESSAGE],
        json.dumps(MESSAGE),
        {"choices": [{"message": MESSAGE}]},
        {"role": "assistant", "content": None, "function_call": CALL | {"arguments": '{"city": "Oslo"}'}},
        {"role": "assistant", "content": f"<tool_call>{json.dumps(CALL)}</tool_call>"},
        [
            {"type": "text", "text": "Sure."},
            {"type": "tool_use", "name": "get_weather", "input": {"city": "Oslo"}},
        ],
        [{"type": "function_call", "call_id": "c1", "name": "get_weather", "arguments": '{"city": "Oslo"}'}],
        [{"get_weather": '{"city": "Oslo"}'}],
        [{"type": "reasoning", "summary": []}, {"type": "function_call", "status": "completed", **CALL}],
        [CALL],
        CALL,
    ],
)
@pytest.mark.parametrize("key", ["reply", "reference"])
def test_a_call_is_the_same_in_every_form(key, form):
    assert toolhone.grade_reply(ROW | {key: form}) == toolhone.grade_reply(ROW)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl", "--out", "out.jsonl"], "missing.jsonl: cannot be read"),
        (["empty.jsonl", "--out", "out.jsonl"], "no rows"),
        (["in.jsonl", "--out", "in.jsonl"], "one of the inputs"),
        (["in.jsonl", "--out", "out.jsonl", "--set", "grading.weights.intnet=1"], "Did you mean intent?"),
        (["in.jsonl", "--out", "out.jsonl", "--set", "extra_students=[{shar: 1}]"], "Did you mean share?"),
    ],
)
@pytest.mark.parametrize("name", ["grade", "pairs"])
def test_bad_input_exits_2_and_loses_nothing(command, save, name, arguments, message):
    kept = {save("in.jsonl", [ROW]): json.dumps(ROW) + "\n", save("out.jsonl", "earlier"): "earlier"}
    save("empty.jsonl", "\n")
    status, _, said = command(name, *arguments)
    assert (status, message in said) == (2, True), said
    assert {path: path.read_text() for path in kept} == kept


def test_weights_come_from_the_config_and_set_the_gap(save, tmp_path):
    source, out = save("in.jsonl", [ROW, WRONG]), tmp_path / "out.jsonl"
    config = save("c.yaml", "grading: {weights: {arguments: 10}}")
    for options, gap in (({}, 3 / 13), ({"config": config}, 10 / 20)):
        toolhone.pairs(source, out, **options)
        assert [row["gap"] for row in rows(out)] == [round(gap, 4)]


def test_pairs_groups_rows_by_tools_and_prompt_and_accounts_for_each(command, save, tmp_path):
    def about(city, **fields):
        reference = {
            "role": "assistant",
            "function_call": {"name": "cancel_trip", "arguments": {"city": city}},
        }
        return ROW | {"id": city, "prompt": f"Cancel {city}.", "reference": reference} | fields

    as_openai = [{"type": "function", "function": tool} for tool in (CANCEL, WEATHER)]
    logged = [
        ROW,
        *[about("Bern", reply="[cancel_trip(city='Bern')]")] * 2,
        WRONG | {"tools": as_openai},
        WRONG | {"id": "again", "reply": '{"name": "get_weather", "arguments": {"city": "Rome"}}'},
        *[about("Riga", reply=f"[cancel_trip(city='{city}')]") for city in ("Rome", "Pisa")],
        about("Pisa", reply="[cancel_trip(city='Pisa')]"),
        about("Pisa", reply="[get_weather(city='Pisa')]"),
        about("Graz", reply="[cancel_trip(city='Graz')]"),
        about("Graz", reply="[cancel_trip(city='Graz')]", reference=[]),
        {"id": "bare"},
    ]
    status, _, said = command("pairs", save("in.jsonl", logged), "--out", "pairs.jsonl")
    [pair] = rows(tmp_path / "pairs.jsonl")
    assert (status, "1 pair from 12 rows" in said) == (0, True)
    assert (pair["prompt"], pair["faults"], pair["rejected_id"], pair["author"]) == (
        ROW["prompt"],
        ["wrong_value"],
        "2",
        "small",
    )
    sides = [
        json.loads(pair[side][0]["tool_calls"][0]["function"]["arguments"]) for side in ("chosen", "rejected")
    ]
    assert sides == [{"city": "Oslo"}, {"city": "Rome"}]
    assert "secret" not in json.dumps(pair)
    assert {(row["id"], row["reason"]) for row in rows(tmp_path / "pairs.rejects.jsonl")} == {
        ("1", "correct_reply"),
        ("again", "duplicate"),
        ("Bern", "all_right"),
        ("Riga", "none_right"),
        ("Pisa", "correct_reply"),
        ("Pisa", "undecided"),
        ("Graz", "references_disagree"),
        ("bare", "unusable"),
    }
    assert toolhone.convert(tmp_path / "pairs.jsonl", "trl-preference", tmp_path / "trl.jsonl").written == 1


def test_diagnose_counts_faults_by_stage_and_each_action(command, save):
    asking = ROW | {"prompt": "Weather?", "reference": "Which city?"}
    logged = [
        ROW,
        WRONG,
        ROW | {"reference": MESSAGE, "reply": "Which city?"},
        asking,
        asking | {"reply": "What city?"},
        asking | {"reply": "Why?"},
    ]
    command("grade", save("in.jsonl", logged), "--out", "graded.jsonl")
    figures = json.loads(command("diagnose", "graded.jsonl", "--json")[1])
    assert (figures["correct"], figures["wrong"], figures["undecided"]) == (2, 3, 1)
    assert [(fault["stage"], fault["fault"], fault["replies"]) for fault in figures["faults"]] == [
        ("decision", "invented_value", 1),
        ("decision", "needless_question", 1),
        ("binding", "wrong_value", 1),
    ]
    assert [
        (action["action"], action["recall"], action["precision"], action["accuracy"])
        for action in figures["actions"]
    ] == [
        ("call", 0.6667, 0.6667, 0.3333),
        ("ask", 0.5, 0.5, 0.5),
    ]
    assert "needless_question" in command("diagnose", "graded.jsonl")[1]
    assert command("diagnose", "in.jsonl")[0] == 2


@pytest.mark.slow
def test_several_students_and_a_judge_shape_a_run(serve, examples, tiny, tmp_path):
    asking, idle = serve(lambda _: "What do you have in mind, friend?"), serve(lambda _: "Done.")
    judge = serve(lambda _: "Either will do.\nVerdict: both")
    overrides = [
        f"student={{model: asking, base_url: '{asking.url}', share: 0.5, samples: 2}}",
        f"extra_students=[{{model: idle, base_url: '{idle.url}', share: 0.5}}]",
        f"judge={{model: judge, base_url: '{judge.url}'}}",
        *("grading.entailment_model=null", "rounds=1", f"reward.backbone={tiny['encoder']}"),
        "evolve.probe_tasks=0",
    ]
    summary = toolhone.run(examples / "smoke.yaml", tmp_path, overrides)
    [record] = summary.rounds
    assert record.counts["pair"].reasons["none_right"]
    assert 0 < record.graders["judge"] <= record.student["correct"]
    assert "idle" in {row["author"] for row in rows(tmp_path / "data/pairs.jsonl")}
    assert toolhone.diagnose(tmp_path).rows == sum(
        sum(round_record.student.values()) for round_record in (summary.setup, record)
    )
    with pytest.raises(toolhone.InputError, match="extra_students"):
        toolhone.run(examples / "smoke.yaml", tmp_path, [*overrides, "extra_students=[]"])
