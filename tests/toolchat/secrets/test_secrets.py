import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolchat.records import Tool
from toolchat.secrets.finding import in_command, in_environment, is_credential, is_credential_name
from toolchat.secrets.redaction import Redactor, shown_command, shown_url
from toolchat.secrets.tools import without_credentials

SECRETS = st.text('abXY09+/="\\é', min_size=6, max_size=20).map("Q7x{}Z".format)


def tool_with(**properties):
    return Tool(name="t", parameters={"type": "object", "properties": properties})


@pytest.mark.parametrize(
    "name", ["X-Api-Key", "apiKey", "OPENAI_API_KEY_2", "client_secret", "passwd", "GH_PAT", "accessToken"]
)
def test_a_credential_is_known_by_its_name(name):
    assert is_credential_name(name)


@pytest.mark.parametrize("name", ["max_tokens", "author", "keyword", "HF_TOKEN_PATH", "compass", "secretary"])
def test_other_names_are_not(name):
    assert not is_credential_name(name)


@settings(max_examples=40)
@given(SECRETS)
def test_a_secret_is_masked_however_it_is_escaped(secret):
    echoed = {"said": [f"not {secret}!", json.dumps({"key": secret}), f"/?key={quote(secret, safe='')}"]}
    assert Redactor([secret])(echoed) == {"said": ["not ***!", '{"key": "***"}', "/?key=***"]}


@settings(max_examples=40)
@given(SECRETS)
def test_no_part_of_an_address_or_a_command_shows_a_secret(secret):
    key = quote(secret, safe="")
    assert (
        shown_url(f"https://{key}:{key}@h.test:1/v1/{key}/mcp?a={key}#{key}") == "https://h.test:1/v1/***/mcp"
    )
    for argument in (secret, f"--token={secret}", f"-p{secret}"):
        assert shown_command(["python", "tools.py", argument]) == "python tools.py ***"


@settings(max_examples=40)
@given(SECRETS, st.sampled_from(["default", "const", "examples", "enum"]), st.integers(0, 3))
def test_a_credentials_value_is_dropped_at_any_depth_and_its_argument_stays(secret, keyword, depth):
    def nested(schema):
        field = {"api_key": {"anyOf": [schema]}}
        for _ in range(depth):
            field = {"account": {"type": "array", "items": {"properties": field}}}
        return tool_with(**field)

    literal = [secret] if keyword in ("examples", "enum") else secret
    assert without_credentials(nested({"type": "string", keyword: literal})) == (
        nested({"type": "string"}),
        {secret},
    )


def test_other_defaults_stay():
    tool = tool_with(
        key={"default": "colour"},
        token={"enum": ["ETH", "USDC"], "default": "ETH"},
        has_password={"default": False},
        order_id={"examples": ["Zk81Qp44Lm"]},
        version={"default": "2026-03-01"},
    ).model_copy(update={"wire": {"version": "header:Api-Version"}})
    assert without_credentials(tool) == (tool, set())


def test_the_environments_keys_are_found_by_name_or_in_an_address(monkeypatch, tmp_path):
    monkeypatch.setenv("DEPOT_CREDENTIALS", "one long credential")
    monkeypatch.setenv("DEPOT_URL", "pg://me:another-long-one@db/x")
    monkeypatch.setenv("DEPOT_KEY", str(tmp_path))
    found = {secret for secret, name in in_environment().items() if name.startswith("DEPOT")}
    assert found == {"one long credential", "another-long-one"}


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("token", "EURC", False),
        ("pin", "7", False),
        ("pad_token", "<pad>", False),
        ("token_budget", "250000", False),
        ("with_credentials", "omit", False),
        ("signature_algorithm", "ES384", False),
        ("pin", "7302", True),
        ("token", "swordfish", True),
        ("devkey", "q7w8e9r0t1y2", True),
        ("accessCode", "q7w8e9r0t1y2", True),
    ],
)
def test_a_name_and_its_value_together_make_a_credential(name, value, is_secret):
    assert is_credential(name, value) == is_secret


@pytest.mark.parametrize(
    ("command", "secrets"),
    [
        ("curl -u ada:tulip https://files.example", ["tulip"]),
        ("podman login -u ada -p tulip images.example", ["tulip"]),
        ("wandb login 5d41402abc4b2a76b9719d911017c592", ["5d41402abc4b2a76b9719d911017c592"]),
        ("curl -u ada:$PASS https://files.example", []),
        ("docker run -u 1000:1000 -p 80:80 image", []),
        ("wandb login && mkdir -p logs", []),
        ("export OPENAI_API_KEY=EMPTY", []),
    ],
)
def test_a_login_spells_out_a_credential_with_no_name(command, secrets):
    assert list(in_command(command.split())) == secrets
