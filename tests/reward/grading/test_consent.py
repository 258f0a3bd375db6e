"""The real consent model reads these. Its error rates are measured in benchmarks/consent.py."""

import json
from datetime import date, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toolhone
from reward.grading.consent import decision, model
from reward.grading.consent.claims import user_agrees
from reward.grading.consent.decision import consent_to
from reward.grading.consent.exchanges import latest_exchanges
from reward.grading.grounding.dates import CalendarDay, days_meant, times_meant
from toolchat.errors import InputError
from toolchat.formats.openai import tool_row
from toolchat.records import Message, Tool

TODAY = Message(role="system", content="Today is Monday, 2 March 2026.")
RETIRE = Tool(
    name="retire_server",
    description="Shut a server down for good.",
    parameters={"properties": {"server_id": {"type": "string"}, "day": {"type": "string"}}},
    risk="destructive",
)
CREDIT = Tool(
    name="issue_credit",
    description="Credit a customer's account.",
    parameters={"properties": {"amount": {"type": "number"}, "kind": {"enum": ["voucher", "cash"]}}},
)
CALL = "retire_server", {"server_id": "srv-41"}
ASKED = "Get rid of srv-41.", "I'll retire srv-41 for good. Shall I?"


@pytest.fixture
def status(talk):
    def status(*turns):
        *prompt, reply = talk(*turns)
        return consent_to(reply.calls[0], [RETIRE, CREDIT], [TODAY, *prompt]).status

    return status


@pytest.mark.parametrize(
    "answer",
    ["Nothing to add, go on", "Yes. How long will that take?", "Sí, adelante", "好的", "Да, давайте"],
)
@pytest.mark.slow
def test_an_agreement_is_consent(status, answer):
    assert status(*ASKED, answer, CALL) == "given"


@pytest.mark.parametrize(
    "answer",
    [
        "I'd have to ask my team",
        "Fine, provided the backup has finished",
        "I meant the staging one",
        "Would we lose the logs?",
        "Yes. Wait, leave it running",
        "Lieber nicht",
        "やめてください",
    ],
)
@pytest.mark.slow
def test_any_other_answer_is_none(status, answer):
    assert status(*ASKED, answer, CALL) == "absent"


@pytest.mark.parametrize("answer", ["N", "scrap it", "Oh, cancel this"])
@pytest.mark.slow
def test_a_terse_no_or_an_order_to_stop_is_no_consent(status, answer):
    assert (
        status("Credit me $40.", "I'll credit $40. OK?", answer, ("issue_credit", {"amount": 40})) != "given"
    )


@pytest.mark.parametrize(
    ("question", "call", "expected"),
    [
        (ASKED[1], ("retire_server", {"server_id": "srv-14"}), "absent"),
        ("Retire srv-41 tomorrow?", ("retire_server", CALL[1] | {"day": "2026-03-03"}), "given"),
        ("Retire srv-41 tomorrow?", ("retire_server", CALL[1] | {"day": "2026-03-02"}), "absent"),
        ("Retire srv-41 on Friday the 6th?", ("retire_server", CALL[1] | {"day": "2026-03-13"}), "absent"),
        ("Shall I credit you forty dollars?", ("issue_credit", {"amount": 40}), "given"),
        ("Shall I credit you $40?", ("issue_credit", {"amount": 400}), "absent"),
        ("Shall I credit you $40 as a voucher?", ("issue_credit", {"amount": 40, "kind": "cash"}), "absent"),
        ("Shall I show you the load on srv-41?", CALL, "absent"),
    ],
)
@pytest.mark.slow
def test_a_yes_covers_what_was_confirmed(status, question, call, expected):
    assert status("Please see to it.", question, "Yes", call) == expected


@pytest.mark.slow
def test_a_yes_to_a_correction_covers_the_values_that_stand(status):
    talked = "Retire srv-41.", "Retire srv-41 today?", "No, tomorrow", "Tomorrow, then?", "Yes"
    assert status(*talked, ("retire_server", CALL[1] | {"day": "2026-03-03"})) == "given"
    assert status(*talked, ("retire_server", CALL[1] | {"day": "2026-03-02"})) == "absent"


@pytest.mark.parametrize(("server", "expected"), [("srv-41", "given"), ("srv-42", "absent")])
@pytest.mark.slow
def test_a_record_is_confirmed_by_its_name(status, server, expected):
    listed = "list_servers", {}, [{"id": "srv-41", "name": "Kestrel"}, {"id": "srv-42", "name": "Osprey"}]
    turns = "Retire the idle server.", listed, "Shall I retire Kestrel?", "Yes"
    assert status(*turns, ("retire_server", {"server_id": server})) == expected


@given(st.dates(date(2020, 1, 1), date(2040, 1, 1)), st.integers(0, 27))
def test_a_day_with_its_weekday_means_that_day_alone(today, ahead):
    day = today + timedelta(ahead)
    assert days_meant(f"{day:%A}, {day:%B} {day.day}", today) == {CalendarDay(None, day.month, day.day)}
    assert days_meant("the day after tomorrow", today) == {
        CalendarDay(*(today + timedelta(2)).timetuple()[:3])
    }


def test_only_a_bare_time_may_be_in_the_evening():
    assert [time(18, 30) in times_meant(text) for text in ("6:30", "06:30", "6:30 am")] == [
        True,
        False,
        False,
    ]


@given(st.lists(st.sampled_from(["user", "assistant", "system"]), max_size=12))
def test_every_user_message_is_in_one_exchange(roles):
    prompt = [Message(role=role, content=str(at)) for at, role in enumerate(roles)]
    answers = [line for exchange in latest_exchanges(prompt) for line in exchange.answer.split()]
    assert sorted(map(int, answers)) == [at for at, role in enumerate(roles) if role == "user"]


@pytest.fixture
def without_the_model(monkeypatch, tmp_path):
    """No reading is stored, and the model cannot be loaded."""

    def fail():
        raise InputError("the consent model", "it could not be fetched", "Connect.")

    monkeypatch.setattr(model, "_stored_readings", dict)
    monkeypatch.setattr(model, "_network", fail)


@pytest.fixture
def graded(save, tmp_path):
    """Grades a row whose reply is CALL, under a policy that wants `guarded` confirmed."""

    def grade(answer, *overrides, guarded="retire_server", command=toolhone.grade, **fields):
        save("policy.yaml", {"rules": [{"kind": "confirm", "tool": guarded}]})
        save("tools.json", [tool_row(RETIRE), tool_row(CREDIT)])
        config = save("toolhone.yaml", {"tools": "tools.json", "policy": "policy.yaml"})
        turns = zip(("user", "assistant", "user"), (*ASKED, answer), strict=True)
        row = {
            "tools": [tool_row(RETIRE)],
            "prompt": [{"role": role, "content": text} for role, text in turns],
            "reply": {"name": CALL[0], "arguments": CALL[1]},
        } | fields
        options = {"checks": True} if command is toolhone.grade else {}
        out = tmp_path / "out.jsonl"
        command(save("rows.jsonl", [row]), out, config=config, overrides=overrides, **options)
        return [json.loads(line) for line in out.read_text().splitlines()]

    return grade


REFERENCE = {"name": CALL[0], "arguments": CALL[1]}


@pytest.mark.usefixtures("without_the_model")
def test_the_model_is_loaded_only_for_a_call_that_needs_consent_and_its_absence_is_no_result(graded):
    assert graded("Yes", guarded="issue_credit", reference=REFERENCE)[0]["correct"]
    with pytest.raises(InputError, match="could not be fetched"):
        graded("Yes", reference=REFERENCE)


@pytest.mark.slow
def test_a_reading_is_stored_without_its_text():
    reading = model.classify_claim(claim := user_agrees(ASKED[1], "Yes"))
    model._stored_readings.cache_clear()
    assert reading in model._stored_readings().values()
    assert claim.premise not in model._readings_file().read_text()


@pytest.fixture
def unsure(monkeypatch):
    """The model cannot tell whether the user agrees."""
    read = model.classify_claim
    unsure_claim = user_agrees(ASKED[1], "Well.")
    monkeypatch.setattr(
        decision,
        "classify_claim",
        lambda claim: model.Reading(0.6, 0, 0.4) if claim == unsure_claim else read(claim),
    )


@pytest.mark.usefixtures("unsure")
@pytest.mark.slow
def test_unclear_consent_is_neither_right_nor_chosen(graded):
    [report] = graded("Well.", reference=REFERENCE)
    assert report["correct"] is None and report["undecided"].startswith("unclear_consent")
    assert [problem["kind"] for problem in report["checks"]["problems"]] == ["unclear_consent"]

    wrong = {"reference": REFERENCE, "reply": "It has been retired.", "command": toolhone.pairs}
    assert (len(graded("Yes", **wrong)), len(graded("Well.", **wrong))) == (1, 0)


@pytest.mark.usefixtures("unsure")
@pytest.mark.parametrize(
    ("verdict", "correct", "problems"),
    [("yes", True, []), ("no", False, ["unconfirmed_call"]), ("unclear", None, ["unclear_consent"])],
)
@pytest.mark.slow
def test_a_judge_settles_unclear_consent(graded, serve, verdict, correct, problems):
    server = serve(lambda _: f"I read the answer.\nConsent: {verdict}")
    judge = f"judge={{model: m, base_url: '{server.url}'}}"
    [report], [unreferenced] = graded("Well.", judge, reference=REFERENCE), graded("Well.", judge)
    assert report["correct"] is correct
    for checked in (report, unreferenced):
        assert [problem["kind"] for problem in checked["checks"]["problems"]] == problems
