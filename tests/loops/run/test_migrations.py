"""A run folder of an earlier format opens as today's, and only a resumed run changes it."""

import json
import tarfile
from pathlib import Path

import pytest

import toolhone
from loops.executors.shard import unfinished_shards
from loops.run import folder as folder_module
from loops.run import migrations
from loops.run.config_file import load_config
from loops.run.files import file_digests
from loops.run.folder import Marker, RunFolder, read_marker
from loops.run.migrations import MIGRATIONS, Migration, migrate_config, migrate_marker
from loops.run.round import Round
from loops.run.saved_config import read_saved_config
from loops.run.tables import DIALOGUES, REWARD_MODEL
from loops.stages import stages_of
from loops.stages.feedback import LEDGER
from loops.summary import summarise

LATEST = MIGRATIONS[-1].version


@pytest.fixture
def released(tmp_path):
    """Round one of a run that 0.1.0 wrote."""
    with tarfile.open(Path(__file__).parents[2] / "stored/1.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    for path in (tmp_path / "run/config.yaml", *tmp_path.rglob("*.done")):
        path.write_text(path.read_text().replace("$FOLDER", str(tmp_path)))
    folder = RunFolder(tmp_path / "run")
    return Round(load_config(folder.config), folder, 1)


def shards_left(last):
    rounds = (last.setup, last)
    return [
        shard for round in rounds for stage in stages_of(round) for shard in unfinished_shards(stage, round)
    ]


def stored_versions(folder):
    return {json.loads(path.read_bytes())["format_version"] for path in folder.marker_files()}


def test_the_records_are_at_the_last_migrations_version(released):
    assert [migration.version for migration in MIGRATIONS] == list(range(2, LATEST + 1))
    assert Marker.model_fields["format_version"].default == LATEST
    assert released.folder.read_summary().format_version == LATEST


def test_reading_finds_everything_done_and_changes_nothing(released):
    folder = released.folder
    before = file_digests(folder.root)
    assert not shards_left(released)
    assert summarise(released.config, folder) == toolhone.status(folder.root)
    assert file_digests(folder.root) == before


def test_a_migration_that_is_killed_is_finished_by_the_next_and_then_changes_nothing(released, monkeypatch):
    folder, write, written = released.folder, folder_module.write_lines, []
    expected = list(map(read_marker, folder.marker_files()))

    def write_three(path, lines):
        if len(written) == 3:
            raise KeyboardInterrupt
        written.append(write(path, lines))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder_module, "write_lines", write_three)
        folder.store_migrated_markers(released.config)
    assert (stored_versions(folder), shards_left(released)) == ({1, LATEST}, [])

    folder.store_migrated_markers(released.config)
    assert (stored_versions(folder), list(map(read_marker, folder.marker_files()))) == ({LATEST}, expected)
    before = file_digests(folder.root)
    folder.store_migrated_markers(released.config)
    assert file_digests(folder.root) == before


def test_a_shard_that_had_lost_a_row_stays_damaged_once_migrated(released):
    [path] = released.files(DIALOGUES)
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[1:]))
    released.folder.store_migrated_markers(released.config)
    assert shards_left(released)[0].stage.name == "verify"


def test_a_shard_whose_input_had_changed_is_still_out_of_date_once_migrated(released):
    (released.path(REWARD_MODEL) / "config.json").write_text("{}")
    released.folder.store_migrated_markers(released.config)
    assert [shard.stage.name for shard in shards_left(released)] == ["evaluate", "evolve"]


@pytest.mark.parametrize("name", ["summary.json", "rounds/01/pair/00000.done"])
def test_a_later_format_is_refused_before_anything_is_written(released, name):
    folder = released.folder
    path = folder.root / name
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format_version": LATEST + 1}))
    before = file_digests(folder.root)
    with pytest.raises(toolhone.InputError, match="Upgrade toolhone"):
        toolhone.run(folder.config, folder.root)
    assert file_digests(folder.root) == before


def test_a_renamed_stage_table_artefact_and_key_are_read_under_their_new_names(released, monkeypatch):
    folder, ledger, summary = released.folder, list(released[LEDGER]), released.folder.read_summary()
    rounds = folder.root / "rounds/01"
    for old, new in (
        ("evolve/00000.ledger.jsonl", "00000.tally.jsonl"),
        ("train/model", "net"),
        ("verify", "vet"),
    ):
        (rounds / old).rename((rounds / old).with_name(new))
    for path, new, old in (
        (rounds / "evolve/00000.done", "00000.ledger", "00000.tally"),
        (rounds / "train/00000.done", '"model"', '"net"'),
        (folder.summary, '"verify"', '"vet"'),
        (folder.config, "\ndialogues:", "\nunused: 1\nsize:"),
    ):
        path.write_text(path.read_text().replace(new, old))
    renames = Migration(
        2,
        stages={"vet": "verify"},
        outputs={"tally": "ledger", "net": "model"},
        config_keys={"size": "dialogues", "unused": None},
        marker=MIGRATIONS[0].marker,
    )
    monkeypatch.setattr(migrations, "MIGRATIONS", (renames, *MIGRATIONS[1:]))

    assert load_config(folder.config) == read_saved_config(folder) == released.config
    assert (list(released[LEDGER]), folder.read_summary()) == (ledger, summary)
    assert (released.path(REWARD_MODEL).name, shards_left(released)) == ("net", [])


def test_keys_move_through_every_migration_in_order_in_configs_and_markers(monkeypatch, tmp_path):
    first = Migration(2, config_keys={"plan.size": "size", "plan.gone": None, "absent.key": "other"})
    monkeypatch.setattr(migrations, "MIGRATIONS", (first, Migration(3, config_keys={"size": "world.size"})))
    config = {"plan": {"size": 3, "gone": 1, "twins": True}, "absent": None}
    assert migrate_config(config) == {"plan": {"twins": True}, "absent": None, "world": {"size": 3}}
    marker = {"format_version": 1, "settings": {"plan.size": 3, "plan.gone": 1, "writer.extra_body": {}}}
    settings = {"world.size": 3, "writer.extra_body": {}}
    assert migrate_marker(marker, tmp_path) == {"format_version": 3, "settings": settings}
