"""A stand-in for the Hub's upload and download routes, with owners, privacy, tags and planned failures."""

import base64
import hashlib
import json
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import parse_qs

import pytest
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from huggingface_hub import constants

TOKEN = "a-writers-login"


def _sha(content):
    return hashlib.sha1(content).hexdigest()


class _Refusal(Exception):
    def __init__(self, status, code=""):
        self.status, self.code = status, code


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=lambda: {_sha(b""): {".gitattributes": b""}})
    tags: dict = field(default_factory=dict)

    @property
    def head(self):
        return list(self.commits)[-1]

    @property
    def files(self):
        return self.commits[self.head]

    def resolve(self, revision):
        if (commit := {"main": self.head, **self.tags}.get(revision, revision)) not in self.commits:
            raise _Refusal(404, "RevisionNotFound")
        return commit


class Hub:
    def __init__(self):
        self.repos, self.blobs, self.requests = {}, {}, []
        self.failing = None
        """Requests whose path holds this are refused."""
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._server = uvicorn.Server(uvicorn.Config(self._app(), log_level="error"))
        threading.Thread(target=self._server.run, args=([listener],), daemon=True).start()

    def stop(self):
        self._server.should_exit = True

    def _app(self):
        app = FastAPI()

        @app.api_route("/{path:path}", methods=["GET", "HEAD", "POST", "PUT"])
        async def any_route(path: str, request: Request):
            self.requests.append(path)
            try:
                if self.failing and self.failing in path:
                    raise _Refusal(400)
                reply = self._answer(path.split("/"), request, await request.body())
            except _Refusal as refusal:
                return JSONResponse({"error": "refused"}, refusal.status, {"X-Error-Code": refusal.code})
            return reply if isinstance(reply, Response) else JSONResponse(reply)

        return app

    def _answer(self, path, request, body):
        if path[0] == "blobs":
            self.blobs[path[1]] = body
            return {}
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            raise _Refusal(401)
        match path:
            case ["api", "validate-yaml"]:
                return {"errors": [], "warnings": []}
            case ["api", "repos", "create"]:
                return self._create(json.loads(body))
            case [*_, "lfs", "objects", "batch"]:
                objects = json.loads(body)["objects"]
                links = [{"upload": {"href": f"{self.url}/blobs/{each['oid']}"}} for each in objects]
                return {
                    "objects": [each | {"actions": link} for each, link in zip(objects, links, strict=True)]
                }
            case ["api", kinds, owner, name, *rest]:
                return self._of_repo(self._repo(kinds[:-1], owner, name), f"{owner}/{name}", rest, body)
        return self._download(path, request.headers.get("range"))

    def _repo(self, kind, owner, name):
        if (kind, f"{owner}/{name}") not in self.repos:
            raise _Refusal(404, "RepoNotFound")
        return self.repos[kind, f"{owner}/{name}"]

    def _create(self, wish):
        key = (wish.get("type") or "model", f"{wish['organization']}/{wish['name']}")
        status = 409 if key in self.repos else 200
        self.repos.setdefault(key, Repo(private=wish.get("private") or wish.get("visibility") == "private"))
        return JSONResponse({"url": f"{self.url}/{'datasets/' * (key[0] == 'dataset')}{key[1]}"}, status)

    def _of_repo(self, repo, name, route, body):
        verb, revision, *folder = [*route, *["revision", "main"][len(route) :]]
        files = repo.commits[commit := repo.resolve(revision)]
        entries = {each.rpartition("/")[0]: {"type": "directory", "oid": ""} for each in files if "/" in each}
        entries |= {
            path: {"type": "file", "size": len(each), "oid": _sha(each)} for path, each in files.items()
        }
        listed = [{"path": path, **each} for path, each in entries.items()]
        match verb:
            case "revision":
                siblings = [{"rfilename": path} for path in files]
                return {"id": name, "sha": commit, "private": repo.private, "siblings": siblings}
            case "settings":
                wish = json.loads(body)
                repo.private = wish.get("private") or wish.get("visibility") == "private"
            case "tag":
                if repo.tags.setdefault(json.loads(body)["tag"], commit) != commit:
                    raise _Refusal(409)
            case "preupload":
                paths = (each["path"] for each in json.loads(body)["files"])
                modes = {
                    each: "lfs" if each.endswith((".parquet", ".safetensors")) else "regular"
                    for each in paths
                }
                return {
                    "files": [
                        {"path": path, "uploadMode": mode, "shouldIgnore": False}
                        for path, mode in modes.items()
                    ]
                }
            case "commit":
                repo.commits[_sha(commit.encode() + body)] = self._changed(files, body)
                return {"commitOid": repo.head, "commitUrl": f"{self.url}/{name}/commit/{repo.head}"}
            case "tree":
                return [
                    each for each in listed if each["path"].startswith("".join(f"{part}/" for part in folder))
                ]
            case "paths-info":
                return [each for each in listed if each["path"] in parse_qs(body.decode())["paths"]]
        return {}

    def _changed(self, files, operations):
        files = dict(files)
        for operation in map(json.loads, operations.splitlines()):
            match operation["key"], operation["value"]:
                case "file", {"path": path, "content": content}:
                    files[path] = base64.b64decode(content)
                case "lfsFile", {"path": path, "oid": oid}:
                    files[path] = self.blobs[oid]
                case "deletedFile", {"path": path}:
                    del files[path]
        return files

    def _download(self, path, span):
        if "resolve" not in path:
            raise _Refusal(404)
        at = path.index("resolve")
        repo = self._repo("dataset" if path[0] == "datasets" else "model", *path[at - 2 : at])
        commit = repo.resolve(path[at + 1])
        if (content := repo.commits[commit].get("/".join(path[at + 2 :]))) is None:
            raise _Refusal(404, "EntryNotFound")
        headers = {"ETag": f'"{_sha(content)}"', "X-Repo-Commit": commit}
        if not span:
            return Response(content, headers=headers)
        first, last = span.removeprefix("bytes=").split("-")
        return Response(content[int(first) : int(last or len(content)) + 1], 206, headers)


@contextmanager
def as_the_hub():
    """Start a stand-in, and send this process's requests for the Hub to it."""
    hub = Hub()
    downloads = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", downloads)
        patch.setattr(constants, "ENDPOINT", hub.url)
        patch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setenv("HF_TOKEN", TOKEN)
        yield hub
    hub.stop()
