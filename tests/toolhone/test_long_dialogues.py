"""A dialogue that is four times as long takes four times the work, and four times the bytes."""

import cProfile
import json
import pstats
from functools import partial

import pytest

import toolhone

TOOLS = [{"name": "find", "parameters": {"type": "object", "properties": {"code": {"type": "string"}}}}]


def finds(number):
    call = {"function": {"name": "find", "arguments": {"code": f"P-{number}"}}}
    return {"role": "assistant", "tool_calls": [call]}


def exchange(number):
    return [
        {"role": "user", "content": f"Where is P-{number}?"},
        finds(number) | ({"weight": 0} if number == 1 else {}),
        {"role": "tool", "content": json.dumps({"shelf": f"S-{number}"})},
        {"role": "assistant", "content": f"On shelf S-{number}."},
    ]


def dialogue(messages):
    return {"tools": TOOLS, "messages": messages}


def case(messages):
    return {"tools": TOOLS, "prompt": messages[:-3], "reference": messages[-3], "reply": finds(-1)}


def convert(to):
    return lambda source, out: toolhone.convert(source, to, out)


COMMANDS = {
    **{to: (dialogue, convert(to)) for to in ("openai", "trl-sft", "sharegpt", "hermes", "python")},
    "grade": (case, partial(toolhone.grade, checks=True)),
    "pairs": (case, toolhone.pairs),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_work_and_output_grow_linearly(name, save, tmp_path):
    row_of, command = COMMANDS[name]

    def cost(exchanges):
        messages = [message for number in range(exchanges) for message in exchange(number)]
        source, profile = save("in.jsonl", [row_of(messages)]), cProfile.Profile()
        profile.runcall(command, source, tmp_path / "out.jsonl")
        return pstats.Stats(profile).total_calls, (tmp_path / "out.jsonl").stat().st_size

    _, short, long = map(cost, (3, 30, 120))  # The first call pays for the imports.
    assert long[0] < 4.3 * short[0]
    assert long[1] < 4.3 * short[1]
