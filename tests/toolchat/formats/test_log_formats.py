"""Frameworks' and tracing services' logs. Those in logs/ were written by the official packages."""

import json
from pathlib import Path
from random import Random

import pytest

import toolhone
from reward.reading import read_examples
from reward.serving.rows import _parse_row
from toolchat.formats.dialogues.joining import join_requests
from toolchat.formats.dialogues.sources import evaluation_entries, read_transcripts
from toolchat.formats.rows import Row, read_rows
from toolchat.formats.stored_replies import read_stored_reply
from toolchat.records import Call, Note

LOGS = sorted(Path(__file__).with_name("logs").glob("*.jsonl"))
SCHEMA = {"type": "object", "properties": {"grain": {"type": "string"}}, "required": ["grain"]}
CALLS = tuple(Call(name="count_loaves", arguments={"grain": grain}) for grain in ("rye", "spelt"))
every_log = pytest.mark.parametrize("log", LOGS, ids=lambda path: path.stem)


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def assert_is_the_conversation(tools, messages):
    assert [(tool.name, tool.parameters) for tool in tools] == [("count_loaves", SCHEMA)]
    said = [json.loads(each.content) if each.role == "tool" else each.content for each in messages]
    assert said == [
        "You run a bakery.",
        "Any rye or spelt left?",
        "",
        {"left": 4},
        {"left": 0},
        "4 rye, and no spelt.",
    ]
    assert [each.role for each in messages] == "system user assistant tool tool assistant".split()
    assert (messages[2].calls, messages[3].answers, messages[4].answers) == (CALLS, 0, 1)


@every_log
def test_each_log_is_the_same_conversation(log):
    [entry] = read_transcripts(log)
    assert_is_the_conversation(entry.transcript.tools, entry.transcript.messages)
    assert not entry.notes


def test_langfuses_types_are_read_in_small_letters_too(save):
    [log] = [log for log in LOGS if log.stem == "langfuse"]
    [entry] = read_transcripts(save("log.jsonl", [row | {"type": row["type"].lower()} for row in rows(log)]))
    assert_is_the_conversation(entry.transcript.tools, entry.transcript.messages)


@every_log
def test_a_format_that_works_in_one_command_works_in_all(log, tmp_path):
    [joined] = join_requests(read_rows(log))
    scored = _parse_row(joined, {})
    assert_is_the_conversation(scored.tools, scored.messages)
    [trained_on] = read_examples([Row("", joined.value | {"reward": 1})])
    assert (trained_on.reward, trained_on.messages) == (1, scored.messages)
    [held_out] = evaluation_entries([str(log)])
    assert_is_the_conversation(held_out.transcript.tools, held_out.transcript.messages)
    assert [tool.name for tool in toolhone.import_tools([log]).tools] == ["count_loaves"]

    toolhone.grade(log, tmp_path / "checked.jsonl", checks=True)
    [report] = rows(tmp_path / "checked.jsonl")
    assert [(each["turn"], each["value"], each["source"]) for each in report["checks"]["values"]] == [
        (2, "rye", "user"),
        (2, "spelt", "user"),
    ]
    summary = toolhone.label(
        log, tmp_path / "labels", overrides=["privacy=null", "grading.entailment_model=null"]
    )
    assert (summary.logs, summary.cases) == (1, 2)


def test_a_file_of_mixed_formats_is_read_row_by_row_and_an_unknown_row_is_named(save):
    single = [
        log for log in LOGS if len(rows(log)) == 1 and log.stem in ("bedrock", "responses", "vercel_ui")
    ]
    unknown = {"mesages": [{"role": "user", "content": "Hi"}], "tool": []}
    *read, note = read_transcripts(save("mixed.jsonl", [*(rows(log)[0] for log in single), unknown]))
    assert len(read) == 3
    assert "line 4" in note.place
    assert "its keys are mesages, tool; the nearest is OpenAI, with messages, tools" in note.cause


@pytest.mark.parametrize(
    "reply",
    [
        {"type": "ai", "content": "", "tool_calls": [{"name": "f", "args": {"a": 1}, "id": "1"}]},
        {"role": "model", "parts": [{"functionCall": {"name": "f", "args": {"a": 1}}}]},
        {"candidates": [{"content": {"parts": [{"functionCall": {"name": "f", "args": {"a": 1}}}]}}]},
        {
            "output": {
                "message": {"role": "assistant", "content": [{"toolUse": {"name": "f", "input": {"a": 1}}}]}
            }
        },
        {"output": [{"type": "function_call", "call_id": "1", "name": "f", "arguments": '{"a": 1}'}]},
        [{"type": "tool-call", "toolCallId": "1", "toolName": "f", "input": {"a": 1}}],
        {"role": "assistant", "parts": [{"type": "tool_call", "name": "f", "arguments": {"a": 1}}]},
    ],
)
def test_a_reply_is_read_in_each_dialect(reply):
    assert read_stored_reply(reply, ()).calls == (Call(name="f", arguments={"a": 1}),)


def requests_of(texts, session=None):
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    return [
        {"type": "GENERATION", "sessionId": session, "input": messages[:at], "output": messages[at]}
        for at in range(1, len(texts), 2)
    ]


def conversations_in(path):
    entries = list(read_transcripts(path))
    assert not any(isinstance(entry, Note) for entry in entries)
    return sorted([message.content for message in entry.transcript.messages] for entry in entries)


@pytest.mark.parametrize("seed", range(20))
def test_requests_in_any_order_join_into_their_conversations_even_if_some_open_alike(save, seed):
    rng = Random(seed)
    openings = [["Hi", "Hello"], ["Hi", "Yes?"], ["Help", "With what?"]]
    talks = [
        [*rng.choice(openings), *(f"{number}.{at}" for at in range(2 * rng.randint(0, 3)))]
        for number in range(8)
    ]
    requests = [request for talk in talks for request in requests_of(talk)]
    rng.shuffle(requests)
    assert conversations_in(save("log.jsonl", requests)) == sorted(talks)


def test_two_sessions_are_not_joined(save):
    short, long = ["Hi", "Hello"], ["Hi", "Hello", "Bye", "Goodbye"]
    log = save("log.jsonl", [*requests_of(short, "a"), *requests_of(long, "b")[1:]])
    assert conversations_in(log) == [short, long]


def test_a_response_that_goes_on_from_a_missing_one_is_not_taken_for_a_whole_conversation(save):
    [note] = read_transcripts(save("log.jsonl", rows(LOGS[0].with_name("responses_chained.jsonl"))[1:]))
    assert "r1, which is not in the file" in note.cause
