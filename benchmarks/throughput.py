"""Requests a second against a mock on loopback: raw sockets, toolhone's client, and distilabel's pipeline.

python -P benchmarks/throughput.py [--requests 1000]
"""

import argparse
import asyncio
import json
import multiprocessing
import re
import socket
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median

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
    count = parser.parse_args().requests
    slow = set(Random(0).sample(range(count), round(SLOW_SHARE * count)))
    prompts = [f"{'SLOW' if at in slow else 'usual'} {at} " + "word " * 200 for at in range(count)]

    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    server = multiprocessing.Process(target=lambda: asyncio.run(serve(listener)), daemon=True)
    server.start()
    port = listener.getsockname()[1]
    clients: dict[str, tuple[Callable[[int, list[str]], object], int]] = {
        "raw sockets": (lambda *task: asyncio.run(with_sockets(*task)), 5),
        "toolhone": (with_toolhone, 5),
        "distilabel": (with_distilabel, 1),
    }
    rates = {}
    for name, (client, repeats) in clients.items():
        rates[name] = count / median(timed(client, port, prompts) for _ in range(repeats))
    server.terminate()
    for name, rate in rates.items():
        print(f"{name:<12}{rate:>6.0f} requests/s{rate / rates['raw sockets']:>6.0%} of the ceiling")
    print(f"toolhone is {rates['toolhone'] / rates['distilabel']:.1f} times as fast as distilabel")


def timed(client: Callable[[int, list[str]], object], port: int, prompts: list[str]) -> float:
    if client is with_distilabel:
        import distilabel.pipeline  # noqa: F401 - its import is not the pipeline's doing
    started = time.perf_counter()
    client(port, prompts)
    return time.perf_counter() - started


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


if __name__ == "__main__":
    main()
