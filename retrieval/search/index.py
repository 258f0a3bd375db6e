"""A catalogue's tools with their vectors, and the folder that keeps them."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import ValidationError

from retrieval.catalogue.names import unique_names
from retrieval.search.embedding import Embedder, Vectors
from retrieval.search.vector_index import VectorIndex
from toolchat.errors import InputError
from toolchat.records import Record, Tool
from toolchat.text.words import gist, spaced

_MANIFEST, _TOOLS, _VECTORS = "index.json", "tools.jsonl", "vectors.faiss"


class _ToolIndexManifest(Record):
    format_version: Literal[1] = 1
    embedder: str
    seen: list[str]


def tool_text(tool: Tool) -> str:
    """Return the text that is embedded for a tool.

    Saved vectors depend on it, so a change here needs a new format version."""
    return f"{spaced(tool.name)}. {gist(tool.description, 60)}"


class ToolIndex:
    def __init__(
        self, tools: Sequence[Tool], store: VectorIndex, embedder: Embedder, seen: Collection[str] = ()
    ) -> None:
        """`store` holds a unit vector for each tool. `seen` names those that the embedder was tuned on."""
        self.tools = {tool.name: tool for tool in tools}
        self.names = list(self.tools)
        self.embedder, self.seen = embedder, frozenset(seen)
        self._store = store

    @classmethod
    def build(cls, tools: Sequence[Tool], embedder: str) -> Self:
        model = Embedder(embedder)
        return cls(tools, VectorIndex.build(model.embed_tools([tool_text(tool) for tool in tools])), model)

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            manifest = _ToolIndexManifest.model_validate_json((folder / _MANIFEST).read_bytes())
            tools = [Tool.model_validate_json(line) for line in (folder / _TOOLS).read_bytes().splitlines()]
            store = VectorIndex.from_bytes((folder / _VECTORS).read_bytes())
            if len(store) != len(tools):
                raise RuntimeError("there is not one vector for each tool")
        except (OSError, RuntimeError, ValidationError) as error:
            cause = "this index is damaged, or was written by a newer toolhone"
            raise InputError(folder, cause, "Upgrade toolhone, or delete it and index again.") from error
        return cls(tools, store, Embedder(manifest.embedder), manifest.seen)

    @classmethod
    def load_to_extend(cls, folder: Path) -> Self | None:
        """Return the index in a folder, or None if the folder is new or empty.

        Saving replaces the whole folder, so it may hold nothing else."""
        ours = (_MANIFEST, _TOOLS, _VECTORS)
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return None
        if not cls.is_saved_in(folder) or any(path.name not in ours for path in folder.iterdir()):
            raise InputError(
                folder, "this holds something other than an index", "Name a new or empty folder."
            )
        return cls.load(folder)

    @staticmethod
    def is_saved_in(folder: Path) -> bool:
        return (folder / _MANIFEST).is_file() and any(
            (folder / name).is_file() for name in (_TOOLS, _VECTORS)
        )

    def save(self, folder: Path) -> None:
        manifest = _ToolIndexManifest(embedder=self.embedder.name, seen=sorted(self.seen & self.tools.keys()))
        (folder / _MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        lines = (f"{tool.model_dump_json(exclude_defaults=True)}\n" for tool in self.tools.values())
        (folder / _TOOLS).write_text("".join(lines), encoding="utf-8")
        (folder / _VECTORS).write_bytes(self._store.to_bytes())

    @property
    def is_approximate(self) -> bool:
        return self._store.is_approximate

    @property
    def vectors(self) -> Vectors:
        """Return the tools' unit vectors, one row for each."""
        return self._store.vectors

    @cached_property
    def rows(self) -> dict[str, int]:
        """Return each tool's row in `vectors`, by name."""
        return {name: row for row, name in enumerate(self.names)}

    def mark_seen(self, names: Iterable[str]) -> None:
        """Record that the embedder was tuned on these tools."""
        if unknown := (names := set(names)) - self.tools.keys():
            raise InputError(
                "--seen", f"{min(unknown)} is not in the index", "List one tool's name on each line."
            )
        self.seen |= names

    def extended(self, tools: Sequence[Tool], *, keep_others: bool = True) -> Self:
        """Return an index with these tools added or updated. Only new text is embedded."""
        merged = _merge_tools(list(self.tools.values()) if keep_others else [], tools)
        known = {
            tool_text(tool): vector for tool, vector in zip(self.tools.values(), self.vectors, strict=True)
        }
        texts = [tool_text(tool) for tool in merged]
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known |= zip(new, self.embedder.embed_tools(new), strict=True)
        vectors = np.stack([known[text] for text in texts])
        if self.is_approximate and np.array_equal(vectors[: len(self.names)], self.vectors):
            store = self._store.extended(vectors[len(self.names) :])
        else:
            store = VectorIndex.build(vectors)
        return type(self)(merged, store, self.embedder, self.seen)

    def subset(self, names: Sequence[str]) -> Self:
        """Return an exact index that knows these tools alone, so that no search can return another."""
        store = VectorIndex.build(self.vectors[[self.rows[name] for name in names]], approximate=False)
        return type(self)([self.tools[name] for name in names], store, self.embedder, self.seen)

    def nearest(self, queries: Vectors, count: int) -> tuple[Vectors, Any]:
        """Return the cosine similarities and rows of each query's nearest tools. A row of -1 is no tool."""
        return self._store.nearest(queries, count)

    def neighbours(self, name: str, count: int) -> list[tuple[Tool, float]]:
        """Return the tools most like this one, nearest first, each with its cosine similarity."""
        [similarities], [rows] = self.nearest(self.vectors[[self.rows[name]]], count + 1)
        found = [
            (self.tools[self.names[row]], round(float(similarity), 4))
            for similarity, row in zip(similarities, rows, strict=True)
            if row not in (-1, self.rows[name])
        ]
        return sorted(found, key=lambda hit: (-hit[1], hit[0].name))[:count]


def _merge_tools(old: Sequence[Tool], new: Sequence[Tool]) -> list[Tool]:
    """Return the old tools with the new ones added, or replacing their namesakes from the same API."""

    merged = list(old)
    rows = {(tool.family, tool.name): row for row, tool in enumerate(old)}
    rows = {(tool.family, tool.original_name or ""): row for row, tool in enumerate(old)} | rows
    updated: set[int] = set()
    for tool in new:
        row = rows.get((tool.family, tool.name))
        if row is None or row in updated:
            merged.append(tool)
        else:
            merged[row] = tool.renamed(old[row].name)
            updated.add(row)
    names = unique_names([tool.name for tool in merged])
    return [tool.renamed(name) for tool, name in zip(merged, names, strict=True)]
