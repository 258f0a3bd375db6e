from datetime import date, timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward.grading.grounding.dates import CalendarDay, days_meant, times_in
from reward.grading.grounding.numbers import states_number
from synth.wording.spoken import Speech

DAYS = st.dates(date(2016, 1, 1), date(2035, 12, 31))


def say(value, seed=0, schema=None, name="value", **speech):
    return Speech(Random(seed), informality=0.8, **speech).say(name, value, schema or {}).text


@given(DAYS, st.integers(-40, 400), st.integers(0, 50))
def test_a_spoken_day_is_read_back_as_that_day(today, ahead, seed):
    day = today + timedelta(ahead)
    meant = days_meant(say(str(day), seed, today=today), today)
    assert {CalendarDay(day.year, day.month, day.day), CalendarDay(None, day.month, day.day)} & meant


@given(st.times(), st.integers(0, 50))
def test_a_spoken_time_is_read_back_as_that_time_alone(clock, seed):
    clock = clock.replace(minute=clock.minute // 15 * 15, second=0, microsecond=0, fold=0)
    assert times_in(say(f"{clock:%H:%M}", seed)) == {clock}


@given(st.integers(1, 10**6), st.integers(0, 50))
def test_a_spoken_number_is_read_back_as_that_number(number, seed):
    assert states_number(say(number, seed), number)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("2026-03-06", "the day after tomorrow"),
        ("2026-03-10", "next Tuesday"),
        ("18:30", "half past six in the evening"),
    ],
)
def test_people_do_not_always_say_the_canonical_form(value, words):
    assert words in {say(value, seed, today=date(2026, 3, 4)) for seed in range(60)}


def test_cents_and_seconds_are_said_in_the_units_that_people_use():
    assert say(1250, schema={"description": "In cents."}) == "12.50"
    assert say(7200, name="timeout_seconds") == "2 hours"


def test_another_language_gets_its_own_dates_and_an_unknown_one_gets_digits():
    assert [say("2026-03-06", language=language) for language in ("German", "Elvish")] == [
        "6. März 2026",
        "2026-03-06",
    ]
