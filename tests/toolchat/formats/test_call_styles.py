"""Each model family's own way to write a call, and attempts in a way that is not known."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolchat.formats.replies import parse_reply
from toolchat.records import Call, Tool

PROPERTIES = {"room": {"type": "string"}, "note": {"type": ["string", "null"]}}
TOOLS = [
    Tool(name="tidy_room", parameters={"type": "object", "properties": PROPERTIES}),
    Tool(name="to_json", parameters={"type": "object", "properties": {}}),
]
GIVEN, TIDY = '{"room": "07"}', Call(name="tidy_room", arguments={"room": "07"})
DSML = "\N{FULLWIDTH VERTICAL LINE}DSML\N{FULLWIDTH VERTICAL LINE}"
THINKS = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant"


def kimi(call_id):
    call = f"<|tool_call_begin|>{call_id}<|tool_call_argument_begin|>{GIVEN}<|tool_call_end|>"
    return f"<|tool_calls_section_begin|>{call}<|tool_calls_section_end|>"


@pytest.mark.parametrize(
    "text",
    [
        f'<{DSML}function_calls><{DSML}invoke name="tidy_room"><{DSML}parameter name="room" string="true">07'
        f"</{DSML}parameter></{DSML}invoke></{DSML}function_calls>",
        '<|tool_call>call:tidy_room{room:<|"|>07<|"|>}<tool_call|>',
        "<start_function_call>call:tidy_room{room:<escape>07<escape>}<end_function_call><start_function_response>",
        f"{THINKS}<|channel|>commentary to=functions.tidy_room <|constrain|>json<|message|>{GIVEN}<|call|>",
        f"{THINKS} to=functions.tidy_room<|channel|>commentary json<|message|>{GIVEN}<|call|>",
        f" to=tidy_room<|channel|>commentary<|message|>{GIVEN}",
        f"<|channel|>analysis to=tidy_room<|message|>{GIVEN}",
        f"<|channel|>commentary <|constrain|>json to=functions.tidy_room<|message|>{GIVEN}",
        f"analysisHm.assistantcommentary to=functions.tidy_room json{GIVEN}",
        f"analysisHm.assistantcommentary to=functions.tidy_roomjson{GIVEN}",
        f"analysisHm.assistant to=functions.tidy_roomcommentary json{GIVEN}",
        f"commentary to=tidy_room{GIVEN}",
        *map(kimi, ["functions.tidy_room:0", "tidy_room:12", "functions_tidy_room_3", "functions.tidy_room"]),
        "<|START_THINKING|>Hm.<|END_THINKING|><|START_ACTION|>"
        f'[{{"tool_call_id": "0", "tool_name": "tidy_room", "parameters": {GIVEN}}}]<|END_ACTION|>',
    ],
)
def test_a_familys_call_is_read_and_its_markup_is_no_prose(text):
    reply = parse_reply(text, TOOLS)
    assert (reply.calls, reply.malformed, reply.content) == ((TIDY,), (), "")
    assert reply.reasoning == "Hm." * ("Hm." in text)


@pytest.mark.parametrize("text", ["<tool_call>to_json</tool_call>", "commentary to=functions.to_json{}"])
def test_a_call_may_have_no_arguments(text):
    assert parse_reply(text, TOOLS).calls == (Call(name="to_json", arguments={}),)


def test_gpt_oss_without_special_tokens_still_has_its_answer_apart_from_its_reasoning():
    reply = parse_reply("analysisNo tool fits.assistantfinalI can't do that.", TOOLS)
    assert (reply.reasoning, reply.content, reply.attempts_call) == (
        "No tool fits.",
        "I can't do that.",
        False,
    )


def test_none_is_null_only_where_the_schema_allows_null():
    values = "<parameter=room>None</parameter><parameter=note>None</parameter>"
    [call] = parse_reply(f"<function=tidy_room>{values}</function>", TOOLS).calls
    assert call.arguments == {"room": "None", "note": None}


@given(st.text("ab \n\r\t'é"))
def test_a_python_string_may_hold_raw_line_breaks(note):
    [call] = parse_reply(f'<|tool_call_start|>[tidy_room(note="{note}")]<|tool_call_end|>', TOOLS).calls
    assert call.arguments == {"note": note}


@pytest.mark.parametrize(
    "text",
    [
        kimi("call_81"),
        "<|channel|>analysis to=python code<|message|>print(1)<|call|>",
        "<acme:use_tool>tidy_room room 07</acme:use_tool>",
        '<|fn_call|>tidy_room<|fn_args|>room="07"<|fn_end|>',
        "[CALL] tidy_room | 07",
        "On it.\n@@tidy_room room=07@@",
        "tool: tidy_room\narguments:\n  room: '07'",
        "```yaml\nuse: tidy_room\nroom: 07\n```",
        f">>>tidy_room\n{GIVEN[:-1]}",
        '<use name="tidy_room"><arg key="room">07</arg></use>',
    ],
)
def test_an_attempt_in_an_unknown_style_is_malformed(text):
    reply = parse_reply(text, TOOLS)
    assert reply.malformed
    assert not reply.calls


@pytest.mark.parametrize(
    "text",
    [
        "I could use tidy_room, but which room: the kitchen or the hall?",
        "tidy_room needs to know the room: which is it?",
        "**tidy_room**\n- room: the room to tidy\n- note: anything else",
        "A model writes `<tool_call>` and then tidy_room.",
        "In your own code:\n```python\nclient.tidy_room(room='07')\nprint('ok')\n```",
        "See [ACTION ITEMS](https://example.test/a) for more.",
        "analysis of the room shows that my assistant finally tidied it.",
        "<think>tool: tidy_room\nroom: 07</think>Which room?",
        json.dumps({"rooms": ["07"], "status": "tidy"}),
    ],
)
def test_words_about_a_tool_stay_prose(text):
    reply = parse_reply(text, TOOLS)
    assert not reply.attempts_call
    assert reply.content == text.rpartition("</think>")[2]
