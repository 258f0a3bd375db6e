"""Scores over HTTP. Requests that arrive while the model is busy share its next batch."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import islice

from fastapi import FastAPI, HTTPException, Request, Response
from pydantic_core import to_json

from reward.model.scorer import RewardModel
from reward.serving.rows import CHUNK_ROWS, score_rows
from toolchat.errors import Unreadable
from toolchat.formats.documents import decode_json
from toolchat.formats.rows import MAX_ROW_BYTES, Row
from toolchat.records import Json

MAX_ROWS = 256
MAX_WAITING = 256
"""Requests. Beyond this, a caller is told to come back."""

_PendingRequest = tuple[list[Row], "asyncio.Future[list[Json]]"]


def build_app(model: RewardModel, token: str | None) -> FastAPI:
    """Return the FastAPI app that serves `/score` and `/health`. With a token, `/score` requires it."""
    queue: asyncio.Queue[_PendingRequest] = asyncio.Queue(MAX_WAITING)

    @asynccontextmanager
    async def run_worker(_: FastAPI) -> AsyncIterator[None]:
        worker = asyncio.create_task(_score_queue_forever(model, queue))
        yield
        worker.cancel()

    app = FastAPI(lifespan=run_worker, openapi_url=None)

    @app.get("/health")
    async def health() -> Json:
        return {"status": "ok", "waiting": queue.qsize()}

    @app.post("/score")
    async def score(request: Request) -> Response:
        given = request.headers.get("authorization", "")
        if token and not secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
            raise HTTPException(401, "Send the token as `Authorization: Bearer TOKEN`.")
        body = await _read_json_body(request)
        values = body if isinstance(body, list) else [body]
        if len(values) > MAX_ROWS:
            raise HTTPException(413, f"Send at most {MAX_ROWS} rows at once.")
        if queue.full():
            raise HTTPException(503, "Too many requests are waiting.", {"Retry-After": "1"})
        done: asyncio.Future[list[Json]] = asyncio.get_running_loop().create_future()
        queue.put_nowait(([Row(f"row {at}", value) for at, value in enumerate(values, 1)], done))
        rows = await done
        if not isinstance(body, list) and "error" in rows[0]:
            raise HTTPException(422, rows[0]["error"])
        answer = to_json(rows if isinstance(body, list) else rows[0], inf_nan_mode="null")
        return Response(answer, media_type="application/json")

    return app


async def _read_json_body(request: Request) -> object:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_ROW_BYTES:
            raise HTTPException(413, "The request is larger than 16 MB.")
    try:
        return decode_json(bytes(content))
    except Unreadable as error:
        raise HTTPException(400, f"The body should be one row, or a list of rows: {error}.") from error


async def _score_queue_forever(model: RewardModel, queue: "asyncio.Queue[_PendingRequest]") -> None:
    """Take waiting requests off the queue in batches, and score them."""
    while True:
        batch = [await queue.get()]
        while not queue.empty() and sum(len(rows) for rows, _ in batch) < CHUNK_ROWS:
            batch.append(queue.get_nowait())
        await _score_batch(model, batch)


async def _score_batch(model: RewardModel, batch: list[_PendingRequest]) -> None:
    """Score a batch and resolve each request's future. If it fails, retry the requests one by one."""
    try:
        scored = iter(
            await asyncio.to_thread(list, score_rows(model, [row for rows, _ in batch for row in rows]))
        )
    except Exception as error:  # One caller's failure is not the others'.
        if len(batch) > 1:
            for pending in batch:
                await _score_batch(model, [pending])
        elif not batch[0][1].done():
            batch[0][1].set_exception(error)
        return
    for rows, done in batch:
        own = list(islice(scored, len(rows)))
        if not done.done():
            done.set_result(own)
