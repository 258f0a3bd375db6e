import json
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward.grading.grounding.sources import ValueSources, is_stated
from reward.grading.grounding.text import literals
from toolchat.records import Message


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("ORD-12", "Cancel ORD-12."),
        ("out_of_stock", "It is Out of stock"),
        ("high", "a high-priority ticket"),
        (1200, "over $1,200 please"),
        (12.5, "12.50 euros"),
        (3, "three nights"),
        (-4.5, "at -4.5 degrees"),
        ("2026-03-01", "on 1st of March 2026"),
        ("2026-03-01T14:30:00Z", "Mar 1, 2026 at 2:30 pm"),
        ("a1,b2", "both a1 and b2"),
        ("東京", "東京の天気"),
        ("R&D <5, O'Neil, Åse", 'call it "R&D <5, O\'Neil, Åse"'),
    ],
)
def test_stated(value, text):
    assert is_stated(value, text)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("ORD-12", "Cancel ORD-123"),
        ("ORD-12", "Cancel ORD-12-B"),
        (12, "Cancel ORD-12"),
        (5, "15 or 2.5 or 5.5"),
        (3, "on 2026-03-01"),
        ("US", "tell us"),
        ("a@example.com", "mail anna@example.com"),
        ("4aawyAB9vmqN3u", "album 4aawyab9vmqn3u"),
        ("2026-03-01", "on March 11, 2026"),
        ("2026-03-01T02:30:00Z", "March 1, 2026 at 2:30 pm"),
        ("", "anything"),
    ],
)
def test_not_stated(value, text):
    assert not is_stated(value, text)


def test_literals_are_quotes_and_words_with_digits():
    text = 'Send "two words" to a@example.com about ORD-7 (quantity 3).'
    assert literals(text) == ["two words", "a@example.com", "ORD-7", "3"]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (25, "twenty-five people"),
        (1500, "one thousand five hundred"),
        (2_500_000, "about 2.5 million"),
        (5000, "under 5k"),
        (1234.5, "für 1.234,50 €"),
        (10_000, "10 000 roubles"),
        (10, "for 5-10 people"),
        (35, "\u0663\u0665 درجة"),
        (3, "\uff13人"),
        (235, "二百三十五元"),
        (30_000, "3万円"),
        ("Sao Paulo", "em São Paulo"),
        ("Москва", "погода в Москве"),
        ("서울", "서울의 날씨"),
        ("दिल्ली", "दिल्ली में मौसम"),
        ("2026-03-01", "2026年3月1日に"),
        ("2026-03-01", "el 1 de marzo de 2026"),
        ("2026-03-01", "1 марта 2026"),
        ("2026-03-01", "am 01.03.2026"),
        ("14:30", "at 2:30 pm"),
    ],
)
def test_stated_in_other_notations_and_scripts(value, text):
    assert is_stated(value, text)


@pytest.mark.parametrize(
    ("value", "text"),
    [("мир", "мирный"), (5, "twenty-five"), (1.2, "1,200"), (5, "-5"), ("2026-03-01", "on March 1")],
)
def test_a_part_of_something_else_is_not_stated(value, text):
    assert not is_stated(value, text)


@given(st.integers(-(10**12), 10**12), st.sampled_from(["{}", "{:,}", "{:,.2f}"]))
def test_a_number_is_stated_by_its_own_digits_alone(number, spelling):
    text = f"I want {spelling.format(number)} of them."
    assert is_stated(number, text)
    assert not is_stated(number + 1, text)


@given(st.dates(date(1900, 1, 1), date(2099, 1, 1)), st.sampled_from(["%Y-%m-%d", "%B %d, %Y", "%d %b %Y"]))
def test_a_date_is_stated_by_its_own_day_alone(day, spelling):
    text = f"On {day:{spelling}}, please."
    assert is_stated(str(day), text)
    assert not is_stated(str(day + timedelta(1)), text)


@pytest.mark.parametrize(
    ("request_text", "name", "schema", "value", "source"),
    [
        ("Refund $12.50", "amount", {"description": "In cents."}, 1250, "user"),
        ("Refund $12.50", "amount", {}, 1250, None),
        ("For 2 hours", "duration_minutes", {}, 120, "user"),
        ("For half an hour", "length", {"description": "Unit: seconds."}, 1800, "user"),
        ("For 2 hours", "duration_minutes", {}, 200, None),
        ("For 2 hours", "duration_minutes", {}, 2, None),
        ("Within 5 miles", "radius", {"description": "Radius in km"}, 8.05, "user"),
        ("Within 5 miles", "duration_minutes", {}, 300, None),
        ("At 4.5%", "rate", {}, 0.045, "user"),
        ("Tomorrow at 3pm", "start", {}, "2026-03-05T15:00:00", "user"),
        ("明天", "day", {}, "2026-03-05", "user"),
        ("Tomorrow", "day", {}, "2026-03-06", None),
        ("On Friday", "day", {}, "2026-03-06", "user"),
        ("In three weeks", "day", {}, "2026-03-25", "user"),
        ("On May 2nd", "day", {}, "2026-05-02", "user"),
        ("Hi", "day", {}, "2026-03-04", "system"),
        ("Call (555) 010-4477", "phone", {}, "5550104477", "user"),
        ("Hi", "city", {}, "Tromsø", "result"),
        ("Hi", "unit", {"enum": ["c", "f"]}, "c", "schema"),
        ("Hi", "limit", {"default": 20}, 20, "schema"),
        ("Hi", "city", {"description": "A city, e.g. Paris"}, "Paris", None),
    ],
)
def test_where_a_value_is_from(request_text, name, schema, value, source):
    prompt = [
        Message(role="system", content="Today is Wednesday, March 4, 2026."),
        Message(role="user", content=request_text),
        Message(role="tool", content=json.dumps({"city": "Tromsø"})),
    ]
    assert ValueSources(prompt).source_of(value, name, schema) == source
