"""No secret is stored or sent, and a run that needs one reads it again."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import toolhone
from loops import preflight
from loops.executors.slurm.chain import extend_chain
from loops.executors.slurm.scripts import write_scripts
from loops.executors.slurm.site import load_site
from loops.executors.slurm.steps import steps_of
from loops.lifecycle import open_run
from loops.reporting import published
from loops.run.config import Config
from loops.run.config_file import load_config
from loops.run.fingerprint import data_settings
from loops.run.folder import SETUP, RunFolder
from loops.run.saved_config import read_saved_config
from loops.run.secret_settings import secrets_environment, without_secrets
from loops.run.tables import SEEDS
from toolchat.formats.documents import dump_yaml
from toolchat.identity import content_id

SERVER = Path(__file__).with_name("telling_server.py")
OPTIONS = {"top_k": 20, "api_key": "CANARYbody1", "route": {"headers": {"X-Team": "CANARYheader2"}}}
OWN = {
    "tools": "mcp:serve --token CANARYargument3",
    "execution": {"live": ["mcp:https://me:CANARYuser4@tools.test/mcp?key=CANARYquery5"]},
    "student": {"model": "m", "base_url": "http://models.test/CANARYpath6/v1/", "extra_body": OPTIONS},
}


def canaries_in(folder):
    """Each canary in any byte of any file, with Parquet unpacked too."""
    found = set()
    for path in (path for path in folder.rglob("*") if path.is_file()):
        unpacked = repr(pq.read_table(path).to_pylist()) if path.suffix == ".parquet" else ""
        content = path.read_bytes() + unpacked.encode()
        found |= {(str(path.relative_to(folder)), name) for name in re.findall(rb"CANARY\w*", content)}
    return found


def parameter(name, where, **schema):
    return {"name": name, "in": where, "required": True, "schema": {"type": "string", **schema}}


def spec_with_canaries():
    credentials = [
        parameter("X-Api-Key", "header", default="CANARYdefault1", description="Use CANARYdefault1."),
        parameter("X-Gate", "header", const="CANARYconst2"),
        parameter("key", "query") | {"examples": {"ours": {"value": "CANARYquery3"}}},
        parameter("ticket", "query", default="CANARYscheme4"),
        parameter("sid", "cookie", example="CANARYcookie5"),
    ]
    login = {
        "schema": {
            "properties": {
                "name": {"type": "string"},
                "phrase": {"type": "string", "format": "password", "default": "CANARYformat6"},
                "hook": {"type": "string", "examples": ["https://me:CANARYexample7@hooks.test/in"]},
                "notes": {"$ref": "https://me:CANARYreference8@specs.test/notes.json?key=CANARYreference9"},
            },
            "required": ["name"],
        },
        "example": {"name": "Ines", "phrase": "CANARYformat6"},
    }
    session = {"schema": {"properties": {"access_token": {"type": "string", "example": "CANARYresult10"}}}}
    return {
        "openapi": "3.0.3",
        "info": {"title": "Freight", "termsOfService": "https://freight.test/terms?token=CANARYterms11"},
        "servers": [{"url": "https://me:CANARYserver12@freight.test"}],
        "components": {"securitySchemes": {"own": {"type": "apiKey", "in": "query", "name": "ticket"}}},
        "paths": {
            "/crates/{crate_id}": {
                "parameters": credentials,
                "get": {"operationId": "get_crate", "summary": "Get a crate"},
                "delete": {"operationId": "delete_crate", "summary": "Delete a crate"},
            },
            "/sessions": {
                "post": {
                    "operationId": "create_session",
                    "description": "Create a session. See https://freight.test/docs?api_key=CANARYprose13",
                    "requestBody": {"content": {"application/json": login}},
                    "responses": {"200": {"content": {"application/json": session}}},
                }
            },
        },
    }


@pytest.mark.slow
def test_no_canary_reaches_any_byte_of_any_output(command, save, serve, tiny, tmp_path, monkeypatch):
    def answer(request):
        is_refused = "crate" in request["messages"][-1]["content"]
        said = f"The prompt is too long: {request['api_key']} {request['route']} {model.keys}"
        return (400, {"error": said}) if is_refused else "I cannot."

    model = serve(answer)
    monkeypatch.setenv("OPENAI_API_KEY", "CANARYvariable14")
    monkeypatch.setenv("DEPOT_PASSWORD", "CANARYvariable15")
    server = f"mcp:{sys.executable} {SERVER} --token CANARYargument16 --db=pg://me:CANARYargument17@db/x"
    student = {"model": "m", "base_url": model.url.replace("/v1", "/CANARYpath18/v1"), "extra_body": OPTIONS}
    settings = {
        "tools": [str(save("own/spec.json", spec_with_canaries())), server],
        "execution": {"live": [server]},
        "student": student,
        "critic": {"distilabel": {"llm": "OpenAILLM", "init": {"default_headers": {"A": "CANARYinit19"}}}},
        **{"writer": None, "experience": None, "split": "conversations", "rounds": 1, "dialogues": 10},
        "held_out": {"validation_dialogues": 3, "test_dialogues": 3},
        "verify": {"audit": 0},
        "privacy": {"names_model": None},
        "grading": {"entailment_model": None},
        "reward": {"backbone": str(tiny["encoder"]), "engine": "torch", "token_budget": 500},
    }
    variables = {"KEY_2": "CANARYsite20", "DB": "pg://me:CANARYsite21@db/x", "NCCL_X": "CANARYsite22"}
    config, site = save("own/config.json", settings), save("own/site.json", {"defaults": {"env": variables}})
    commands = [
        ("slurm", "submit", config, "--out", "out/run", "--site", site, "--dry-run"),
        ("run", "out/run/config.yaml", "--out", "out/run"),  # All that it needs is read again.
        ("review", "export", "out/run", "--out", "out/queue.jsonl"),
        ("publish", "out/run", "--repo", "acme/freight", "--dry-run"),
        ("tools", "import", *settings["tools"], "--out", "out/tools.jsonl", "--notes", "out/notes.jsonl"),
    ]
    for number, words in enumerate(commands):
        status, *said = command(*words)
        assert status == 0, said
        save(f"out/said-{number}.txt", "".join(said))

    assert not canaries_in(tmp_path / "out")
    assert all(request.items() >= OPTIONS.items() for request in model.requests)
    stored = "".join(path.read_text() for path in tmp_path.glob("out/run/*/**/*.jsonl"))
    assert "North" in stored and "The prompt is too long" in stored  # Both servers have echoed theirs.


@pytest.mark.parametrize(
    "sources",
    [
        [f"mcp:{sys.executable} {SERVER} --password=CANARYone1"],
        [f"mcp:{sys.executable} {SERVER} 'CANARYunclosed"],
        [f"mcp:{sys.executable} {SERVER} CANARYpositional2"],
    ],
)
def test_an_error_names_no_secret(sources):
    with pytest.raises(toolhone.InputError) as refusal:
        toolhone.import_tools(sources)
    assert "CANARY" not in str(refusal.value)


@pytest.mark.parametrize(
    "override", ["execution.live=[serve CANARY]", "student.extra_body=CANARY", "tools=[{env: CANARY}]"]
)
def test_a_refused_setting_is_not_repeated(override):
    with pytest.raises(toolhone.InputError, match="not usable") as refusal:
        load_config(None, [override], needs_tools=False)
    assert "CANARY" not in str(refusal.value)


@pytest.fixture
def opened(save, tmp_path):
    """The user's config file, and a run that was opened with it."""
    own, folder = save("own.json", OWN), RunFolder(tmp_path / "run")
    folder.root.mkdir()
    open_run(load_config(own), folder)
    return own, folder


def test_the_saved_config_is_made_whole_from_the_users_own_even_after_a_key_is_replaced(opened):
    own, folder = opened
    assert not canaries_in(folder.root)
    before = data_settings(load_config(own))
    assert load_config(folder.config) == read_saved_config(folder) == load_config(own)

    own.write_text(re.sub("CANARY(body|argument|user|query)", r"NEW\1", own.read_text()))
    assert load_config(folder.config) == load_config(own)
    assert data_settings(load_config(own)) == before


@pytest.mark.parametrize(
    "override", ["student.extra_body.top_k=1", "student.extra_body.route=other", "tools=mcp:serve --all x"]
)
def test_any_other_change_is_still_a_change(opened, override):
    own, _ = opened
    assert data_settings(load_config(own, [override])) != data_settings(load_config(own))


def test_a_missing_value_stops_only_what_needs_it_and_can_be_given_again(opened, tmp_path, monkeypatch):
    own, folder = opened
    whole = load_config(own)
    moved = own.rename(tmp_path / "moved.json")
    config = load_config(folder.config)
    assert data_settings(config) == data_settings(whole)
    for use in (
        lambda: preflight.check_sources(config),
        lambda: preflight.check_role("student", config.student),
    ):
        with pytest.raises(toolhone.InputError, match="--set secrets_from=FILE"):
            use()

    assert load_config(folder.config, [f"secrets_from={moved}"]).student == whole.student
    entries = [f"student.extra_body.{name}={json.dumps(value)}" for name, value in OPTIONS.items()]
    assert load_config(folder.config, entries).student.extra_body == OPTIONS
    monkeypatch.setattr(os, "environ", os.environ | secrets_environment(whole.model_dump()))
    assert read_saved_config(folder) == whole


def test_a_key_for_another_provider_is_not_sent_to_the_runs(opened):
    own, folder = opened
    other = {"model": "n", "base_url": "http://other.test/v1", "extra_body": OPTIONS | {"api_key": "theirs"}}
    own.write_text(json.dumps(OWN | {"student": other}))
    assert "api_key" not in load_config(folder.config).student.extra_body


def test_a_config_with_nothing_to_hide_is_saved_whole():
    settings = {
        "tools": ["mcp:python /srv/tools.py --token ${TOKEN}", "https://specs.test/v2/openapi.json"],
        "writer": {"base_url": "http://node:8000/v1", "extra_body": {"template": {"think": False}}},
    }
    assert without_secrets(settings) == settings


def test_a_published_config_has_only_what_is_listed():
    private = {"privacy": {"keep": ["CANARY"], "patterns": ["CANARY"]}, "review": {"workspace": "CANARY"}}
    config = Config.model_validate(OWN | private | {"secrets_from": "/CANARY", "split": "conversations"})
    assert "CANARY" not in dump_yaml(published(config))
    changed = Config.model_validate(published(config, only_changed=True))
    assert (changed.split, changed.tools, changed.student.model) == ("conversations", ["mcp:SERVER"], "m")


def test_a_job_inherits_from_sbatch_what_its_script_and_the_saved_config_lack(opened, save, monkeypatch):
    own, folder = opened
    variables = {"NCCL_DEBUG": "WARN", "GATEWAY": "CANARY 'one' $(two)"}
    site = load_site(save("site.json", {"stages": {"index": {"env": variables}}}))
    steps = steps_of(load_config(own), folder)[:1]
    [script] = write_scripts(steps, {}, site)
    assert "export NCCL_DEBUG=WARN" in script.read_text() and not canaries_in(folder.root)

    log = own.with_name("job.log")
    programs = {
        "sbatch": f'bash "{script}" >"{log}"; echo 7',
        "srun": 'echo "$GATEWAY $TOOLHONE_WITHHELD"',
        **dict.fromkeys(("squeue", "scontrol", "scancel"), ""),
    }
    for name, body in programs.items():
        save(f"bin/{name}", f"#!/bin/sh\n{body}").chmod(0o755)
    monkeypatch.setenv("PATH", f"{own.with_name('bin')}:{os.environ['PATH']}")
    extend_chain(steps, {}, site)
    assert variables["GATEWAY"] in log.read_text() and OPTIONS["api_key"] in log.read_text()

    by_hand = subprocess.run(["bash", script], capture_output=True, text=True)
    assert by_hand.returncode and "GATEWAY: is not written to scripts" in by_hand.stderr


@pytest.mark.parametrize(
    "site",
    [
        {"defaults": {"setup": ["export DB_PASSWORD='CANARY'"]}},
        {"defaults": {"setup": ["curl -H 'Authorization: Bearer CANARY' depot"]}},
        {"defaults": {"container": "docker run --env=API_KEY=CANARY image"}},
        {"defaults": {"sbatch": "--export=ALL,HF_TOKEN=CANARY"}},
        {"defaults": {"srun": "--container-image docker://me:CANARY@images/ours"}},
        {"serve": {"command": "vllm serve {model} --api-key CANARY"}},
    ],
)
def test_a_profile_that_spells_out_a_key_is_refused(save, site):
    with pytest.raises(toolhone.InputError, match="should spell out no key") as refusal:
        load_site(save("site.json", site))
    assert "CANARY" not in str(refusal.value)


def test_a_profile_may_say_where_a_key_is_kept(save):
    lines = ['export HF_TOKEN="$(cat ~/.token)"', "export TOKENIZERS_PARALLELISM=false A_KEY=/etc/a.pem"]
    assert load_site(save("site.json", {"defaults": {"setup": lines}})).defaults.setup == lines


@pytest.fixture
def earlier(save, tmp_path):
    """The user's config file, and a folder as a version that stored every value left it."""
    own, folder = save("own.json", OWN), RunFolder(tmp_path / "run")
    config = load_config(own)
    save("run/config.yaml", dump_yaml(config.model_dump(exclude={"secrets_from"})))
    settings = {
        "tools": content_id([content_id(OWN["tools"])]),
        "execution.live": content_id(config.execution.live),
        "student.extra_body": OPTIONS,
    }
    counts = {"read": 0, "kept": 0, "reasons": {}, "facts": {}, "seconds": 0}
    marker = {"format_version": 1, "settings": settings, "inputs": "", "files": [], **counts}
    save(folder.table(SETUP, SEEDS).stage.marker_file(0), json.dumps(marker))
    return own, folder


def test_resuming_an_earlier_run_takes_its_secrets_out(earlier):
    own, folder = earlier
    with pytest.raises(toolhone.InputError, match=r"student\.extra_body is") as refusal:
        preflight.check_unchanged(load_config(own, ["student.extra_body.top_k=1"]), folder)
    assert "CANARY" not in str(refusal.value)
    preflight.check_unchanged(load_config(own), folder)
    open_run(load_config(own), folder)
    assert not canaries_in(folder.root)
    own.unlink()
    preflight.check_unchanged(load_config(folder.config), folder)


def test_an_earlier_run_that_is_resumed_from_its_saved_config_loses_no_value(earlier):
    own, folder = earlier
    for _ in range(2):
        preflight.check_unchanged(config := load_config(folder.config), folder)
        open_run(config, folder)
    assert read_saved_config(folder).student == load_config(own).student
    assert {path for path, _ in canaries_in(folder.root)} == {"config.yaml"}


@pytest.mark.slow
def test_an_earlier_runs_secrets_are_not_published_or_sent_to_review(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "stored/1.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    run, field = tmp_path / "run", '"X-Api-Key":{"type":"string","default":"CANARYdefault1"},'
    for path in (*run.glob("data/*.jsonl"), *run.glob("review/*.jsonl"), run / "setup/index/00000.jsonl"):
        path.write_text(re.sub(r'"properties": ?\{(?=")', lambda found: found[0] + field, path.read_text()))
    saved = (run / "config.yaml").read_text().replace("$FOLDER", str(tmp_path))
    (run / "config.yaml").write_text(saved.replace("judge: null", f"judge: {json.dumps(OWN['student'])}"))
    assert {"config.yaml", "data/pairs.jsonl", "review/queue.jsonl"} <= dict(canaries_in(run)).keys()

    toolhone.publish(run, "acme/shop", dry_run=True)
    toolhone.export_review(run, run / "hub/queue.jsonl")
    assert not canaries_in(run / "hub")
