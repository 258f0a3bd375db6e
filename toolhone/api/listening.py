"""The socket that a server listens on. Beyond loopback, there has to be a token."""

import ipaddress
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from toolchat.errors import InputError

TOKEN_VARIABLE = "TOOLHONE_TOKEN"


class Address(NamedTuple):
    listener: socket.socket
    url: str
    token: str | None


@contextmanager
def listen_on(host: str, port: int, exposure: str) -> Iterator[Address]:
    """Open the socket before any model is loaded. `exposure` says what a stranger could do with it."""
    token = os.environ.get(TOKEN_VARIABLE)
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (token or ipaddress.ip_address(address[0]).is_loopback):
            cause = f"at {host}, anyone who can reach this machine could {exposure}"
            raise InputError("--host", cause, f"Set {TOKEN_VARIABLE} to a secret that callers must send.")
        listener = socket.create_server(address, family=family)
    except OSError as error:
        remedy = "Name another --host or --port."
        raise InputError(f"{host}:{port}", f"cannot listen here: {error.strerror}", remedy) from error
    with listener:
        yield Address(
            listener, f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}", token
        )


def serve_app(app: Any, address: Address) -> None:
    import uvicorn

    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)).run(
        [address.listener]
    )
