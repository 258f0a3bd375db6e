import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolchat.errors import Unreadable
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.dialogues.writing import WRITERS, write_transcript
from toolchat.records import Call, MalformedCall, Message, Tool, Transcript

AWKWARD = [
    "R&D <5, O'Neil, Åse",
    "</tool_call>",
    "<tool_response>",
    "</tools>",
    '"\\',
    " \n",
    "\u2028😀",
    "00120",
    "null",
    "[1, 2]",
]
texts = st.text(max_size=6) | st.lists(st.sampled_from(AWKWARD), max_size=3).map("".join)
values = st.recursive(
    st.sampled_from([None, True, 1, 1.0, 1e-12, -0.0, 2**70, "2026-03-01"])
    | st.floats(allow_nan=False, allow_infinity=False)
    | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
prose = st.text("ab \n<{\"'Å", max_size=8)
CHAT_FORMATS = [name for name in WRITERS if name != "trl-preference"]


@st.composite
def transcripts(draw):
    tools = [
        Tool(
            name=name,
            description=draw(texts),
            parameters={"type": "object", "properties": {name: {"default": draw(values)}}},
        )
        for name in ("a.b", "c")
    ]
    calls = st.builds(
        Call, name=st.sampled_from(["a.b", "c"]), arguments=st.dictionaries(texts, values, max_size=2)
    )
    messages = [Message(role="system", content=f"Be {draw(prose)}")] if draw(st.booleans()) else []
    for made in draw(st.lists(st.lists(calls, max_size=2), min_size=1, max_size=2)):
        messages.append(Message(role="user", content=f"Say {draw(texts)}"))
        messages.append(Message(role="assistant", content=draw(prose), calls=made, reasoning=draw(prose)))
        results = texts | values.map(json.dumps)
        messages += [Message(role="tool", content=draw(results), answers=at) for at in range(len(made))]
    return Transcript(tools=tools, messages=messages)


def through(transcript, format):
    return read_transcript(json.loads(write_transcript(transcript, format)), lambda _: None)


def exactly(transcript):
    """As text, in which 1, 1.0 and true all differ."""
    messages = [
        each.model_dump(exclude={"call_ids"}) for each in (*transcript.messages, *transcript.rejected)
    ]
    return json.dumps(
        [[(tool.name, tool.description, tool.parameters) for tool in transcript.tools], messages]
    )


@settings(max_examples=100)
@given(transcripts(), st.permutations(CHAT_FORMATS))
def test_a_dialogue_survives_every_format_in_any_order(transcript, formats):
    travelled = transcript
    for format in formats:
        travelled = through(travelled, format)
        assert exactly(travelled) == exactly(transcript), format


@settings(max_examples=40)
@given(transcripts())
def test_a_preference_survives(transcript):
    last = max(at for at, message in enumerate(transcript.messages) if message.role == "assistant")
    rejected = (Message(role="assistant", calls=[Call(name="c", arguments={"tol": 1e-12})]),)
    pair = transcript.model_copy(update={"prompt_length": last, "rejected": rejected})
    assert (exactly(back := through(pair, "trl-preference")), back.prompt_length) == (exactly(pair), last)


ASK = Message(role="user", content="Hi")


@pytest.mark.parametrize("format", CHAT_FORMATS)
def test_a_malformed_call_is_kept_out_of_training_data(format):
    broken = Message(role="assistant", malformed=[MalformedCall(raw='{"a": ', reason="cut off")])
    with pytest.raises(Unreadable, match="malformed"):
        write_transcript(Transcript(tools=(), messages=(ASK, broken)), format)


def test_an_image_is_kept_where_it_can_be_and_never_dropped_in_silence():
    parts = (
        {"type": "text", "text": "Hi"},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}},
    )
    transcript = Transcript(tools=(), messages=(ASK.model_copy(update={"parts": parts}),))
    assert through(transcript, "openai") == transcript
    with pytest.raises(Unreadable, match="cannot hold images"):
        write_transcript(transcript, "sharegpt")
