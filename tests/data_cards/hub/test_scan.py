import json
import string
from random import Random

import pytest

from data_cards.hub.scan import UploadScan
from data_cards.report_data import public_name
from toolchat.privacy.settings import PrivacySettings


def drawn(length, letters=string.ascii_letters + string.digits):
    return "".join(Random(length).choices(letters, k=length))


def found_in(text, is_made_up=False):
    scan = UploadScan(PrivacySettings())
    scan.find_keys(text, "README.md", is_made_up=is_made_up)
    return list(scan.keys)


@pytest.mark.parametrize(
    "key",
    [
        "AKIA" + drawn(16, string.ascii_uppercase + "234567"),
        "ghp_" + drawn(36),
        "hf_" + drawn(34),
        "sk-ant-api03-" + drawn(93),
        "sk-proj-" + drawn(80),
        "sk_live_" + drawn(24),
        f"xoxb-{drawn(12, string.digits)}-{drawn(13, string.digits)}-{drawn(24)}",
        "AIza" + drawn(35),
        f"postgres://admin:{drawn(14)}@db.internal/shop",
        f"-----BEGIN RSA PRIVATE KEY-----\n{drawn(64)}",
        f"eyJ{drawn(33)}.eyJ{drawn(50)}.{drawn(43)}",
    ],
)
def test_an_issuers_format_is_found_in_words_and_in_json_whoever_wrote_it(key):
    assert found_in(f"Use {key} for this.", is_made_up=True)
    assert found_in(json.dumps({"note": key}), is_made_up=True)


@pytest.mark.parametrize(
    "text",
    [
        "AKIAIOSFODNN7" + "EXAMPLE",
        "ghp_" + "x" * 36,
        '{"api_key": "YOUR_API_KEY_GOES_HERE_1"}',
        "https://user:password@example.com",
        "account AC" + drawn(32, "0123456789abcdef"),
        '{"access_token": "3f2c1a9e-7b4d-4c8a-9e1f-5a6b7c8d9e0f"}',
        "A key starts with -----BEGIN PRIVATE KEY-----.",
        "the task-management-system-for-large-teams-and-their-managers",
    ],
)
def test_placeholders_and_ids_are_no_keys(text):
    assert not found_in(text)


def test_a_fields_name_counts_only_where_the_world_did_not_fill_it():
    text = json.dumps({"client_secret": drawn(32)})
    assert [key.text for key in found_in(text)] == [drawn(32)]
    assert not found_in(text, is_made_up=True)


def test_the_users_own_key_is_found_whatever_its_format(monkeypatch):
    monkeypatch.setenv("GATEWAY_API_KEY", "plain words will do")
    assert [key.kind for key in found_in("So plain words will do.")] == ["copy of $GATEWAY_API_KEY"]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("/home/someone/specs/shop.yaml", "shop.yaml"),
        ("https://intranet.test/v2/shop.json?token=1", "shop.json"),
        ("https://intranet.test", "SERVER"),
        ("mcp:npx server --token 1", "mcp:SERVER"),
        ("owner/model", "owner/model"),
    ],
)
def test_a_public_name_tells_nothing_of_the_machine(name, shown):
    assert public_name(name) == shown
