import json
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

import toolhone
from loops.run.folder import RunFolder
from loops.run.tables import TASKS

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python has it from 3.11.4.
        archive.extractall(tmp_path)
    for path in (tmp_path / "run/config.yaml", *tmp_path.rglob("*.done")):
        path.write_text(path.read_text().replace("$FOLDER", str(tmp_path)))
    return tmp_path


@pytest.fixture
def expected(stored):
    return json.loads((stored / "expected.json").read_bytes())


@pytest.mark.slow
def test_a_stored_index_finds_what_it_found(stored, expected):
    hits = toolhone.open_tools(stored / "index").search(expected["query"], k=3)
    assert [hit.tool.name for hit in hits] == expected["found"]


def test_a_stored_model_scores_as_it_did(stored, expected):
    scores = toolhone.load_scorer(stored / "run/model").score_all(**expected["sample"])
    assert [[each.score, each.network] for each in scores] == [
        pytest.approx(each, abs=1e-3) for each in expected["scores"]
    ]


@pytest.mark.slow
def test_a_stored_run_is_shown_and_carries_on_without_distilabel(stored, monkeypatch):
    for name in ("distilabel", "synth.steps"):
        monkeypatch.setitem(sys.modules, name, None)  # Importing it then fails.
    run = stored / "run"
    before, dialogues = toolhone.status(run), (run / "data/dialogues.jsonl").read_text()
    shards = {path: path.stat().st_mtime_ns for path in run.rglob("0*.jsonl")}
    markers = {path: path.read_bytes() for path in run.rglob("*.done")}
    toolhone.report(run)
    assert len(toolhone.publish(run, "acme/shop", dry_run=True)) == 2
    assert toolhone.export_review(run, stored / "queue.jsonl") > 0
    assert {path: path.read_bytes() for path in markers} == markers

    after = toolhone.run(run / "config.yaml", run, ["rounds=2"])
    assert (len(after.rounds), after.rounds[0].counts) == (2, before.rounds[0].counts)
    assert {path: path.stat().st_mtime_ns for path in shards} == shards
    assert (run / "data/dialogues.jsonl").read_text().startswith(dialogues)


@pytest.mark.slow
@pytest.mark.parametrize("stored", ARCHIVES[:1], ids=["released"], indirect=True)
def test_a_released_run_that_stopped_after_plan_makes_tasks_in_place_of_its_plans(stored):
    run = stored / "run"
    for path in [*run.glob("rounds/01/*"), *(run / name for name in ("data", "model", "review"))]:
        if path.name != "plan":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    held_out = {path: path.read_bytes() for path in run.glob("setup/*/0*.jsonl")}

    summary = toolhone.run(run / "config.yaml", run, ["experience=null"])
    assert summary.next_stage is None
    assert all(task.checks for task in RunFolder(run).table(1, TASKS))
    assert summary.rounds[0].counts["verify"].kept >= 10
    assert {path: path.read_bytes() for path in held_out} == held_out


@pytest.mark.parametrize(
    ("stamped", "opener"),
    [
        ("index/index.json", toolhone.open_tools),
        ("run/model/toolhone.json", toolhone.load_scorer),
        ("run/summary.json", toolhone.status),
    ],
)
def test_a_later_version_is_refused(stored, stamped, opener):
    path = stored / stamped
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format_version": 99}))
    with pytest.raises(toolhone.InputError, match=r"[Uu]pgrade toolhone"):
        opener(path.parent)
