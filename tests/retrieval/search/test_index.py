import pytest

from retrieval.catalogue.split import split_tools
from retrieval.search.index import ToolIndex
from toolchat.errors import InputError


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


def test_extending_embeds_only_what_is_new(index, tools, monkeypatch):
    embedded, embed = [], index.embedder.embed_tools
    monkeypatch.setattr(index.embedder, "embed_tools", lambda texts: embedded.extend(texts) or embed(texts))
    edited = tools["get_order"].model_copy(update={"description": "Peek at a purchase."})
    namesake = tools["cancel_order"].model_copy(update={"parent": "Another API"})
    grown = index.extended([edited, tools["book_hotel"], namesake])
    assert embedded == ["get order. Peek at a purchase.", f"cancel order 2. {namesake.description}"]
    assert (grown.names, grown.tools["get_order"]) == ([*index.names, "cancel_order_2"], edited)
    assert grown.extended([namesake]).names == grown.names


def test_a_growing_index_turns_approximate_and_finds_the_same(index, tools, monkeypatch, tmp_path):
    monkeypatch.setattr("retrieval.search.vector_index.APPROXIMATE_ABOVE", 40)
    small = index.subset(index.names[:40])
    larger = small.extended(list(tools.values())[40:50]).extended(list(tools.values())[50:])
    larger.save(tmp_path)
    loaded = ToolIndex.load(tmp_path)
    assert (small.is_approximate, loaded.is_approximate) == (False, True)
    assert [tool for tool, _ in loaded.neighbours("get_order", 5)] == [
        tool for tool, _ in index.neighbours("get_order", 5)
    ]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("index.json", '{"format_version": 2, "embedder": "m", "seen": []}'),
        ("tools.jsonl", ""),
        ("vectors.faiss", "x"),
    ],
)
def test_a_newer_or_damaged_index_is_refused(index, tmp_path, file, text):
    index.save(tmp_path)
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match="damaged, or was written by a newer"):
        ToolIndex.load(tmp_path)
