import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from retrieval.catalogue import read_catalogue
from retrieval.index import ToolIndex
from synth.planning import Planner, Steering
from synth.settings import PlanSettings
from synth.writing import Studio, write_dialogues
from toolchat.records import Reject
from toolhone.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

EXAMPLES = Path(__file__).parents[1] / "examples"
COMMAND = [sys.executable, "-P", "-m", "toolhone"]


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def tools():
    return {tool.name: tool for tool in read_catalogue([EXAMPLES / "catalogue.yaml"]).tools}


@pytest.fixture(scope="session")
def index(tools):
    return ToolIndex.build(list(tools.values()), "sentence-transformers/all-MiniLM-L6-v2")


@pytest.fixture(scope="session")
def plans(index):
    planner = Planner(index, {"train": list(index.tools)}, "train", PlanSettings(forward=0), Steering())
    return [planner.plan(seed=0, round_number=1, number=number) for number in range(200)]


@pytest.fixture(scope="session")
def drafts(plans):
    return [each for each in write_dialogues(plans, Studio("Be brief.")) if not isinstance(each, Reject)]


@pytest.fixture(scope="session")
def cases(drafts):
    return list({case.id: case for draft in drafts for case in draft.dialogue.cases()}.values())


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, **options):
        return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="session")
def smoke_run(cli, tmp_path_factory):
    """A finished run of the smoke example. Tests that change it work on a copy."""
    out = tmp_path_factory.mktemp("smoke") / "run"
    result = cli("run", EXAMPLES / "smoke.yaml", "--out", out)
    assert result.returncode == 0, result.stderr
    return out


class ScriptedServer(ThreadingHTTPServer):
    """Speaks the chat protocol on loopback. `script` gives a text, or a status, body and headers."""

    request_queue_size = 128

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.keys = script, [], set()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        reply = self.server.script(request)
        if isinstance(reply, str):
            reply = 200, {"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]}
        status, body, *headers = reply
        self.send_response(status)
        for name, value in (headers[0] if headers else {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def serve():
    servers = []

    def start(script):
        servers.append(ScriptedServer(script))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


def pytest_addoption(parser):
    default = EXAMPLES.parents[1] / "shared" / "data"
    parser.addoption("--data", type=Path, default=default, help="the folder of public data sets")


@pytest.fixture(scope="session")
def data(request):
    folder = request.config.getoption("--data")
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; name their folder with --data")
    return folder


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """The command line in this process, run in `tmp_path`. It returns the exit status, stdout and stderr."""

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(os, "environ", os.environ.copy())
        monkeypatch.setattr(sys, "argv", ["toolhone", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def save(tmp_path):
    """Writes text as it is, and anything else as JSON: a row to a line, if the name ends in .jsonl."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str):
            content = "".join(
                f"{json.dumps(row)}\n" for row in (content if path.suffix == ".jsonl" else [content])
            )
        path.write_text(content, encoding="utf-8", newline="")
        return path

    return save
