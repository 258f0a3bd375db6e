"""OpenEnv's WebSocket protocol. A connection is one client.

OpenEnv's own server needs an MCP SDK that is older than ours, so its four messages are answered here."""

import uuid
from contextlib import suppress
from typing import Any

import anyio
from starlette.websockets import WebSocket, WebSocketDisconnect

from loops.environment.serving.clients import AtCapacity, Client, Clients
from toolchat.errors import InputError, Unreadable
from toolchat.formats.documents import decode_json
from toolchat.records import Json

_MESSAGES = {"type": "array", "items": {"type": "object"}, "description": "In OpenAI's chat shape."}
SCHEMAS = {
    "action": {
        "type": "object",
        "description": "The assistant's message.",
        "properties": {"content": {"type": ["string", "null"]}, "tool_calls": _MESSAGES},
    },
    "observation": {"type": "object", "properties": {"messages": _MESSAGES, "tools": _MESSAGES}},
    "state": {
        "type": "object",
        "properties": {"task_id": {"type": "string"}, "step_count": {"type": "integer"}},
    },
}


async def serve_connection(clients: Clients, socket: WebSocket) -> None:
    await socket.accept()
    key = uuid.uuid4().hex
    with suppress(WebSocketDisconnect):
        try:
            client = clients.admit(key)
            while (
                answer := await _answer(clients, client, key, await _receive(socket, clients))
            ) is not None:
                await socket.send_json(answer)
        except AtCapacity as error:
            await socket.send_json(_error("CAPACITY_REACHED", error))
        except TimeoutError:
            await socket.send_json(
                _error("SESSION_ERROR", f"The client was idle for {clients.idle_timeout:g} s.")
            )
        finally:
            clients.drop(key)
        await socket.close()


async def _receive(socket: WebSocket, clients: Clients) -> str | bytes:
    with anyio.fail_after(clients.idle_timeout):
        frame = await socket.receive()
    if frame["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return frame.get("text") or frame.get("bytes") or ""


async def _answer(clients: Clients, client: Client, key: str, frame: str | bytes) -> Json | None:
    """Return the answer to one message, or None to close the connection."""
    clients.find(key)
    try:
        match decode_json(frame):
            case {"type": "reset", **rest} if isinstance(data := rest.get("data", {}), dict):
                if unknown := data.keys() - {"task_id", "seed", "episode_id"}:
                    raise InputError(
                        "reset", f"it has no parameter {min(unknown):.40}", "Give task_id and seed."
                    )
                return _observation(await clients.reset(client, data.get("task_id"), data.get("seed")))
            case {"type": "step", "data": action}:
                return _observation(await clients.step(client, _without_metadata(action)))
            case {"type": "state"}:
                state = {"episode_id": key, "step_count": client.steps, "task_id": client.task_id}
                return {"type": "state", "data": state | {"done": client.is_done}}
            case {"type": "close"}:
                return None
    except Unreadable as error:
        return _error("INVALID_JSON", error)
    except InputError as error:
        return _error("VALIDATION_ERROR", error)
    return _error(
        "UNKNOWN_TYPE", "Send a `type` of reset, step, state or close, with an object as its `data`."
    )


def _without_metadata(action: Any) -> Any:
    """Leave out the field that OpenEnv's typed actions all have."""
    return {key: action[key] for key in action if key != "metadata"} if isinstance(action, dict) else action


def _observation(answer: Json) -> Json:
    reward, is_done = answer.pop("reward", None), answer.pop("done", False)
    return {"type": "observation", "data": {"observation": answer, "reward": reward, "done": is_done}}


def _error(code: str, message: object) -> Json:
    return {"type": "error", "data": {"message": str(message), "code": code}}
