"""Search time, the approximate index's recall, and the graph's cost, on 50,000 tools.

    python -P benchmarks/large_index.py --data FOLDER [--tools 50000] [--index DIR]

No public catalogue is this large. The real tools of Seal-Tools and NesTools are repeated for several regions
and vendors, each with its own name and description, and every one is embedded. Requests are Seal-Tools' own.
"""

import argparse
import json
import resource
import time
from itertools import count, islice
from pathlib import Path

import numpy as np
from faker import Faker

from retrieval.catalogue.reading import read_catalogue
from retrieval.graph.tool_graph import ToolGraph
from retrieval.search.embedding import DEFAULT_EMBEDDER
from retrieval.search.hybrid import ToolSearch, queries_of
from retrieval.search.index import ToolIndex
from retrieval.search.vector_index import VectorIndex
from toolchat.records import Tool


def many_tools(data: Path, size: int) -> list[Tool]:
    real = read_catalogue([data / "seal_tools/tool.jsonl", data / "dialogues/nestools.jsonl"]).tools
    fake = Faker()
    fake.seed_instance(0)

    def variant(tool: Tool, number: int) -> Tool:
        vendor = fake.last_name()
        description = f"{tool.description.rstrip('.')}. From {vendor}, for {fake.country()}."
        changes = {"name": f"{vendor}{number}_{tool.name}", "description": description}
        return tool.model_copy(update=changes | {"parent": f"{vendor}/{tool.family}"})

    return list(
        islice((variant(tool, number) if number else tool for number in count() for tool in real), size)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--tools", type=int, default=50_000)
    parser.add_argument("--index", type=Path, help="keeps the embedded tools for the next run")
    options = parser.parse_args()

    if options.index and ToolIndex.is_saved_in(options.index):
        index = ToolIndex.load(options.index)
    else:
        started = time.perf_counter()
        index = ToolIndex.build(many_tools(options.data, options.tools), DEFAULT_EMBEDDER)
        print(f"embedding and indexing: {time.perf_counter() - started:.0f} s")
        if options.index:
            options.index.mkdir(parents=True, exist_ok=True)
            index.save(options.index)
    print(f"{len(index.tools):,} tools, approximate: {index.is_approximate}")

    lines = (options.data / "seal_tools/test_in_domain.jsonl").read_bytes().splitlines()
    requests = [queries_of(json.loads(line)["query"]) for line in lines]
    embedded = [index.embedder.embed_requests(queries) for queries in requests]
    search, milliseconds = ToolSearch(index), []
    search.search_embedded(requests[0], embedded[0], 10)
    for queries, vectors in zip(requests, embedded, strict=True):
        started = time.perf_counter()
        search.search_embedded(queries, vectors, 10)
        milliseconds.append(1000 * (time.perf_counter() - started))
    median, slow, slowest = np.percentile(milliseconds, [50, 95, 99])
    print(f"search: median {median:.1f} ms, 95th percentile {slow:.1f} ms, 99th {slowest:.1f} ms")

    vectors = np.concatenate(embedded)
    _, exact = VectorIndex.build(index.vectors, approximate=False).nearest(vectors, 10)
    kept = [
        len({*ours} & {*due}) / 10 for ours, due in zip(index.nearest(vectors, 10)[1], exact, strict=True)
    ]
    print(f"kept of the exact top 10: {np.mean(kept):.2%} over {len(kept):,} requests and needs")

    started = time.perf_counter()
    ToolGraph(index)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    all_pairs = 4 * len(index.tools) ** 2 / 2**30
    print(f"graph: {time.perf_counter() - started:.0f} s")
    print(f"peak memory: {peak:.1f} GB; a table of all pairs would take {all_pairs:.1f} GB")


if __name__ == "__main__":
    main()
