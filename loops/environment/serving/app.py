"""The server's routes, and who may reach them."""

import ipaddress
import secrets
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from loops.environment.serving import openenv
from loops.environment.serving.clients import Clients
from loops.environment.serving.mcp import McpEndpoint
from synth.environment.environment import Environment
from synth.environment.simulation import load_classifiers


def speaks_openenv() -> bool:
    return find_spec("websockets") is not None


def build_app(environment: Environment, token: str | None, max_clients: int, idle_timeout: float) -> ASGIApp:
    """Return the app. With a token, every route but `/health` needs it."""
    load_classifiers()
    clients = Clients(environment, max_clients, idle_timeout)
    mcp = McpEndpoint(clients)

    async def health(_: object) -> JSONResponse:
        return JSONResponse({"status": "healthy", "clients": clients.count()})

    routes = [
        Route("/health", health),
        Route("/tasks", lambda _: JSONResponse(clients.tasks)),
        Route("/schema", lambda _: JSONResponse(openenv.SCHEMAS)),
        Route("/mcp", mcp),
        WebSocketRoute("/ws", partial(openenv.serve_connection, clients)),
    ]
    app = Starlette(routes=routes, lifespan=lambda _: mcp.sessions.run())

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or scope["path"] == "/health"
        if is_open or not (refusal := _refusal(HTTPConnection(scope), token)):
            return await app(scope, receive, send)
        return await (refusal if scope["type"] == "http" else WebSocketClose(1008))(scope, receive, send)

    return guarded


def _refusal(connection: HTTPConnection, token: str | None) -> JSONResponse | None:
    """Return why a caller is turned away, or None. With no token, a web page from elsewhere is."""
    headers = connection.headers
    if token:
        is_known = secrets.compare_digest(
            headers.get("authorization", "").encode(), f"Bearer {token}".encode()
        )
        return (
            None
            if is_known
            else JSONResponse({"detail": "Send the token as `Authorization: Bearer TOKEN`."}, 401)
        )
    if all(map(_is_loopback, [f"//{headers.get('host', '')}", *headers.getlist("origin")])):
        return None
    return JSONResponse({"detail": "With no token, only callers on loopback are served."}, 403)


def _is_loopback(url: str) -> bool:
    with suppress(ValueError):
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    return False
