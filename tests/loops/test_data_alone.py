import json
from pathlib import Path

import pytest

import toolhone
from retrieval.search.embedding import Embedder
from tests.synth.world.samples import save_config
from tests.synth.writers.test_phrasing import listing_the_values
from toolchat.errors import InputError


@pytest.fixture(autouse=True)
def no_models(monkeypatch, index, credulous_reader):
    monkeypatch.setattr("loops.stages.describe.RECORDS", 40)
    monkeypatch.setattr("loops.preflight.check_model", lambda *_: None)
    monkeypatch.setattr(Embedder, "embed_tools", type(index.embedder).embed_tools)


def rows(run, name="dialogues"):
    return [json.loads(line) for line in Path(run, f"data/{name}.jsonl").read_text().splitlines()]


@pytest.mark.slow
def test_a_run_with_no_reward_model_makes_data_and_says_what_it_lacks(command, tmp_path):
    config = save_config(tmp_path, reward=None, dialogues=6, rounds=2)
    status, out, error = command("run", config, "--out", "run")
    assert status == 0, error
    assert (
        rows(tmp_path / "run") and rows(tmp_path / "run", "pairs") and not (tmp_path / "run/model").exists()
    )
    assert "is not for training" in error and "No dialogue calls" in error and "reward model" not in out
    assert any(f"One of the dialogues, {row['id']}" in out for row in rows(tmp_path / "run"))
    assert out.endswith("toolhone browse run\n")
    report = (tmp_path / "run/report.html").read_text()
    assert all(part in report for part in ("made data alone", "Share of turns by action", "commonest lines"))
    status, _, error = command("publish", "run", "--repo", "me/data", "--license", "mit", "--dry-run")
    assert status == 0, error
    assert [path.name for path in (tmp_path / "run/hub").iterdir() if path.is_dir()] == ["dataset"]


@pytest.mark.slow
def test_raising_dialogues_adds_to_a_finished_run_and_a_later_run_reuses_its_phrasebook(serve, tmp_path):
    server = serve(listing_the_values)
    writer = {"model": "m", "base_url": server.url, "whole": False, "values": False, "wordings": 30}
    config = save_config(tmp_path, reward=None, rounds=2, dialogues=10, writer=writer)
    toolhone.run(config, tmp_path / "run")
    before = rows(tmp_path / "run")

    summary = toolhone.run(config, tmp_path / "run", ["dialogues=30"])
    assert [record.counts["plan"].read for record in summary.rounds] == [10, 50]
    assert summary.rounds[1].wordings["kept"] > 0
    after = rows(tmp_path / "run")
    assert after[: len(before)] == before and len(after) > 2 * len(before)
    with pytest.raises(InputError, match="dialogues is 20"):
        toolhone.run(config, tmp_path / "run", ["dialogues=20"])

    later = toolhone.run(config, tmp_path / "later", ["writer=null", f"world={tmp_path / 'run/world'}"])
    assert later.rounds[0].writers["m"] >= summary.rounds[0].writers["m"] > 0
    assert not later.usage
