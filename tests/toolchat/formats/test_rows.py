import json

import pyarrow
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from toolchat.errors import InputError
from toolchat.formats import rows
from toolchat.formats.rows import Row, read_rows

ROWS = [{"id": 7}, {"id": "A7", "tol": 1e-12, "day": "2026-03-01", "gone": None, "text": 'a\u2028"}], {'}]
LAYOUTS = {
    "lines": lambda rows: "\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
    "blank lines": lambda rows: "\n" + "\n \n".join(map(json.dumps, rows)) + "\n\n",
    "array": json.dumps,
    "indented array": lambda rows: json.dumps(rows, indent=2),
    "indented rows": lambda rows: "\n".join(json.dumps(row, indent=2) for row in rows),
}


def outcomes(path):
    return [
        each.value if isinstance(each, Row) else each.place.rpartition(", ")[2] for each in read_rows(path)
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("on_windows", [False, True])
def test_layout_and_line_endings_change_nothing(save, layout, on_windows):
    text = LAYOUTS[layout](ROWS)
    text = "\ufeff" + text.replace("\n", "\r\n") if on_windows else text
    assert json.dumps(outcomes(save("rows.json", text))) == json.dumps(ROWS)


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.dictionaries(st.text('a"{', max_size=2), st.lists(st.text('\\"[]{},\n é')), min_size=1), min_size=1
    ),
    st.sampled_from(sorted(LAYOUTS)),
)
def test_no_text_can_hide_the_end_of_a_row(save, values, layout):
    assert outcomes(save("rows.json", LAYOUTS[layout](values))) == values


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('{"a": 1}\n\n{"a": \n{"a": 3}', "line 3"),
        ('{"a": 1}\n{"a": NaN}\n{"a": 3}', "line 2"),
        ('{"a": 1}\n' + "[" * 101 + "]" * 101 + '\n{"a": 3}', "line 2"),
        ('[\n {"a": 1},\n {"a": [2},\n {"a": 3}\n]', "line 3"),
        ('[\n {"a": 1},\n {"a": 2}, "b": 2},\n {"a": 3}\n]', "line 3"),
        ('[{"a": 1}, {"a": two}, {"a": 3}]', "row 2"),
    ],
)
def test_a_broken_row_is_named_and_the_rest_kept(save, text, place):
    assert outcomes(save("rows.json", text)) == [{"a": 1}, place, {"a": 3}]


def test_an_array_that_is_cut_off_says_so(save):
    *kept, last = read_rows(save("rows.json", '[\n{"a": 1},\n{"a": 2}'))
    assert (len(kept), last.cause) == (2, "the file ends before its closing bracket")


def test_an_oversized_row_is_refused_unread(save, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROW_BYTES", 20)
    assert outcomes(save("rows.jsonl", [{"a": "x" * 20}, {"a": 1}])) == ["line 1", {"a": 1}]


def test_utf_16_is_named(tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"a": 1}', encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        outcomes(tmp_path / "rows.jsonl")


def test_parquet_rows_keep_only_their_own_keys(tmp_path):
    values = [{"tool": {"a": 1}, "json": '{"kept": null}'}, {"tool": {"b": "2026-03-01"}, "json": "{}"}]
    parquet.write_table(pyarrow.Table.from_pylist(values), tmp_path / "rows.parquet")
    assert outcomes(tmp_path / "rows.parquet") == values
