"""Each client's own environment, within a cap on their number and a time-out."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, TypeVar

import anyio

from synth.environment.environment import Environment
from toolchat.errors import InputError
from toolchat.records import Json

T = TypeVar("T")

_THREADS_FOR_CLASSIFIERS, _THREADS_FOR_A_VOICE = 2, 64
"""A classifier takes every core by itself, and a model on a server none."""


class AtCapacity(Exception):
    """No further client may start an episode."""


@dataclass
class Client:
    environment: Environment
    task_id: str | None = None
    tools: list[Json] = field(default_factory=list)
    steps: int = 0
    is_done: bool = False
    last_seen: float = field(default_factory=time.monotonic)
    lock: anyio.Lock = field(default_factory=anyio.Lock)


class Clients:
    def __init__(self, environment: Environment, max_clients: int, idle_timeout: float) -> None:
        self.max_clients, self.idle_timeout = max_clients, idle_timeout
        self._environment, self._clients = environment, dict[str, Client]()
        simulation = environment.simulation
        self.tasks = [
            {"id": task.id, "split": task.split, "kind": task.kind} for task in simulation.tasks.values()
        ]
        """Without their solutions, which an agent must not see."""
        self._in_turn = cycle([task.id for task in simulation.tasks_of("train")] or simulation.tasks)
        self._threads = anyio.CapacityLimiter(
            _THREADS_FOR_A_VOICE if simulation.settings.voice else _THREADS_FOR_CLASSIFIERS
        )

    def find(self, key: str) -> Client | None:
        self._drop_idle()
        if client := self._clients.get(key):
            client.last_seen = time.monotonic()
        return client

    def admit(self, key: str) -> Client:
        """Return a client, which is new unless it is known."""
        if client := self.find(key):
            return client
        if len(self._clients) >= self.max_clients:
            raise AtCapacity(f"The server has {self.max_clients} clients. Try later, or raise --max-clients.")
        return self._clients.setdefault(key, Client(self._environment.spawn()))

    def drop(self, key: str) -> None:
        self._clients.pop(key, None)

    def count(self) -> int:
        self._drop_idle()
        return len(self._clients)

    async def reset(self, client: Client, task_id: Any = None, seed: Any = None) -> Json:
        """Start the client's episode. With no task named, the training tasks are handed out in turn."""
        task_id = next(self._in_turn) if task_id is None else task_id
        opening = await self._run(
            client, lambda: client.environment.reset(task_id, 0 if seed is None else seed)
        )
        client.task_id, client.tools, client.steps, client.is_done = task_id, opening["tools"], 0, False
        return opening | {"task_id": task_id}

    async def step(self, client: Client, message: Any) -> Json:
        """Play one turn. Only the last has the reward and its checks, which give the solution away."""

        def play() -> Json:
            answer = client.environment.step(message)
            return answer | (client.environment.explain() if answer["done"] else {})

        answer = await self._run(client, play)
        client.steps, client.is_done = client.steps + 1, answer["done"]
        return answer

    async def stop(self, client: Client) -> Json:
        """Return the reward of an episode as far as it has come."""
        if not client.task_id:
            raise InputError("episode", "none has been started", "Start one first.")
        return await self._run(client, client.environment.explain)

    async def _run(self, client: Client, work: Callable[[], T]) -> T:
        async with client.lock:
            try:
                return await anyio.to_thread.run_sync(work, limiter=self._threads)
            finally:
                client.last_seen = time.monotonic()

    def _drop_idle(self) -> None:
        earliest = time.monotonic() - self.idle_timeout
        for key, client in list(self._clients.items()):
            if client.last_seen < earliest and not client.lock.locked():
                del self._clients[key]
