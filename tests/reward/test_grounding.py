import pytest

from reward.grading.grounding import is_stated, literals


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
