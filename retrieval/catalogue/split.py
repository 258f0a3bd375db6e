"""Which tools are trained on, and which are held out."""

from scipy.cluster.hierarchy import DisjointSet

from retrieval.graph.tool_graph import ToolGraph
from retrieval.search.index import ToolIndex
from toolchat.identity import seeded
from toolchat.records import Split

EQUIVALENT_SIMILARITY = 0.92
"""Tools of one risk that are this alike stay on one side, or the test would hold a training tool's twin."""


def split_tools(index: ToolIndex, validation: float, test: float, seed: int) -> dict[Split, list[str]]:
    """Return the tools' names by split, with equivalent tools kept together.

    Each split gets at least one group of them, if there are three groups."""
    groups = _equivalent_groups(index)
    seeded(seed, "split").shuffle(groups)
    # The largest group goes last, to training, so that a catalogue of near twins is not all held out.
    groups.append(groups.pop(groups.index(max(groups, key=len))))

    splits: dict[Split, list[str]] = {"train": [], "validation": [], "test": []}
    held_out: tuple[tuple[Split, float, int], ...] = (("test", test, 2), ("validation", validation, 1))
    for split, share, groups_to_leave in held_out:
        while len(groups) > groups_to_leave and len(splits[split]) < share * len(index.tools):
            splits[split] += groups.pop(0)
    splits["train"] = [name for group in groups for name in group]
    return {split: sorted(names) for split, names in splits.items()}


def _equivalent_groups(index: ToolIndex) -> list[list[str]]:
    """Return the groups of tools that must stay in one split.

    Wider than the graph's equivalence: a doubtful twin costs nothing here, and a missed one is a leak."""
    graph, groups = ToolGraph(index), DisjointSet(index.tools)
    for tool in index.tools.values():
        for name in {*graph.equivalent(tool.name), *tool.equivalents, *tool.companions} & index.tools.keys():
            groups.merge(tool.name, name)
        for name, similarity in graph.similar(tool.name):
            other = index.tools[name]
            is_copy = tool.description and other.description == tool.description
            is_namesake = other.source_name == tool.source_name
            if other.risk == tool.risk and (is_copy or is_namesake or similarity >= EQUIVALENT_SIMILARITY):
                groups.merge(tool.name, name)
    return sorted(sorted(group) for group in groups.subsets())
