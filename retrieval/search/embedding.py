"""Texts as unit vectors, through sentence-transformers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from toolchat.batching import batched
from toolchat.models.availability import check_model
from toolchat.progress import track

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_CHUNK = 1024

Vectors = NDArray[np.float32]


@dataclass
class Embedder:
    """A sentence-transformers model, loaded when it is first needed, which for a saved index may be never."""

    name: str

    @classmethod
    def named(cls, name: str | None) -> Self:
        """Return the embedder of this name, or the default. A folder's path is made absolute."""
        return cls(str(Path(name).resolve()) if name and Path(name).is_dir() else name or DEFAULT_EMBEDDER)

    def embed_tools(self, texts: Sequence[str]) -> Vectors:
        return self._embed(self._model.encode_document, texts)

    def embed_requests(self, texts: Sequence[str]) -> Vectors:
        return self._embed(self._model.encode_query, texts)

    @cached_property
    def _model(self) -> Any:
        check_model(self.name, "embedder")
        from sentence_transformers import SentenceTransformer

        from toolchat.models.hardware import device

        return SentenceTransformer(self.name, device=device().type)

    def _embed(self, encode: Any, texts: Sequence[str]) -> Vectors:
        chunks = list(batched(texts, _CHUNK))
        shown = track(chunks, "embedding") if len(chunks) > 1 else chunks
        return np.concatenate([encode(chunk, normalize_embeddings=True) for chunk in shown], dtype=np.float32)
