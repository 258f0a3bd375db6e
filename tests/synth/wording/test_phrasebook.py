import json
from random import Random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from synth.lines import Line, Slot
from synth.wording.phrasebook import Phrasebook, Voice, Wording, key_of
from synth.wording.templates import Misworded, as_template, fill
from toolchat.errors import InputError

CITY = Slot(name="city", label="city", hint="Where it goes", value="Oslo", text="Oslo", form="text")
DAY = Slot(name="day", label="day", value="2026-05-04", text="May 4", form="day", spellings=("4 May",))
REQUEST = Line(kind="request", tool="send", purpose="Send a parcel", slots=(CITY, DAY))


def wording(line, text, **fields):
    return Wording(**key_of(line, "English")._asdict(), text=text, model="m", **fields)


def say(line, *wordings):
    return Voice(Phrasebook(wordings), Random(0)).say([line])


def with_text(slot, text, **changes):
    return slot.model_copy(update={"text": text, **changes})


@given(st.text(min_size=1).map(str.strip), st.from_regex(r"[A-Z][a-z]{3,9}", fullmatch=True))
def test_any_value_takes_the_place_of_the_one_that_was_written(value, written):
    assume(value and written.lower() not in ("send", "please"))
    template = as_template(f'Send it to "{written}", please.', [with_text(CITY, written)])
    assert fill(template, [with_text(CITY, value)]) == f"Send it to {value}, please."


@pytest.mark.parametrize(
    "text", ["To Oslo.", "To Oslo on May 4, yes Oslo.", "To Oslo {on} May 4.", "To Oslo on May 40."]
)
def test_a_wording_must_have_each_value_once(text):
    with pytest.raises(Misworded):
        as_template(text, [CITY, DAY])


def test_a_mention_stays_in_its_line_when_the_values_get_sentences_of_their_own():
    parcel = Slot(name="that_parcel", label="parcel", meaning="that parcel")
    wordings = [
        wording(REQUEST.with_slots(), "Send a parcel."),
        wording(REQUEST.with_slots(parcel), "Send that one."),
        wording(REQUEST.as_kind("detail", CITY), "It goes to {city}."),
    ]
    assert say(REQUEST.with_slots(parcel, CITY), *wordings) == "Send that one. It goes to Oslo."


def test_tools_share_an_arguments_wordings_only_if_they_describe_it_alike():
    def keys(slot, **changes):
        sending = REQUEST.as_kind("detail", slot)
        tracking = Line(kind="detail", tool="track", slots=(slot.model_copy(update=changes),))
        return len({key_of(line, "English") for line in (sending, tracking)})

    assert (keys(CITY), keys(CITY, hint="Where it is")) == (1, 2)
    assert (keys(DAY), keys(DAY, noun="letter")) == (1, 2)


def test_the_word_before_a_value_agrees_with_it():
    template = as_template("I want a Oslo parcel on 4 May.", [CITY, DAY])
    tomorrow = with_text(DAY, "tomorrow", is_adverb=True)
    assert fill(template, [CITY, tomorrow]) == "I want an Oslo parcel tomorrow."
    assert fill(template, [with_text(CITY, "Rome"), DAY]) == "I want a Rome parcel on May 4."


def test_a_value_that_ends_in_the_word_after_it_says_that_once():
    said = [fill("A {city} parcel, please.", [with_text(CITY, text)]) for text in ("Rome", "Rome parcel")]
    assert said == ["A Rome parcel, please."] * 2


def test_a_line_with_no_wording_is_put_together_from_the_longest_that_has_one():
    bare, to_city = (
        wording(REQUEST.with_slots(), "Send it."),
        wording(REQUEST.with_slots(CITY), "Send it to {city}"),
    )
    details = [wording(REQUEST.as_kind("detail", slot), f"Make it {{{slot.name}}}.") for slot in (CITY, DAY)]
    assert say(REQUEST, bare, *details) == "Send it. Make it Oslo. Make it May 4."
    assert say(REQUEST, bare, to_city, *details) == "Send it to Oslo. Make it May 4."
    assert say(REQUEST, bare, details[0]) is None


def test_a_tool_that_is_described_anew_loses_its_wordings_and_a_field_is_shared_between_tools():
    stored = [wording(REQUEST, "To {city} on {day}."), wording(REQUEST.as_kind("answer", CITY), "To {city}.")]
    other = REQUEST.model_copy(update={"purpose": "Recall a parcel"})
    assert (say(REQUEST, *stored), say(other, *stored)) == ("To Oslo on May 4.", None)
    assert say(other.as_kind("answer", CITY.model_copy(update={"name": "find.city"})), *stored) == "To Oslo."


def test_a_phrasebook_is_read_as_it_was_written_and_keeps_its_editions(tmp_path):
    agree = Line(kind="agree")
    rows = [
        wording(agree, "Ja, gut.", edition=1),
        wording(agree, "Yes.", edition=2),
        wording(agree, "No.", rejected="no"),
    ]
    Phrasebook(rows).write(tmp_path)
    book = Phrasebook.read(tmp_path)
    assert book.wordings == rows
    assert [row.text for row in book.as_of(1).wordings_of(rows[0].key)] == ["Ja, gut."]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"text": "To {town}."}, "should have {city}"), ({"kind": "shout"}, "no kind"), ({"mood": 1}, "mood")],
)
def test_a_broken_edit_names_its_row(tmp_path, change, cause):
    row = wording(REQUEST.with_slots(CITY), "To {city}.").model_dump()
    (tmp_path / "phrasebook.jsonl").write_text(f"{json.dumps(row)}\n{json.dumps(row | change)}\n")
    with pytest.raises(InputError, match=rf"row 2.*{cause.replace('{', '.').replace('}', '.')}"):
        Phrasebook.read(tmp_path)
