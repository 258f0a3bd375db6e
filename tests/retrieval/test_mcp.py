"""Against a real server, built on the official SDK and started here."""

import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from retrieval.catalogue import read_catalogue
from retrieval.readers import mcp
from toolchat.errors import InputError

SERVER = str(Path(__file__).with_name("paged_server.py"))


def over_stdio(*arguments):
    return read_catalogue([f"mcp:{shlex.join([sys.executable, *arguments])}"])


def assert_whole(catalogue):
    assert [tool.name for tool in catalogue.tools] == [f"step_{number}" for number in range(5)]
    assert [tool.risk for tool in catalogue.tools] == ["read", "destructive", "write", "write", "write"]
    assert {(tool.parent, *tool.required) for tool in catalogue.tools} == {("steps", "path")}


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


def test_a_server_that_dies_is_reported_with_its_last_words():
    with pytest.raises(InputError, match=r"did not list its tools.*No token"):
        over_stdio("-c", "raise SystemExit('No token')")


@pytest.mark.slow
def test_a_server_that_never_answers_is_given_up(monkeypatch):
    monkeypatch.setattr(mcp, "TIMEOUT_SECONDS", 0.5)
    with pytest.raises(InputError, match="no answer"):
        over_stdio("-c", "import sys; sys.stdin.read()")
