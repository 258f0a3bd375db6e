import json
import tarfile
from pathlib import Path

import pytest

import toolhone
from loops.logs.folder import LabelFolder
from tests.stored.labels.make import script


@pytest.fixture
def server(serve):
    return serve(script)


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def stored(request, tmp_path, server):
    with tarfile.open(request.param) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    for path in (tmp_path / "toolhone.yaml", tmp_path / "run/config.yaml", *tmp_path.rglob("*.done")):
        path.write_text(path.read_text().replace("$FOLDER", str(tmp_path)).replace("$URL", server.url))
    return tmp_path


def paid_requests(server):
    """Leaves out the requests for one token, by which a server is checked."""
    return [request for request in server.requests if request["max_tokens"] > 1]


def test_stored_labels_open_whole(stored):
    folder = LabelFolder(stored / "labels")
    folder.check_finished()
    labels = [label.logged for log in folder.read() for label in log.labels]
    assert labels == ["right"] * 3 + ["wrong"] * 2


@pytest.mark.slow
def test_labelling_resumes_without_asking_the_teacher_again(stored, server):
    before = json.loads((stored / "labels/labels.json").read_bytes())
    after = toolhone.label(stored / "logs.jsonl", stored / "labels", config=stored / "toolhone.yaml")
    assert (after.logged, after.decided, after.pairs) == (before["logged"], before["decided"], 2)
    assert not paid_requests(server)


@pytest.mark.slow
def test_stored_labels_feed_a_new_run(stored):
    overrides = [f"logs={stored / 'labels'}", "rounds=1", "experience=null"]
    [first] = toolhone.run(stored / "toolhone.yaml", stored / "new", overrides).rounds
    pairs = map(json.loads, (stored / "new/data/pairs.jsonl").read_bytes().splitlines())
    assert (first.writers["log"], sum(pair["source"] == "logged" for pair in pairs)) == (5, 2)


@pytest.mark.slow
def test_a_stored_run_redoes_no_shard_and_keeps_its_summary(stored, server):
    run = stored / "run"
    before = toolhone.status(run)
    shards = {path: path.stat().st_mtime_ns for path in run.rglob("0*.jsonl")}
    assert toolhone.run(run / "config.yaml", run) == before
    assert not paid_requests(server)
    assert len(toolhone.run(run / "config.yaml", run, ["rounds=3"]).rounds) == 3
    assert {path: path.stat().st_mtime_ns for path in shards} == shards
