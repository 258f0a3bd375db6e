import pytest

from retrieval.index import ToolIndex
from retrieval.split import split_tools


def test_the_nearest_tools_are_look_alikes(index):
    nearest = [tool.name for tool, _ in index.neighbours("get_invoice", 2)]
    assert all("invoice" in name for name in nearest)
    assert "get_invoice" not in nearest


def test_a_saved_index_finds_the_same(index, tmp_path):
    index.save(tmp_path)
    assert ToolIndex.load(tmp_path).neighbours("get_order", 5) == index.neighbours("get_order", 5)


def test_a_subset_never_returns_another_tool(index):
    found = index.subset(["get_order", "book_hotel"]).neighbours("get_order", 10)
    assert [tool.name for tool, _ in found] == ["book_hotel"]


@pytest.fixture(scope="module")
def with_twins(index, tools):
    twins = [tool.model_copy(update={"name": f"{tool.name}_v2"}) for tool in list(tools.values())[:10]]
    return ToolIndex.build([*tools.values(), *twins], index.embedder.name)


@pytest.mark.parametrize("seed", range(5))
def test_splits_partition_the_tools_and_keep_twins_together(with_twins, seed):
    splits = split_tools(with_twins, validation=0.1, test=0.2, seed=seed)
    assert sorted(name for names in splits.values() for name in names) == sorted(with_twins.tools)
    assert 0.2 <= len(splits["test"]) / len(with_twins.tools) < 0.25
    for names in splits.values():
        assert all(name.removesuffix("_v2") in names for name in names)
