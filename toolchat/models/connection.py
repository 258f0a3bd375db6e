"""An HTTP connection whose time limit covers a whole request, however slowly the reply arrives."""

import socket
import ssl
import threading
from contextlib import suppress
from typing import Any

import httpx

from toolchat.records import Json

_CONNECT_SECONDS = 5


class Connection:
    """To one server, for one thread. httpx's own limit starts afresh with each byte."""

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
        timer = threading.Timer(self._timeout, self._cut)
        timer.daemon = True
        timer.start()
        try:
            response = self._client.post(url, json=body, extensions={"trace": self._note_socket})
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

    def _note_socket(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")
            if self._is_late:
                self._cut()

    def _cut(self) -> None:
        self._is_late = True
        if self._socket:
            with suppress(OSError):  # It may be closed already.
                # A TLS socket's own method would drop the state that the reading thread is using.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
