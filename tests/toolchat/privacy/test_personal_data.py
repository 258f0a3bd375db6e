"""Each kind of personal data in each wrapping that logs use, and the harmless values beside it."""

import json
import re
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toolhone
from toolchat.formats.openai import message_rows
from toolchat.privacy.scrubbing import Scrubber
from toolchat.privacy.settings import PrivacySettings
from toolchat.records import Message

SCRUBBER = Scrubber(PrivacySettings(names_model=None))
seeded = settings(max_examples=60, derandomize=True, deadline=None)

LABELLED = [
    ("birthDate", "1971-11-23"),
    ("date_of_birth", "23/11/1971"),
    ("Passwd", "mango7Tree"),
    ("card_pin", "9035"),
    ("CVC", "058"),
    ("socialSecurityNumber", "612407753"),
    ("mobile", "7700900461"),
    ("client_secret", "q8Zt41LmVx90Rw"),
    ("guestName", "ilse"),
    ("lng", "13.404954"),
]
LAYOUTS = [
    lambda name, value: json.dumps({"order": "K-2207", name: value}),
    lambda name, value: json.dumps([{"value": value, "field": name}, {"field": "order", "value": "K-2207"}]),
    lambda name, value: json.dumps({"columns": ["order", name], "rows": [["K-2207", value]]}),
    lambda name, value: f"Found: {json.dumps({'order': 'K-2207', name: value})[:-2]}",
    lambda name, value: repr({"order": "K-2207", name: [value]}),
    lambda name, value: f"<row>\n<order>K-2207</order>\n<x:{name}>\n  {value}\n</x:{name}></row>",
    lambda name, value: f'<row order="K-2207" {name}="{value}"/>',
    lambda name, value: f'<item name="{name}">{value}</item><item name="order">K-2207</item>',
    lambda name, value: f'order,note,{name}\r\nK-2207,"late, again",{value}\r\n',
    lambda name, value: f"| {name} | order |\n|--|--|\n| {value} | K-2207 |",
    lambda name, value: f"order: K-2207\n{name}: {value}\n",
    lambda name, value: f"GET /find?{name}={value}&order=K-2207",
]


def scrubbed(text, role="tool"):
    return SCRUBBER.scrub([Message(role=role, content=text)])[0].content


def outline(value):
    """Return the types of a document and of all that is encoded within it."""
    if isinstance(value, dict | list):
        return [type(value), *map(outline, value.values() if isinstance(value, dict) else value)]
    is_encoded = isinstance(value, str) and value.startswith(("{", "[", '"'))
    return [str, outline(json.loads(value))] if is_encoded else type(value)


@st.composite
def encodings(draw, text):
    for _ in range(draw(st.integers(0, 5))):
        wrapped = draw(st.sampled_from([text, [text, 1.5], {"body": text, "ok": None}]))
        text = json.dumps(wrapped, ensure_ascii=draw(st.booleans()), indent=draw(st.sampled_from([None, 1])))
    return text


@pytest.mark.parametrize(("name", "value"), LABELLED)
def test_a_labelled_value_is_replaced_in_any_layout_and_its_neighbour_stays(name, value):
    for text in (layout(name, value) for layout in LAYOUTS):
        for new in map(scrubbed, [text, json.dumps(json.dumps({"body": text}))]):
            assert value not in new and name in new and "K-2207" in new, text


@given(
    st.sampled_from(["lena@firma.example", "5425 2334 3010 9903", "+44 20 7946 0321", "pin: 7741"]),
    st.text('\n\t\r"\\ é中😀\u2028', max_size=3),
    st.data(),
)
@seeded
def test_json_stays_valid_however_deeply_it_is_encoded(value, before, data):
    document = {
        "note": f"see{before}\n{value}",
        "password": f"k{before}9x",
        "fax": 2079460555.0,
        "sum": 1e-12,
    }
    text = data.draw(encodings(json.dumps(document, ensure_ascii=data.draw(st.booleans()))))
    new = scrubbed(text)
    assert outline(new) == outline(text)
    assert value not in new and "9460555" not in new and "1e-12" in new


@given(
    st.sampled_from(["5425 2334 3010 9903", "3742 454554 00126", "NL91 ABNA 0417 1643 00"]),
    st.sampled_from(["", " ", "-", "\xa0", "\u202f", "\u2011", "\u3000", "&nbsp;", "%20"]),
    st.sampled_from(["{}", "请扣{}这张", "제 카드 {}로", "番号は{}です", "บัตร{}ค่ะ", "({}) 09/31", "счёт{}."]),
    st.sampled_from([str, str.lower, lambda text: text.translate({48 + n: 0xFF10 + n for n in range(10)})]),
)
@seeded
def test_cards_and_ibans_are_found_in_any_spelling_and_beside_any_script(number, space, sentence, respell):
    groups = respell(number).split()
    new = scrubbed(text := sentence.format(space.join(groups)), "user")
    assert len(new) == len(text) and space.join(groups[1:3]) not in new
    assert re.fullmatch(re.escape(sentence).replace(r"\{\}", ".+"), new)


@pytest.mark.parametrize(
    ("said", "secret"),
    [
        ("the password for the portal is Vel0ur#9, can you log in?", "Vel0ur"),
        ("My passphrase was 'green tea kettle'.", "kettle"),
        ("my password is marmalade.", "marmalade"),
        ("Please change my password to marmalade", "marmalade"),
        ("I use Vel0ur#9 as my password", "Vel0ur"),
        ("我的密码是vel0ur9谢谢", "vel0ur9"),
        ("card number 9012 3456 7788 9900", "3456|9900"),
        ("Password:\n  vel0ur9", "vel0ur9"),
        ('{"pass": "vel0ur9", "phone_home": 9460555}', "vel0ur9|9460555"),
        ("Date of Birth (day first),id\n23/11/1971,4", "23/11"),
        ("PIN 0417 and the CVV is 902", "0417|902"),
        ("Try ghp_Zk29Lq8Xw3Rt7Yb1Nm5Vc0Hs4Jd6Fg8Pa2Ue", "Zk29"),
        ("curl -H 'Authorization: Bearer 71c0de55aa90bb12'", "71c0de"),
        ("redis://app:Vel0ur9@cache:6379", "Vel0ur"),
        ("I was born on the 23rd of November 1971", "23rd|1971"),
        ("deliver to 48 linden road or 9 W 57th Street", "linden|57th"),
        ('{"2079460555": "home", "+442079460321": "work"}', "9460555|9460321"),
    ],
)
def test_a_secret_is_found_in_prose(said, secret):
    assert not re.search(secret, scrubbed(said, "user"))


def test_a_bare_answer_takes_its_kind_from_the_question(talk):
    messages = talk(
        "Hi.", "What is your date of birth?", "23.11.1971", "And the CVC?", "902.", "How many?", "903"
    )
    born, code, count = (message.content for message in SCRUBBER.scrub(messages)[2::2])
    assert born != "23.11.1971" and code != "902." and count == "903"


@given(st.dates(date(1930, 1, 1), date(2015, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m-%d-%Y", "%B %d, %Y"]))
@seeded
def test_a_birth_date_is_the_same_day_in_every_notation(born, notation):
    real = [Message(role="user", content=f"{born:{notation}}"), Message(role="tool", content=f"dob: {born}")]
    said, stored = (message.content for message in SCRUBBER.scrub(real))
    assert datetime.strptime(said, notation).date() == date.fromisoformat(stored[5:]) != born


@pytest.mark.parametrize(
    "text",
    [
        "My password is wrong. The password was reset, and I changed my password on Friday.",
        "Your password must be 10 characters. Password: required. I need a password to continue.",
        "Pin 3 notes and zip 200 files. The phone is 1099.00, and I got the phone on 2025-06-30.",
        "The birthday party is on 2025-06-30, after a 2 day road trip and a 5 minute drive.",
        "What is the customer name on file?",
        "order 2025550147, INV-2025550147, $2025550147, at 1751284800000",
        '{"max_tokens": 2048, "next_page_token": "c29tZS1wYWdlLTI5OQ", "pin": 13, "r": 0.5425233430109903}',
        '{"shipping": {"name": "Standard Delivery"}, "password": "****", "required": ["email", "password"]}',
        "id,created,total\n7,1971-11-23,19.99",
        '{"created": "2025550147", "has_password": "yes", "reset_password": "pending"}',
        '{"address": "0x52908400098527886E0F70", "web_address": "https://shop.example/v3"}',
        '{"boarding_pass": "Lh4471b"}',
        "pwd: /var/www",
    ],
)
def test_harmless_values_stay(text):
    assert scrubbed(text) == text


def test_a_pin_changes_no_date_id_or_amount_that_has_its_digits():
    text = '{"pin": "2025", "due": "2025-06-30", "total": "2025", "count": 2025, "note": "$2025 on K-2025"}'
    new, old = json.loads(scrubbed(text)), json.loads(text)
    assert [name for name in old if new[name] != old[name]] == ["pin"]


def test_each_of_many_values_gets_one_substitute_of_its_own():
    messages = [Message(role="user", content=f"u{number % 300}@firma.example") for number in range(600)]
    new = [message.content for message in SCRUBBER.scrub(messages)]
    assert new[:300] == new[300:] and len(set(new)) == 300 and "firma" not in "".join(new)


def test_the_command_keeps_both_sides_of_a_pair_and_names_a_broken_call(save, talk, tmp_path, capsys):
    pair = {"prompt": "I'm lena@firma.example", "chosen": "Hello.", "rejected": "Go away, lena@firma.example"}
    call = {"id": "1", "function": {"name": "find", "arguments": '{"city": "Ber'}}
    broken = [*message_rows(talk("Find it.")), {"role": "assistant", "tool_calls": [call]}]
    out = tmp_path / "clean.jsonl"
    tally = toolhone.scrub(save("rows.jsonl", [pair, broken]), out, overrides=["privacy.names_model=null"])
    row = json.loads(out.read_text())
    address = row["prompt"][0]["content"].removeprefix("I'm ")
    assert row["rejected"][0]["content"] == f"Go away, {address}" and "firma" not in address
    assert (tally.read, tally.kept) == (2, 1) and "a call is malformed" in capsys.readouterr().err
