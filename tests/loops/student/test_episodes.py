"""Learning from episodes: the loss mask, multi-turn GRPO, and sampling for SFT and DPO."""

import json
import math
from dataclasses import replace
from functools import partial
from itertools import compress, groupby
from pathlib import Path
from statistics import fmean

import pytest
from safetensors.torch import load_file
from transformers import AutoTokenizer
from trl.trainer.grpo_trainer import GRPOTrainer

import toolhone
from loops.settings.student import StudentSettings, TrainSettings
from loops.student import rewards, sampling, training
from loops.student.episode_tokens import EpisodeTokens
from loops.student.rollouts import Rollouts
from loops.student.training_data import TrainingData
from reward.grading.rules import DEFAULTS
from reward.model import ranks
from synth.episodes.model_agent import ModelAgent
from synth.episodes.rollout import Episode
from synth.pausing import run_in_step
from tests.scripted import knowing_the_solutions
from toolchat.formats.replies import parse_reply
from toolchat.models.chat import Completion, ModelSettings
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.engine import scheduler
from toolchat.models.trainers import EpisodeGRPOTrainer, MaskingPreferenceCollator
from toolchat.records import Call, Message, Tool

PING = Tool(name="ping", parameters={"type": "object", "properties": {"host": {"type": "string"}}})
CALLS = tuple(Call(name="ping", arguments={"host": host}) for host in ("alpha", "beta"))
EPISODE = [
    Message(role="system", content="Be brief."),
    Message(role="user", content="Are they up?"),
    Message(role="assistant", content="Which hosts?"),
    Message(role="user", content="The first two."),
    Message(role="assistant", calls=CALLS[:1]),
    Message(role="tool", content='{"latency": 12}', answers=0),
    Message(role="assistant", content="It is up."),
    Message(role="user", content="Thanks."),
]


def spans(tokenizer, tokens, mask):
    """Return the texts that are in the loss, and those that are not."""
    runs = [
        (bit, [token for token, _ in run])
        for bit, run in groupby(zip(tokens, mask, strict=True), lambda pair: pair[1])
    ]
    return ([tokenizer.decode(run) for bit, run in runs if bit == wanted] for wanted in (1, 0))


@pytest.mark.parametrize("name", ["qwen2_5", "qwen3", "llama3_1", "gemma3", "glm4moe", "gptoss", "phi3"])
def test_only_the_agents_own_turns_are_in_the_loss(shipped, name):
    template = ChatTemplate(ModelSettings(model=shipped(name)), for_training=True)
    tokens = EpisodeTokens.of(template, EPISODE, [PING])
    own, others = spans(template.tokenizer, tokens.completion, tokens.mask)
    assert own == [template.completion(EPISODE[:at], [PING], EPISODE[at]) for at in (2, 4, 6)]
    assert len(others) == 2 and "The first two." in others[0] and "12" in others[1]
    assert not any(word in "".join(others) for word in ("Which", "alpha", "mark", "Thanks"))


def test_where_a_template_rewrites_no_history_the_row_is_its_own_rendering(shipped):
    template = ChatTemplate(ModelSettings(model=shipped("qwen2_5")), for_training=True)
    tokens = EpisodeTokens.of(template, EPISODE, [PING])
    prompt, [reply] = template.tokenize(EPISODE[:6], [PING], [EPISODE[6]])
    assert tokens.prompt + tokens.completion == prompt + reply


def test_dpo_leaves_the_other_speakers_out_of_both_sides():
    row = {"prompt_ids": [1], "chosen_ids": [2, 3, 4], "rejected_ids": [5, 6]}
    batch = MaskingPreferenceCollator(0)([row | {"chosen_mask": [1, 0, 1], "rejected_mask": [0, 1]}, row])
    assert batch["completion_mask"].tolist() == [[0, 1, 0, 1], [0, 1, 1, 1], [0, 0, 1, 0], [0, 1, 1, 0]]


class Chatty(rewards.Rewarder):
    """Pays by the length of the replies, since random weights pass no task."""

    def of_episodes(self, episodes, by_checks):
        return [sum(len(reply.content) for reply in episode.replies) / 200 for episode in episodes]


def recording_chatty(folder):
    """On each rank: end a turn at one token in four, and write down every row that reaches the loss."""
    sample, compute_loss = scheduler.sample, GRPOTrainer._compute_loss
    end = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct").eos_token_id

    def sample_briefly(logits, temperature, draws):
        return sample(logits, temperature, draws).masked_fill(logits.new_tensor(draws) < 0.25, end)

    def record(trainer, model, inputs):
        columns = ("prompt_ids", "completion_ids", "completion_mask", "tool_mask")
        with Path(folder, f"rank-{ranks.rank()}.jsonl").open("a") as file:
            for row in zip(*(inputs[name].tolist() for name in columns), strict=True):
                file.write(json.dumps(row) + "\n")
        return compute_loss(trainer, model, inputs)

    scheduler.sample, GRPOTrainer._compute_loss = sample_briefly, record
    return Chatty()


@pytest.fixture
def few(support):
    tasks = [task for task in support.tasks.values() if task.action == "call" and len(task.needs) == 1]
    return replace(support, tasks={task.id: task for task in tasks[:4]})


@pytest.fixture
def teach(tiny, few, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "sample", scheduler.sample)
    monkeypatch.setattr(GRPOTrainer, "_compute_loss", GRPOTrainer._compute_loss)

    def teach(out="student", rewarder=None, **changes):
        train = TrainSettings(episodes=True, generations=2, batch_size=2, **changes)
        student = StudentSettings(model=str(tiny["decoder"]), max_tokens=16, train=train)
        build = rewarder or partial(recording_chatty, tmp_path)
        return training.train_student(
            student, TrainingData(simulation=few), build, 0, tmp_path / out / "student"
        )

    return teach


@pytest.mark.slow
class TestTraining:
    def test_two_steps_of_grpo_on_two_deepspeed_ranks_learn_from_the_agents_tokens_alone(
        self, teach, tiny, few, tmp_path
    ):
        facts, _ = teach(method="grpo", ranks=2, zero_stage=3, lora_rank=None)
        assert (facts.steps, facts.ranks, len(facts.rewards)) == (2, 2, 2)
        tokenizer = AutoTokenizer.from_pretrained(tiny["decoder"])
        for rank in (0, 1):
            rows = [json.loads(line) for line in (tmp_path / f"rank-{rank}.jsonl").read_text().splitlines()]
            played = [row for row in rows if len(row[0]) > 1]
            assert any(0 in mask for *_, mask in played)
            for prompt, completion, is_real, mask in played:
                own, others = spans(tokenizer, completion[: sum(is_real)], mask[: sum(is_real)])
                assert all(
                    text.startswith("\n<|im_start|>user\n") and text.endswith("assistant\n")
                    for text in others
                )
                assert all(text.endswith("<|im_end|>") for text in own[:-1]) and "I want" not in "".join(own)
                shown = tokenizer.decode(prompt)
                assert any(all(tool.name in shown for tool in task.tools) for task in few.tasks.values())
                assert "^ORD-[0-9]{4}$" in shown
        before, after = (
            load_file(folder / "model.safetensors")
            for folder in (tiny["decoder"], tmp_path / "student/student")
        )
        assert any((before[name] != after[name]).any() for name in before)

    def test_skipping_padding_and_idle_episodes_gives_trls_own_weights(self, teach, tmp_path, monkeypatch):
        settings = {"method": "grpo", "tasks": 2, "learning_rate": 1e-3}
        teach("ours", **settings)
        monkeypatch.delattr(EpisodeGRPOTrainer, "_compute_loss")
        teach("theirs", **settings)
        ours, theirs = (
            load_file(tmp_path / name / "student/model.safetensors") for name in ("ours", "theirs")
        )
        assert max((ours[name] - theirs[name]).abs().mean() for name in ours) < 1e-6

    def test_the_student_moves_towards_what_is_rewarded(self, teach, monkeypatch):
        roll_out = Rollouts.__call__

        def paying_for_even_tokens(*arguments):
            rows = roll_out(*arguments)
            own = map(compress, rows["completion_ids"], rows["env_mask"])
            return rows | {"earned": [fmean(token % 2 == 0 for token in tokens) for tokens in own]}

        monkeypatch.setattr(Rollouts, "__call__", paying_for_even_tokens)
        settings = {"method": "grpo", "lora_rank": None, "learning_rate": 2e-2, "epochs": 12}
        facts, _ = teach(rewarder=rewards.Rewarder, **settings)
        assert fmean(facts.rewards[-4:]) > fmean(facts.rewards[:4]) + 0.1

    def test_a_mix_weighs_the_checks_and_the_reward_model(self, few, trained):
        task = next(iter(few.tasks.values()))
        episodes = [few.solution(task), Episode(task.tools, [])]
        by_model, mixed = (
            rewards.load_rewarder(DEFAULTS, trained, weight).of_episodes(episodes, [1, 0])
            for weight in (1, 0.25)
        )
        assert 0 < by_model[0] < 1 and mixed == pytest.approx([0.75 + by_model[0] / 4, 0], abs=0.03)

    @pytest.mark.parametrize("method", ["sft", "dpo"])
    def test_sampled_episodes_that_pass_are_kept_and_paired_with_those_that_fail(
        self, teach, few, monkeypatch, method
    ):
        solved, hopeless = list(few.tasks.values())[:3], list(few.tasks)[3]
        know = knowing_the_solutions(few, solved)

        def answer(ask):
            messages = [{"content": message.content} for message in ask.request.messages]
            is_second = ask.request.seed % 2
            return Completion(message=parse_reply("Done." if is_second else know({"messages": messages})))

        monkeypatch.setattr(sampling, "seed_from", lambda _seed, _task, number: number)
        monkeypatch.setattr(
            sampling,
            "ModelAgent",
            lambda model, seed: ModelAgent(model.model_copy(update={"temperature": 0}), seed),
        )
        monkeypatch.setattr(
            sampling, "play_all", lambda plays, *_: run_in_step(plays, lambda asks: list(map(answer, asks)))
        )
        facts, results = teach(rewarder=rewards.Rewarder, method=method, epochs=2, learning_rate=5e-3)
        assert facts.rows == 3 and [(row.id, row.reason) for row in results[3:]] == [
            (hopeless, "none_passed")
        ]
        assert method == "sft" or facts.mean_loss < math.log(2)

    def test_a_run_trains_on_its_rounds_tasks_and_promotes_by_held_out_ones(
        self, run_lightly, tiny, tmp_path
    ):
        train = "{method: grpo, episodes: true, reward: mix, tasks: 2, generations: 2, batch_size: 2}"
        limits = "max_tokens: 4, cut_off_limit: null, share: 0, exam_share: 0.4"
        student = f"student={{model: {tiny['decoder']}, {limits}, train: {train}}}"
        summary = run_lightly(tmp_path / "run", "rounds=1", student)
        assert summary.rounds[0].teaching["rewards"] and (tmp_path / "run/rounds/01/teach/student").is_dir()
        facts = toolhone.teach(
            tmp_path / "run", tmp_path / "student", overrides=["student.train.reward=rules"]
        )
        assert (
            facts.tasks_passed == (0, 0)
            and json.loads((tmp_path / "student.training/metrics.json").read_text())["rewards"]
        )
