import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loops.review.annotation_tasks import ReviewerResponse, annotation_task_of, choice_meanings
from loops.review.page import as_editable_text, diff_spans, page_of
from loops.review.queue import ReviewQueue
from toolchat.errors import InputError
from toolchat.formats.replies import parse_reply
from toolchat.records import Call, Message, Tool


def getting(order_id):
    return Message(role="assistant", calls=(Call(name="get_order", arguments={"order_id": order_id}),))


RIGHT, WRONG = map(getting, ("ORD-123", "ORD-777"))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
NAMES = st.sampled_from(["id", "from", "page-size", "a.b", "filter[status]", "$top", "größe"])


@pytest.fixture
def tasks(hard):
    return [
        annotation_task_of(hard(RIGHT, WRONG, request=f"Get ORD-123, try {at}."), "d") for at in range(100)
    ]


def test_the_label_is_on_either_side_and_the_choices_follow_it(tasks):
    assert 35 < sum(task.a == RIGHT for task in tasks) < 65
    assert all((task.a == RIGHT) == (choice_meanings(task.id)["A"] == "first") for task in tasks)


def test_a_suggestion_is_only_made_when_asked_for_and_never_on_an_audit(hard):
    case, audit = (
        hard(RIGHT, WRONG, reasons=[reason], opinions={"reward_model": "second"})
        for reason in ("small_margin", "audit")
    )
    assert choice_meanings(case.id)[annotation_task_of(case, "d", suggests=True).suggestion] == "second"
    assert (
        annotation_task_of(case, "d").suggestion
        is annotation_task_of(audit, "d", suggests=True).suggestion
        is None
    )


@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=4), min_size=1, max_size=3))
def test_a_reply_that_is_copied_from_the_page_reads_as_the_same_calls(arguments):
    reply = Message(
        role="assistant", calls=tuple(Call(name="get-it", arguments=values) for values in arguments)
    )
    assert parse_reply(as_editable_text(reply), [Tool(name="get-it", parameters={})]).calls == reply.calls


@given(st.text(), st.text())
def test_marking_keeps_both_texts_and_leaves_the_same_unmarked(first, second):
    sides = diff_spans(first, second)
    assert ["".join(span.text for span in side) for side in sides] == [first, second]
    assert len({"".join(span.text for span in side if not span.differs) for side in sides}) == 1


def test_only_the_difference_is_marked_and_no_text_is_markup(hard):
    page = page_of(annotation_task_of(hard(RIGHT, WRONG, request="<b>R&D</b>"), "d"))
    assert page.count("<mark>") == 2
    assert all(
        html in page for html in ("<mark>123</mark>", "<mark>777</mark>", "&lt;b&gt;R&amp;D&lt;/b&gt;")
    )


def test_recording_again_changes_nothing_and_a_new_response_replaces_the_old(tasks, tmp_path):
    queue, name = ReviewQueue(tmp_path / "queue.jsonl"), tasks[0].id
    with queue.editing() as own:
        own |= {task.id: task for task in tasks}
    first, other, draft = (
        ReviewerResponse(reviewer=who, choice=choice) for who, choice in [("x", "A"), ("y", "B"), ("x", None)]
    )
    assert queue.record({name: [first, other], "unknown": [first]}) == 1
    written = queue.path.stat().st_mtime_ns
    assert (queue.record({name: [other, first]}), queue.record({}), queue.path.stat().st_mtime_ns) == (
        0,
        0,
        written,
    )
    queue.record({name: [draft]})
    assert queue.read()[name].labels == [other]


def test_a_row_that_cannot_be_read_is_named_and_the_file_is_left_alone(tasks, save):
    rows = [json.loads(task.model_dump_json()) for task in tasks[:3]]
    rows[1]["responses"] = [{"reviewer": "x", "choice": "C"}]
    before = (path := save("queue.jsonl", rows)).read_bytes()
    with pytest.raises(InputError, match=r"line 2: responses.0.choice: .*'both_wrong'"):
        ReviewQueue(path).record({tasks[0].id: [ReviewerResponse(reviewer="x", choice="A")]})
    assert path.read_bytes() == before
