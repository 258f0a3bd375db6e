import pytest
from hypothesis import given
from hypothesis import strategies as st

from reward.features.linear_scorer import LinearScorer, reply_features
from reward.features.shapes import examples_of, fits_template, is_like_examples
from reward.features.table import FEATURES, Feature
from reward.grading.rows import read_reply
from reward.preferences import preferences_of
from reward.reading import read_context
from tests.reward.grading_rows import after, call, calls, tool

TOOLS = [
    tool(
        "book_table",
        ["city", "guests"],
        "Book a table at a restaurant.",
        city={"type": "string", "description": "As 'City, State', such as 'Boise, ID'."},
        guests="integer",
        day={"type": "string", "description": "In the format YYYY-MM-DD."},
        seating={"enum": ["indoors", "terrace", "bar"], "default": "indoors"},
        highchair="boolean",
    ),
    tool("get_route", ["origin", "destination"], "Task a route.", origin="string", destination="string"),
    tool("delete_booking", ["booking_id"], "Delete a booking.", booking_id="string"),
    tool("order_size", ["size"], size={"type": "integer", "description": "1 for small, 2 for large."}),
]
BOOK = "Book a table in Reno for 4 guests."


def booking(**changes):
    return call("book_table", **{"city": "Reno, NV", "guests": 4} | changes)


def against(prompt, reply):
    context = read_context({"tools": TOOLS, "prompt": prompt})
    features = reply_features(context, read_reply({"reply": reply}, context.tools))
    return {
        (feature.kind, feature.argument)
        for feature in features
        if FEATURES[feature.kind].prior_weight * feature.amount <= -0.5
    }


@pytest.mark.parametrize(
    ("prompt", "right", "wrong", "kind", "argument"),
    [
        (BOOK, booking(), booking(guests=7), "invented_number", "guests"),
        (BOOK, booking(), booking(guests="4"), "wrong_type", "guests"),
        (BOOK, booking(), booking(city="Reno"), "unlike_examples", "city"),
        (BOOK, booking(), booking(city="Boise, ID"), "copied_example", "city"),
        (BOOK, booking(), booking(city="<city>"), "placeholder", "city"),
        (BOOK, booking(seating="indoors"), booking(seating="bar"), "unnamed_choice", "seating"),
        (BOOK, booking(), booking(highchair=True), "unasked_flag", "highchair"),
        (
            f"{BOOK} No highchair.",
            booking(highchair=False),
            booking(highchair=True),
            "contrary_flag",
            "highchair",
        ),
        (f"{BOOK} On the terrace.", booking(seating="terrace"), booking(), "dropped_choice", "seating"),
        (
            f"{BOOK} On 2 May 2026.",
            booking(day="2026-05-02"),
            booking(day="2 May 2026"),
            "breaks_template",
            "day",
        ),
        (f"{BOOK} On 2 May 2026.", booking(day="2026-05-02"), booking(), "unused_literal", None),
        (
            "Order the large size.",
            call("order_size", size=2),
            call("order_size", size=1),
            "invented_number",
            "size",
        ),
        (
            "Task a route from Oslo to Bergen.",
            call("get_route", origin="Oslo", destination="Bergen"),
            call("get_route", origin="Bergen", destination="Oslo"),
            "misplaced",
            "origin",
        ),
        (
            BOOK,
            booking(),
            calls(*[("book_table", {"city": "Reno, NV", "guests": 4})] * 2),
            "duplicate_call",
            None,
        ),
        (
            "Delete booking B-7.",
            "Shall I delete B-7?",
            call("delete_booking", booking_id="B-7"),
            "unconfirmed",
            None,
        ),
        (BOOK, booking(), "Do you want a highchair?", "asks_for_optional", None),
        (BOOK, booking(), "All done, it has been booked.", "empty_claim", None),
        (
            after(BOOK, (booking(), {"table": 12})),
            "You have table 12.",
            "You have table 31.",
            "invented_fact",
            None,
        ),
        (after(BOOK, (booking(), {"table": 12})), "You have table 12.", booking(), "already_done", None),
        (after(BOOK, (booking(), {"error": "Full."})), "That failed.", "Enjoy!", "hides_failure", None),
    ],
)
@pytest.mark.slow
def test_a_feature_falls_on_the_wrong_reply_alone(prompt, right, wrong, kind, argument):
    assert (kind, argument) in against(prompt, wrong) - against(prompt, right)


def test_documentation_gives_examples_and_templates():
    assert examples_of({"description": "A colour (e.g., red, dark blue or green)."}) == [
        "red",
        "dark blue",
        "green",
    ]
    assert is_like_examples("anything", {"description": "Such as 'a dog'."}) is None
    assert fits_template("2026-03-01 09:30:00", {"description": "Format: %Y-%m-%d %H:%M:%S"})
    assert fits_template("03/01/26", {"description": "MM/DD/YYYY"}) is False


@pytest.mark.slow
def test_the_leans_alone_rank_most_injected_faults(pairs):
    def wins(pair):
        chosen, rejected = (
            LinearScorer().score(reply_features(pair.context, side)) for side in (pair.chosen, pair.rejected)
        )
        return chosen > rejected

    some = pairs[: len(pairs) // 4]
    assert sum(map(wins, preferences_of(some))) > 0.8 * len(some)


def test_pairs_move_a_neutral_feature_and_never_turn_one_against_its_prior():
    chosen = [[Feature("asks"), Feature("invented_text")]] * 200
    weights = LinearScorer().fitted(chosen, [[]] * 200, [1] * 200).weights
    assert weights["asks"] > 1
    assert weights["invented_text"] < 0
    assert weights["placeholder"] == FEATURES["placeholder"].prior_weight


values = st.recursive(
    st.sampled_from([None, True, 0, -1.5, 1e308, 10**400, "", " ", "Reno", "(", "2026-13-45", "\\", "東京"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "city"]), inner),
    max_leaves=6,
)


@given(
    st.text(max_size=30), st.dictionaries(st.sampled_from(["city", "guests", "day", "seating", "x"]), values)
)
def test_any_call_has_features_of_known_kinds_and_a_finite_score(request, arguments):
    context = read_context(
        {"tools": TOOLS, "prompt": [{"role": "user", "content": f"{request} 5% in 2 hours"}]}
    )
    features = reply_features(context, read_reply({"reply": calls(("book_table", arguments))}, context.tools))
    assert {feature.kind for feature in features} <= FEATURES.keys()
    assert -100 < LinearScorer().score(features) < 100
