"""From a student's episodes to a model that scores whole runs, through the commands."""

import json

import pytest
from fastapi.testclient import TestClient
from transformers import AutoModel, AutoTokenizer, Qwen3Config

import toolhone
from loops.environment.folder import write_environment
from reward.model.scorer import RewardModel
from reward.model.settings import deepspeed_is_installed
from reward.serving.server import build_app
from tests.scripted import knowing_the_solutions

pytestmark = pytest.mark.slow


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def episodes(support, serve, tmp_path_factory):
    """What `env play` writes for a student that solves a task on some samples, and bluffs on the others."""
    folder = tmp_path_factory.mktemp("played")
    tasks = [task for task in support.tasks.values() if task.action == "call" and len(task.needs) == 1][:8]
    write_environment(
        type(support)(support.world, {task.id: task for task in tasks}, support.system_prompt), folder
    )
    know = knowing_the_solutions(support, tasks)

    def student(request):
        turns = sum(message["role"] == "assistant" for message in request["messages"])
        return "All done!" if (request.get("seed", 0) - turns) % 2 else know(request)

    played = toolhone.play_episodes(folder, folder / "episodes.jsonl", model=f"student@{serve(student).url}")
    assert (played.tasks, played.episodes) == (8, 32) and 0 < played.passed < 32
    return folder / "episodes.jsonl"


@pytest.fixture(scope="module")
def model(episodes, embedder):
    facts = toolhone.train(episodes, episodes.with_name("model"), overrides=["reward.engine=torch"])
    assert facts.real_pairs > 0 and facts.run_pairs > 0
    return episodes.with_name("model")


def test_each_episode_has_its_reward_and_its_first_wrong_turn(episodes):
    rows = rows_of(episodes)
    assert [row["reward"] for row in rows if row["author"] == "solution"] == [1] * 8
    blamed = {row["messages"][row["wrong_turn"]]["content"] for row in rows if not row["reward"]}
    assert blamed == {"All done!"}


def test_score_gives_one_score_for_each_dialogue_among_replies(command, save, model, episodes, tmp_path):
    rows = rows_of(episodes)
    reply = {"id": "reply", "tools": [], "prompt": "Hello", "reply": "Hi!"}
    odd = [
        {"messages": [{"role": "user", "content": "Hi"}]},
        {"messages": [{"role": "tool", "content": "1"}]},
    ]
    assert command("score", model, save("in.jsonl", [*rows, reply, *odd]), "--out", "out.jsonl")[0] == 0
    scores = rows_of(tmp_path / "out.jsonl")
    assert all(isinstance(score["score"], float) for score in scores) and "turns" not in scores[-3]
    for row, score in zip(rows, scores, strict=False):
        assert (score["id"], score["score"] > 0) == (row["id"], bool(row["reward"]))
        assert score["wrong_turn"] == (None if row["reward"] else row["wrong_turn"])


def test_the_library_and_the_server_score_a_dialogue_alike(model, episodes):
    row = rows_of(episodes)[0]
    with TestClient(build_app(RewardModel.load(model), None)) as client:
        served = client.post("/score", json=row).json()
    assert served["score"] == toolhone.load_scorer(model).score_dialogue(row["tools"], row["messages"]).score


def test_eval_gives_the_auc_and_the_best_of_n_beside_shorter_wins(command, model, episodes):
    runs = toolhone.evaluate(model, episodes).runs
    assert runs.auc["reward_model"].auc > max(0.9, runs.auc["shorter"].auc)
    assert runs.best_of.random < runs.best_of.picked["reward_model"] == runs.best_of.oracle
    assert all(text in command("eval", model, episodes)[1] for text in ("AUC", "oracle", "wrong turn"))


def test_filter_drops_the_runs_that_failed_and_says_where(model, episodes, tmp_path):
    toolhone.filter_dialogues(model, episodes, tmp_path / "kept.jsonl", min_score=0)
    assert rows_of(tmp_path / "kept.jsonl") == [row for row in rows_of(episodes) if row["reward"]]
    assert all("wrong at message" in row["detail"] for row in rows_of(tmp_path / "kept.rejects.jsonl"))


def test_pairs_of_several_turns_train_and_evaluate(save, episodes, tiny, tmp_path):
    rows = rows_of(episodes)
    solutions = {row["task_id"]: row["messages"] for row in rows if row["author"] == "solution"}
    pairs = [
        {
            "tools": row["tools"],
            "prompt": [],
            "chosen": solutions[row["task_id"]],
            "rejected": row["messages"],
        }
        for row in rows
        if not row["reward"]
    ]
    file, settings = save("pairs.jsonl", pairs), [f"reward={{backbone: {tiny['encoder']}, engine: torch}}"]
    assert toolhone.train(file, tmp_path / "model", overrides=settings).run_pairs == len(pairs)
    assert toolhone.evaluate(tmp_path / "model", file).scorers["reward_model"].overall.accuracy == 1


def test_dialogues_that_all_have_one_reward_are_refused(command, save, episodes):
    passed = save("passed.jsonl", [row for row in rows_of(episodes) if row["reward"]])
    status, _, said = command("train", passed, "--out", "model")
    assert (status, "same reward" in said) == (2, True)


@pytest.mark.skipif(not deepspeed_is_installed(), reason="DeepSpeed is not installed")
def test_the_gpu_recipe_runs_on_two_ranks_with_random_weights(cli, examples, episodes, tiny, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(tiny["decoder"])
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "head_dim": 16}
    config = Qwen3Config(vocab_size=len(tokenizer), num_attention_heads=2, num_key_value_heads=1, **sizes)
    AutoModel.from_config(config).save_pretrained(tmp_path / "qwen")
    tokenizer.save_pretrained(tmp_path / "qwen")
    recipe = ["--config", examples / "reward-gpu.yaml", "--set", f"reward.backbone={tmp_path / 'qwen'}"]
    done = cli(
        "train", episodes, "--out", tmp_path / "model", *recipe, "reward.ranks=2", "reward.batch_size=4"
    )
    assert (done.returncode, "on deepspeed" in " ".join(done.stderr.split())) == (0, True), done.stderr
    assert toolhone.evaluate(tmp_path / "model", episodes).runs.auc["reward_model"].auc > 0.9
