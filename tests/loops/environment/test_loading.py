"""An environment from a run, a config or a folder, and its export for verl."""

import json
import shutil

import pyarrow.parquet as pq
import pytest

import toolhone
from toolchat.errors import InputError
from toolchat.formats.replies import render_reply

pytestmark = pytest.mark.slow


def test_a_stored_environment_is_the_same_one(short, stored, example):
    loaded = toolhone.load_environment(stored).simulation
    assert (loaded.tasks, loaded.system_prompt) == (short.tasks, short.system_prompt)
    assert example("in_process.py", stored) == "reward 1.0\n"


def test_a_run_gives_the_tasks_that_it_exported_and_its_config_the_same_held_out_ones(first_round, examples):
    exported = [json.loads(line) for line in (first_round / "data/tasks.jsonl").read_text().splitlines()]
    tasks = toolhone.load_environment(first_round).tasks
    assert sorted(tasks, key=lambda task: task["id"]) == sorted(exported, key=lambda task: task["id"])
    planned = toolhone.load_environment(examples / "smoke.yaml").tasks
    assert [task for task in planned if task["split"] == "test"] == [
        task for task in tasks if task["split"] == "test"
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("tasks.jsonl", '{"id": "x", "tools": ["nothing"]}\n', "row 1: this is not a task of the world"),
        ("tasks.jsonl", "", "there are no tasks"),
        ("environment.json", '{"format_version": 9}', "not an environment's manifest"),
    ],
)
def test_a_damaged_folder_is_refused_by_its_file(stored, tmp_path, name, text, cause):
    (shutil.copytree(stored, tmp_path / "copy") / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        toolhone.load_environment(tmp_path / "copy")


def test_each_verl_row_pays_for_the_solutions_turn_and_for_no_other_reply(
    short, stored, command, example, tmp_path
):
    assert command("env", "export", stored, "--out", "verl")[0] == 0
    assert command("env", "export", stored, "--out", "verl")[0] == 2
    rows = pq.read_table(tmp_path / "verl/train.parquet").to_pylist()
    assert [row["extra_info"]["task_id"] for row in rows] == list(short.tasks)
    for row in rows:
        truth, task = row["reward_model"]["ground_truth"], short.tasks[row["extra_info"]["task_id"]]
        right = short.solution(task).replies[int(truth.rpartition(":")[2])]
        wrong = '<tool_call>{"name": "get_order", "arguments": {"order_id": "ORD-0"}}</tool_call>'
        replies = (render_reply(right), "Done.", wrong, "")
        assert [toolhone.verl_reward(tmp_path / "verl/environment", text, truth) for text in replies] == [
            1,
            0,
            0,
            0,
        ]
        assert all(tool.name in str(row["prompt"]) for tool in task.tools)
    assert example("verl_rows.py", tmp_path / "verl") == "reward 1.0\n"
