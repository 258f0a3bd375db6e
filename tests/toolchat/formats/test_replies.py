import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolchat.formats.openai import message_rows
from toolchat.formats.replies import parse_reply, render_call
from toolchat.records import Call, Message, Tool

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


def tool(name, **types):
    return Tool(name=name, parameters={"properties": {key: {"type": kind} for key, kind in types.items()}})


TOOLS = [tool("ping", host="string"), tool("post-it", zip="string", count="integer", tags="array")]
JSON = '{"name": "ping", "arguments": {"host": "a"}}'
STYLES = {
    "hermes": lambda call: f"<tool_call>\n{call.model_dump_json()}\n</tool_call>",
    "llama": lambda call: "<|python_tag|>" + json.dumps({"name": call.name, "parameters": call.arguments}),
    "llama_tag": lambda call: f"<function={call.name}>{json.dumps(call.arguments)}</function>",
    "mistral": lambda call: f"[TOOL_CALLS] [{call.model_dump_json()}]",
    "mistral_args": lambda call: f"[TOOL_CALLS]{call.name}[ARGS]{json.dumps(call.arguments)}",
    "fenced": lambda call: f"```json\n[{call.model_dump_json(indent=2)}]\n```",
    "printed": lambda call: str(call.model_dump()),
    "python": lambda call: f"[{call.name}({', '.join(f'{k}={v!r}' for k, v in call.arguments.items())})]",
    "react": lambda call: f"Action: {call.name}\nAction Input: {json.dumps(call.arguments)}",
}
names = st.sampled_from(["f", "math.hypot", "get-weather", "from", "名前"])
named_calls = st.builds(Call, name=names, arguments=st.dictionaries(names, values, max_size=3))


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
@given(sent=st.lists(named_calls, min_size=1, max_size=2))
def test_every_style_gives_its_calls_back(style, sent):
    reply = parse_reply("<think>Let me see.</think>\n" + "\n".join(map(STYLES[style], sent)))
    assert reply == Message(role="assistant", calls=tuple(sent), reasoning="Let me see.")


@pytest.mark.parametrize("style", STYLES)
def test_a_call_cut_anywhere_in_its_arguments_is_malformed(style):
    text = STYLES[style](Call(name="ping", arguments={"host": "alpha beta"}))
    for end in range(text.index("host"), text.index("beta") + len("beta") + 1):
        reply = parse_reply(text[:end], TOOLS)
        assert (reply.calls, len(reply.malformed)) == ((), 1), text[:end]


@pytest.mark.parametrize(
    "text",
    [
        "ping('a')",
        "`ping(host='a')`",
        "1. ping(host='a')",
        'ping{"host": "a"}',
        'ping\n{"host": "a"}',
        '<ping host="a"/>',
        "<|python_tag|>ping.call(host='a')",
        "```tool_code\n# Is it up?\nprint(default_api.ping(host='a'))\n```",
        '<|tool_call_begin|>functions.ping:0<|tool_call_argument_begin|>{"host": "a"}<|tool_call_end|>',
        'ping(host="a")<|eot_id|>',
        '<|python_start|>[ ping(host="a") ]<|python_end|>',
        'I will check.\n```python\nping(host="a")\n```',
        f"Let me check that for you: {JSON}",
        f"It's f(x that I can't close.\n<tool_call>{JSON}</tool_call>",
        f"<tool_call>\n```json\n{JSON}\n```\n</tool_call>",
        f"```\n<tool_call>{JSON}</tool_call>\n```",
        f'Perhaps <tool_call>{{"name": "other"}}</tool_call></think>{JSON}',
        f"[THINK]Hm.[/THINK][TOOL_CALLS][{JSON}]</s>",
        '<TOOLCALL>[ping(host="a")]</TOOLCALL>',
        '[{"ping": {"host": "a"}}]',
        f'{{"tool_calls": [{{"id": "1", "type": "function", "function": {JSON}}}]}}',
        '{"type": "tool_use", "id": "1", "name": "ping", "input": {"host": "a"}}',
        '<function_calls><invoke name="ping"><parameter name="host">a</parameter></invoke></function_calls>',
        "<tool_call>ping\n<arg_key>host</arg_key>\n<arg_value>a</arg_value>\n</tool_call>",
        "<tool_call><name>ping</name><arguments><host>a</host></arguments></tool_call>",
        "<ping>\n<host>a</host>\n</ping>",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary to=functions.ping "
        '<|constrain|>json<|message|>{"host": "a"}<|call|>',
        "<|tool_calls_begin|><|tool_call_begin|>function<|tool_sep|>ping\n```json\n"
        '{"host": "a"}\n```<|tool_call_end|>'.translate({ord("|"): 0xFF5C, ord("_"): 0x2581}),
    ],
)
def test_what_models_emit(text):
    reply = parse_reply(text, TOOLS)
    assert (reply.calls, reply.malformed) == ((PING,), ())


@pytest.mark.parametrize("separator", ["; ", ", ", "\n"])
@pytest.mark.parametrize("one", [JSON, "ping(host='a')"])
def test_calls_may_follow_one_another(one, separator):
    assert parse_reply(separator.join([one] * 3), TOOLS).calls == (PING,) * 3


def test_xml_values_are_typed_by_the_schema():
    values = {"zip": "00120", "count": "3", "tags": '["R&D <5"]'}
    body = "".join(f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in values.items())
    [call] = parse_reply(f"<tool_call>\n<function=post-it>\n{body}</function>\n</tool_call>", TOOLS).calls
    assert call.arguments == {"zip": "00120", "count": 3, "tags": ["R&D <5"]}
    [call] = parse_reply("<function=post-it><parameter=zip>120</parameter></function>", TOOLS).calls
    assert call.arguments == {"zip": "120"}


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        "[None]",
        "[1] See the manual (page 3).",
        "f(x) = 2x + 1 is linear.",
        "ping(host) needs a host. Which one?",
        'I could call `ping(host="a")`, but I would rather not.',
        "I would write a <tool_call> tag, had I a tool for it.",
        '{"name": "Alice", "age": 3}',
        '{"result": {"up": true}}',
        'Your profile is {"name": "Alice"}',
        'For example:\n```python\nimport net\nping(host="a")\n```',
        "Try this:\n```python\nprint(end='')\n```",
        "<p><b>No</b></p>",
    ],
)
def test_prose_stays_prose(text):
    assert parse_reply(text, TOOLS) == Message(role="assistant", content=text)


@pytest.mark.parametrize(
    "text",
    [
        JSON + "}",
        '{"name": "ping", "arguments": {"host": "b", "host": "a"}}',
        '{"name": "ping", "arguments": {"host": "a"}, "count": 5}',
        "<function=ping><parameter=host>b</parameter><parameter=host>a</parameter></function>",
        "Action: ping\nAction Input: a",
        f"[ping(host=0x{'f' * 5000})]",
        '{"name": "ping", "host": "a"}',
        '{"name": "ping", "arguments": ["a"]}',
        '{"name": "ping", "arguments": {"host": NaN}}',
        f"<tool_call>{JSON} and so on</tool_call>",
        "<tool_call></tool_call>",
        "[TOOL_CALLS] nothing",
        "[func_name=ping(host='a')]",
        "[ping(host='a', host='b')]",
        "[ping(host=1 + 1)]",
        "[ping(**{'host': 'a'})]",
        "<function=ping><parameter=host>a",
        "[ping(host=" + "[" * 500 + "]" * 500 + ")]",
    ],
)
def test_a_broken_call_is_not_prose(text):
    reply = parse_reply(text, TOOLS)
    assert (reply.calls, len(reply.malformed)) == ((), 1)


def test_nothing_is_evaluated(tmp_path):
    assert parse_reply(f"[ping(host=open({str(tmp_path / 'made')!r}, 'w'))]", TOOLS).malformed
    assert not list(tmp_path.iterdir())


FRAGMENTS = (
    "<tool_call> </tool_call> <think> </think> ``` [TOOL_CALLS] <function=ping> </function> <ping> <host>"
)
FRAGMENTS += """ ping( host= ) [ ] { } " ' \\ , : "name" "arguments" \\ud83d 1e999 <|python_tag|>"""


@given(st.lists(st.sampled_from([*FRAGMENTS.split(), "\n", " "]), max_size=25))
def test_any_text_gives_a_message_that_can_be_stored(pieces):
    reply = parse_reply("".join(pieces), TOOLS)
    assert Message.model_validate_json(reply.model_dump_json()) == reply
