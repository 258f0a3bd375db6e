"""Every call into FAISS. Run as a script, it serves one store to its parent over its standard streams.

It imports nothing of toolhone's, so that such a process never holds torch.
"""

import pickle
import signal
import sys
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

_HNSW_LINKS, _HNSW_BUILD_EFFORT, _HNSW_SEARCH_EFFORT = 32, 160, 256


class FaissStore:
    _index: Any

    def create(self, dimensions: int, is_approximate: bool) -> None:
        self._index = faiss.IndexFlatIP(dimensions)
        if is_approximate:
            self._index = faiss.IndexHNSWFlat(dimensions, _HNSW_LINKS, faiss.METRIC_INNER_PRODUCT)
            self._index.hnsw.efConstruction = _HNSW_BUILD_EFFORT
            self._index.hnsw.efSearch = _HNSW_SEARCH_EFFORT

    def deserialize(self, data: bytes) -> None:
        self._index = faiss.deserialize_index(np.frombuffer(data, dtype=np.uint8))

    def serialize(self) -> bytes:
        return bytes(faiss.serialize_index(self._index).data)

    def size(self) -> int:
        return int(self._index.ntotal)

    def is_approximate(self) -> bool:
        return isinstance(self._index, faiss.IndexHNSW)

    def vectors(self) -> Any:
        return self._index.reconstruct_n(0, self._index.ntotal)

    def add(self, vectors: NDArray[np.float32]) -> None:
        self._index.add(vectors)

    def search(self, queries: NDArray[np.float32], count: int) -> Any:
        return self._index.search(queries, count)


def _serve() -> None:
    """Answer each pickled call with its result or its error, until the parent closes the pipe or dies."""
    for number in (signal.SIGINT, signal.SIGTERM):  # They reach the whole group, and the parent decides.
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    store = FaissStore()
    while True:
        try:
            method, arguments = pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):
            return
        try:
            result = getattr(store, method)(*arguments)
        except Exception as error:
            result = error
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
