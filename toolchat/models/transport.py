"""HTTP to one or more servers: the least busy one is asked, and a passing fault is tried again."""

import os
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Self, TypeVar

import httpx

from toolchat.models.chat import Failure, ModelSettings
from toolchat.records import Json

T = TypeVar("T")

FIRST_BACKOFF_SECONDS = 0.5
MAX_BACKOFF_SECONDS = 60
MAX_RETRY_AFTER_SECONDS = 600
BENCH_SECONDS = 30
"""How long a server that cannot be reached is passed over, while another can."""
_CONNECT_SECONDS = 5


class Unusable(Exception):
    """No request can succeed: bad input before the work starts, and a failure of the work after."""

    def __init__(self, cause: str, remedy: str) -> None:
        self.cause, self.remedy = cause, remedy


@dataclass
class _Server:
    url: str
    in_flight: int = 0
    asked: int = 0
    quiet_until: float = 0
    """Retry-After speaks for the server, so it holds back every request."""
    down_until: float = 0


class Transport:
    """Shared by threads. Each has a connection pool of its own, since httpx searches one pool in full."""

    def __init__(self, settings: ModelSettings, urls: list[str]) -> None:
        self._settings, self._servers = settings, [_Server(url) for url in urls]
        self._key = os.environ.get(settings.api_key_env, "").strip()
        self._certificates = httpx.create_ssl_context()
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._clients: dict[int, httpx.Client] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        for client in list(self._clients.values()):
            client.close()

    def post(self, body: Json, read: Callable[[bytes], T]) -> T | Failure:
        """A fault of this request is a `Failure`. One that all requests would share is raised."""
        if not self._key.isascii() or not self._key.isprintable():
            raise Unusable("the key holds characters that no key has", self._key_remedy)
        attempts, reason = 0, "the work was stopped"
        while attempts <= self._settings.retries and (server := self._take_server()):
            try:
                response = self._client().post(f"{server.url}/chat/completions", json=body)
                if response.is_success:
                    return read(response.content)
                reason = self._explain(response, server)
                if response.status_code < 500 and response.status_code not in (408, 409, 429):
                    break
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                if self._bench(server):
                    continue
                if attempts == self._settings.retries:
                    remedy = "Start the server, or correct base_url."
                    raise Unusable(f"{server.url} cannot be reached ({error})", remedy) from error
            except (httpx.RequestError, ValueError) as error:
                reason = "not a chat completion" if isinstance(error, ValueError) else type(error).__name__
            finally:
                with self._lock:
                    server.in_flight -= 1
            attempts += 1
            if attempts <= self._settings.retries and server.quiet_until < time.monotonic():
                longest = min(FIRST_BACKOFF_SECONDS * 2 ** min(attempts - 1, 16), MAX_BACKOFF_SECONDS)
                self._closed.wait(random.uniform(longest / 2, longest))
        return Failure(reason=reason)

    def _take_server(self) -> _Server | None:
        while not self._closed.is_set():
            with self._lock:
                now = time.monotonic()
                up = [each for each in self._servers if each.down_until <= now] or self._servers
                server = min(up, key=lambda each: (max(each.quiet_until, now), each.in_flight, each.asked))
                if server.quiet_until <= now:
                    server.in_flight, server.asked = server.in_flight + 1, server.asked + 1
                    return server
            self._closed.wait(server.quiet_until - now)
        return None

    def _bench(self, server: _Server) -> bool:
        """Whether another server is left to try."""
        server.down_until = time.monotonic() + BENCH_SECONDS
        return any(each.down_until <= time.monotonic() for each in self._servers)

    def _explain(self, response: httpx.Response, server: _Server) -> str:
        said = response.text.replace(self._key, "***") if self._key else response.text
        # A 403 may also be one request's fault, as when a filter refuses its text.
        if response.status_code == 401 or (response.status_code == 403 and "key" in said.lower()):
            raise Unusable(f"{server.url} refused the key", self._key_remedy)
        if response.status_code == 402 or "insufficient_quota" in said:
            raise Unusable(f"{server.url} says that the account is out of credit", "Add some, and resume.")
        if seconds := min(_retry_after(response), MAX_RETRY_AFTER_SECONDS):
            server.quiet_until = max(server.quiet_until, time.monotonic() + seconds)
        return f"HTTP {response.status_code} {said[:200]}"

    @property
    def _key_remedy(self) -> str:
        return f"Put a valid key in the variable {self._settings.api_key_env}."

    def _client(self) -> httpx.Client:
        if (thread := threading.get_ident()) not in self._clients:
            self._clients[thread] = httpx.Client(
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                timeout=httpx.Timeout(self._settings.timeout, connect=_CONNECT_SECONDS),
                verify=self._certificates,
            )
        return self._clients[thread]


def _retry_after(response: httpx.Response) -> float:
    """In seconds or as a date."""
    asked = response.headers.get("Retry-After", "").strip()
    try:
        is_seconds = asked.replace(".", "", 1).isdecimal()
        return max(float(asked) if is_seconds else parsedate_to_datetime(asked).timestamp() - time.time(), 0)
    except ValueError:
        return 0
