import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolchat.formats.openai import message_rows
from toolchat.formats.replies import parse_reply, render_call
from toolchat.records import Call, Message

awkward = st.sampled_from(["</tool_call>", "<tool_call>", "<think>", "R&D <5, O'Neil, Åse", '"', 1e-12])
scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text() | awkward
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6
)
calls = st.builds(Call, name=st.text(min_size=1), arguments=st.dictionaries(st.text(), values, max_size=3))
PING = Call(name="ping", arguments={"host": "a"})


@given(st.lists(calls, min_size=1, max_size=3))
def test_parsing_undoes_rendering(sent):
    assert parse_reply("\n".join(map(render_call, sent))) == Message(role="assistant", calls=tuple(sent))


@given(calls)
def test_arguments_survive_storage_and_export(call):
    stored = Message.model_validate_json(Message(role="assistant", calls=(call,)).model_dump_json())
    exported = message_rows([stored])[0]["tool_calls"][0]["function"]["arguments"]
    assert exported == json.dumps(call.arguments, ensure_ascii=False)


@given(
    st.lists(st.sampled_from(["<tool_call>", "</tool_call>", '{"name"', ":", '"a"', "}", "[", "```", '"']))
)
def test_an_opening_tag_is_always_a_call_or_a_malformed_one(pieces):
    assert parse_reply("<tool_call>" + "".join(pieces)).attempts_call


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "ping", "arguments": {"host": "a"}}',
        '[{"name": "ping", "parameters": {"host": "a"}}]',
        '```json\n{"name": "ping", "arguments": "{\\"host\\": \\"a\\"}"}\n```',
        '<think>Hm.</think>\n<tool_call>\n{"name": "ping", "arguments": {"host": "a"}}',
    ],
)
def test_styles_of_one_call_are_equal(text):
    assert parse_reply(text).calls == (PING,)


def test_a_call_cut_short_is_kept_as_malformed():
    text = '<tool_call>{"name": "ping", "arguments": {"host": "a"}'
    reply = parse_reply(text)
    assert not reply.calls
    assert message_rows([reply])[0] == {"role": "assistant", "content": text}


def test_a_call_inside_reasoning_is_no_call():
    reply = parse_reply(f"<think>{render_call(PING)}</think>Which host?")
    assert (reply.attempts_call, reply.content) == (False, "Which host?")
