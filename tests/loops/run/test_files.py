import resource

import pytest
import torch
from safetensors.torch import save_file

from loops.run.files import digest, explaining_a_full_disk, write_lines, writing_folder
from retrieval.search.vector_index import VectorIndex
from toolchat.errors import WorkError


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    write_lines(tmp_path / "rows", ["old"])
    with pytest.raises(ZeroDivisionError):
        write_lines(tmp_path / "rows", (str(1 / number) for number in (1, 0)))
    assert (tmp_path / "rows").read_text() == "old\n"


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    def write(name, divisor):
        with writing_folder(tmp_path / "model") as folder:
            (folder / name).write_text("weights")
            (folder / name).write_text(str(1 / divisor))

    write("first", 1)
    with pytest.raises(ZeroDivisionError):
        write("second", 0)
    assert [path.name for path in (tmp_path / "model").iterdir()] == ["first"]
    write("third", 1)
    assert [path.name for path in (tmp_path / "model").iterdir()] == ["third"]


def test_a_digest_follows_content_and_not_place(tmp_path):
    for name, text in {"a": "same", "b": "same", "c": "diff"}.items():
        (tmp_path / name).write_text(text)
    assert digest([tmp_path / "a"]) == digest([tmp_path / "b"]) != digest([tmp_path / "c"])


WRITERS = {
    "safetensors": lambda path: save_file({"weight": torch.ones(999)}, path),
    "torch": lambda path: torch.save(torch.ones(99_999), path),
    "faiss": lambda path: path.write_bytes(VectorIndex.build(torch.ones(1, 400).numpy()).to_bytes()),
}


@pytest.mark.parametrize("library", WRITERS)
def test_a_limit_on_file_size_is_named_whichever_library_meets_it(tmp_path, monkeypatch, library):
    # A module first imported under the limit would leave its bytecode cut short, for every later process.
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(WorkError, match="ulimit -f"), explaining_a_full_disk(tmp_path):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1024, hard))
        try:
            WRITERS[library](tmp_path / "file")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
