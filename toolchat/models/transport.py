"""HTTP to one or more servers: the least busy one is asked, and a passing fault is tried again."""

import json
import os
import random
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TypeVar

from urllib3 import BaseHTTPResponse

from toolchat.models.chat import Blame, ModelSettings, RequestFailure
from toolchat.models.connections import ConnectionPool, Unreachable
from toolchat.records import Json
from toolchat.secrets.finding import maybe_secret
from toolchat.secrets.redaction import MASK, Redactor, shown_url

T = TypeVar("T")

FIRST_BACKOFF_SECONDS = 0.5
MAX_BACKOFF_SECONDS = 60
MAX_RETRY_AFTER_SECONDS = 600
DOWN_SECONDS = 30
"""How long a server that cannot be reached is passed over, while another can."""
_SHOWN_CHARACTERS = 300
_STATED_REFUSAL = re.compile(
    r"(?i)context.(length|size|window)|(prompt|input|request) (is )?too (long|large)|content.(filter|policy)"
)
"""How providers name a prompt that is too long or filtered. Some send it with status 429."""


class ServerUnusable(Exception):
    """No request can succeed: bad input before the work starts, and a failure of the work after."""

    def __init__(self, cause: str, remedy: str) -> None:
        self.cause, self.remedy = cause, remedy


class HttpFailure(RequestFailure):
    """A failure with the server's whole answer, keys masked, from which a request may be adapted."""

    status: int
    text: str


@dataclass
class _Server:
    url: str
    connections: ConnectionPool
    in_flight: int = 0
    asked: int = 0
    quiet_until: float = 0
    """Retry-After speaks for the server, so it holds back every request."""
    down_until: float = 0


class Transport:
    """Threads may share it. At most `concurrency` posts are in flight."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings, urls = settings, settings.base_urls
        self._key = os.environ.get(settings.api_key_env, "").strip()
        self._key_remedy = f"Put a valid key in the variable {settings.api_key_env}."
        self._redact = Redactor([self._key, *maybe_secret([settings.extra_body, urls])])
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._slots = threading.Semaphore(settings.concurrency)
        limits = settings.timeout, settings.concurrency
        self._servers = [
            _Server(url, ConnectionPool(f"{url}/chat/completions", self._key, *limits)) for url in urls
        ]

    def close(self) -> None:
        self._closed.set()
        for server in self._servers:
            server.connections.close()

    def post(self, body: Json, read: Callable[[bytes], T]) -> T | RequestFailure:
        """Return the reply, or how the last try failed. Raise `ServerUnusable` if none can succeed."""
        if not self._key.isascii() or not self._key.isprintable():
            raise ServerUnusable("the key holds characters that no key has", self._key_remedy)
        attempts, failure = 0, RequestFailure(reason="the work was stopped", blame="server")
        server: _Server | None = None
        encoded = json.dumps(body, separators=(",", ":")).encode()
        while attempts <= self._settings.retries and (server := self._acquire_server(avoided=server)):
            try:
                with self._slots:
                    response = server.connections.post(encoded)
                if 200 <= response.status < 300:
                    return read(response.data)
                failure = self._failure_of(response, server)
                if failure.blame != "server" and response.status < 500:
                    break
            except Unreachable as error:
                if self._mark_down(server):
                    continue
                if attempts == self._settings.retries:
                    remedy = "Start the server, or correct base_url."
                    raise ServerUnusable(
                        f"{shown_url(server.url)} cannot be reached ({error})", remedy
                    ) from error
            except TimeoutError:
                reason = f"the request timed out (timeout is {self._settings.timeout:g} s)"
                failure = RequestFailure(reason=reason, blame="server")
            except ConnectionError as error:
                failure = RequestFailure(reason=f"the connection broke ({error})", blame="unknown")
            except ValueError:
                failure = RequestFailure(reason="the reply is not a chat completion", blame="unknown")
            finally:
                with self._lock:
                    server.in_flight -= 1
            attempts += 1
            if attempts <= self._settings.retries and server.quiet_until < time.monotonic():
                longest = min(FIRST_BACKOFF_SECONDS * 2 ** min(attempts - 1, 16), MAX_BACKOFF_SECONDS)
                self._closed.wait(random.uniform(longest / 2, longest))
        return failure

    def _acquire_server(self, avoided: _Server | None) -> _Server | None:
        """Return the least busy server that is up, after any Retry-After, or None once closed."""
        while not self._closed.is_set():
            with self._lock:
                now = time.monotonic()
                up = [
                    candidate for candidate in self._servers if candidate.down_until <= now
                ] or self._servers
                up = [other for other in up if other is not avoided] or up
                server = min(
                    up,
                    key=lambda candidate: (
                        max(candidate.quiet_until, now),
                        candidate.in_flight,
                        candidate.asked,
                    ),
                )
                if server.quiet_until <= now:
                    server.in_flight, server.asked = server.in_flight + 1, server.asked + 1
                    return server
            self._closed.wait(server.quiet_until - now)
        return None

    def _mark_down(self, server: _Server) -> bool:
        """Pass over an unreachable server for a while, and return whether another is left to try."""
        server.down_until = time.monotonic() + DOWN_SECONDS
        return any(other.down_until <= time.monotonic() for other in self._servers)

    def _failure_of(self, response: BaseHTTPResponse, server: _Server) -> HttpFailure:
        """Return the failure for an HTTP error. Raise `ServerUnusable` for a bad key or no credit."""
        status, text = response.status, response.data.decode(errors="replace")
        said = self._redact(text.replace(self._key, MASK) if self._key else text)
        reason = f"HTTP {status} {said[:_SHOWN_CHARACTERS]}"
        # A 403 may also be one request's fault, as when a filter refuses its text.
        if status == 401 or (status == 403 and "key" in said.lower()):
            raise ServerUnusable(
                f"{shown_url(server.url)} refused the key ({' '.join(reason.split())})", self._key_remedy
            )
        if status == 402 or "insufficient_quota" in said:
            cause = f"{shown_url(server.url)} says that the account is out of credit"
            raise ServerUnusable(cause, "Add some, and resume.")
        if seconds := min(_retry_after(response), MAX_RETRY_AFTER_SECONDS):
            server.quiet_until = max(server.quiet_until, time.monotonic() + seconds)
        return HttpFailure(reason=reason, blame=_blame(status, text), status=status, text=said)


def _blame(status: int, text: str) -> Blame:
    """Return whose fault an error is. A status such as 400 or 500 is given for either's."""
    if status in (413, 451) or (400 <= status < 500 and _STATED_REFUSAL.search(text)):
        return "request"
    return "server" if status > 500 or status in (408, 409, 429) else "unknown"


def _retry_after(response: BaseHTTPResponse) -> float:
    """Return the seconds that the Retry-After header asks for, as a number or a date, or else 0."""
    asked = response.headers.get("Retry-After", "").strip()
    try:
        is_seconds = asked.replace(".", "", 1).isdecimal()
        return max(float(asked) if is_seconds else parsedate_to_datetime(asked).timestamp() - time.time(), 0)
    except ValueError:
        return 0
