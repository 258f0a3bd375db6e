import shutil

import pytest

from loops.run import files
from loops.run.edits import RECORDS, OutputWriter
from loops.run.folder import RunFolder
from toolchat.errors import InputError


def kept(root):
    return {name: (root / "edited" / name).read_text() for name in files.file_digests(root / "edited")}


def test_only_an_edited_file_is_kept_aside_and_no_edit_replaces_another(tmp_path, capsys):
    outputs, path = OutputWriter(tmp_path), tmp_path / "data/rows.jsonl"
    for version in ("one", "two"):
        outputs.write_lines(path, [version])
    assert kept(tmp_path) == {}
    for edit in ("one\n", "mine\n"):
        path.write_text(edit)
        outputs.write_lines(path, ["three"])
    assert kept(tmp_path) == {"1/data/rows.jsonl": "one\n", "2/data/rows.jsonl": "mine\n"}
    assert path.read_text() == "three\n"
    assert str(tmp_path / "edited/2/data/rows.jsonl") in capsys.readouterr().err


@pytest.mark.parametrize("root", [".", "model.training"])
def test_a_folder_loses_neither_an_edited_file_nor_an_added_one(tmp_path, save, root):
    def write(text):
        with OutputWriter(tmp_path / root).writing_folder(tmp_path / "model") as folder:
            for name in ("weights", "card"):
                (folder / name).write_text(text)

    write("first")
    save("model/card", "my card")
    save("model/notes/plan", "my plan")
    write("second")
    assert kept(tmp_path / root) == {"1/model/card": "my card", "1/model/notes/plan": "my plan"}


def test_with_no_record_a_file_is_kept_unless_it_is_written_the_same(tmp_path):
    outputs = OutputWriter(tmp_path)
    for name in ("same", "other"):
        outputs.write_lines(tmp_path / name, ["old"])
    shutil.rmtree(tmp_path / RECORDS)
    outputs.write_lines(tmp_path / "same", ["old"])
    outputs.write_lines(tmp_path / "other", ["new"])
    assert kept(tmp_path) == {"1/other": "old\n"}


@pytest.mark.parametrize("is_replaced", [False, True])
def test_an_interrupted_write_is_not_taken_for_an_edit(tmp_path, monkeypatch, is_replaced):
    def interrupt(new, target):
        if is_replaced:
            new.replace(target)
        raise KeyboardInterrupt

    outputs, path = OutputWriter(tmp_path), tmp_path / "rows"
    outputs.write_lines(path, ["one"])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "replace", interrupt)
        outputs.write_lines(path, ["two"])
    outputs.write_lines(path, ["three"])
    assert kept(tmp_path) == {}


@pytest.mark.parametrize(
    "held",
    [{".lock": ""}, {".lock": "", "config.yaml": "mine: 1"}, {".lock": "", "summary.json": "[]"}],
)
def test_a_lock_file_does_not_make_a_folder_a_run(tmp_path, save, held):
    for name, text in held.items():
        save(name, text)
    with pytest.raises(InputError, match="neither a run folder nor an empty one"):
        RunFolder(tmp_path).check_usable()


def test_a_run_that_was_killed_as_it_started_can_be_resumed(tmp_path):
    folder = RunFolder(tmp_path / "run")
    with folder.locked():
        folder.check_usable()
        folder.outputs.write_lines(folder.config, ["rounds: 1"])
        folder.check_usable()
