"""HTTP to one or more servers: the least busy one is asked, and a passing fault is tried again."""

import os
import random
import re
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, TypeVar

import httpx

from toolchat.models.chat import Blame, ModelSettings, RequestFailure
from toolchat.records import Json
from toolchat.secrets.finding import maybe_secret
from toolchat.secrets.redaction import MASK, Redactor, shown_url

T = TypeVar("T")

FIRST_BACKOFF_SECONDS = 0.5
MAX_BACKOFF_SECONDS = 60
MAX_RETRY_AFTER_SECONDS = 600
DOWN_SECONDS = 30
"""How long a server that cannot be reached is passed over, while another can."""
_CONNECT_SECONDS = 5
_STATED_REFUSAL = re.compile(
    r"(?i)context.(length|size|window)|(prompt|input|request) (is )?too (long|large)|content.(filter|policy)"
)
"""How providers name a prompt that is too long or filtered. Some send it with status 429."""

_certificates = cache(httpx.create_ssl_context)
"""Loading them takes longer than a request does."""


class ServerUnusable(Exception):
    """No request can succeed: bad input before the work starts, and a failure of the work after."""

    def __init__(self, cause: str, remedy: str) -> None:
        self.cause, self.remedy = cause, remedy


class Connection:
    """An HTTP connection whose timeout covers a whole request. httpx's own starts afresh with each byte."""

    def __init__(self, key: str, timeout: float, certificates: ssl.SSLContext) -> None:
        self._timeout = timeout
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            verify=certificates,
        )
        self._socket: socket.socket | None = None
        self._is_late = False

    def post(self, url: str, body: Json) -> httpx.Response:
        """Return the whole response, or raise `TimeoutError`."""
        self._is_late = False
        timer = threading.Timer(self._timeout, self._abort)
        timer.daemon = True
        timer.start()
        try:
            response = self._client.post(url, json=body, extensions={"trace": self._remember_socket})
        except httpx.ConnectTimeout:
            raise
        except httpx.RequestError as error:
            if self._is_late or isinstance(error, httpx.TimeoutException):
                raise TimeoutError from error
            raise
        finally:
            timer.cancel()
        if self._is_late:  # A body with no stated length seems to end where it was cut.
            raise TimeoutError
        return response

    def close(self) -> None:
        self._client.close()

    def _remember_socket(self, event: str, details: dict[str, Any]) -> None:
        """Keep the socket that httpx has just opened, so that a timeout can shut it down."""
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")
            if self._is_late:
                self._abort()

    def _abort(self) -> None:
        """Shut the socket down, which ends the request that has timed out."""
        self._is_late = True
        if self._socket:
            with suppress(OSError):  # It may be closed already.
                # A TLS socket's own method would drop the state that the reading thread is using.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


@dataclass
class _Server:
    url: str
    in_flight: int = 0
    asked: int = 0
    quiet_until: float = 0
    """Retry-After speaks for the server, so it holds back every request."""
    down_until: float = 0
    idle: list[Connection] = field(default_factory=list)


class Transport:
    """Shared by threads. It lends each request a connection, since httpx searches one pool in full."""

    def __init__(self, settings: ModelSettings) -> None:
        urls = settings.base_urls
        self._settings, self._servers = settings, [_Server(url) for url in urls]
        self._key = os.environ.get(settings.api_key_env, "").strip()
        self._key_remedy = f"Put a valid key in the variable {settings.api_key_env}."
        self._redact = Redactor([self._key, *maybe_secret([settings.extra_body, urls])])
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._slots = threading.Semaphore(settings.concurrency)
        self._connections: list[Connection] = []

    def close(self) -> None:
        self._closed.set()
        for connection in list(self._connections):
            connection.close()

    def post(self, body: Json, read: Callable[[bytes], T]) -> T | RequestFailure:
        """Return the reply, or how the last try failed. Raise `ServerUnusable` if none can succeed."""
        if not self._key.isascii() or not self._key.isprintable():
            raise ServerUnusable("the key holds characters that no key has", self._key_remedy)
        attempts, failure = 0, RequestFailure(reason="the work was stopped", blame="server")
        server: _Server | None = None
        while attempts <= self._settings.retries and (server := self._acquire_server(avoided=server)):
            try:
                response = self._send(server, body)
                if response.is_success:
                    return read(response.content)
                failure = self._failure_of(response, server)
                if failure.blame != "server" and not response.is_server_error:
                    break
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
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
            except httpx.RequestError as error:
                failure = RequestFailure(
                    reason=f"the connection broke ({type(error).__name__})", blame="unknown"
                )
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

    def _failure_of(self, response: httpx.Response, server: _Server) -> RequestFailure:
        """Return the failure for an HTTP error. Raise `ServerUnusable` for a bad key or no credit."""
        said = self._redact(response.text.replace(self._key, MASK) if self._key else response.text)
        # A 403 may also be one request's fault, as when a filter refuses its text.
        if response.status_code == 401 or (response.status_code == 403 and "key" in said.lower()):
            raise ServerUnusable(f"{shown_url(server.url)} refused the key", self._key_remedy)
        if response.status_code == 402 or "insufficient_quota" in said:
            cause = f"{shown_url(server.url)} says that the account is out of credit"
            raise ServerUnusable(cause, "Add some, and resume.")
        if seconds := min(_retry_after(response), MAX_RETRY_AFTER_SECONDS):
            server.quiet_until = max(server.quiet_until, time.monotonic() + seconds)
        return RequestFailure(reason=f"HTTP {response.status_code} {said[:200]}", blame=_blame(response))

    def _send(self, server: _Server, body: Json) -> httpx.Response:
        """Post once, on an idle connection if there is one. At most `concurrency` posts are in flight."""
        with self._slots:
            try:
                connection = server.idle.pop()
            except IndexError:
                connection = Connection(self._key, self._settings.timeout, _certificates())
                self._connections.append(connection)
            try:
                return connection.post(f"{server.url}/chat/completions", body)
            finally:
                server.idle.append(connection)


def _blame(response: httpx.Response) -> Blame:
    """Return whose fault an error is. A status such as 400 or 500 is given for either's."""
    status = response.status_code
    if status in (413, 451) or (response.is_client_error and _STATED_REFUSAL.search(response.text)):
        return "request"
    return "server" if status > 500 or status in (408, 409, 429) else "unknown"


def _retry_after(response: httpx.Response) -> float:
    """Return the seconds that the Retry-After header asks for, as a number or a date, or else 0."""
    asked = response.headers.get("Retry-After", "").strip()
    try:
        is_seconds = asked.replace(".", "", 1).isdecimal()
        return max(float(asked) if is_seconds else parsedate_to_datetime(asked).timestamp() - time.time(), 0)
    except ValueError:
        return 0
