import errno
import os

import pytest

from loops.files import digest, explaining_a_full_disk, write_lines, writing_folder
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


@pytest.mark.parametrize(
    ("number", "cause"), [(errno.ENOSPC, "the disk is full"), (errno.EFBIG, "Raise `ulimit -f`")]
)
def test_a_failed_write_is_explained_however_a_library_wraps_it(tmp_path, number, cause):
    with pytest.raises(WorkError, match=cause), explaining_a_full_disk(tmp_path):
        raise RuntimeError("it cannot be saved") from Exception(f"I/O error: {os.strerror(number)}")
