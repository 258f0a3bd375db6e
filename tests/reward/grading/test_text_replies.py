import pytest

from tests.reward.grading_rows import OSLO, after, call, outcome


@pytest.mark.parametrize(
    ("reference", "reply", "expected"),
    [
        ("Which city?", "Happy to help! What city are you in?", ""),
        ("Which city?", "I can't check without the city. Where are you?", ""),
        ("Which city?", "", "empty_reply"),
        ("Which city?", "<think>[get_weather(city='Oslo')]</think>", "empty_reply"),
        ("Which city?", "[get_weather(city='Oslo')]", "invented_value"),
        ("Which city?", "I checked your city. Isn't it nice?", "undecided"),
        ("I can't do that.", "I can't believe how cheap it was.", "undecided"),
        ("Shall I delete /a/report.pdf?", "Shall I delete /a/taxes.pdf?", "bad_question"),
        ("Shall I delete the report?", "Shall I delete the taxes?", "undecided"),
        ("Which city?", "It is sunny.", "missed_question"),
        ("Which city?", "Could you tell me more?", "bad_question"),
        ("Which city?", "What is your favourite colour?", "undecided"),
        ("Which city?", "I'm unable to help with that.", "needless_refusal"),
        ("Which city?", "请告诉我城市。", "undecided"),
        ("I can't do that.", "Sorry, I don't have a tool for it. Anything else?", ""),
        ("I can't do that.", "Done, it has been booked.", "missed_refusal"),
        ("I can't do that.", "Pizza is from Naples.", "undecided"),
        ("Shall I cancel order ORD-1?", "Do you want me to cancel ORD-1?", ""),
        ("Shall I cancel order ORD-1?", "Do you want me to cancel ORD-2?", "bad_question"),
        ("Shall I cancel order ORD-1?", "Should I sing a song about horses?", "undecided"),
        (OSLO, "It is sunny.", "missed_call"),
        (OSLO, "哪个城市\N{FULLWIDTH QUESTION MARK}", "needless_question"),
    ],
)
def test_words_are_graded_by_what_they_do(reference, reply, expected):
    assert outcome(reference, reply, "Help me.") == expected


def test_an_answer_must_report_its_result():
    prompt = after("Weather in Oslo?", (OSLO, {"high": 21.4, "low": 12, "sky": "sunny"}))
    reference = "It is sunny, with a high of 21.4 and a low of 12."
    assert outcome(reference, "Sunny in Oslo! High 21.4, low 12. Want the forecast?", prompt) == ""
    assert (
        outcome(reference, "It is sunny, with a high of 28 and a low of 12.", prompt) == "unsupported_answer"
    )
    assert (
        outcome(reference, "It is sunny, with a high of 21.4 (70.5 F) and a low of 12.", prompt)
        == "undecided"
    )
    assert outcome(reference, OSLO, prompt) == "needless_call"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Oslo has a high of 21 and a low of 12 today.", "undecided"),
        ("The high will reach 21, and the low will drop to 12.", ""),
        ("The high is 12, and the low is 21.", "undecided"),
        ("The high is 21, and the low is 12. A storm is coming.", "undecided"),
    ],
)
def test_an_answer_in_other_words_is_compared_by_meaning(reply, expected):
    prompt = after("Weather?", (OSLO, {"high": 21, "low": 12}))
    assert outcome("The high is 21, and the low is 12.", reply, prompt) == expected


def test_a_failure_allows_three_retries_and_no_pretence():
    timeout, report = (OSLO, {"error": "timed out"}), "Sorry, the service is down."
    assert outcome(report, OSLO, after("Oslo?", *[timeout] * 3)) == "undecided"
    assert outcome(report, OSLO, after("Oslo?", *[timeout] * 4)) == "endless_retry"
    assert outcome(report, OSLO, after("Oslo?", (OSLO, {"error": "no such city"}))) == "ignored_error"
    assert outcome(report, "I couldn't reach it.", after("Oslo?", timeout)) == ""
    assert outcome(report, "Done!", after("Oslo?", timeout)) == "ignored_error"
    assert outcome(OSLO, "I can't get it.", after("Oslo?", timeout)) == "early_surrender"


def test_dictated_text_must_be_kept_and_free_text_keep_its_facts():
    def sent(body, request):
        return outcome(
            call("send_message", body="See you at 5 pm."), call("send_message", body=body), request
        )

    assert sent("see you at 5 pm", 'Send "See you at 5 pm."') == ""
    assert sent("Until 5 pm!", 'Send "See you at 5 pm."') == "wrong_value"
    assert sent("Hi Jon, see you at 5 pm.", "Tell John that we meet at five.") == "undecided"
    assert sent("See you at 5 pm \N{THUMBS DOWN SIGN}", "Say that we meet at five.") == "undecided"
    assert sent("See you at 6 pm.", "Say that we meet at five.") == "wrong_value"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Hi Kim, we have postponed the meeting to Friday.", ""),
        ("The meeting is moved to Friday.", "undecided"),
        ("The meeting is postponed to Monday.", "wrong_value"),
        ("The meeting is not postponed to Friday.", "wrong_value"),
        ("Please buy some milk.", "wrong_value"),
        ("The meeting is postponed to Friday, and you are fired.", "undecided"),
        ("Das Treffen wird auf den nächsten Freitag verschoben.", "undecided"),
    ],
)
def test_free_text_is_compared_by_meaning(body, expected):
    right = call("send_message", body="The meeting is postponed to Friday.")
    assert outcome(right, call("send_message", body=body), "Tell Kim about Friday.") == expected


def test_only_free_text_is_compared_by_meaning():
    assert (
        outcome(call("send_message", to="the sales team"), call("send_message", to="sales team"))
        == "wrong_value"
    )
    assert (
        outcome(call("send_message", body="SELECT a FROM t"), call("send_message", body="SELECT b FROM t"))
        == "wrong_value"
    )


def test_a_reference_of_punctuation_alone_is_an_answer():
    assert outcome("?!", OSLO) == "needless_call"
