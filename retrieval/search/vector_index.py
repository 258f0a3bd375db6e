"""Unit vectors in a FAISS index: exact while that is quick, approximate beyond."""

import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from retrieval.search.embedding import Vectors
from toolchat.errors import WorkError

APPROXIMATE_ABOVE = 20_000
FAISS_RUNS_APART = sys.platform == "darwin"
"""On macOS, FAISS and torch each bring an OpenMP runtime, and a process that loads both crashes."""


class VectorIndex:
    """Made by `build` or `from_bytes`, and never changed afterwards."""

    def __init__(self) -> None:
        self._call = _FaissProcess() if FAISS_RUNS_APART else _faiss_in_process()

    @classmethod
    def build(cls, vectors: Vectors, *, approximate: bool | None = None) -> Self:
        """Return an index of the vectors. By default it is exact for few, and HNSW for many."""
        if approximate is None:
            approximate = len(vectors) > APPROXIMATE_ABOVE
        index = cls()
        index._call("create", vectors.shape[1], approximate)
        index._call("add", vectors)
        return index

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Return the index that a FAISS file holds. Raise RuntimeError if it is damaged."""
        index = cls()
        index._call("deserialize", data)
        return index

    def to_bytes(self) -> bytes:
        """Return a FAISS file's content. `faiss.write_index` raises nothing if the disk fills at its end."""
        return bytes(self._call("serialize"))

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return self.from_bytes, (self.to_bytes(),)

    def __len__(self) -> int:
        return int(self._call("size"))

    @property
    def is_approximate(self) -> bool:
        return bool(self._call("is_approximate"))

    @cached_property
    def vectors(self) -> Vectors:
        return np.asarray(self._call("vectors"), dtype=np.float32)

    def extended(self, vectors: Vectors) -> Self:
        """Return a copy with these vectors appended. An HNSW graph is not built again."""
        index = self.from_bytes(self.to_bytes())
        index._call("add", vectors)
        return index

    def nearest(self, queries: Vectors, count: int) -> tuple[Vectors, NDArray[np.int64]]:
        """Return the cosine similarities and rows of each query's nearest vectors. A row of -1 is none."""
        similarities, rows = self._call("search", queries, min(count, len(self)))
        return similarities, rows


def _faiss_in_process() -> Callable[..., Any]:
    """Return a function that calls a new `FaissStore`'s methods by name."""
    from retrieval.search.faiss_store import FaissStore

    store = FaissStore()
    return lambda method, *arguments: getattr(store, method)(*arguments)


class _FaissProcess:
    """Calls a new `FaissStore`'s methods by name, in a process that lives as long as this object does."""

    def __init__(self) -> None:
        # multiprocessing would import the main script there, and torch with it.
        command = [sys.executable, "-P", str(Path(__file__).with_name("faiss_store.py"))]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._lock = threading.Lock()
        self._end = weakref.finalize(self, _end_process, self._process)

    def __call__(self, method: str, *arguments: Any) -> Any:
        requests, results = self._process.stdin, self._process.stdout
        assert requests and results
        with self._lock:
            if not self._end.alive:
                raise WorkError("The index's process has ended. Open the index again.")
            try:
                pickle.dump((method, arguments), requests)
                requests.flush()
                result = pickle.load(results)
            except (BrokenPipeError, EOFError, pickle.UnpicklingError) as error:
                self._end()
                raise WorkError("The index's process has died, perhaps for lack of memory.") from error
            except BaseException:
                self._end()  # Or the next call would get this one's result.
                raise
        if isinstance(result, Exception):
            raise result
        return result


def _end_process(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:  # Leaving it closes the pipes, and waits.
        process.kill()
