"""Connections to one server, kept open, with a timeout that covers a whole request."""

import http.client
import io
import socket
import ssl
import time
from functools import cache
from typing import Any

import httpx
import urllib3
from requests.utils import get_auth_from_url, get_environ_proxies, prepend_scheme_if_needed, select_proxy

from toolchat.errors import InputError
from toolchat.secrets.redaction import shown_url

_CONNECT_SECONDS = 5

_certificates = cache(httpx.create_ssl_context)
"""Loading them takes longer than a request does."""


class Unreachable(Exception):
    """No connection could be made, so the request was not sent."""


class ConnectionPool:
    """Posts JSON to one URL. Threads may share it.

    It is built on urllib3, which takes under half of httpx's CPU time for a request."""

    def __init__(self, url: str, key: str, timeout: float, size: int) -> None:
        manager = _pool_manager(url, size)
        self._pool = manager.connection_from_url(url)
        self._pool.ConnectionCls = _TlsConnection if self._pool.scheme == "https" else _Connection
        is_forwarded = manager.proxy and not url.startswith("https")  # Otherwise a proxy only tunnels.
        self._target = url if is_forwarded else urllib3.util.parse_url(url).request_uri
        self._headers = {"Content-Type": "application/json", "User-Agent": "toolhone"}
        self._headers |= {"Authorization": f"Bearer {key}"} if key else {}
        self._timeout = urllib3.Timeout(total=timeout, connect=min(timeout, _CONNECT_SECONDS))

    def post(self, body: bytes) -> urllib3.BaseHTTPResponse:
        """Return the whole response, or raise `Unreachable`, `TimeoutError` or `ConnectionError`."""
        errors = urllib3.exceptions
        try:
            return self._pool.urlopen(
                "POST",
                self._target,
                body=body,
                headers=self._headers,
                timeout=self._timeout,
                retries=False,
                redirect=False,
                assert_same_host=False,
            )
        except errors.ProxyError as error:
            raise Unreachable("the environment's proxy does not connect to it") from error
        except errors.ConnectTimeoutError as error:
            raise Unreachable(error.__cause__ or type(error).__name__) from error
        except errors.TimeoutError as error:
            raise TimeoutError from error
        except errors.HTTPError as error:
            if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in error.args):
                raise Unreachable(error) from error
            raise ConnectionError(type(error).__name__) from error

    def close(self) -> None:
        self._pool.close()


def _pool_manager(url: str, size: int) -> urllib3.PoolManager:
    """Return a manager that goes through the proxy that the environment names for this URL, if any."""
    tls: dict[str, Any] = {"ssl_context": _certificates()} if url.startswith("https") else {}
    if not (proxy := select_proxy(url, get_environ_proxies(url))):
        return urllib3.PoolManager(maxsize=size, **tls)
    proxy = prepend_scheme_if_needed(proxy, "http")
    if not proxy.startswith(("http://", "https://")):
        remedy = "Name one in https_proxy or http_proxy, or list this host in no_proxy."
        raise InputError(shown_url(url), "the environment's proxy is not an HTTP proxy", remedy)
    user, password = get_auth_from_url(proxy)
    login = urllib3.make_headers(proxy_basic_auth=f"{user}:{password}") if user else None
    return urllib3.ProxyManager(proxy, proxy_headers=login, maxsize=size, **tls)


class _DeadlineResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(sock, *arguments, **options)
        self.fp = io.BufferedReader(_DeadlineReader(sock, self.fp.detach()))


class _DeadlineReader(io.RawIOBase):
    """Shares the socket's timeout among all reads. Left alone, it would start afresh with each byte."""

    def __init__(self, sock: socket.socket, stream: io.RawIOBase) -> None:
        self._socket, self._stream = sock, stream
        self._deadline = time.monotonic() + (sock.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (seconds_left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(seconds_left)
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()


class _Connection(urllib3.connection.HTTPConnection):
    """Reads a response against a deadline, and sends a request's head and body in one write."""

    response_class = _DeadlineResponse
    _unsent: list[bytes] | None = None

    def request(self, *arguments: Any, **options: Any) -> None:
        # Each write lets other threads run first. With two, the requests in flight fall into a convoy.
        parts: list[bytes] = []
        self._unsent = parts
        try:
            super().request(*arguments, **options)
        finally:
            self._unsent = None
        self.send(b"".join(parts))

    def send(self, data: Any) -> None:
        if self._unsent is None:
            super().send(data)
        else:
            self._unsent.append(data)


class _TlsConnection(_Connection, urllib3.connection.HTTPSConnection):
    pass
