"""Files that nobody here wrote. Expected counts come from the raw JSON, not from the readers."""

import json
import os
import re
import socket
import subprocess
import sys
import time

import pytest
from jsonschema import Draft202012Validator

import toolhone
from toolchat.formats.openai import is_accepted_name

pytestmark = pytest.mark.slow

TOOL_COUNTS = {
    "catalogues/openapi/stripe.json": 417,
    "catalogues/openapi/twilio.yaml": 197,
    "catalogues/openapi/slack.json": 174,
    "catalogues/openapi/spotify.json": 40,
    "catalogues/openapi/petstore.yaml": 19,
    "catalogues/openapi/3.0_polymorphism.json": 13,
    "catalogues/openapi/museum.yaml": 8,
    "catalogues/openapi/3.0_circular-paths.json": 3,
    "catalogues/mcp": 14 + 26 + 9,
    "catalogues/anthropic_tools.json": 15,
    "seal_tools/tool.jsonl": 4076,
}


def apibank_calls(row):
    fenced = (turn["content"].strip("`") for turn in row["query"] if turn["role"] == "assistant")
    earlier = (call for text in fenced for call in json.loads(text))
    return [(call["name"], call["arguments"]) for call in (*earlier, *row["answers"])]


def seal_calls(row):
    return [(call["api"], call["parameters"]) for call in row["calling"]]


def legacy_calls(row):
    calls = (message["function_call"] for message in row["messages"] if "function_call" in message)
    return [(call["name"], json.loads(call["arguments"])) for call in calls]


def glaive_calls(row):
    calls = (json.loads(turn["value"]) for turn in row["conversations"] if turn["from"] == "function_call")
    return [(call["name"], call["arguments"]) for call in calls]


RAW_CALLS = {
    "dialogues/apibank_xlam_style.json": apibank_calls,
    "dialogues/glaive_sharegpt_en.json": glaive_calls,
    "dialogues/nestools.jsonl": lambda row: [(call["api_name"], call["parameters"]) for call in row["call"]],
    "dialogues/openai_legacy_functions.jsonl": legacy_calls,
    "seal_tools/dev.jsonl": seal_calls,
    "seal_tools/test_in_domain.jsonl": seal_calls,
}


def rows(path):
    text = path.read_text(encoding="utf-8-sig")
    return (
        json.loads(text)
        if path.suffix == ".json"
        else [json.loads(line) for line in text.split("\n") if line]
    )


@pytest.mark.parametrize("name", TOOL_COUNTS)
def test_every_operation_becomes_one_valid_tool(data, name):
    tools = toolhone.import_tools(data / name).tools
    assert (
        len({tool.name for tool in tools if is_accepted_name(tool.name)}) == len(tools) == TOOL_COUNTS[name]
    )
    for tool in tools:
        Draft202012Validator.check_schema(tool.parameters)
        assert '"$ref"' not in json.dumps(tool.parameters)


@pytest.mark.parametrize("name", RAW_CALLS)
def test_every_call_survives_a_trip_through_every_format(data, name, tmp_path):
    source = data / name
    for format in ("sharegpt", "hermes", "trl-sft", "openai"):
        toolhone.convert(source, format, source := tmp_path / f"{format}.jsonl")
    for before, after in zip(rows(data / name), rows(source), strict=True):
        calls = [call["function"] for message in after["messages"] for call in message.get("tool_calls", [])]
        due = [
            (name, json.dumps(arguments, ensure_ascii=False)) for name, arguments in RAW_CALLS[name](before)
        ]
        assert [(call["name"], call["arguments"]) for call in calls] == due
        assert {call["name"] for call in calls} <= {tool["function"]["name"] for tool in after["tools"]}


def test_a_run_seeded_with_glaive_makes_pairs_from_it(data, examples, save, tmp_path):
    some = json.loads((data / "dialogues/glaive_sharegpt_en.json").read_text())[:70]
    seeds = f"seed_dialogues={save('glaive_sharegpt_en.json', some)}"
    out = tmp_path / "run"
    overrides = [seeds, "privacy.public=glaive_sharegpt_en.json", "rounds=1", "evolve.probe_pairs=40"]
    overrides += ["dialogues=10", "pairs.limit=300"]  # Or the planned dialogues take most of the pairs.
    [record] = toolhone.run(examples / "smoke.yaml", out, overrides).rounds
    seeded = {
        row["id"] for row in rows(out / "data/dialogues.jsonl") if row["provenance"]["origin"] == "seeds"
    }
    pairs = [row for row in rows(out / "data/pairs.jsonl") if row["dialogue_id"] in seeded]
    assert record.mix["seeds"] == len(seeded) > 25
    assert {pair["action"] for pair in pairs} >= {"call", "ask", "refuse", "answer"}


UPLOAD = """
from huggingface_hub import HfApi
HfApi().create_repo("team/chats", repo_type="dataset")
HfApi().upload_folder(repo_id="team/chats", repo_type="dataset", folder_path="upload")
"""


def test_a_hub_dataset_is_read_exactly(data, cli, save, tmp_path):
    call = {"name": "a", "arguments": {"tol": 1e-12, "day": "2026-03-01", "n": 1}}
    for split in ("train", "test"):
        save(f"upload/{split}.jsonl", [{"query": split, "tools": [{"name": "a"}], "answers": [call]}])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    hub = {
        "HF_ENDPOINT": f"http://127.0.0.1:{port}",
        "HF_HUB_DISABLE_XET": "1",
        "HF_HOME": str(tmp_path / "hf"),
    }
    options = {"env": os.environ | hub, "cwd": tmp_path}
    with subprocess.Popen([sys.executable, data.parent / "services/hub_standin.py", str(port)]) as process:
        try:
            time.sleep(1)
            subprocess.run([sys.executable, "-c", UPLOAD], check=True, **options)
            for source, split in (("team/chats", "train"), ("team/chats::test", "test")):
                assert (
                    cli("convert", source, "--to", "trl-sft", "--out", "o.jsonl", **options).returncode == 0
                )
                asked, replied = rows(tmp_path / "o.jsonl")[0]["messages"]
                assert (asked["content"], json.dumps(replied["tool_calls"][0]["function"])) == (
                    split,
                    json.dumps(call),
                )
            absent = cli("convert", "team/absent", "--to", "openai", "--out", "o.jsonl", **options)
            assert (absent.returncode, absent.stderr.count("\n")) == (2, 1)
        finally:
            process.kill()


def test_grades_agree_with_bfcls_published_verdicts(data, save, tmp_path):
    questions = map(json.loads, (data / "bfcl/verdicts.jsonl").read_bytes().splitlines())
    rows = [
        {
            "id": output["valid"],
            "tools": question["function"],
            "prompt": question["question"],
            "reference": question["ground_truth"],
            "reply": output["raw"],
        }
        for question in questions
        for output in question["outputs"]
    ]
    toolhone.grade(save("rows.jsonl", rows), tmp_path / "graded.jsonl")
    reports = [json.loads(line) for line in (tmp_path / "graded.jsonl").read_bytes().splitlines()]
    assert len(reports) == len(rows)
    assert sum(report["correct"] is report["id"] for report in reports) >= 0.97 * len(rows)


@pytest.mark.slow
def test_with_the_overlay_nobody_recites_an_id_and_money_is_spoken_in_whole_units(
    data, examples, write_under
):
    specs = [data / "catalogues/openapi" / name for name in ("stripe.json", "twilio.yaml")]
    tools = toolhone.import_tools(specs, overlay=examples / "stripe-twilio.overlay.yaml").tools
    assert len(tools) == 20
    amounts = 0
    for dialogue in (dialogue.dialogue for dialogue in write_under(tools, 150)):
        said = " ".join(message.content for message in dialogue.messages if message.role == "user")
        assert not re.search(r"cents|\b(?:AC|cus_|ch_|sub_|in_|PN|SM)\w{14}", said)
        for case in (case for case in dialogue.cases() if case.reference.calls):
            for call in (call for call in case.reference.calls if not case.tool(call.name).disguises):
                assert call.name not in ("update_customer", "send_sms") or len(call.arguments) > 1
                if "amount" in call.arguments:
                    amounts += 1
                    assert f"{call.arguments['amount'] / 100:,.2f}" in said
    assert amounts > 10
