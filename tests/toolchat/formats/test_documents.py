import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolchat.errors import InputError
from toolchat.formats import documents
from toolchat.formats.documents import dump_yaml, parse_json, parse_yaml, read_document


def test_yaml_scalars_follow_version_1_2():
    document = parse_yaml("a: [no, on, 2026-03-01, 00120, 12:30, 1e-4, 7, true, ~]\n200: x", "f")
    assert document == {"a": ["no", "on", "2026-03-01", "00120", "12:30", 1e-4, 7, True, None], "200": "x"}


@given(
    st.dictionaries(
        st.text("ab<1 :", min_size=1),
        st.text() | st.sampled_from(["1e5", "no", "null", "0.5"]) | st.floats(-1e30, 1e30) | st.integers(),
    )
)
def test_reading_undoes_dumping(document):
    assert parse_yaml(dump_yaml(document) + "\n", "f") == document


@pytest.mark.parametrize(("name", "text"), [("a.json", '{\n"k": "Åse"\n}'), ("a.yaml", "\nk: Åse\n")])
def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_document(tmp_path / name) == {"k": "Åse"}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("parse", "text", "complaint"),
    [
        (parse_yaml, "a: 1\na: 2", "line 2.*a is set twice"),
        (parse_yaml, "a: [1\nb: 2", "line 2.*not valid YAML"),
        (parse_yaml, "a: !!python/name:os.getcwd", "not valid YAML"),
        (parse_yaml, BOMB, "aliases expand"),
        (parse_yaml, "a: &a [*a]", "aliases expand"),
        (parse_yaml, "[" * 100_000, "100 levels|nesting depth"),
        (parse_yaml, "[" * 101 + "]" * 101, "100 levels"),
        (parse_json, "[" * 101 + "]" * 101, "100 levels"),
        (parse_json, '{"a": 1,\n}', "line 2"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_document_is_refused_with_its_cause(parse, text, complaint):
    with pytest.raises(InputError, match=complaint):
        parse(text, "f")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(documents.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="256 MB"):
        read_document(tmp_path / "big.json")
