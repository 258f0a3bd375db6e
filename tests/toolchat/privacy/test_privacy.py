import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolchat.formats.fields import decode_if_json
from toolchat.privacy.finding import PersonalDataFinder
from toolchat.privacy.scrubbing import Scrubber
from toolchat.privacy.settings import PrivacySettings
from toolchat.privacy.surrogates import Surrogates
from toolchat.records import Message, Tool

PLAIN = PrivacySettings(names_model=None)


def shape(text):
    return re.sub(r"[a-z]", "a", re.sub(r"[A-Z]", "A", re.sub(r"\d", "9", text)))


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("phone", "+1 (415) 555-0132"),
        ("phone", "020 7946 0958"),
        ("card", "4111-1111-1111-1111"),
        ("iban", "GB82 WEST 1234 5698 7654 32"),
        ("code", "536-90-4399"),
    ],
)
def test_a_number_gives_way_to_another_in_its_format(talk, kind, value):
    [message] = Scrubber(PLAIN).scrub(talk(f"It is {value}, thanks."))
    new = message.content.removeprefix("It is ").removesuffix(", thanks.")
    assert new != value and shape(new) == shape(value)
    if kind in ("card", "iban"):  # Presidio holds these against their check digits.
        assert [*PersonalDataFinder(PLAIN).in_text(new)] == [(kind, new)]


def test_one_value_is_the_same_in_words_calls_results_and_later_conversations(talk):
    scrubber = Scrubber(PLAIN)
    found = {"customer": {"full_name": "Åse O'Neil", "zip": 94107, "dob": "1984-02-29", "total": 94107}}
    real = talk(
        "I'm åse o'neil, Ase@Corp.internal, on (415) 555-0132 at 12 Baker Street.",
        ("find", {"email": "ase@corp.internal", "phone": "+14155550132"}, found),
        "Hello Åse.",
    )
    said, call, result, reply = scrubber.scrub(real)
    everything = json.dumps([each.model_dump() for each in (said, call, result, reply)], ensure_ascii=False)
    assert not re.search(r"(?i)åse|neil|corp|555.?0132|baker|1984-02", everything)
    email, phone = call.calls[0].arguments.values()
    customer = json.loads(result.content)["customer"]
    assert email in said.content and phone[-7:] in re.sub(r"\D", "", said.content)
    assert reply.content == f"Hello {customer['full_name'].split()[0]}."
    assert type(customer["zip"]) is int and customer["zip"] != customer["total"] == 94107
    assert email in scrubber.scrub(talk("Write to ase@corp.internal"))[0].content


def test_ids_amounts_dates_options_and_what_is_public_stay(talk):
    tool = Tool(name="t", parameters={"properties": {"street": {"enum": ["1 Depot Road"]}}})
    messages = talk(
        "Refund $105.00 on ORD-1640 of 2026-03-01, as help@shop.example said. Will it work?",
        ("t", {"street": "1 Depot Road", "amount": 4155550132}, {"product_name": "Ridge Bivy"}),
    )
    assert Scrubber(PLAIN, "Our address is help@shop.example.").scrub(messages, [tool]) == messages


@pytest.mark.parametrize(
    ("said", "result", "secret"),
    [
        ("Call 415-555-2671 ext. 12", {"phone": "415-555-2671 ext. 12"}, "2671"),
        ("Pay.", {"number": 4111111111111111}, "1111111"),
        ("It is 2221 0000 0000 0009.", {}, "0000 0009"),
        ("I am Jane Doe, or jane doe.", {"firstname": "JANE", "lastname": "DOE"}, "(?i)jane|doe"),
        ("田中様", {"name": {"last": "田中"}}, "田中"),
        ("Hi.", "{'password': 'hunter2'}", "hunter2"),
        ("Hi.", {"content": [{"text": '{"tax_number": "77-1234"}'}]}, "1234"),
        ("Hi.", {"jo@corp.example": 1}, "corp"),
    ],
)
def test_it_is_found_as_logs_really_hold_it(talk, said, result, secret):
    messages = Scrubber(PLAIN).scrub(talk(said, ("t", {}, result)))
    assert not re.search(
        secret, " ".join(json.dumps(decode_if_json(each.content), ensure_ascii=False) for each in messages)
    )


def test_a_short_or_empty_field_changes_nothing_else(talk):
    card = {"last4": "4242", "cvc": "100", "phone": "none", "address": "unknown"}
    said, call, result = Scrubber(PLAIN).scrub(
        talk("Refund $100 on ORD-4242, none of it came.", ("t", {"amount": 100}, card))
    )
    assert (said.content, call.calls[0].arguments) == (
        "Refund $100 on ORD-4242, none of it came.",
        {"amount": 100},
    )
    assert [name for name, value in json.loads(result.content).items() if value != card[name]] == [
        "last4",
        "cvc",
    ]


def test_an_id_that_looks_like_a_phone_number_still_matches_its_call(talk):
    said, call = Scrubber(PLAIN).scrub(talk("Track 4155550123", ("t", {"order_id": 4155550123})))
    assert said.content == f"Track {call.calls[0].arguments['order_id']}"


def test_patterns_of_ones_own_are_replaced_too(talk):
    [message] = Scrubber(PrivacySettings(names_model=None, patterns=[r"(?<=MEM-)\d+"])).scrub(
        talk("I am MEM-48213.")
    )
    assert re.fullmatch(r"I am MEM-(?!48213)\d{5}\.", message.content)


@given(st.lists(st.from_regex(r"[A-Z]{2}[ -]?[1-9][0-9]{3}", fullmatch=True), max_size=6))
@settings(max_examples=30)
def test_surrogates_are_equal_exactly_where_the_real_values_are(codes):
    surrogates = Surrogates()
    pairs = [[re.sub(r"\W", "", each) for each in (code, surrogates.of("code", code))] for code in codes]
    assert len({real for real, _ in pairs}) == len({new for _, new in pairs}) == len({*map(tuple, pairs)})
    assert all(real != new for real, new in pairs)


@pytest.mark.slow
def test_the_command_finds_a_name_in_prose_with_the_real_model(command, save, tmp_path):
    turns = [
        Message(role="user", content="This is Marta Kowalski from Leeds."),
        Message(role="assistant", content="Hi, Marta!"),
    ]
    save("logs.jsonl", [[each.model_dump(include={"role", "content"}) for each in turns], "broken"])
    assert command("scrub", "logs.jsonl", "--out", "clean.jsonl")[:2] == (
        0,
        "Wrote 1 of 2 rows to clean.jsonl.\n",
    )
    said, reply = (each["content"] for each in json.loads((tmp_path / "clean.jsonl").read_text())["messages"])
    first = re.fullmatch(r"This is (\w+) (?!Kowalski)\w+ from Leeds\.", said)[1]
    assert first != "Marta" and reply == f"Hi, {first}!"
