import json

import pytest

from toolchat.errors import Unreadable
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.dialogues.sources import read_transcripts
from toolchat.formats.openai import message_rows
from toolchat.records import Call

PARAMETERS = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOL = {"name": "weather", "description": "Get it.", "parameters": PARAMETERS}
ARGUMENTS = {"city": "R&D <5, O'Neil, Åse </tool_call>"}
CALL = {"name": "weather", "arguments": ARGUMENTS}
QUOTED_CALL = {"name": "weather", "arguments": json.dumps(ARGUMENTS)}
SYSTEM, ASK, ANSWER = (
    {"role": role, "content": text}
    for role, text in [("system", "Be brief."), ("user", "Rain?"), ("assistant", "No.")]
)


def sharegpt(*turns):
    return [{"from": speaker, "value": value} for speaker, value in turns]


def text(words):
    return [{"type": "text", "text": words}]


CHATS = {
    "openai": {
        "tools": [{"type": "function", "function": TOOL}],
        "messages": [
            SYSTEM,
            ASK,
            {"role": "assistant", "content": None, "tool_calls": [{"id": "a", "function": QUOTED_CALL}]},
            {"role": "tool", "tool_call_id": "a", "content": "dry"},
            ANSWER,
        ],
    },
    "openai parts": {
        "tools": json.dumps([TOOL]),
        "messages": [
            {"role": "developer", "content": text("Be brief.")},
            {"role": "user", "content": text("Rain?")},
            {"role": "assistant", "tool_calls": [{"function": CALL}]},
            {"role": "tool", "content": text("dry")},
            ANSWER,
        ],
    },
    "openai legacy": {
        "functions": [TOOL],
        "messages": [
            SYSTEM,
            ASK,
            {"role": "assistant", "content": "", "function_call": QUOTED_CALL},
            {"role": "function", "name": "weather", "content": "dry"},
            ANSWER,
        ],
    },
    "anthropic": {
        "system": "Be brief.",
        "tools": [{"name": "weather", "description": "Get it.", "input_schema": PARAMETERS}],
        "messages": [
            ASK,
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "a", "name": "weather", "input": ARGUMENTS}],
            },
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "dry"}]},
            {"role": "assistant", "content": text("No.")},
        ],
    },
    "sharegpt": {
        "system": "Be brief.",
        "tools": json.dumps([TOOL]),
        "conversations": sharegpt(
            ("human", "Rain?"), ("function_call", json.dumps(CALL)), ("observation", "dry"), ("gpt", "No.")
        ),
    },
    "hermes": {
        "conversations": sharegpt(
            ("system", f"Be brief. Tools are within <tools></tools> tags:\n<tools>\n{[TOOL]}\n</tools>"),
            ("human", "Rain?"),
            ("gpt", f"<tool_call>\n{json.dumps(CALL)}\n</tool_call>"),
            ("tool", '<tool_response>\n{"name": "weather", "content": "dry"}\n</tool_response>'),
            ("gpt", "No."),
        )
    },
}


def read(row):
    return read_transcript(row, lambda _: None)


def said(transcript):
    return [message.model_copy(update={"call_ids": (), "name": None}) for message in transcript.messages]


@pytest.mark.parametrize("format", CHATS)
def test_every_chat_format_gives_the_same_transcript(format):
    transcript = read(CHATS[format])
    assert [(tool.name, tool.parameters) for tool in transcript.tools] == [("weather", PARAMETERS)]
    assert [message.content for message in transcript.messages] == ["Be brief.", "Rain?", "", "dry", "No."]
    assert transcript.messages[2].calls == (Call(**CALL),)
    assert said(transcript) == said(read(CHATS["openai"]))


@pytest.mark.parametrize(
    "row",
    [
        {"query": "Rain?", "tools": json.dumps([TOOL]), "answers": json.dumps([CALL])},
        {
            "question": [[ASK]],
            "function": [TOOL],
            "ground_truth": [{"weather": {"city": [ARGUMENTS["city"], "x"], "days": ["", 1]}}],
        },
        {"question": "Rain?", "function": TOOL, "ground_truth": [f"weather({ARGUMENTS['city']!r})"]},
    ],
)
def test_an_answer_key_becomes_the_reply(row):
    asked, replied = read(row).messages
    assert (asked.content, replied.calls) == ("Rain?", (Call(**CALL),))


def test_a_call_that_needs_an_output_waits_for_it():
    api = [{"api_name": name, "parameters": {}, "responses": {"id": {"type": "str"}}} for name in "abc"]
    calls = [
        {"api_name": "a", "parameters": {}, "responses": ["API_call_0"]},
        {"api_name": "b", "parameters": {}, "responses": ["API_call_1"]},
        {"api_name": "c", "parameters": {"id": "API_call_1"}, "responses": ["API_call_2"]},
    ]
    _, *messages = read({"task": "Go.", "api": api, "call": calls}).messages
    assert [[call.name for call in each.calls] or each.content for each in messages] == [
        ["a", "b"],
        '{"id": "API_call_0"}',
        '{"id": "API_call_1"}',
        ["c"],
    ]


def test_seal_tools_and_bfcl_find_the_files_beside_them(save):
    save("tool.jsonl", [{"api_name": "weather", "parameters": {"city": {"type": "str"}}}])
    save("possible_answer/simple.jsonl", [{"id": "s0", "ground_truth": [{"weather": {"city": ["Oslo"]}}]}])
    seal = save(
        "dev.jsonl", [{"query": "Rain?", "calling": [{"api": "weather", "parameters": {"city": "Oslo"}}]}]
    )
    bfcl = save("simple.jsonl", [{"id": "s0", "question": [[ASK]], "function": [TOOL]}])
    for [entry] in map(read_transcripts, (seal, bfcl)):
        assert [tool.name for tool in entry.transcript.tools] == ["weather"]
        assert entry.transcript.messages[1].calls == (Call(name="weather", arguments={"city": "Oslo"}),)


def test_results_find_their_calls_in_any_order():
    calls = [{"id": name, "function": CALL} for name in "ab"]
    results = [{"role": "tool", "tool_call_id": name, "content": name} for name in "ba"]
    rows = message_rows(read([ASK, {"role": "assistant", "tool_calls": calls}, *results]).messages)
    assert rows[2:] == results


def test_tags_are_only_text_where_calls_have_a_key_of_their_own():
    quoting = {"role": "assistant", "content": f"Write <tool_call>{json.dumps(CALL)}</tool_call>."}
    assert not read({"tools": [TOOL], "messages": [ASK, quoting]}).messages[1].attempts_call


def test_a_preference_row_may_repeat_its_prompt_on_both_sides():
    wrong = {"role": "assistant", "content": "Yes."}
    assert read({"chosen": [ASK, ANSWER], "rejected": [ASK, wrong]}) == read(
        {"prompt": [ASK], "chosen": [ANSWER], "rejected": [wrong]}
    )


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (7, "not an object"),
        ({"text": "Hi"}, "its keys are text"),
        ({"messages": []}, "no messages"),
        ([{"role": "narrator", "content": "Hi"}], "role narrator"),
        ([ASK, {"role": "tool", "content": "dry"}], "before any call"),
        (
            {"question": "Hi", "function": [TOOL], "ground_truth": ["weather(city=open('f'))"]},
            "an expression",
        ),
    ],
)
def test_a_row_that_is_no_dialogue_says_why(row, cause):
    with pytest.raises(Unreadable, match=cause):
        read(row)
