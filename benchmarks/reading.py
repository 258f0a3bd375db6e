"""Does reading stay linear, and stream? `convert` on ten times the rows, and on ten times the turns.

python -P benchmarks/reading.py

Times are the CPU's, less those of a file with one row.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Row = dict[str, Any]
TOOL = {"name": "find", "parameters": {"type": "object", "properties": {"code": {"type": "string"}}}}
ROWS, TURNS = 1000, 500


def as_openai(name: int, turns: int) -> list[Row]:
    messages: list[Row] = []
    for turn in range(turns):
        code = f"{name}-{turn}"
        messages += [
            {"role": "user", "content": f"Where is {code}?"},
            {"role": "assistant", "tool_calls": [{"id": code, "name": "find", "arguments": {"code": code}}]},
            {"role": "tool", "tool_call_id": code, "content": '{"at": "the depot"}'},
            {"role": "assistant", "content": "At the depot."},
        ]
    return messages


def as_items(message: Row) -> Row:
    if calls := message.get("tool_calls"):
        arguments = json.dumps(calls[0]["arguments"])
        return {"type": "function_call", "call_id": calls[0]["id"], "name": "find", "arguments": arguments}
    if call_id := message.get("tool_call_id"):
        return {"type": "function_call_output", "call_id": call_id, "output": message["content"]}
    return message


def whole(name: int, turns: int) -> Iterator[Row]:
    yield {"tools": [TOOL], "messages": as_openai(name, turns)}


def items(name: int, turns: int) -> Iterator[Row]:
    yield {"tools": [TOOL], "input": list(map(as_items, as_openai(name, turns)))}


def chained(name: int, turns: int) -> Iterator[Row]:
    """Yield requests that each hold only what is new, and name the response that they go on from."""
    every = list(map(as_items, as_openai(name, turns)))
    for at in range(0, len(every), 2):
        request = {"tools": [TOOL], "input": [every[at]], "previous_response_id": at and f"{name}/{at - 2}"}
        yield {"request": request, "response": {"id": f"{name}/{at}", "output": [every[at + 1]]}}


def repeating(name: int, turns: int) -> Iterator[Row]:
    """Yield a tracing service's requests, each with all that came before."""
    every = as_openai(name, turns)
    for at in range(1, len(every), 2):
        yield {"type": "GENERATION", "input": {"tools": [TOOL], "messages": every[:at]}, "output": every[at]}


def convert(make: Callable[[int, int], Iterator[Row]], logs: int, turns: int) -> tuple[float, float, float]:
    """Return the seconds, the peak memory and the file's size, both in MB."""
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "logs.jsonl"), Path(folder, "out.jsonl")
        with source.open("w") as file:
            file.writelines(f"{json.dumps(row)}\n" for name in range(logs) for row in make(name, turns))
        command = [sys.executable, "-P", "-m", "toolhone", "convert", source, "--to", "openai", "--out", out]
        _, status, used = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
        with out.open("rb") as lines:
            assert not status and sum(1 for _ in lines) == logs
        return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, source.stat().st_size / 1e6


def main() -> None:
    for make in (whole, items, chained, repeating):
        start = convert(make, 1, 1)[0]
        # Where each request repeats the last, a third of the turns is a tenth of the file.
        few_turns, many_turns = (60, 190) if make is repeating else (TURNS, 10 * TURNS)
        for name, small, large in (
            ("rows", (ROWS, 2), (10 * ROWS, 2)),
            ("turns", (2, few_turns), (2, many_turns)),
        ):
            few, many = convert(make, *small), convert(make, *large)
            ratios = (
                f"{many[2] / few[2]:.1f} times the bytes, {(many[0] - start) / (few[0] - start):.1f} the time"
            )
            memory = f"{few[1]:.0f} and {many[1]:.0f} MB"
            print(f"{make.__name__}, more {name}: {ratios} ({many[0] - start:.1f} s), {memory}", flush=True)


if __name__ == "__main__":
    main()
