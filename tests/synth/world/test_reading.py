from synth.world.reading import main_rows


def test_a_lists_entry_that_only_wraps_a_record_stands_for_that_record():
    book, lender = {"id": "b1", "title": "Emma", "author": "Austen"}, {"id": "u1", "name": "Ana"}
    entry = {"added_at": "2026-01-02", "added_by": lender, "book": book}
    assert main_rows({"items": [entry], "limit": 20}) == [book]
    assert main_rows([{"id": "loan1", "book": book}]) == [{"id": "loan1", "book": book}]
