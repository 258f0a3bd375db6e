"""Rows laid out as public training sets lay them out."""

import json

import pytest

from reward.preferences import Preference
from reward.reading import read_examples
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.rows import Row
from toolchat.records import Call

SCHEMA = {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}
TOOL = {"name": "find_film", "description": "Find a film.", "parameters": SCHEMA}
LISTED = json.dumps([{"type": "function", "function": TOOL}])
TITLES, YEARS = ("Up", "It's (not) on"), ('{"year": 2009}', '{"year": 1999}')
CALLS = [{"name": "find_film", "arguments": {"title": title}} for title in TITLES]
ASK, ANSWER = (
    {"role": "user", "content": "When were they made?"},
    {"role": "assistant", "content": "Long ago."},
)
AS_PYTHON = [f'find_film(title="{title}")' for title in TITLES]


def typed(role, kind, value):
    return {"role": role, "content": [{"type": kind, "value": value}]}


ROWS = {
    "toolace": {
        "system": f"Be brief.\nThe functions, as JSON:\n{json.dumps([TOOL])}. \nWrite calls as [f(a=1)].",
        "conversations": [
            {"from": "user", "value": ASK["content"]},
            {"from": "assistant", "value": f"[{', '.join(AS_PYTHON)}]"},
            {
                "from": "tool",
                "value": json.dumps([{"name": "find_film", "results": json.loads(y)} for y in YEARS]),
            },
            {"from": "assistant", "value": ANSWER["content"]},
        ],
    },
    "toucan": {
        "available_tools": LISTED,
        "messages": json.dumps(
            [
                {"role": "system", "content": f"<|im_system|>tool_declare<|im_middle|>{LISTED}<|im_end|>"},
                ASK,
                *({"role": "assistant", "content": "", "function_call": call} for call in CALLS),
                *({"role": "function", "name": "find_film", "content": year} for year in YEARS),
                ANSWER,
            ]
        ),
    },
    "dolci": {
        "messages": [
            {"role": "system", "content": "Be brief.", "functions": LISTED, "function_calls": None},
            ASK,
            {"role": "assistant", "content": None, "function_calls": "\n".join(AS_PYTHON)},
            {"role": "environment", "content": "\n".join(YEARS)},
            ANSWER,
        ]
    },
    "a_message_for_each_call": {
        "tools": LISTED,
        "messages": [
            ASK,
            *({"role": "assistant", "tool_calls": [call | {"id": str(at)}]} for at, call in enumerate(CALLS)),
            *({"role": "tool", "tool_call_id": str(at), "content": year} for at, year in enumerate(YEARS)),
            ANSWER,
        ],
    },
    "typed_values": {
        "tools": LISTED,
        "messages": [
            typed("user", "text", ASK["content"]),
            typed("assistant", "tool_call", json.dumps(CALLS)),
            *(typed("tool", "text", year) for year in YEARS),
            typed("assistant", "text", ANSWER["content"]),
        ],
    },
}


def read(row):
    transcript = read_transcript(row, lambda _: None)
    return transcript.tools, [message for message in transcript.messages if message.role != "system"]


@pytest.mark.parametrize("name", ROWS)
def test_parallel_calls_are_one_turn_and_each_has_its_result(name):
    [tool], (ask, calling, *results, answer) = read(ROWS[name])
    assert (tool.parameters, ask.content, answer.content) == (SCHEMA, ASK["content"], ANSWER["content"])
    assert [call.model_dump() for call in calling.calls] == CALLS
    assert [(result.answers, result.content) for result in results] == list(enumerate(YEARS))


def test_toolaces_names_may_have_spaces():
    tool = {
        "name": "Film Finder v2",
        "parameters": {"type": "dict", "properties": {"film title": {"type": "string"}}},
    }
    turns = [
        {"from": "user", "value": "Up?"},
        {"from": "assistant", "value": '[Film Finder v2(film title="Up")]'},
    ]
    _, (_, reply) = read({"system": f"Functions:\n{json.dumps([tool])}", "conversations": turns})
    assert reply.calls == (Call(name="Film Finder v2", arguments={"film title": "Up"}),)


def test_glaives_arguments_may_hold_its_own_quote():
    call = f"""{{"name": "find_film", "arguments": '{json.dumps(CALLS[1]["arguments"])}'}}"""
    chat = (
        f"USER: When?\n\n\nASSISTANT: <functioncall> {call} <|endoftext|>\n\n\nFUNCTION RESPONSE: {YEARS[1]}"
    )
    row = {
        "system": f"SYSTEM: Use these -\n{json.dumps(TOOL, indent=4)}\n",
        "chat": f"{chat}\n\n\nASSISTANT: 1999.",
    }
    [tool], (_, calling, result, answer) = read(row)
    assert (tool.name, calling.calls[0].model_dump()) == ("find_film", CALLS[1])
    assert (result.content, answer.content) == (YEARS[1], "1999.")


def test_when2calls_row_is_a_pair_for_the_reward_model():
    chosen = {"role": "assistant", "content": f"<TOOLCALL>{json.dumps(CALLS[:1])}</TOOLCALL>"}
    row = {
        "tools": [json.dumps(TOOL)],
        "messages": [ASK],
        "chosen_response": chosen,
        "rejected_response": ANSWER,
    }
    [pair] = read_examples([Row("", row)])
    assert isinstance(pair, Preference)
    assert (pair.chosen.calls[0].model_dump(), pair.rejected.content) == (CALLS[0], ANSWER["content"])
