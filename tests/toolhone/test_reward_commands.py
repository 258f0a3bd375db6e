import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi.testclient import TestClient

import toolhone
from reward.model.scorer import RewardModel
from reward.serving.filtering import best_positions, stratum_of
from reward.serving.server import build_app
from tests.reward.grading_rows import OSLO, TOOLS, call
from toolchat.records import Call, Message, Transcript

PROMPT = [{"role": "user", "content": "What is the weather in Oslo?"}]
PARIS = call("get_weather", city="Paris")
ROW = {"id": 7, "tools": TOOLS, "prompt": PROMPT, "reply": OSLO}
PAIR = {"tools": TOOLS, "prompt": PROMPT, "chosen": [OSLO], "rejected": [PARIS]}


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def scorer(trained):
    return toolhone.load_scorer(trained)


def test_train_takes_each_shape_of_pair_and_lists_the_rest(command, save, tiny, tmp_path):
    implicit = {"tools": json.dumps(TOOLS), "chosen": [*PROMPT, OSLO], "rejected": [*PROMPT, PARIS]}
    raw = PAIR | {"chosen": "[get_weather(city='Oslo')]", "rejected": "I can't.", "source": {}, "gap": -1}
    save(
        "pairs.jsonl",
        [PAIR, implicit, raw, PAIR | {"rejected": [OSLO]}, {"prompt": "Hi"}, PAIR | {"tools": 5}],
    )
    status, _, said = command(
        "train",
        "pairs.jsonl",
        "--out",
        "m",
        "--set",
        f"reward.backbone={tiny['encoder']}",
        "reward.engine=torch",
    )
    assert (status, "on 3 pairs" in said) == (0, True), said
    reasons = [row["reason"] for row in rows_of(tmp_path / "m.training" / "rejects.jsonl")]
    assert reasons == ["identical_sides", "unreadable", "unreadable"]


@pytest.mark.parametrize(
    ("rows", "cause"), [([], "no rows"), ([PAIR | {"rejected": [OSLO]}], "identical"), ([ROW], "no `chosen`")]
)
def test_with_no_usable_pair_the_last_model_stays(command, save, trained, rows, cause):
    before = {file: file.read_bytes() for file in trained.iterdir()}
    status, _, said = command("train", save("pairs.jsonl", rows), "--out", trained)
    assert (status, cause in said) == (2, True), said
    assert {file: file.read_bytes() for file in trained.iterdir()} == before


def test_train_never_replaces_a_folder_of_other_things(command, save, tmp_path):
    status, _, said = command("train", save("pairs.jsonl", [PAIR]), "--out", ".")
    assert (status, "something other" in said, (tmp_path / "pairs.jsonl").exists()) == (2, True, True)


def test_eval_shows_kinds_actions_and_baselines(command, trained, pairs_file):
    _, shown, _ = command("eval", trained, pairs_file)
    assert all(text in shown for text in ("wrong_value", "call is due", "heuristic", "evidence", "threshold"))
    scorers = json.loads(command("eval", trained, pairs_file, "--json")[1])["scorers"]
    assert set(scorers) == {"reward_model", "evidence", "network", "length", "schema_only", "heuristic"}
    assert scorers["reward_model"]["overall"]["low"] > scorers["length"]["overall"]["accuracy"]


def test_score_writes_a_row_for_each_and_sees_no_reference(command, save, trained, tmp_path):
    hinted = ROW | {
        "reference": PARIS,
        "faults": ["wrong_value"],
        "reply": OSLO | {"reasoning_content": "Oops."},
    }
    lines = [json.dumps(row) for row in (ROW, ROW | {"reply": PARIS}, hinted, {"id": "x"})]
    assert (
        command("score", trained, save("in.jsonl", "\n".join([*lines, "{broken"])), "--out", "out.jsonl")[0]
        == 0
    )
    right, wrong, same, incomplete, broken = rows_of(tmp_path / "out.jsonl")
    assert right["score"] > 0 > wrong["score"]
    assert right == same
    assert "city" in [suspect["argument"] for suspect in wrong["suspects"]]
    assert (incomplete["id"], incomplete["score"], broken["score"]) == ("x", None, None)
    assert "line 5" in broken["error"]


def test_filter_keeps_the_best_rows_as_they_were(command, save, trained, tmp_path):
    good, bad = ({"tools": TOOLS, "messages": [*PROMPT, call], "mine": 1e-12} for call in (OSLO, PARIS))
    save("in.jsonl", [bad, good, {"messages": PROMPT}, good | {"mine": 2}, bad])
    assert command("filter", trained, "in.jsonl", "--out", "out.jsonl")[0] == 0
    assert rows_of(tmp_path / "out.jsonl") == [good, good | {"mine": 2}]
    assert [row["reason"] for row in rows_of(tmp_path / "out.rejects.jsonl")] == [
        "no_reply",
        *["low_score"] * 2,
    ]
    assert (
        toolhone.filter_dialogues(trained, tmp_path / "in.jsonl", tmp_path / "out.jsonl", min_score=99).kept
        == 0
    )


def test_filter_keeps_each_tools_share_and_that_of_replies_in_words_unless_they_are_wrong():
    def stratum(*calls):
        reply = Message(
            role="assistant", content="Sorry.", calls=[Call(name=name, arguments={}) for name in calls]
        )
        return stratum_of(Transcript(tools=(), messages=[Message(role="user", content="Hello"), reply]))

    strata = [*[stratum("common")] * 4, *[stratum("rare")] * 2, *[stratum()] * 2]
    assert best_positions([9, 8, 7, 6, 2, 3, 1, 0], strata, 0.5, -99) == {0, 1, 5, 6}
    assert best_positions([9, 8, 7, 6, -2, -3, -1, -4], strata, 5 / 8, -99) == {0, 1, 2, 3, 6}


def test_best_of_n_weighs_votes_beside_rewards(scorer):
    replies = [PARIS, "[get_weather(city='paris', unit='celsius')]", PARIS, OSLO]
    assert scorer.best_of(TOOLS, PROMPT, replies, vote_weight=0).index == 3
    swayed = scorer.best_of(TOOLS, PROMPT, replies, vote_weight=50)
    assert (swayed.votes, swayed.index < 3) == ((3, 3, 3, 1), True)


def test_self_correction_tells_the_model_what_looks_wrong_and_stops_when_right(scorer):
    seen = []

    def generate(messages):
        seen.append(messages)
        return [PARIS, OSLO, PARIS][len(seen) - 1]

    reply, score = scorer.self_correct(TOOLS, PROMPT, generate)
    assert (reply, score.score > 0, len(seen)) == (OSLO, True, 2)
    assert "get_weather.city: the conversation does not give this value: Paris" in seen[1][-1]["content"]


@pytest.mark.slow
def test_the_reward_function_runs_in_trls_grpo_trainer(scorer, tiny, tmp_path):
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    reward = scorer.reward_function()
    high, low = reward([PROMPT] * 2, [[OSLO], [PARIS]], tools=[json.dumps(TOOLS)] * 2)
    assert 1 > high > low > 0
    options = {
        "max_steps": 1,
        "num_generations": 2,
        "per_device_train_batch_size": 2,
        "max_completion_length": 8,
    }
    config = GRPOConfig(str(tmp_path), use_cpu=True, bf16=False, logging_steps=1, report_to="none", **options)
    dataset = Dataset.from_list([{"prompt": PROMPT, "tools": json.dumps(TOOLS)}] * 2)
    trainer = GRPOTrainer(str(tiny["decoder"]), reward, config, dataset)
    trainer.train()
    assert 0 < trainer.state.log_history[0]["rewards/toolhone_reward/mean"] < 1


class TestServer:
    @pytest.fixture
    def model(self, trained):
        return RewardModel.load(trained)

    @pytest.fixture
    def client(self, model):
        with TestClient(build_app(model, "secret"), headers={"Authorization": "Bearer secret"}) as client:
            yield client

    def test_it_scores_one_row_or_many_as_the_library_does(self, client, scorer):
        assert client.post("/score", json=ROW).json()["score"] == scorer.score(TOOLS, PROMPT, OSLO).score
        assert ["error" in row for row in client.post("/score", json=[ROW, 5]).json()] == [False, True]

    def test_bad_requests_get_their_status(self, client):
        statuses = [
            client.post("/score", json=ROW, headers={"Authorization": "Bearer guess"}).status_code,
            client.post("/score", content="{").status_code,
            client.post("/score", json={"id": 1}).status_code,
            client.post("/score", json=[{}] * 257).status_code,
            client.post("/score", content=b" " * (2**24 + 1)).status_code,
            client.get("/health", headers={"Authorization": ""}).status_code,
        ]
        assert statuses == [401, 400, 422, 413, 413, 200]

    def test_callers_who_wait_share_a_batch_and_get_their_own_rows(self, client, model, monkeypatch):
        sizes, score = [], model.score

        def once_all_wait(groups):
            sizes.append(len(groups))
            while sum(sizes) + client.get("/health").json()["waiting"] < 8:
                pass
            return score(groups)

        monkeypatch.setattr(model, "score", once_all_wait)
        with ThreadPoolExecutor(8) as pool:
            ids = pool.map(lambda at: client.post("/score", json=ROW | {"id": at}).json()["id"], range(8))
        assert (list(ids), len(sizes) <= 2) == (list(range(8)), True)

    def test_it_is_not_exposed_without_a_token(self, command, trained, monkeypatch):
        monkeypatch.delenv("TOOLHONE_TOKEN", raising=False)
        status, _, said = command("serve", trained, "--host", "0.0.0.0")
        assert (status, "TOOLHONE_TOKEN" in said) == (2, True)

    @pytest.mark.slow
    def test_the_command_serves_on_loopback_until_it_is_stopped(self, trained):
        launch = [sys.executable, "-P", "-m", "toolhone", "serve", trained, "--port", "0"]
        environment = os.environ | {"TOOLHONE_TOKEN": ""}
        with subprocess.Popen(launch, stderr=subprocess.PIPE, text=True, env=environment) as process:
            try:
                url = next(
                    found[0] for line in process.stderr if (found := re.search(r"http://127\S+", line))
                )
                assert httpx.post(url, json=ROW, timeout=60, trust_env=False).json()["id"] == 7
            finally:
                process.terminate()
