"""Requests a second against a mock on loopback: raw sockets, toolhone's client, and other libraries'.

python -P benchmarks/throughput.py [--requests 1000] [--clients toolhone openai litellm any_llm distilabel]

LiteLLM and any-llm are not among toolhone's dependencies. Install them to name them.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from toolchat.models.chat import Completion, ModelSettings, Request
from toolchat.models.client import complete_all
from toolchat.records import Message

IN_FLIGHT, USUAL_SECONDS, SLOW_SECONDS, SLOW_SHARE = 50, 0.05, 1.0, 0.02
REPLY = json.dumps(
    {
        **{"id": "1", "object": "chat.completion", "created": 0, "model": "mock"},
        "choices": [
            {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Done."}}
        ],
        "usage": {"prompt_tokens": 200, "completion_tokens": 2, "total_tokens": 202},
    }
).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--clients", nargs="+", choices=CLIENTS, default=["toolhone", "openai", "distilabel"])
    options = parser.parse_args()
    count = options.requests
    slow = set(Random(0).sample(range(count), round(SLOW_SHARE * count)))
    prompts = [f"{'SLOW' if at in slow else 'usual'} {at} " + "word " * 200 for at in range(count)]

    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    server = multiprocessing.Process(target=lambda: asyncio.run(serve(listener)), daemon=True)
    server.start()
    port = listener.getsockname()[1]
    ceiling = 0.0
    for name in ["sockets", *options.clients]:
        client, module, repeats = CLIENTS[name]
        import_module(module)
        import_seconds, _ = timed(partial(subprocess.check_call, [sys.executable, "-c", f"import {module}"]))
        times = [timed(partial(client, port, prompts)) for _ in range(repeats)]
        wall_seconds, cpu_seconds = map(median, zip(*times, strict=True))
        rate = count / wall_seconds
        ceiling = ceiling or rate
        print(
            f"{name:<12}{rate:>6.0f} requests/s{rate / ceiling:>6.0%} of the ceiling"
            f"{1000 * cpu_seconds / count:>7.2f} ms of CPU each{import_seconds:>6.1f} s to import"
        )
    server.terminate()


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Return the seconds that the work takes, by the clock and of this process's CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


async def read_body(reader: asyncio.StreamReader) -> bytes:
    length = re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
    return await reader.readexactly(int(length[1]) if length else 0)


async def serve(listener: socket.socket) -> None:
    head = (
        f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(REPLY)}\r\n\r\n".encode()
    )

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                await asyncio.sleep(SLOW_SECONDS if b"SLOW" in await read_body(reader) else USUAL_SECONDS)
                writer.write(head + REPLY)
        writer.close()

    await (await asyncio.start_server(answer, sock=listener, backlog=1024)).serve_forever()


async def with_sockets(port: int, prompts: list[str]) -> None:
    waiting = iter(prompts)

    async def work() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for prompt in waiting:
            body = json.dumps({"model": "mock", "messages": [{"role": "user", "content": prompt}]})
            writer.write(
                f"POST /v1/chat/completions HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            await read_body(reader)
        writer.close()

    await asyncio.gather(*(work() for _ in range(IN_FLIGHT)))


def with_toolhone(port: int, prompts: list[str]) -> None:
    """As the loop uses it, with the cache."""
    settings = ModelSettings(model="mock", base_url=f"http://127.0.0.1:{port}/v1", concurrency=IN_FLIGHT)
    requests = [Request(messages=(Message(role="user", content=prompt),)) for prompt in prompts]
    with tempfile.TemporaryDirectory() as folder:
        outcomes = complete_all(settings, requests, Path(folder, "journal"))
    assert all(isinstance(outcome, Completion) for outcome in outcomes)


def with_openai(port: int, prompts: list[str]) -> None:
    client = import_module("openai").OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="unused")
    in_threads(partial(client.chat.completions.create, model="mock"), prompts)


def with_litellm(port: int, prompts: list[str]) -> None:
    server = {"api_base": f"http://127.0.0.1:{port}/v1", "api_key": "unused"}
    in_threads(partial(import_module("litellm").completion, model="openai/mock", **server), prompts)


def with_any_llm(port: int, prompts: list[str]) -> None:
    server = {"api_base": f"http://127.0.0.1:{port}/v1", "api_key": "unused"}
    client = import_module("any_llm").AnyLLM.create("openai", **server)
    in_threads(partial(client.completion, model="mock"), prompts)


def in_threads(ask: Callable[..., Any], prompts: list[str]) -> None:
    with ThreadPoolExecutor(IN_FLIGHT) as threads:
        replies = threads.map(lambda prompt: ask(messages=[{"role": "user", "content": prompt}]), prompts)
        assert all(reply.choices[0].message.content for reply in replies)


def with_distilabel(port: int, prompts: list[str]) -> None:
    from distilabel.models import OpenAILLM
    from distilabel.pipeline import Pipeline
    from distilabel.steps import LoadDataFromDicts
    from distilabel.steps.tasks import TextGeneration

    llm = OpenAILLM(model="mock", base_url=f"http://127.0.0.1:{port}/v1", api_key="unused")
    with tempfile.TemporaryDirectory() as folder:
        with Pipeline(name="stock", cache_dir=folder) as pipeline:
            source = LoadDataFromDicts(data=[{"instruction": each} for each in prompts], batch_size=IN_FLIGHT)
            source >> TextGeneration(llm=llm, input_batch_size=IN_FLIGHT)
        assert all(pipeline.run(use_cache=False)["default"]["train"]["generation"])


CLIENTS: dict[str, tuple[Callable[[int, list[str]], object], str, int]] = {
    "sockets": (lambda *task: asyncio.run(with_sockets(*task)), "asyncio", 5),
    "toolhone": (with_toolhone, "toolchat.models.server", 5),
    "openai": (with_openai, "openai", 3),
    "litellm": (with_litellm, "litellm", 1),
    "any_llm": (with_any_llm, "any_llm", 3),
    "distilabel": (with_distilabel, "distilabel.pipeline", 1),
}
"""Each client, the module that it must import first, and how many runs its median is of."""

if __name__ == "__main__":
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # Or importing LiteLLM downloads a file.
    main()
