import pytest
from hypothesis import given
from hypothesis import strategies as st

from loops.executors.local import run_locally
from loops.run import streams
from loops.run.config_file import load_config
from loops.run.files import write_lines
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.stages import grade, pair, plan, sample, verify, write
from loops.summary import summarise


@given(st.lists(st.integers(0, 3), max_size=12))
def test_each_case_gets_its_own_rows_and_no_others(cases, counts):
    expected = [(case, [case.id] * count) for case, count in zip(cases, counts, strict=False)]
    rows = (row for _, own in expected for row in own)
    assert list(streams.by_case(cases[: len(counts)], rows, str)) == expected


def test_a_lazy_index_is_the_mapping_that_its_files_hold(dialogues, tmp_path):
    lines, files = [each.model_dump_json() for each in dialogues.values()], [tmp_path / "a", tmp_path / "b"]
    write_lines(files[0], lines[:7])
    write_lines(files[1], lines[7:])
    index = streams.LazyDialogueIndex(files)
    assert (list(index.items()), "absent" in index) == (list(dialogues.items()), False)


@pytest.mark.slow
@pytest.mark.parametrize("shards", [4])
def test_no_row_or_figure_depends_on_the_batches_or_the_shards(reviewable, first_round, shards, monkeypatch):
    monkeypatch.setattr(streams, "BATCH", 3)
    config = load_config(reviewable / "config.yaml")
    before = Round(config, RunFolder(first_round), 1)
    after = Round(config.model_copy(update={"shards": shards, "workers": 1}), RunFolder(reviewable), 1)
    for stage in (module.STAGE for module in (plan, write, verify, sample, grade, pair)):
        stage.folder(after).marker_file(0).unlink()
        run_locally(stage, after)
        for table in stage.tables:
            old, new = (
                b"".join(path.read_bytes() for path in round.files(table)) for round in (before, after)
            )
            assert old == new, stage.name
    old, new = (summarise(each.config, each.folder).rounds[0] for each in (before, after))
    assert old.model_dump(exclude={"seconds"}) == new.model_dump(exclude={"seconds"})
