"""A shard that differs from its marker is rebuilt, and what was in its place is kept."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from loops.executors.shard import is_done, run_shard
from loops.run.config import Config
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.run.tables import REWARD_MODEL, Table
from loops.stages.stage import Batch, Stage, StageMetrics
from toolchat.errors import InputError
from toolchat.records import Record, Reject


class Row(Record):
    text: str


def save_model(folder, weight):
    folder.mkdir(exist_ok=True)
    save_file({"weight": np.full(4, weight)}, folder / "model.safetensors")
    for name in ("toolhone.json", "config.json", "tokenizer_config.json"):
        (folder / name).write_text("{}")


ROWS, NOTES = Table("train", Row), Table("train", Row, "notes")


def work(shard):
    model = shard.round.path(REWARD_MODEL)
    save_model(model, 1.0)
    results = [Row(text="alpha"), Row(text="beta"), Reject(id="3", reason="dull")]
    yield Batch(3, results, tables=[NOTES.with_rows([Row(text="gamma")])])


STAGE = Stage(work, ROWS, StageMetrics, other_tables=[NOTES], artefacts=[REWARD_MODEL], inputs=[], keys=())


def finished_shard(root, has_digests=True):
    """Without digests, its marker is one of format 1."""
    [shard] = STAGE.shards(Round(Config(tools=["unread"]), RunFolder(root), 1))
    run_shard(shard)
    if not has_digests:
        path = shard.folder.marker_file(0)
        marker = json.loads(path.read_text())
        del marker["digests"], marker["metrics"]
        path.write_text(json.dumps(marker | {"format_version": 1, "facts": {}}))
    return shard


DAMAGE = {
    "lost line": ("00000.jsonl", lambda data: data.splitlines(keepends=True)[0]),
    "cut line": ("00000.jsonl", lambda data: data[:-4]),
    "added line": ("00000.jsonl", lambda data: data + data),
    "emptied rejects": ("00000.rejects.jsonl", lambda _: b""),
    "cut table": ("00000.notes.jsonl", lambda data: data[:5]),
    "missing table": ("00000.notes.jsonl", None),
    "cut weights": ("model/model.safetensors", lambda data: data[:-3]),
    "missing weights": ("model/model.safetensors", None),
    "missing model file": ("model/config.json", None),
    "edited word": ("00000.jsonl", lambda data: data.replace(b"beta", b"zeta")),
}


@pytest.mark.parametrize(
    ("damage", "has_digests"),
    [*((name, True) for name in DAMAGE), *((name, False) for name in DAMAGE if name != "edited word")],
)
@pytest.mark.slow
def test_a_damaged_file_is_rebuilt_and_kept_aside(tmp_path, damage, has_digests):
    shard, (name, change) = finished_shard(tmp_path, has_digests), DAMAGE[damage]
    path = shard.folder.path / name
    whole = path.read_bytes()
    assert is_done(shard)
    path.unlink()
    if change:
        path.write_bytes(change(whole))
    assert not is_done(shard)
    run_shard(shard)
    assert (path.read_bytes(), is_done(shard)) == (whole, True)
    if change:
        assert (tmp_path / "edited/1/rounds/01/train" / name).read_bytes() == change(whole)


def test_a_damaged_shard_is_not_read(tmp_path):
    table = finished_shard(tmp_path).round[ROWS]
    table.files()[0].write_text('{"text": "alpha"}\n')
    with pytest.raises(InputError, match="Resume the run"):
        list(table)


@pytest.mark.parametrize("has_digests", [True, False])
def test_a_replaced_model_stands_and_outlives_a_rebuild(tmp_path, has_digests):
    shard = finished_shard(tmp_path, has_digests)
    model = shard.round.path(REWARD_MODEL)
    shutil.rmtree(model)
    save_model(model, 2.0)
    shard.round.folder.store_migrated_markers(shard.round.config)
    own = (model / "model.safetensors").read_bytes()
    assert is_done(shard)
    shard.folder.table_file(0, ROWS).unlink()
    run_shard(shard)
    assert (tmp_path / "edited/1/rounds/01/train/model/model.safetensors").read_bytes() == own
