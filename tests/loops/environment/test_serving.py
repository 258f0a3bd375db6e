"""`env serve`, with the official OpenEnv and MCP clients."""

import asyncio
import json
import os
import re
import subprocess
import threading
import time
from contextlib import AsyncExitStack, contextmanager

import httpx
import pytest
import uvicorn
from mcp import Client
from openenv.core import GenericEnvClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.environment import calling
from loops.environment.serving.app import build_app
from synth.environment.environment import Environment
from tests.conftest import COMMAND
from toolhone.api.listening import listen_on

pytestmark = pytest.mark.slow


@contextmanager
def serving(simulation, token=None, max_clients=256, idle_timeout=600):
    app = build_app(Environment(simulation), token, max_clients, idle_timeout)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))
    with listen_on("127.0.0.1", 0, "") as address:
        thread = threading.Thread(target=server.run, args=([address.listener],))
        thread.start()
        try:
            yield address.url
        finally:
            server.should_exit = True
            thread.join()


def clients_at(url):
    return httpx.get(f"{url}/health", trust_env=False).json()["clients"]


def test_the_official_clients_each_play_a_whole_task_against_the_command(stored, example):
    launch = [*COMMAND, "env", "serve", stored, "--port", "0"]
    environment = os.environ | {"TOOLHONE_TOKEN": ""}
    with subprocess.Popen(launch, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = next(
                found[1] for line in process.stderr if (found := re.search(r"(http://127\S+)/mcp", line))
            )
            assert example("mcp_client.py", f"{url}/mcp") == "reward 1.0\n"
            assert example("openenv_client.py", url) == "reward 1.0\n"
        finally:
            process.terminate()


def test_of_two_hundred_episodes_at_once_none_sees_anothers_state(support):
    """All cancel the same order twice. A shared state would show in the new records' ids."""
    task = next(
        task
        for task in support.tasks.values()
        if task.action == "confirm" and task.kind == "action" and task.solution[0].tool == "cancel_order"
    )
    cancel = ("cancel_order", task.solution[0].arguments)

    async def over_openenv(stack, url):
        client = stack.enter_context(GenericEnvClient(base_url=url))
        client.reset(task_id=task.id)

        async def call():
            result = await asyncio.to_thread(client.step, calling(cancel))
            return result.observation["messages"][0]["content"]

        return call

    async def over_mcp(stack, url):
        client = await stack.enter_async_context(Client(url))
        await client.call_tool("episode_start", {"task_id": task.id})

        async def call():
            return (await client.call_tool(*cancel)).content[0].text

        return call

    async def play_all(url):
        async with AsyncExitStack() as stack:
            calls = [await over_openenv(stack, url) for _ in range(160)]
            calls += [await over_mcp(stack, f"{url}/mcp") for _ in range(20)]
            calls += [await over_mcp(stack, f"{url}/mcp?client={number}") for number in range(20)]
            assert clients_at(url) == 200
            return [set(await asyncio.gather(*(call() for call in calls))) for _ in range(2)]

    with serving(support) as url:
        [first], [second] = asyncio.run(play_all(url))
    assert "error" not in first and first != second


def test_bad_input_gets_an_error_and_the_connection_goes_on(short):
    with serving(short) as url, connect(f"{url.replace('http', 'ws')}/ws") as socket:

        def ask(frame):
            socket.send(frame if isinstance(frame, str | bytes) else json.dumps(frame))
            return json.loads(socket.recv())["data"]

        assert "no episode" in ask({"type": "step", "data": {"content": "Hello."}})["message"]
        assert "no such task" in ask({"type": "reset", "data": {"task_id": "nothing"}})["message"]
        assert "no parameter task" in ask({"type": "reset", "data": {"task": "1"}})["message"]
        assert [ask(frame)["code"] for frame in ("{", b"\xff", "[]")] == ["INVALID_JSON"] * 2 + [
            "UNKNOWN_TYPE"
        ]
        assert "checks" not in ask({"type": "reset"})["observation"]
        assert "not an assistant's message" in ask({"type": "step", "data": {"text": "Hello."}})["message"]
        assert ask({"type": "state"})["step_count"] == 0
        assert httpx.get(f"{url}/tasks", trust_env=False).json()[0].keys() == {"id", "split", "kind"}


def test_clients_are_capped_and_an_idle_one_makes_room(short):
    async def play(url):
        async with Client(f"{url}/mcp?client=a") as first, Client(f"{url}/mcp") as second:
            assert len((await first.list_tools()).tools) == 3
            await first.call_tool("episode_start")
            assert len((await first.list_tools()).tools) > 3
            assert "raise --max-clients" in (await second.call_tool("episode_start")).content[0].text
            await asyncio.sleep(2.1)
            assert "timed out" in (await first.call_tool("episode_say", {"text": "Hello."})).content[0].text

    with serving(short, max_clients=1, idle_timeout=2) as url:
        asyncio.run(play(url))
        with connect(ws := f"{url.replace('http', 'ws')}/ws") as idle:
            while not clients_at(url):
                time.sleep(0.01)
            with connect(ws) as late:
                assert json.loads(late.recv())["data"]["code"] == "CAPACITY_REACHED"
            assert "idle" in json.loads(idle.recv())["data"]["message"]


def test_a_token_guards_every_route_and_without_one_a_web_page_is_turned_away(short, command, monkeypatch):
    def statuses(url, **headers):
        try:
            with connect(f"{url.replace('http', 'ws')}/ws", additional_headers=headers):
                opened = 101
        except InvalidStatus as refusal:
            opened = refusal.response.status_code
        return opened, httpx.get(f"{url}/tasks", headers=headers, trust_env=False).status_code

    with serving(short, token="s3cret") as url:
        assert statuses(url) == statuses(url, Authorization="Bearer wrong") == (403, 401)
        assert statuses(url, Authorization="Bearer s3cret") == (101, 200)
        assert httpx.post(f"{url}/mcp", json={}, trust_env=False).status_code == 401
    with serving(short) as url:
        assert statuses(url, Origin="https://shop.example") == (403, 403)
    monkeypatch.delenv("TOOLHONE_TOKEN", raising=False)
    status, _, errors = command("env", "serve", "nothing.yaml", "--host", "0.0.0.0")
    assert status == 2 and "Set TOOLHONE_TOKEN" in errors
