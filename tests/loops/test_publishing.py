import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from datasets import load_dataset
from huggingface_hub import DatasetCard, ModelCard, constants
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

import toolhone
from loops.review.cases import HardCase
from loops.review.page import as_editable_text
from loops.review.queue import ReviewQueue
from loops.run.config_file import load_config
from reward.grading.checks import fits_schemas
from synth.wording.phrasebook import Phrasebook, Wording
from tests.services.hub import Repo, as_the_hub
from toolchat.formats.documents import parse_yaml

pytestmark = pytest.mark.slow

MARKUP = '</script><img src=x onerror="window.ran=1"> | **b** [a](b) {{ 1 }} ``` ' + "W" * 300
DATASET, REWARD = ("dataset", "acme/shop"), ("model", "acme/shop-reward")


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def say_in_a_dialogue(run, words, arguments=None):
    """Changes the first exported dialogue that opens with a call."""
    dialogues = rows(run / "data/dialogues.jsonl")
    *_, request, reply = next(each for each in dialogues if "tool_calls" in each["messages"][2])["messages"][
        :3
    ]
    request["content"] = words
    if arguments:
        reply["tool_calls"][0]["function"]["arguments"] = json.dumps(arguments)
    (run / "data/dialogues.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in dialogues))


def amend_config(run, *overrides):
    config = run / "config.yaml"
    config.write_text(json.dumps(load_config(config, overrides).model_dump()))


def without_nulls(messages):
    return [{key: value for key, value in each.items() if value is not None} for each in messages]


@pytest.fixture
def hub():
    with as_the_hub() as hub:
        yield hub


@pytest.fixture
def publish(command, reviewable):
    return lambda *options: command("publish", reviewable, "--repo", "acme/shop", *options)


def test_each_repository_gets_the_dry_runs_folder_in_one_private_tagged_commit_and_only_once(
    hub, publish, reviewable
):
    assert (publish("--dry-run")[0], hub.requests) == (0, [])
    folders = {DATASET: reviewable / "hub/dataset", REWARD: reviewable / "hub/reward"}
    packed = {
        key: {str(each.relative_to(root)): each.read_bytes() for each in root.rglob("*") if each.is_file()}
        for key, root in folders.items()
    }
    for word in ("Published", "Unchanged"):
        assert publish()[1].count(word) == 2
        assert hub.repos.keys() == packed.keys()
        for key, repo in hub.repos.items():
            assert (repo.private, len(repo.commits), repo.tags) == (True, 2, {"round-1": repo.head})
            assert repo.files == packed[key] | {".gitattributes": b""}


@pytest.mark.parametrize("failing", ["blobs", "shop-reward/commit", "/tag/"])
def test_a_failed_upload_is_finished_by_the_same_command(hub, publish, failing):
    hub.failing = failing
    status, _, error = publish()
    assert (status, "Run the same command to resume" in error) == (1, True)
    hub.failing = None
    assert publish()[0] == 0
    assert [(len(each.commits), each.tags) for each in hub.repos.values()] == [
        (2, {"round-1": each.head}) for each in hub.repos.values()
    ]


def test_a_change_gets_a_new_tag_and_removes_only_our_own_outdated_files(hub, publish, reviewable):
    publish()
    repo = hub.repos[DATASET]
    first = repo.head
    repo.commits["1" * 40] = repo.files | {"NOTES.md": b"Theirs.", "README.md": b"Their card."}
    (reviewable / "data/validation_pairs.jsonl").write_text("")
    status, _, error = publish("--public", "--license", "mit")
    assert (status, re.findall(r"/blob/(\S+)", error)) == (0, ["1" * 40 + "/README.md"])
    assert (repo.private, repo.tags) == (False, {"round-1": first, "round-1-v2": repo.head})
    assert ("NOTES.md" in repo.files, "preferences/validation.parquet" in repo.files) == (True, False)


@pytest.mark.parametrize(
    ("there", "message"),
    [
        (Repo(private=False), "is public already"),
        (Repo(private=True, commits={"1" * 40: {"model.bin": b""}}), "files that toolhone did not publish"),
    ],
)
def test_nothing_goes_up_if_a_repository_is_public_unasked_or_holds_other_work(hub, publish, there, message):
    hub.repos[REWARD] = there
    status, _, error = publish()
    assert (status, message in error, hub.blobs) == (2, True, {})


def test_a_job_that_learns_from_a_published_reward_model_is_given_its_files(
    hub, publish, command, reviewable, tmp_path, monkeypatch
):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    publish()
    job = ["--site", "cpu", "--dry-run", "--model", "acme/shop-reward@round-1"]
    assert command("teach", reviewable, "--out", tmp_path / "student", *job)[0] == 0
    script = (tmp_path / "student.training/slurm/teach.sbatch").read_text()
    folder = re.search(r"--model=(\S+)", script)[1]
    assert Path(folder, "toolhone.json").read_bytes() == (reviewable / "model/toolhone.json").read_bytes()


def test_a_refused_login_says_how_to_log_in(hub, publish, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "somebody-elses")
    status, _, error = publish()
    assert (status, "hf auth login" in error) == (2, True)


def test_a_likely_key_stops_it_unshown_until_it_is_allowed(hub, publish, reviewable):
    key = "ghp_" + "q7Xk2Lm9Rt4Vb8Nc3Zw6Hs1Jd5Fg0PyAeUoi"
    say_in_a_dialogue(reviewable, f"My token is {key}.")
    status, _, error = publish()
    assert (status, "dialogues/train.parquet" in error, key in error, hub.requests) == (2, True, False, [])
    assert not (reviewable / "hub").exists()
    assert publish("--allow", re.search(r"--allow (\w+)", error)[1])[0] == 0


def test_personal_data_is_listed_and_keeps_imported_text_from_going_public(hub, publish, reviewable):
    say_in_a_dialogue(reviewable, "Write to someone@mailhost.org, or to nobody@example.com.")
    amend_config(reviewable, "seed_dialogues=seeds.jsonl")
    status, _, error = publish("--public")
    assert (status, "--allow personal-data" in error, hub.requests) == (2, True, [])
    listed = rows(reviewable / "hub/personal_data.jsonl")
    assert [each["text"] for each in listed if each["kind"] == "email"] == ["someone@mailhost.org"]
    earlier = {"toolhone-contents.json": b'{"format_version": 1, "files": {}}'}
    hub.repos[DATASET] = Repo(private=True, commits={"1" * 40: earlier})
    status, _, error = publish("--public", "--allow", "personal-data")
    assert (status, "may come from unscrubbed text" in error, hub.blobs) == (2, True, {})
    del hub.repos[DATASET]
    assert publish("--public", "--allow", "personal-data")[0] == 0


def test_text_that_an_earlier_version_took_in_raw_is_refused_until_it_is_allowed(publish, reviewable):
    amend_config(reviewable, "execution.replay=[calls.jsonl]")  # No marker of this run holds `privacy`.
    status, _, error = publish("--dry-run")
    assert (status, "not replaced in its tool results" in error) == (2, True)
    assert publish("--dry-run", "--allow", "personal-data")[0] == 0
    card = (reviewable / "hub/dataset/README.md").read_text()
    assert "not replaced in the tool results" in card
    assert "name" not in re.search("of these kinds: (.*)", card)[1]


def test_the_users_own_test_set_is_published_only_on_request_and_never_through_an_old_tag(
    hub, publish, reviewable
):
    def tests_published():
        return sorted(path for path in hub.repos[DATASET].files if path.endswith("/test.parquet"))

    amend_config(reviewable, "held_out.test_file=ours.jsonl", "privacy=null")
    assert publish("--with-evaluation-files")[0] == 0
    assert len(tests_published()) == 4
    assert publish()[0] == 0
    assert tests_published() == ["tools/test.parquet"]
    status, _, error = publish("--public")
    assert (status, "its revision round-1 holds" in error, hub.repos[DATASET].private) == (2, True, True)


def test_the_sft_config_has_a_mistake_only_in_prompts_and_its_correction_as_a_completion(publish, reviewable):
    path = reviewable / "data/dialogues.jsonl"
    row = rows(path)[0]
    mistake, correction = ({"role": "assistant", "content": text} for text in ("It is 5.", "It is 4."))
    asked = [
        {"role": "user", "content": "2 + 2?"},
        mistake | {"weight": 0},
        {"role": "user", "content": "No."},
    ]
    path.write_text(
        json.dumps(row | {"messages": [*asked, correction], "actions": ["answer"], "offered": [[]]})
    )
    assert publish("--dry-run")[0] == 0
    [turn] = pq.read_table(reviewable / "hub/dataset/sft/train.parquet").to_pylist()
    assert (without_nulls(turn["prompt"]), without_nulls(turn["completion"])) == (asked, [correction])
    assert ("messages" in turn, turn["tools"]) == (False, "[]")


def test_the_dataset_loads_exactly_as_it_was_exported(publish, reviewable, tmp_path):
    awkward = {"tiny": 1e-12, "big": 2**70, "day": "2024-01-01", "whole": 1.0, "none": None, "text": "Å\n"}
    say_in_a_dialogue(reviewable, "2024-01-01", awkward)
    publish("--dry-run")
    dialogues, preferences, tools = (
        load_dataset(str(reviewable / "hub/dataset"), name, cache_dir=tmp_path / "cache")
        for name in ("dialogues", "preferences", "tools")
    )
    for split, prefix in {"train": "", "validation": "validation_", "test": "test_"}.items():
        for loaded, kind, keys in (
            (dialogues, "dialogues", ["messages"]),
            (preferences, "pairs", ["prompt", "chosen", "rejected"]),
        ):
            for ours, theirs in zip(
                rows(reviewable / f"data/{prefix}{kind}.jsonl"), loaded[split], strict=True
            ):
                assert [ours[key] for key in keys] == [without_nulls(theirs[key]) for key in keys]
                assert ours["tools"] == json.loads(theirs["tools"])
        assert sorted(tools[split]["name"]) == sorted(toolhone.status(reviewable).tools[split])


def test_cards_have_metadata_keep_text_as_text_and_tell_of_no_machine(publish, reviewable, tmp_path):
    config = reviewable / "config.yaml"
    settings = load_config(config).model_dump() | {
        "system_prompt": MARKUP,
        "judge": {"model": MARKUP, "base_url": "http://gateway.test:8000/v1"},
    }
    config.write_text(json.dumps(settings))
    Phrasebook([Wording(kind="thanks", text="Cheers.", model="earlier/writer")]).write(reviewable / "world")
    assert publish("--dry-run", "--license", "mit", "--set", "licenses={catalogue.yaml: CC0}")[0] == 0

    card = DatasetCard.load(reviewable / "hub/dataset/README.md")
    assert [each["config_name"] for each in card.data.configs] == ["dialogues", "sft", "preferences", "tools"]
    page = MarkdownIt("commonmark").enable("table").render(card.text)
    assert not re.search("<img|<a |<strong>b", page)
    assert "<td>catalogue.yaml</td>\n<td>CC0</td>" in page
    assert "<td>writer</td>\n<td>earlier/writer</td>" in page
    assert re.search(r"<td>judge</td>\n<td>&lt;/script&gt;[^\n]*WW</td>\n<td>not stated", page)
    [shown] = re.findall(r"````yaml\n(.*)\n````", card.text, re.DOTALL)
    assert parse_yaml(shown, "card")["system_prompt"] == MARKUP
    (tmp_path / "shown.yaml").write_text(shown)
    whole = shutil.copy(reviewable / "hub/dataset/toolhone.yaml", tmp_path)
    assert load_config(tmp_path / "shown.yaml") == load_config(Path(whole))

    model = ModelCard.load(reviewable / "hub/reward/README.md").data
    measured = toolhone.status(reviewable).rounds[0].metrics.reward_model.accuracy
    assert (model.license, model.base_model, model.eval_results[0].metric_value) == ("mit", None, measured)
    for path in (each for each in (reviewable / "hub").glob("*/*") if each.is_file()):
        assert not re.search(rb"gateway|pytest-|examples/", path.read_bytes().replace(b"\0", b"")[:50_000]), (
            path
        )


def test_verdicts_must_be_taken_in_first_and_then_count_without_their_reviewers(publish, reviewable, says):
    cases = [HardCase(**row) for row in rows(reviewable / "review/cases.jsonl")]
    audited = next(each for each in cases if each.is_audit)
    wrong = next(
        each
        for each in cases
        if not each.is_audit
        and each.rival.message.calls
        and fits_schemas(each.rival.message, each.case.tools)
    )
    twice = as_editable_text(wrong.rival.message.model_copy(update={"calls": wrong.rival.message.calls * 2}))
    ReviewQueue(reviewable / "review/queue.jsonl").record(
        {
            audited.id: [says(audited.id, "first", "account-71")],
            wrong.id: [says(wrong.id, "neither", "account-71", correction=twice, note="Signed, account-71")],
        }
    )
    status, _, error = publish("--dry-run")
    assert (status, "verdicts have come in" in error) == (2, True)
    toolhone.run(reviewable / "config.yaml", reviewable)
    publish("--dry-run")

    folder = reviewable / "hub/dataset"
    card, tables = (folder / "README.md").read_text(), map(pq.read_table, folder.glob("*/*.parquet"))
    assert "account-71" in (reviewable / "data/dialogues.jsonl").read_text()
    assert "account-71" not in card + str([each.to_pylist() for each in tables])
    assert ("| 2 | people" in card, "Of 1 turns drawn at random, people found 0.0%" in card) == (True, True)


CHECK_LABELS = """
args = trl.SFTConfig("sft", **OPTIONS)
trainer = trl.SFTTrainer(MODEL, args=args, train_dataset=turns, processing_class=tokenizer)
batch = trainer.data_collator(list(trainer.train_dataset))
read = tokenizer.decode(batch["input_ids"][0])
learnt = tokenizer.decode(batch["labels"][batch["labels"] >= 0])
assert "Tools:" in read and "<tool_call>{" in learnt
assert "Blunder" in read and "Blunder" not in learnt
"""


def test_the_cards_own_snippets_train_in_trl_and_load_the_model_by_its_id(
    hub, publish, reviewable, tiny, tmp_path
):
    for kind in ("dialogues", "pairs"):
        path = reviewable / f"data/{kind}.jsonl"
        path.write_bytes(
            min(
                path.read_bytes().splitlines(keepends=True),
                key=lambda row: (b"tool_calls" not in row, len(row)),
            )
        )
    [row] = rows(reviewable / "data/dialogues.jsonl")
    mistake = {"role": "assistant", "content": "Blunder", "weight": 0}
    row["messages"][2:2] = [mistake, {"role": "user", "content": "No."}]
    (reviewable / "data/dialogues.jsonl").write_text(json.dumps(row))
    publish()
    cards = "".join(repo.files["README.md"].decode() for repo in hub.repos.values())
    code = "\n".join(re.findall(r"```python\n(.*?)```", cards, re.DOTALL))
    offline = "import datasets.config as c; c.HF_UPDATE_DOWNLOAD_COUNTS = c.USE_PARQUET_EXPORT = False\n"
    script = offline + code.replace("HuggingFaceTB/SmolLM2-135M-Instruct", str(tiny["decoder"]))
    script += CHECK_LABELS
    environment = os.environ | {
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_DISABLE_XET": "1",
    }
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("train_loss") == 3
    assert 0.5 < float(done.stdout.split()[-1]) <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--repo", "shop"], "OWNER/NAME"),
        (["--repo", 'acme/a"b'], "OWNER/NAME"),
        (["--license", "Apache 2"], "apache-2.0"),
        (["--set", "writer=null"], "only `licenses` can be set"),
    ],
)
def test_bad_options_are_refused_before_the_run_is_read(command, options, message):
    status, _, error = command("publish", "nowhere", "--repo", "acme/shop", *options)
    assert (status, message in error) == (2, True)


def test_a_run_with_no_finished_round_has_nothing_to_show_or_publish(publish, command, reviewable):
    (reviewable / "rounds/01/exported").unlink()
    for status, _, error in (publish("--dry-run"), command("report", reviewable)):
        assert (status, "no round has finished" in error) == (2, True)


@pytest.mark.parametrize(("width", "height"), [(1366, 768), (390, 844)])
def test_the_report_answers_on_its_first_screen_and_shows_markup_as_text(reviewable, needs, width, height):
    chromium = needs(shutil.which("chromium"), "no Chromium on the PATH")
    assert "onerror" not in (reviewable / "report.html").read_text()
    say_in_a_dialogue(reviewable, MARKUP, {"note": MARKUP})
    address, requests = toolhone.report(reviewable).as_uri(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": width, "height": height}, offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        boxes = [each.bounding_box() for each in page.locator(".answer, .evidence").all()]
        assert [box["y"] + box["height"] < height for box in boxes] == [True] * 4

        page.get_by_label("Search the sample").fill("ONERROR script")
        assert page.locator(".row:visible").count() == 1
        page.locator(".row:visible summary").click()
        assert page.locator(".row:visible .user div").first.inner_text() == MARKUP
        assert page.evaluate(
            "[window.ran, document.images.length, document.body.scrollWidth <= innerWidth]"
        ) == [None, 0, True]
        page.get_by_label("Search the sample").fill("wrong_tool")
        page.get_by_label("Kind of row").select_option("pair")
        assert 0 < page.locator(".row:visible").count() < 100
    assert requests == [address]


def test_the_dataset_holds_the_environment_which_loads_by_its_id(
    hub, publish, reviewable, monkeypatch, tmp_path
):
    assert publish()[0] == 0
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    published, own = toolhone.load_environment("acme/shop"), toolhone.load_environment(reviewable)
    assert published.tasks == own.tasks
    assert published.reset(own.tasks[0]["id"]) == own.reset(own.tasks[0]["id"])
    assert 'load_environment("acme/shop")' in (reviewable / "hub/dataset/README.md").read_text()
    with pytest.raises(toolhone.InputError, match="no such dataset"):
        toolhone.load_environment("acme/nothing")
