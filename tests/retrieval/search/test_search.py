import subprocess
import sys

import numpy as np
import pytest

from retrieval.repository import ToolRepository
from retrieval.search.lexical import Bm25Index
from retrieval.search.reranking import SEEN_DEPTH, Candidates, rerank, shortlist
from retrieval.search.subqueries import MAX_NEEDS, split_needs
from toolchat.records import Tool


def names(hits):
    return [hit.tool.name for hit in hits]


def test_each_need_of_a_request_gets_its_tool(index):
    request = "Call off my order, then reserve a hotel room in Oslo. Also, show me invoice INV-7."
    assert {"cancel_order", "book_hotel", "get_invoice"} <= set(
        names(ToolRepository(index).search(request, 5))
    )


@pytest.mark.parametrize(
    ("request_", "k", "count"), [("order", 3, 3), ("the of", 3, 3), ("注文", 2, 2), (" ", 3, 0)]
)
def test_any_text_can_be_searched(index, request_, k, count):
    assert len(set(names(ToolRepository(index).search(request_, k)))) == count


def test_k_may_exceed_the_catalogue(index):
    assert sorted(names(ToolRepository(index).search("order", 500))) == sorted(index.tools)


@pytest.mark.slow
def test_a_cross_encoder_changes_scores_and_keeps_the_right_tool_first(index):
    plain = ToolRepository(index).search("Cancel my order")
    reranked = ToolRepository(index, "cross-encoder/ms-marco-MiniLM-L6-v2").search("Cancel my order")
    assert names(reranked)[0] == "cancel_order"
    assert [hit.score for hit in plain] != [hit.score for hit in reranked]


def test_needs_split_at_sentences_and_clauses_and_lose_nothing():
    assert split_needs("Find a flight, and book a room. Thanks!") == ["Find a flight", "book a room. Thanks!"]
    many = split_needs(" ".join(f"Do thing number {n}." for n in range(100)))
    assert len(many) <= MAX_NEEDS
    assert sum(need.count("thing") for need in many) == 100


def test_words_match_across_case_styles_and_endings():
    assert Bm25Index(["closeTicket", "listOpenInvoices", ""]).scores("an open invoice").argmax() == 1


def candidates(parents, scores, vectors=None):
    tools = [Tool(name=f"t{n}", parameters={}, parent=parent) for n, parent in enumerate(parents)]
    return Candidates(tools, np.eye(len(tools)) if vectors is None else np.array(vectors), np.array(scores))


def test_a_request_for_one_parent_gathers_its_tools():
    ranking = rerank(candidates("ABA", [[0.9, 0.52, 0.5]]), 3)
    assert [tool.name for tool, _ in ranking] == ["t0", "t2", "t1"]


def test_a_request_for_several_parents_puts_off_near_copies():
    scores = [[0.5, 0.5, 0.4, 0.395], [0.8, 0.1, 0.6, 0.595], [0.1, 0.8, 0.1, 0.1]]
    copy_of_first = np.eye(4)[[0, 1, 0, 3]]
    assert rerank(candidates("ABCD", scores), 4)[-1][0].name == "t3"
    assert rerank(candidates("ABCD", scores, copy_of_first), 4)[-1][0].name == "t2"


def test_seen_tools_are_cut_earlier_than_unseen_ones():
    ranked = candidates([None] * 20, [np.linspace(1, 0, 20)])
    assert shortlist(ranked, {f"t{n}" for n in range(19)}) == [*range(SEEN_DEPTH), 19]


@pytest.mark.slow
def test_jax_is_never_started_and_can_still_be_imported(tmp_path):
    (tmp_path / "jax").mkdir()
    (tmp_path / "jax/lax.py").write_text("def top_k(*_): raise SystemExit('JAX took the GPU')")
    program = "import retrieval.search.lexical, jax.lax"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
