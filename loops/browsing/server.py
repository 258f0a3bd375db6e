"""The browser's pages. They are plain HTML forms and links, so each view has its own address."""

import secrets
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any, get_args
from urllib.parse import parse_qsl, urlencode

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, HTMLResponse, PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, PackageLoader, StrictUndefined

from loops.browsing.browser import Browser, ChangedMeanwhile
from loops.browsing.index import Query
from loops.browsing.rows import EXPORTED, FACETS
from loops.browsing.transcripts import sides_of, turns_of
from loops.review.edits import RowKind
from toolchat.errors import InputError, Unreadable
from toolchat.formats.dialogues.conversation import as_text

PAGE_ROWS = 50
_MAX_FORM_BYTES = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_TEMPLATES = Environment(
    loader=PackageLoader("loops.browsing", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"n": "{:,}".format, "text": as_text}


def build_app(browser: Browser) -> FastAPI:
    app, pages = FastAPI(openapi_url=None), _Pages(browser, secrets.token_urlsafe())
    app.mount("/static", StaticFiles(packages=[("loops.browsing", "static")]))

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        # Another site can have its own name resolve to this machine, and then reads whatever answers to it.
        if request.url.hostname not in ("127.0.0.1", "localhost"):
            return PlainTextResponse("This page answers only at 127.0.0.1 or localhost.", 403)
        response = await answer(request)
        response.headers.update(_HEADERS | dict(response.headers))
        return response

    @app.get("/")
    def start() -> Response:
        return RedirectResponse(f"/{next(iter(pages.tabs()), 'dialogues')}")

    @app.get("/report")
    def report() -> Response:
        if not (path := browser.source.report):
            raise HTTPException(404)
        # It is one file, with a policy of its own for its inline style and script.
        return FileResponse(path, headers={"Content-Security-Policy": "frame-ancestors 'none'"})

    @app.get("/world")
    def world(request: Request) -> Response:
        return pages.records(request.query_params)

    @app.get("/{kind}")
    def rows(kind: str, request: Request) -> Response:
        return pages.rows(_as_kind(kind), request.query_params)

    @app.post("/{kind}")
    async def change(kind: str, request: Request) -> Response:
        origin = f"{request.url.scheme}://{request.url.netloc}"
        if request.headers.get("origin", origin) != origin:
            raise HTTPException(403, "Only this page can make changes.")
        if not 0 < _as_number(request.headers.get("content-length")) <= _MAX_FORM_BYTES:
            raise HTTPException(413)
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        return await run_in_threadpool(pages.change, _as_kind(kind), request.query_params, form)

    return app


class _Pages:
    def __init__(self, browser: Browser, token: str) -> None:
        self._browser, self._token = browser, token

    def tabs(self) -> dict[str, int]:
        totals = self._browser.index.totals()
        return {kind: totals[kind] for kind in get_args(RowKind) if kind in totals}

    def rows(self, kind: RowKind, asked: Mapping[str, str], status: int = 200, **shown: Any) -> Response:
        """Return a page of the rows that match, with one of them open."""
        index, page = self._browser.index, max(_as_number(asked.get("page")), 1)
        query = Query(kind, asked.get("q", ""), {facet: asked[facet] for facet in FACETS if asked.get(facet)})
        total, listed = index.search(query, (page - 1) * PAGE_ROWS, PAGE_ROWS)
        row = index.find(asked.get("row") or next((each.id for each in listed), ""))
        return self._render(
            "rows",
            kind,
            dict(asked) | {"row": row.id} if row and asked.get("row") else asked,
            404 if asked.get("row") and not row else status,
            **{"problem": None, "typed": {}} | shown,
            query=query,
            facets=index.facets(kind),
            total=total,
            page=page,
            listed=listed,
            row=row,
            parent=index.find(row.parent) if row and row.parent else None,
            turns=turns_of(row) if row else [],
            sides=sides_of(row) if row else [],
        )

    def records(self, asked: Mapping[str, str]) -> Response:
        tables, page = self._browser.source.records(), max(_as_number(asked.get("page")), 1)
        entity, words = asked.get("entity") or next(iter(tables), ""), asked.get("q", "").lower().split()
        found = [
            row
            for row in tables.get(entity, ())
            if all(word in as_text([*row.values()]).lower() for word in words)
        ]
        listed = found[(page - 1) * PAGE_ROWS :][:PAGE_ROWS]
        columns = list(dict.fromkeys(name for row in listed for name in row))
        shown = {"tables": tables, "entity": entity, "total": len(found), "page": page, "listed": listed}
        return self._render("records", "world", asked, 200, columns=columns, **shown)

    def change(self, kind: RowKind, asked: Mapping[str, str], form: Mapping[str, str]) -> Response:
        """Make the change that a form asks for. If it is refused, show the page again with what was typed."""
        browser, asked = self._browser, dict(asked)
        row_id, version, position = (
            asked.get("row", ""),
            _as_number(form.get("version")),
            _as_number(form.get("position")),
        )
        refuse = partial(self.rows, kind, asked, typed={position: form["text"]} if "text" in form else {})
        if not secrets.compare_digest(form.get("token", "").encode(), self._token.encode()):
            return PlainTextResponse(
                "Only this page can make changes. If it was restarted, go back and reload.", 403
            )
        try:
            match form.get("do"):
                case "drop":
                    browser.drop(row_id, version)
                case "restore":
                    browser.restore(row_id, version)
                case "correct":
                    browser.correct(row_id, position, form.get("text", ""), version)
                case "export":
                    browser.source.export()
                case _:
                    raise HTTPException(400)
        except (Unreadable, InputError) as error:
            return refuse(409 if isinstance(error, ChangedMeanwhile) else 422, problem=str(error))
        return RedirectResponse(_address(kind, asked), 303)

    def _render(self, name: str, tab: str, asked: Mapping[str, str], status: int, **shown: Any) -> Response:
        source = self._browser.source
        page = _TEMPLATES.get_template(f"{name}.html.jinja").render(
            shown,
            name=source.path.resolve().name,
            tab=tab,
            tabs=self.tabs(),
            has_world=source.has_world,
            has_report=bool(source.report),
            is_exported=source.edits.is_exported,
            exported=EXPORTED,
            asked=asked,
            here=partial(_address, tab, asked),
            address=_address,
            token=self._token,
            page_rows=PAGE_ROWS,
        )
        return HTMLResponse(page, status)


def _address(tab: str, asked: Mapping[str, str] | None = None, **changes: object) -> str:
    query = urlencode({name: value for name, value in (dict(asked or {}) | changes).items() if value})
    return f"/{tab}?{query}" if query else f"/{tab}"


def _as_kind(name: str) -> RowKind:
    kinds: tuple[RowKind, ...] = get_args(RowKind)
    if not (kind := next((kind for kind in kinds if kind == name), None)):
        raise HTTPException(404)
    return kind


def _as_number(text: str | None) -> int:
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 10 else 0
