"""No reader drops content in silence: every marked text of a row is read, or the row is rejected."""

import json
import operator
import re
from contextlib import suppress
from itertools import count, takewhile
from random import Random

import pytest
from pydantic_core import to_json

from reward.grading.rows import read_case, read_reply
from reward.reading import read_examples
from reward.runs import RunPair
from reward.serving.rows import _parse_row
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.replies import parse_reply
from toolchat.formats.rows import Row, read_rows
from toolchat.records import Call, Reject

TEXT = "MARK"
"""Each use becomes a text of its own, which a reader must keep."""
TOOLS = [{"name": "find", "parameters": {"type": "object", "properties": {"code": {"type": "string"}}}}]
CALL = {"name": "find", "arguments": {"code": TEXT}}
ASK, ANSWER = ({"role": role, "content": TEXT} for role in ("user", "assistant"))
PART = {"type": "text", "text": TEXT}
CALLING = {
    "role": "assistant",
    "content": [PART],
    "reasoning_content": TEXT,
    "tool_calls": [{"id": "a", "type": "function", "function": CALL}],
}
BLOCKS = [
    {"type": "thinking", "thinking": TEXT, "signature": "s"},
    PART,
    {"type": "tool_use", "id": "a", "name": "find", "input": {"code": TEXT}},
]
OPENAI = [
    {"role": "user", "content": [PART]},
    CALLING,
    {"role": "tool", "tool_call_id": "a", "content": TEXT},
]
ANTHROPIC = [
    ASK,
    {"role": "assistant", "content": BLOCKS},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": [PART]}, PART]},
]
TAGGED = f"{TEXT}\n<tool_call>{json.dumps(CALL)}</tool_call>\n{TEXT}"


def sharegpt(**turns):
    return [{"from": speaker, "value": value} for speaker, value in turns.items()]


DIALOGUES = [
    {"tools": TOOLS, "messages": [*OPENAI, ANSWER]},
    {"tools": TOOLS, "system": TEXT, "messages": ANTHROPIC},
    {"messages": [ASK, {"role": "assistant", "function_call": CALL}, {"role": "function", "content": TEXT}]},
    {"conversations": sharegpt(human=TEXT, function_call=CALL, observation=TEXT, gpt=TEXT)},
    {
        "conversations": sharegpt(
            system=f"{TEXT}. Use <tools>{json.dumps(TOOLS)}</tools> {TEXT}.\nSee <tool_call>. {TEXT}",
            human=TEXT,
            gpt=TAGGED,
            tool=f"<tool_response>{TEXT}</tool_response>",
        )
    },
    {"prompt": [ASK], "completion": [CALLING]},
    {"prompt": TEXT, "chosen": [CALLING], "rejected": TEXT},
    {"query": TEXT, "tools": TOOLS, "answers": [CALL]},
    {"query": TEXT, "calling": [{"api": "find", "parameters": {"code": TEXT}, "responses": '["out"]'}]},
    {"question": [[ASK]], "function": TOOLS, "ground_truth": [f"find(code='{TEXT}')"]},
]
REPLIES = [
    CALLING,
    [CALLING],
    BLOCKS,
    [CALL],
    CALL | {"thought": TEXT},
    {"id": "c", "choices": [{"message": CALLING, "finish_reason": "stop"}]},
    {"model": "m", "message": CALLING},
    [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": TEXT}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": TEXT}]},
        {"type": "function_call", "call_id": "a", **CALL},
    ],
    TAGGED,
]
CASES = [
    {"tools": TOOLS, "system": TEXT, "prompt": prompt, "reply": reply}
    for prompt, reply in zip([OPENAI, ANTHROPIC, TEXT] * 3, REPLIES, strict=True)
]


def as_dialogue(row):
    return read_transcript(row, lambda _: None)


def as_graded(row):
    case = read_case(row)
    return case, read_reply(row, case.tools)


def as_scored(row):
    if isinstance(slate := _parse_row(Row("here", row), {}), str):
        raise Unreadable(slate)
    return slate[0].prompt, slate[1]


def as_pair(row):
    if isinstance(pair := next(read_examples([Row("here", row)])), Reject):
        raise Unreadable(pair.detail)
    if isinstance(pair, RunPair):
        shared = sum(takewhile(bool, map(operator.is_, pair.chosen.messages, pair.rejected.messages)))
        return pair.chosen.messages, pair.rejected.messages[shared:]
    return pair.context.prompt, pair.chosen, pair.rejected


def as_raw_text(call):
    text = json.dumps(call)
    forms = (text, f"<tool_call>{text}</tool_call>", f"[TOOL_CALLS]{text}", f"```json\n{text}\n```")
    replies = [parse_reply(form) for form in forms]
    return min(replies, key=lambda reply: len(marks(reply)))


READERS = {
    as_dialogue: DIALOGUES,
    as_graded: [case | {"reference": case["reply"], "alternatives": [ANSWER]} for case in CASES],
    as_scored: CASES,
    as_pair: [
        *({"prompt": case["prompt"], "chosen": case["reply"], "rejected": ANSWER} for case in CASES),
        {
            "system": TEXT,
            "chosen": [{"role": "user", "content": "Hi"}, CALLING],
            "rejected": [ASK | {"content": "Hi"}, ANSWER],
        },
    ],
    as_raw_text: [CALL, [CALL | {"thought": TEXT}], {"content": TEXT, "tool_calls": [{"function": CALL}]}],
}
ROWS = [(reader, row) for reader, rows in READERS.items() for row in rows]

KEYS = """text value content parts args input parameters arguments kwargs payload result refusal thinking
    reasoning thought toolCalls tool_calls function_call function toolUse audio message output action"""
ROW_KEYS = ["system_prompt", "systemPrompt", "history", "messages", "prompt", "tool_calls", "images"]
VALUES = [
    TEXT,
    {"order_id": TEXT},
    [PART],
    [ANSWER],
    [{"toolName": "find", "input": {"code": TEXT}}],
    {"type": "tool-call", "args": {"code": TEXT}},
    {"type": "tool_result", "content": TEXT},
    {"type": "image_url", "image_url": {"url": TEXT}},
    BLOCKS[2],
    CALL,
    ASK,
]


def marked(row):
    numbers = count()
    return json.loads(re.sub(TEXT, lambda _: f"{TEXT}{next(numbers):03}", json.dumps(row)))


def marks(value):
    return set(re.findall(rf"{TEXT}\d+", to_json(value).decode()))


def nodes(value):
    """Yield every object and list, but none within a list of tools."""
    if isinstance(value, dict | list) and value != TOOLS:
        yield value
        for child in value.values() if isinstance(value, dict) else value:
            yield from nodes(child)


def changed(row, rng, has_columns):
    """Return the row with a key added or renamed, a type changed, or an item added, anywhere in it."""
    row = json.loads(json.dumps(row))
    for _ in range(rng.randint(1, 2)):
        node, value = rng.choice(list(nodes(row))), json.loads(json.dumps(rng.choice(VALUES)))
        key = rng.choice(ROW_KEYS if has_columns and node is row else KEYS.split())
        change = rng.choice(["add", "rename", "retype"])
        if isinstance(node, list):
            node.insert(rng.randint(0, len(node)), value)
        elif change == "rename" and node is not row:
            node[key] = node.pop(rng.choice(list(node)))
        elif change == "retype" and "type" in node:
            node["type"] = rng.choice(["text", "tool_use", "thinking", "reasoning", "widget", None])
        else:
            node.setdefault(key, value)
    return marked(row)


@pytest.mark.parametrize(("reader", "row"), ROWS)
def test_every_known_shape_is_read_whole(reader, row):
    row = marked(row)
    assert marks(reader(row)) == marks(row)


@pytest.mark.parametrize("reader", READERS)
def test_any_other_shape_is_read_whole_or_rejected(reader):
    rng, read = Random(0), 0
    for _ in range(600):
        row = changed(rng.choice(READERS[reader]), rng, has_columns=reader is not as_raw_text)
        with suppress(Unreadable):
            assert marks(reader(row)) == marks(row), row
            read += 1
    assert read > 50


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"role": "assistant", "content": [{"type": "text", "body": "Hi"}]}, "a text part has `body`"),
        ({"role": "assistant", "content": [{"type": "widget"}]}, "the type widget"),
        ({"role": "assistant", "calls": [{"name": "find"}]}, "a message has `calls`"),
        ({"role": "assistant", "tool_calls": [{"name": "find", "order_id": 7}]}, "a call has `order_id`"),
        ({"role": "assistant", "name": "find", "arguments": {}}, "`arguments`"),
        ({"choices": [{"message": ANSWER}] * 2}, "several `choices`"),
        ({"envelope": {"turn": ANSWER}}, "`envelope`"),
        ([{"invoke": {"name": "find", "input": {}}}], "`invoke`"),
        ([ANSWER, ANSWER], "several messages"),
    ],
)
def test_a_reply_in_an_unknown_shape_is_not_the_models_fault(reply, cause):
    with pytest.raises(Unreadable, match=cause):
        as_graded({"tools": TOOLS, "prompt": "Go.", "reference": [CALL], "reply": reply})


def test_an_argument_beside_its_name_is_the_models_fault():
    _, reply = as_graded(
        {"tools": TOOLS, "prompt": "Go.", "reference": [CALL], "reply": {"name": "find", "code": "a"}}
    )
    assert (reply.calls, len(reply.malformed)) == ((), 1)


def test_metadata_and_copies_cost_no_row():
    call = {"id": "a", "name": "find", "args": {"code": "A7"}, "type": "tool_call"}
    copy = {"id": "a", "type": "function", "function": {"name": "find", "arguments": '{"code": "A7"}'}}
    labels = {
        "createdAt": "noon",
        "trace_id": "t",
        "turn": 3,
        "mood": "calm",
        "audio": None,
        "metadata": {"note": "Any."},
    }
    turn = {"role": "assistant", "tool_calls": [call], "additional_kwargs": {"tool_calls": [copy]}, **labels}
    row = {"messages": [ASK, turn], "prompt": TEXT, "answer": "42", "topic": "parcels"}
    assert as_dialogue(row).messages[1].calls == (Call(name="find", arguments={"code": "A7"}),)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"prompt": "Hi", "response": "Hello"}, "`response`"),
        ({"messages": [ASK], "answer": "Hello"}, "`answer`"),
        ({"question": "Hi", "chosen": "Hello", "rejected": "Bye"}, "`question`"),
        ({"messages": [ASK, ANSWER], "later": [ASK | {"content": "More?"}]}, "`later`"),
        ({"conversations": sharegpt(gpt=TAGGED, human="<tool_response>1</tool_response> More?")}, "beside"),
    ],
)
def test_a_piece_of_a_dialogue_in_another_column_is_named(row, cause):
    with pytest.raises(Unreadable, match=cause):
        as_dialogue(row)


def test_a_gap_may_be_saved_as_text():
    [pair] = read_examples(
        [Row("here", {"prompt": "Hi", "chosen": "Hello", "rejected": "Bye", "gap": "0.5"})]
    )
    assert pair.gap == 0.5


def test_a_key_that_is_given_twice_loses_no_value(save):
    [note] = read_rows(save("rows.jsonl", '{"messages": [], "messages": [1]}\n'))
    assert "duplicate key" in note.cause
    assert parse_reply('<find code="a" code="b"/>', as_dialogue(DIALOGUES[0]).tools).malformed


def exchange(calling=None, result=None):
    """Return the messages of a call and its result, as read with these further keys."""
    turns = [ASK, CALLING | (calling or {}), OPENAI[2] | (result or {})]
    return as_dialogue({"messages": turns}).messages


@pytest.mark.parametrize(
    "keys",
    [
        {"reasoning_details": [{"type": "reasoning.encrypted", "data": "Zm9v+/==", "id": "rs_4"}]},
        {"reasoning_content": None, "tool_plan": TEXT},
        {"raw_data": {"finish_reason": "tool_calls", "index": 0, "message": CALLING}},
        {"tool_calls": [{"id": "a", **CALL, "requestor": "assistant"}]},
        {"providerOptions": {"anthropic": {"cacheControl": {"type": "ephemeral"}}}},
        {"country": "New Zealand", "header": {"user-agent": "Lynx 2.9"}},
    ],
)
def test_what_sdks_add_to_a_message_costs_no_row(keys):
    assert exchange(calling=keys) == exchange()


@pytest.mark.parametrize(
    "keys",
    [
        {"content": [PART | {"annotations": None, "meta": None, "image_url": None}]},
        {"content": [PART | {"id": "lc_5f"}]},
        {"tool_args": CALL["arguments"]},
        {"arguments": json.dumps(CALL["arguments"])},
    ],
)
def test_what_sdks_add_to_a_result_leaves_its_text_alone(keys):
    assert exchange(result=keys) == exchange()


def test_a_result_may_not_name_other_arguments_than_its_call():
    with pytest.raises(Unreadable, match="`arguments`"):
        exchange(result={"arguments": {"code": "another"}})
