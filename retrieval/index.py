"""The FAISS index over a catalogue's tools."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import faiss
import numpy as np
from numpy.typing import NDArray

from toolchat.records import Record, Tool
from toolchat.words import gist, spaced


class _Manifest(Record):
    format_version: Literal[1] = 1
    embedder: str
    tools: list[Tool]


class ToolIndex:
    def __init__(self, tools: Sequence[Tool], vectors: NDArray[np.float32], embedder: str) -> None:
        """`vectors` have unit length, one for each tool."""
        self.tools = {tool.name: tool for tool in tools}
        self.embedder = embedder
        self._names = list(self.tools)
        self._rows = {name: row for row, name in enumerate(self._names)}
        self._faiss = faiss.IndexFlatIP(vectors.shape[1])
        self._faiss.add(vectors)

    @classmethod
    def build(cls, tools: Sequence[Tool], embedder: str) -> Self:
        from sentence_transformers import SentenceTransformer

        texts = [f"{spaced(tool.name)}. {gist(tool.description, 60)}" for tool in tools]
        vectors = SentenceTransformer(embedder).encode(texts, normalize_embeddings=True)
        return cls(tools, np.asarray(vectors, dtype=np.float32), embedder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = _Manifest.model_validate_json((folder / "index.json").read_bytes())
        stored = faiss.read_index(str(folder / "vectors.faiss"))
        return cls(manifest.tools, stored.reconstruct_n(0, stored.ntotal), manifest.embedder)

    def save(self, folder: Path) -> None:
        manifest = _Manifest(embedder=self.embedder, tools=list(self.tools.values()))
        (folder / "index.json").write_text(manifest.model_dump_json(), encoding="utf-8")
        faiss.write_index(self._faiss, str(folder / "vectors.faiss"))

    def subset(self, names: Sequence[str]) -> Self:
        """An index that knows these tools alone, so that no search can return another."""
        vectors = np.stack([self._vector(name) for name in names])
        return type(self)([self.tools[name] for name in names], vectors, self.embedder)

    def neighbours(self, name: str, count: int) -> list[tuple[Tool, float]]:
        """The tools most like this one, nearest first, each with its cosine similarity."""
        similarities, rows = self._faiss.search(self._vector(name)[None], min(count + 1, len(self.tools)))
        found = [
            (self.tools[self._names[row]], round(float(similarity), 4))
            for similarity, row in zip(similarities[0], rows[0], strict=True)
            if self._names[row] != name
        ]
        return sorted(found, key=lambda hit: (-hit[1], hit[0].name))[:count]

    def _vector(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._faiss.reconstruct(self._rows[name]), dtype=np.float32)
