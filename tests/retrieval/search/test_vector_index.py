import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from retrieval.search import vector_index
from retrieval.search.vector_index import VectorIndex
from toolchat.errors import WorkError

DRAWN = np.random.default_rng(0).normal(size=(60, 16)).astype(np.float32)
VECTORS = DRAWN / np.linalg.norm(DRAWN, axis=1, keepdims=True)


@pytest.fixture
def as_on_macos(monkeypatch):
    monkeypatch.setattr(vector_index, "FAISS_RUNS_APART", True)


@pytest.mark.parametrize("is_apart", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("approximate", [False, True])
def test_an_extended_and_reloaded_index_finds_the_true_neighbours(monkeypatch, is_apart, approximate):
    monkeypatch.setattr(vector_index, "FAISS_RUNS_APART", is_apart)
    first = VectorIndex.build(VECTORS[:40], approximate=approximate)
    index = pickle.loads(pickle.dumps(first.extended(VECTORS[40:])))
    assert (len(first), len(index), index.is_approximate) == (40, 60, approximate)
    assert np.array_equal(index.vectors, VECTORS)
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda query: index.nearest(query[None], 5)[1][0], VECTORS))
    assert np.array_equal(found, np.argsort(-VECTORS @ VECTORS.T)[:, :5])


@pytest.mark.slow
def test_a_file_that_is_cut_short_is_refused_across_processes(as_on_macos):
    with pytest.raises(RuntimeError, match="read error"):
        VectorIndex.from_bytes(VectorIndex.build(VECTORS).to_bytes()[:-1])


@pytest.mark.slow
def test_the_process_ends_with_its_index_and_its_death_is_named(as_on_macos):
    dropped = VectorIndex.build(VECTORS)._call._process
    assert dropped.poll() is not None
    index = VectorIndex.build(VECTORS)
    index._call._process.kill()
    with pytest.raises(WorkError, match="has died"):
        index.nearest(VECTORS, 1)


AS_ON_MACOS = """
import sys
from pathlib import Path

import loops.loop, loops.student.experience.few_shot_index
from loops.run.integrity import is_well_formed
from retrieval.search import vector_index
from retrieval.search.index import ToolIndex

vector_index.FAISS_RUNS_APART = True
folder = Path(sys.argv[1])
[(nearest, _)] = ToolIndex.load(folder).neighbours("get_invoice", 1)
print(is_well_formed(folder), nearest.name, "faiss" in sys.modules)
"""


@pytest.mark.slow
def test_on_macos_toolhones_own_process_never_loads_faiss(index, tmp_path):
    index.save(tmp_path)
    [(nearest, _)] = index.neighbours("get_invoice", 1)
    printed = subprocess.check_output([sys.executable, "-c", AS_ON_MACOS, tmp_path], text=True)
    assert printed.split() == ["True", nearest.name, "False"]
