import json
import shutil

import pytest

import toolhone
from retrieval.search.index import ToolIndex

PING = {
    "name": "ping.host",
    "description": "Check that a [red]host[/red] is up.",
    "parameters": {"host": "str"},
}


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def saved(tools, embedder, tmp_path):
    (tmp_path / "index").mkdir()
    ToolIndex.build(list(tools.values()), embedder).save(tmp_path / "index")
    return tmp_path / "index"


def test_import_writes_openai_tools_and_lists_what_it_changed(command, save, tmp_path):
    save("a.json", [PING, {"type": "web_search"}])
    status, shown, told = command(
        "tools", "import", "a.json", "--out", "out/t.json", "--bare", "--notes", "n.jsonl"
    )
    parameters = {"type": "object", "properties": {"host": {"type": "string"}}, "required": ["host"]}
    function = PING | {"name": "ping_host", "parameters": parameters}
    assert (status, shown) == (0, "")
    assert json.loads((tmp_path / "out/t.json").read_text()) == [{"type": "function", "function": function}]
    assert "Skipped a.json, line 1, row 2: web_search is a provider's built-in tool" in told
    assert [note["kind"] for note in rows(tmp_path / "n.jsonl")] == ["skipped", "renamed"]


def test_an_index_is_extended_replaced_and_searched(command, save, saved, index):
    save("a.json", [PING])
    assert f"holds {len(index.tools) + 1} tools" in command("tools", "index", "a.json", "--out", saved)[2]
    status, shown, _ = command("tools", "search", saved, "is the host up?", "-k", 2)
    assert (status, shown.count("\n"), shown.split()[1]) == (0, 2, "ping_host")
    assert "[red]host[/red]" in shown
    command(
        "tools", "index", "a.json", "--out", saved, "--replace", "--seen", save("seen.txt", "ping_host\n")
    )
    assert list(toolhone.open_tools(shutil.move(saved, saved.with_name("moved"))).tools) == ["ping_host"]


def test_search_writes_a_row_for_each_row_in_order(command, save, saved, tmp_path):
    save("q.jsonl", '{"query": "Cancel my order"}\n{"query": \n{"id": 3, "query": "Book a hotel"}\n')
    status, _, told = command("tools", "search", saved, "--queries", "q.jsonl", "--out", "out.jsonl", "-k", 1)
    first, broken, last = rows(tmp_path / "out.jsonl")
    assert (first, broken["tools"]) == ({"query": "Cancel my order", "tools": ["cancel_order"]}, [])
    assert last == {"id": 3, "query": "Book a hotel", "tools": ["book_hotel"]}
    assert (status, "q.jsonl, line 2" in told) == (0, True)


def test_chain_shows_where_each_id_comes_from(command, saved):
    assert "  cancel_order(order_id=" in command("tools", "chain", saved, "cancel_order")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tools import absent.json --out kept.jsonl", "absent.json: cannot be read"),
        ("tools import a.json --out a.json", "one of the inputs"),
        ("tools import a.json --out a.json/b.jsonl", "cannot be written"),
        ("tools import a.json --out .", "this is a folder"),
        ("tools import a.json --out kept.jsonl --overlay absent.yaml", "absent.yaml: cannot be read"),
        ("tools index a.json --out .", "something other than an index"),
        ("tools search a.json", "Give TEXT, or --queries"),
        ("tools search a.json --queries a.json --out kept.jsonl", "no row has a `query`"),
        ("convert a.json --to openai --out kept.jsonl", "there are no dialogues"),
        ("convert chat.jsonl --to csv --out kept.jsonl", "Choose one of openai"),
        ("convert chat.jsonl --to trl-preference --out kept.jsonl", "no rejected reply"),
        ("convert chat.jsonl --to openai --out b.parquet", "written as JSON"),
        ("convert absent/chat.jsonl --to openai --out kept.jsonl", "cannot be read"),
    ],
)
def test_bad_input_exits_2_and_loses_nothing(command, save, tmp_path, arguments, message):
    save("a.json", [PING | {"name": "ping"}])
    save("chat.jsonl", [{"messages": [{"role": "user", "content": "Hi"}]}])
    save("kept.jsonl", "mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, shown, told = command(*arguments.split())
    assert (status, shown, told.count("\n")) == (2, "", 1)
    assert message in told
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_convert_reports_a_broken_row_and_fills_in_tools_from_a_catalogue(command, save, tmp_path):
    call = {"role": "assistant", "function_call": {"name": "ping.host", "arguments": '{"host": "a"}'}}
    row = json.dumps({"messages": [{"role": "user", "content": "Ping a."}, call]})
    save("log.jsonl", f"{row}\n{row[:-9]}\n{row}")
    arguments = ["--to", "openai", "--out", "o.jsonl", "--tools", save("a.json", [PING]), "--safe-names"]
    status, _, told = command("convert", "log.jsonl", *arguments)
    assert (status, "Skipped log.jsonl, line 2" in told, "Wrote 2 dialogues" in told) == (0, True, True)
    written = rows(tmp_path / "o.jsonl")[1]
    assert written["tools"][0]["function"]["name"] == "ping_host"
    assert written["messages"][1]["tool_calls"][0]["function"] == {
        "name": "ping_host",
        "arguments": '{"host": "a"}',
    }
