import pytest

from toolchat.errors import Unreadable
from toolchat.expressions import MAX_LENGTH, check_syntax, evaluate, members_in

VARIABLES = {
    "loan": {"status": "open", "fine": 2.5, "copies": 2, "due": "2024-02-28", "returned": None},
    "calls": [{"amount": 40}, {"amount": 0.5}, {"amount": "9.5"}],
    "today": "2024-03-01",
}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("loan.status in ['open', 'late']", True),
        ("loan.fine > 2 && loan.copies < 2.5", True),
        ("days(loan.due, today)", 2),
        ("days(today, '2024-02-29T23:59:00Z')", -1),
        ("days(86400, '1970-01-03')", 1),
        ("sum(calls.map(c, c.amount))", 50),
        ("sum(calls.map(c, c.amount)) <= 50", True),
        ("sum([])", 0),
        ("exchange(10, 'eur', 'EUR')", 10),
        ("has(loan.returned)", False),
    ],
)
def test_known_values(expression, value):
    assert evaluate(expression, VARIABLES) == value


@pytest.mark.parametrize("expression", ["loan.title == 'x'", "days(loan.returned, today) < 3", "card.id > 1"])
def test_what_is_missing_or_null_gives_no_value(expression):
    assert evaluate(expression, VARIABLES) is None


@pytest.mark.parametrize(
    "expression", ["loan.status - 1", "loan.copies / 0", "days(loan.status, today)", "weeks(loan.due) < 3"]
)
def test_what_cannot_be_worked_out_is_an_error_that_quotes_it(expression):
    with pytest.raises(Unreadable) as raised:
        evaluate(expression, VARIABLES)
    assert expression in str(raised.value)


@pytest.mark.parametrize("text", ["", "loan.status = 'open'", "lambda: 1", "'open", "1+" * MAX_LENGTH + "1"])
def test_what_is_not_cel_is_refused_in_one_line(text):
    with pytest.raises(Unreadable) as raised:
        check_syntax(text)
    assert "\n" not in str(raised.value)


def test_members_leave_out_texts_methods_numbers_and_a_macros_variable():
    expression = "loan.status == 'card.id' && calls.exists(c, c.amount > 1.5) && args.note.startsWith('a')"
    assert list(members_in(expression)) == [("loan", "status"), ("args", "note")]
