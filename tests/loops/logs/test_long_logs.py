import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toolhone
from loops.review.page import page_of
from loops.review.queue import ReviewQueue
from reward import shortening
from reward.shortening import ALWAYS_WHOLE, PromptShortener
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.dialogues.segments import as_context
from toolchat.formats.openai import message_rows
from toolchat.records import Call, Message

QUICK = ["privacy=null", "grading.entailment_model=null", "plan.offer=fixed"]
ASKED, SAID = Message(role="user", content="And B-2?"), Message(role="assistant", content="It is open.")
CALLS = Message(
    role="assistant", calls=tuple(Call(name="look", arguments={"id": key}) for key in ("A-1", "B-2"))
)
RESULTS = [Message(role="tool", content="{}", answers=position) for position in (0, 1)]


def lookups(count):
    for number in range(count):
        yield f"Where is ORD-{3000 + number}?"
        yield "track_order", {"order_id": f"ORD-{3000 + number}"}, {"days": number}
        yield f"It takes {number} days."


@given(st.lists(st.sampled_from([[ASKED], [SAID], [CALLS, *RESULTS], [CALLS, ASKED, *RESULTS]]), min_size=1))
@settings(max_examples=25, derandomize=True, deadline=None)
def test_an_excerpt_is_a_bounded_conversation_with_the_start_and_the_end(steps):
    messages = [Message(role="system", content="Be brief."), ASKED]
    messages += [message for step in steps for message in step] * (300 // len(steps) + 1)
    end = len(messages)
    positions = PromptShortener([*messages, CALLS], ()).positions(end, (), 10)
    assert positions[:2] == [0, 1] and positions[-10:] == [*range(end - 10, end)]
    assert len(positions) < ALWAYS_WHOLE
    excerpt = [messages[position] for position in positions]
    read_back = read_transcript(message_rows(excerpt), lambda _: None).messages
    assert [message.answers for message in read_back] == [message.answers for message in excerpt]


def test_a_long_log_keeps_what_its_replies_rest_on(agent, save, talk, tmp_path):
    order = {"order_id": "ORD-1000"}
    start = [*lookups(1), "Show ORD-1000.", ("get_order", order, {"total": 900}), "It cost $9."]
    refunds = [("refund_order", {"order_id": name, "amount": 900}, {}) for name in ("ORD-1000", "ORD-2000")]
    chatter = as_context(talk(*lookups(60)))
    messages = [
        *talk(*start),
        *chatter,
        *talk("Refund the one that you showed, and ORD-2000.", *refunds, "Done."),
    ]
    toolhone.label(
        save("logs.jsonl", [message_rows(messages)]), tmp_path / "out", config=agent, overrides=QUICK
    )

    *_, allowed, early, _ = map(json.loads, (tmp_path / "out/cases.jsonl").read_bytes().splitlines())
    assert (allowed["faults"], early["faults"]) == ([], ["out_of_order"])
    assert allowed["omitted"] + len(allowed["prompt"]) == len(messages) - 4 > len(allowed["prompt"])
    assert "Show ORD-1000." in json.dumps(allowed["prompt"])
    *_, last = ReviewQueue(tmp_path / "out/review/queue.jsonl").read().values()
    assert last.filters.turn == sum(message.is_target for message in messages)
    assert f"with {last.omitted} earlier ones left out" in page_of(last)


@pytest.mark.slow
def test_twice_the_turns_write_about_twice_the_bytes(agent, save, talk, tmp_path, monkeypatch):
    monkeypatch.setattr(shortening, "ALWAYS_WHOLE", 0)

    def written(count):
        logs, out = save("logs.jsonl", [message_rows(talk(*lookups(count)))]), tmp_path / str(count)
        assert toolhone.label(logs, out, config=agent, overrides=QUICK).cases == 2 * count
        last = json.loads((out / "cases.jsonl").read_bytes().splitlines()[-1])
        return len(last["prompt"]), sum(path.stat().st_size for path in out.rglob("*.jsonl"))

    (prompt, size), (longer_prompt, doubled_size) = written(15), written(30)
    assert prompt == longer_prompt and doubled_size < 2.3 * size
