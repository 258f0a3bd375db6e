"""Recall@10 of tool search, beside BM25 and dense retrieval.

    python benchmarks/retrieval.py --data FOLDER [--tuning] [--cross-encoder MODEL]

A request's recall is the share of its tools that are among the first ten. The search's constants were chosen
on the `--tuning` sets alone. Both baselines read each tool's name, parent and description.
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

# Run as a script, this file would hide the package of the same name.
sys.path = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]

from retrieval.catalogue.reading import read_catalogue
from retrieval.search.embedding import DEFAULT_EMBEDDER
from retrieval.search.hybrid import ToolSearch
from retrieval.search.index import ToolIndex
from retrieval.search.lexical import Bm25Index, purpose_text
from toolchat.formats.dialogues.sources import read_dialogues
from toolchat.records import Note, Tool
from toolchat.statistics import mean_interval
from toolchat.text.words import spaced

K = 10


@dataclass(frozen=True)
class Task:
    name: str
    tools: list[Tool]
    requests: list[str]
    relevant: list[set[object]]
    identity: Callable[[Tool], object] = lambda tool: tool.source_name

    def recalls(self, rankings: Iterable[Iterable[Tool]]) -> np.ndarray:
        found = ({self.identity(tool) for tool in ranking} for ranking in rankings)
        return np.array([len(got & due) / len(due) for got, due in zip(found, self.relevant, strict=True)])


def from_dialogues(name: str, catalogue: Path, dialogues: Path) -> Task:
    requests, relevant = [], []
    for entry in read_dialogues(str(dialogues)):
        messages = () if isinstance(entry, Note) else entry.transcript.messages
        if called := {call.name for message in messages for call in message.calls}:
            requests.append(next(message.content for message in messages if message.role == "user"))
            relevant.append(called)
    return Task(name, read_catalogue([catalogue]).tools, requests, relevant)


def stable_tool_bench(folder: Path) -> Task:
    """Every request is searched against the APIs of all three groups."""
    files = sorted(folder.glob("G*.json"))
    rows = [row for file in files for row in json.loads(file.read_bytes())]
    return Task(
        "StableToolBench",
        read_catalogue(files).tools,
        [row["query"] for row in rows],
        [{(tool.replace("/", " "), api) for tool, api in row["relevant APIs"]} for row in rows],
        lambda tool: ((tool.parent or "").partition("/")[2], tool.source_name),
    )


def tasks(data: Path, tuning: bool) -> Iterator[Task]:
    seal = data / "seal_tools"
    if tuning:
        yield from_dialogues("Seal-Tools dev", seal / "tool.jsonl", seal / "dev.jsonl")
        for name, file in (("NesTools", "dialogues/nestools.jsonl"), ("BFCL", "bfcl/verdicts.jsonl")):
            yield from_dialogues(name, data / file, data / file)
    else:
        yield from_dialogues("Seal-Tools test", seal / "tool.jsonl", seal / "test_in_domain.jsonl")
        yield stable_tool_bench(data / "stabletoolbench")


def rankings(task: Task, cross_encoder: str | None) -> Iterator[tuple[str, Iterable[Iterable[Tool]]]]:
    def best(scores: np.ndarray) -> list[Tool]:
        return [task.tools[row] for row in np.argsort(-scores, kind="stable")[:K]]

    lexicon = Bm25Index(map(purpose_text, task.tools))
    yield "BM25", (best(lexicon.scores(request)) for request in task.requests)

    index = ToolIndex.build(task.tools, DEFAULT_EMBEDDER)
    texts = [f"{spaced(tool.name)}. {tool.parent or ''}. {tool.description}" for tool in task.tools]
    similarities = index.embedder.embed_requests(task.requests) @ index.embedder.embed_tools(texts).T
    yield "dense", map(best, similarities)

    for name, model in {
        "toolhone": None,
        **({"+ cross-encoder": cross_encoder} if cross_encoder else {}),
    }.items():
        found = ToolSearch(index, model).search_many(task.requests, K)
        yield name, ([hit.tool for hit in hits] for hits in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--cross-encoder")
    options = parser.parse_args()
    for task in tasks(options.data, options.tuning):
        print(f"{task.name}: {len(task.tools):,} tools, {len(task.requests):,} requests")
        for method, ranked in rankings(task, options.cross_encoder):
            recalls = 100 * task.recalls(ranked)
            margin = mean_interval(recalls).high - recalls.mean()
            print(f"  {method:<16}{recalls.mean():5.1f} \N{PLUS-MINUS SIGN} {margin:.1f}", flush=True)


if __name__ == "__main__":
    main()
