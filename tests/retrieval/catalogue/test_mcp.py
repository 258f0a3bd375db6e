"""Against a real server, built on the official SDK and started here."""

import json
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from retrieval.catalogue.readers import mcp
from retrieval.catalogue.reading import read_catalogue
from toolchat.errors import InputError

SERVER = str(Path(__file__).with_name("paged_server.py"))

# It speaks the protocol by hand, and answers each request from its argument, by method and cursor or tool.
SCRIPTED = """
import json, sys
for request in map(json.loads, sys.stdin):
    given = request.get("params", {})
    result = json.loads(sys.argv[1]).get(f"{request['method']} {given.get('cursor', given.get('name'))}")
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
MODERN = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
DISCOVERY = {"server/discover None": MODERN | {"supportedVersions": ["2026-07-28"], "capabilities": {}}}
HANDSHAKE = {
    "initialize None": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "serverInfo": {"name": "old", "version": "1"},
    }
}


def scripted(results):
    return shlex.join([sys.executable, "-IS", "-c", SCRIPTED, json.dumps(results)])


def page(*names, **fields):
    return MODERN | {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names], **fields}


def over_stdio(*arguments):
    return read_catalogue([f"mcp:{shlex.join([sys.executable, *arguments])}"])


def assert_whole(catalogue):
    assert [tool.name for tool in catalogue.tools] == [f"step_{number}" for number in range(5)]
    assert [tool.risk for tool in catalogue.tools] == ["read", "destructive", "write", "write", "write"]
    assert {(tool.parent, *tool.required) for tool in catalogue.tools} == {("steps", "path")}


@pytest.mark.slow
def test_every_page_is_imported_over_stdio():
    assert_whole(over_stdio(SERVER, "stdio"))


@pytest.mark.slow
def test_every_page_is_imported_over_http():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        descriptor, port = listener.fileno(), listener.getsockname()[1]
        with subprocess.Popen([sys.executable, SERVER, str(descriptor)], pass_fds=[descriptor]) as process:
            try:
                assert_whole(read_catalogue([f"http://127.0.0.1:{port}/mcp"]))
            finally:
                process.kill()


@pytest.mark.slow
def test_a_cursor_that_never_advances_stops_with_a_warning():
    catalogue = over_stdio(SERVER, "stuck")
    assert len(catalogue.tools) == 4
    assert any("cursor does not advance" in note.cause for note in catalogue.notes)


@pytest.mark.slow
def test_a_file_of_servers_takes_keys_from_the_environment(save, monkeypatch):
    monkeypatch.setenv("WORD", "Hello")
    server = {"command": sys.executable, "args": [SERVER, "stdio"], "env": {"GREETING": "${WORD}"}}
    file = save(
        "servers.json", {"mcpServers": {"on": server, "off": {"command": "absent", "disabled": True}}}
    )
    assert {tool.description for tool in read_catalogue([f"mcp:{file}"]).tools} == {"Hello"}


@pytest.mark.parametrize(("opening", "names"), [(DISCOVERY, ["a", "b"]), (HANDSHAKE, ["a"])])
def test_an_empty_cursor_ends_the_list_only_under_the_older_protocol(opening, names):
    pages = {"tools/list None": page("a", nextCursor=""), "tools/list ": page("b")}
    [listing] = mcp.list_servers(scripted(opening | pages))
    assert ([tool["name"] for tool in listing.tools], listing.warning) == (names, None)


def test_a_server_of_resources_alone_costs_only_a_warning():
    [listing] = mcp.list_servers(scripted(HANDSHAKE))
    assert (listing.tools, listing.warning) == ([], "the server offers no tools")


def test_a_result_is_read_from_each_kind_of_content():
    file = {"type": "resource", "resource": {"uri": "file:///a", "text": "Its text."}}
    link = {"type": "resource_link", "uri": "file:///b", "name": "b"}
    results = {
        "tools/list None": page("read", "empty"),
        "tools/call read": {"content": [file, {"type": "image", "data": "", "mimeType": "image/png"}, link]},
        "tools/call empty": {"content": [{"type": "text", "text": "Nothing."}], "structuredContent": {}},
    }
    with mcp.connect_servers(scripted(HANDSHAKE | results)) as [(_, runners)]:
        assert [run({}) for run in runners.values()] == ["Its text.\nfile:///b", {}]


def test_the_callers_own_error_is_not_wrapped():
    with pytest.raises(LookupError), mcp.connect_servers(scripted(HANDSHAKE)):
        raise LookupError


def test_variables_are_read_as_other_clients_write_them(save, monkeypatch):
    monkeypatch.setenv("WORD", "Hello")
    monkeypatch.delenv("ABSENT", raising=False)
    words = ["${WORD}", "${env:WORD}", "${WORD:-Hi}", "${ABSENT:-Hi}", "${ABSENT}"]
    server = {
        "command": sys.executable,
        "args": ["-c", "import sys; sys.exit(' '.join(sys.argv[1:]))", *words],
    }
    with pytest.raises(InputError, match=r"Hello Hello Hello Hi \$\{ABSENT\}"):
        mcp.list_servers(str(save("servers.json", {"servers": {"echo": server}})))


@pytest.mark.parametrize("path", ["mcp", "sse"])
@pytest.mark.parametrize("status", [401, 403])
def test_a_server_that_wants_a_key_is_not_taken_for_a_wrong_address(serve, save, monkeypatch, status, path):
    server = serve(lambda _: (status, {"error": "invalid_token"}))
    handler = server.RequestHandlerClass
    monkeypatch.setattr(handler, "do_GET", lambda request: request.send_error(status), raising=False)
    url = f"{server.url}/{path}"
    with pytest.raises(InputError, match=rf"needs a key \(HTTP {status}\).*Authorization"):
        read_catalogue([url])
    file = save("servers.json", {"mcpServers": {"shop": {"url": url, "headers": {"X-Key": "s3cret"}}}})
    with pytest.raises(InputError, match="refused the key"), mcp.connect_servers(str(file)):
        pass


def test_a_server_that_dies_is_reported_with_its_last_words():
    command = shlex.join([sys.executable, "-c", "raise SystemExit('No token')"])
    with pytest.raises(InputError, match="No token"), mcp.connect_servers(command):
        pass
    with pytest.raises(InputError, match=r"did not list its tools.*No token"):
        over_stdio("-c", "raise SystemExit('No token')")


@pytest.mark.slow
def test_a_server_that_never_answers_is_given_up(monkeypatch):
    monkeypatch.setattr(mcp, "TIMEOUT_SECONDS", 0.5)
    with pytest.raises(InputError, match="no answer"):
        over_stdio("-c", "import sys; sys.stdin.read()")
