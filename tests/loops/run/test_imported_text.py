import json
import shutil

import pytest

from loops.evaluation.eval_file import read_eval_file
from loops.executors.shard import run_shard
from loops.logs.records import LabelSummary
from loops.preflight import check_live_tools, check_logs_are_scrubbed
from loops.run.config_file import load_config
from loops.run.folder import SETUP, RunFolder
from loops.run.imported_text import imports_of
from loops.run.round import Round
from loops.run.tables import SEEDS
from loops.stages import index, seed
from synth.verification.overlap import EvaluationSets
from toolchat.errors import InputError
from toolchat.formats.openai import message_rows
from toolchat.privacy.imports import ImportScrubber
from toolchat.privacy.settings import PrivacySettings
from toolchat.records import Transcript

EMAIL, TESTED = "h.brannigan@postbox.org", "w.szabo@mailhost.net"
INVITE = {"name": "invite_guest", "parameters": {"properties": {"email": {"type": "string"}}}}
PLAIN = PrivacySettings(names_model=None)


@pytest.fixture
def invitation(talk):
    def invitation(email, verb="Invite"):
        messages = talk(f"{verb} {email} for me", ("invite_guest", {"email": email}, {"sent": True}), "Sent.")
        return {"tools": [INVITE], "messages": message_rows(messages)}

    return invitation


@pytest.fixture
def configured(save):
    def configured(**settings):
        save("tools.json", [INVITE])
        usual = {"tools": "tools.json", "split": "conversations", "privacy": {"names_model": None}}
        return load_config(save("toolhone.yaml", json.dumps(usual | settings)))

    return configured


@pytest.fixture(scope="module")
def indexed(embedder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexed")
    (folder / "tools.json").write_text(json.dumps([INVITE]))
    config = load_config(None, [f"tools={folder / 'tools.json'}", "split=conversations"])
    setup = Round(config, RunFolder(folder / "run"), SETUP)
    run_shard(index.STAGE.shards(setup)[0])
    return setup.folder.root


@pytest.fixture
def seeded(indexed, configured, tmp_path):
    """The first round of a run that has read its seeds."""

    def seeded(**settings):
        setup = Round(configured(**settings), RunFolder(shutil.copytree(indexed, tmp_path / "run")), SETUP)
        run_shard(seed.STAGE.shards(setup)[0])
        return setup.at(1)

    return seeded


def given_to(round):
    return "".join(
        row.model_dump_json() for row in (*seed.seeds_joining(round), seed.seed_examples_for(round))
    )


@pytest.mark.parametrize(("public", "treatment"), [([], "scrubbed"), (["seeds.jsonl"], "public")])
def test_seeds_and_their_loans_name_nobody_unless_they_are_public(
    seeded, save, invitation, public, treatment
):
    save("seeds.jsonl", [invitation(EMAIL)])
    round = seeded(seed_dialogues="seeds.jsonl", privacy={"names_model": None, "public": public})
    [dialogue] = seed.seeds_joining(round)
    assert dialogue.messages[1].calls[0].arguments["email"] in dialogue.messages[0].content
    assert (EMAIL in given_to(round)) == bool(public)
    assert [found.treatment for found in imports_of(round.config, round.folder)] == [treatment]


def test_a_seed_that_is_in_the_test_file_is_dropped_although_its_words_have_changed(seeded, save, invitation):
    save("seeds.jsonl", [invitation(TESTED), invitation(EMAIL, "Ask")])
    save("test.jsonl", [invitation(TESTED)])
    round = seeded(seed_dialogues="seeds.jsonl", held_out={"test_file": "test.jsonl"})
    [reject] = round.setup[SEEDS.rejects]
    [kept] = seed.seeds_joining(round)
    assert (reject.reason, kept.messages[0].content.split()[0]) == ("failed_uncontaminated", "Ask")


def test_a_scrubbed_log_still_overlaps_the_test_row_that_it_was(save, invitation, talk):
    source, privacy = str(save("test.jsonl", [invitation(TESTED)])), ImportScrubber(PLAIN)
    log = privacy.scrub(Transcript(tools=(), messages=talk(f"Invite {TESTED} for me")), "logs")
    assert not EvaluationSets([source]).find_overlap(log)
    assert EvaluationSets([source], privacy.mask).find_overlap(log)


def test_an_evaluation_file_is_scrubbed_and_stays_usable(configured, save, invitation):
    source = str(save("test.jsonl", [invitation(TESTED)]))
    [dialogue] = read_eval_file(source, "test", [], configured(), ImportScrubber(PLAIN))
    assert (dialogue.split, TESTED in dialogue.model_dump_json()) == ("test", False)


def test_seeds_that_an_earlier_version_stored_raw_name_nobody_in_later_work(
    seeded, configured, save, invitation
):
    save("seeds.jsonl", [invitation(EMAIL)])
    stored = seeded(seed_dialogues="seeds.jsonl", privacy=None)
    path = stored.setup[SEEDS].stage.marker_file(0)
    marker = json.loads(path.read_text())
    del marker["settings"]["privacy"]
    path.write_text(json.dumps(marker))
    round = Round(configured(seed_dialogues="seeds.jsonl"), stored.folder, 1)
    assert (EMAIL in given_to(stored), EMAIL in given_to(round)) == (True, False)
    assert [found.treatment for found in imports_of(round.config, round.folder)] == ["raw"]


def test_logs_that_were_labelled_without_privacy_are_refused_unless_they_are_public(save):
    required = {name: field for name, field in LabelSummary.model_fields.items() if field.is_required()}
    counts = {name: 0 if field.annotation is int else {} for name, field in required.items()}
    summary = save("labels/labels.json", json.dumps(counts | {"format_version": 1, "is_scrubbed": False}))
    check_logs_are_scrubbed(str(summary.parent), PrivacySettings(public=["labels"]))
    with pytest.raises(InputError, match="keep their personal data"):
        check_logs_are_scrubbed(str(summary.parent), PLAIN)


@pytest.mark.parametrize(
    ("name", "source", "is_public"),
    [
        ("open.jsonl", "/data/open.jsonl", True),
        ("../data/open.jsonl", "/home/data/open.jsonl", True),
        ("acme/calls", "acme/calls:english:train", True),
        ("open.jsonl", "/data/reopen.jsonl", False),
        ("data", "/data/ours.jsonl", False),
        ("acme/calls", "acme/calls-internal", False),
        ("..", "/data/ours.jsonl", False),
    ],
)
def test_a_source_is_public_only_by_its_own_name(name, source, is_public):
    assert PrivacySettings(public=[name]).is_public(source) == is_public


@pytest.mark.parametrize(("allow", "count"), [([], 1), (["invite_guest"], 0)])
def test_the_tools_that_are_simulated_instead_are_named(configured, tmp_path, capsys, allow, count):
    check_live_tools(configured(execution={"live": ["python:guests"], "allow": allow}), RunFolder(tmp_path))
    said = capsys.readouterr().err
    assert (said.count("invite_guest"), said.count("execution.allow")) == (count, count)


def test_a_permission_that_could_reach_a_namesake_is_refused(configured, save, tmp_path):
    save("other.json", [INVITE | {"annotations": {"readOnlyHint": True}}])
    config = configured(tools=["tools.json", "other.json"], execution={"live": ["python:guests"]})
    with pytest.raises(InputError, match="their sources call both invite_guest"):
        check_live_tools(config, RunFolder(tmp_path))
