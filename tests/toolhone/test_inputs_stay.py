"""No command replaces one of its inputs, or writes where it would read its own output."""

import pytest

TOOL = {"name": "ping", "parameters": {"type": "object", "properties": {}}}
ROW = {
    "tools": [TOOL],
    "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}],
}
BODY = {"content": {"application/json": {"schema": {"$ref": "body.json"}}}}
SPEC = {"openapi": "3.0.0", "paths": {"/ping": {"post": {"operationId": "ping", "requestBody": BODY}}}}


@pytest.fixture
def files(save, tmp_path):
    for name in ("logs/a.jsonl", "far.jsonl"):
        save(name, [ROW])
    save("rows.jsonl", [{"tools": [TOOL], "prompt": "Hi", "reference": "[ping()]", "reply": "[ping()]"}])
    save("catalogue/ping.json", [TOOL])
    save("spec.json", SPEC)
    save("body.json", {"type": "object", "properties": {"host": {"type": "string"}}})
    save("servers.json", {"mcpServers": {}})
    save("server.py", "")
    save("seal/train.jsonl", [{"query": "Hi", "calling": [{"api": "ping", "parameters": {}}]}])
    save("seal/tool.jsonl", [TOOL])
    save("model/toolhone.json", {})
    save("student/student.json", {})
    save("run/summary.json", {})
    save("run/data/dialogues.jsonl", [ROW])
    save("labels/models.journal", "")
    save("labels/overlay.yaml", "tools: {}")
    save("toolhone.yaml", "tools: catalogue")
    (tmp_path / "logs/linked.jsonl").symlink_to(tmp_path / "far.jsonl")
    (tmp_path / "alias").symlink_to(tmp_path / "logs")
    (tmp_path / "twin.jsonl").hardlink_to(tmp_path / "rows.jsonl")
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "arguments",
    [
        "convert logs --to openai --out logs/a.jsonl",
        "convert logs --to openai --out logs/new.jsonl",
        "convert logs --to openai --out catalogue/../alias/new.jsonl",
        "convert logs --to openai --out far.jsonl",
        "convert logs --to openai --out out.jsonl --notes logs/notes.jsonl",
        "convert far.jsonl --to openai --tools catalogue --out catalogue/deep/new.jsonl",
        "convert seal/train.jsonl --to openai --out seal/tool.jsonl",
        "convert run --to openai --out run/data/dialogues.jsonl",
        "scrub logs --out logs/new.jsonl",
        "filter model logs --out logs/new.jsonl",
        "grade rows.jsonl --out twin.jsonl",
        "score model rows.jsonl --out model/toolhone.json",
        "solve run rows.jsonl --out run/summary.json",
        "tools import mcp:servers.json --out servers.json",
        "tools import mcp:./server.py --out server.py",
        "tools import spec.json --out body.json",
        "tools import catalogue --out catalogue/all.jsonl",
        "tools index catalogue --out catalogue/index",
        "run toolhone.yaml --out catalogue/run",
        "slurm submit toolhone.yaml --site multi-node --dry-run --out catalogue/run",
        "label logs --out labels --config toolhone.yaml --set overlay=labels/overlay.yaml",
        "train rows.jsonl --out model --set reward.backbone=model",
        "teach logs --out student --set student.model=student",
    ],
)
def test_the_command_is_refused_and_changes_nothing(command, files, arguments):
    before = files()
    status, _, error = command(*arguments.split())
    assert (status, "input" in error) == (2, True), error
    assert files() == before


def test_an_output_may_lie_where_its_command_does_not_read(command, files):
    for _ in range(2):
        assert command("convert", "logs", "--to", "openai", "--out", "logs/out/all.jsonl")[0] == 0
