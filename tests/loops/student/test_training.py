import json
import math
import signal
from functools import partial
from heapq import nsmallest
from itertools import groupby
from random import Random
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

from loops import teaching
from loops.evaluation.metrics import compute_metrics
from loops.evolution.probing import GradedAttempt
from loops.settings.student import StudentSettings, TrainSettings
from loops.student import rewards, trainer, training
from loops.student.labels import IGNORED, tokenize_dialogue
from loops.student.promotion import ValidationMetrics
from loops.student.training_data import TrainingData, prepare_rows
from reward.grading.rules import DEFAULTS, grade
from toolchat.errors import WorkError
from toolchat.formats.openai import message_rows, tool_row
from toolchat.formats.replies import parse_reply, render_reply
from toolchat.models.chat_template import ChatTemplate
from toolchat.records import Call, Message, Reject, Reply, Tool


@pytest.fixture(scope="module")
def template(tiny):
    return ChatTemplate(StudentSettings(model=str(tiny["decoder"])), for_training=True)


def test_loss_falls_on_each_assistant_turn_and_its_end_and_on_nothing_else(template, dialogues):
    merged = 0
    for dialogue in list(dialogues.values())[:60]:
        rows = tokenize_dialogue(template, cases := dialogue.cases())
        runs = (groupby(row.labels, lambda label: label != IGNORED) for row in rows)
        learnt = [template.tokenizer.decode(list(run)) for own in runs for is_learnt, run in own if is_learnt]
        assert learnt == [f"{render_reply(case.reference)}<|im_end|>" for case in cases]
        assert all(label in (IGNORED, token) for row in rows for token, label in zip(*row, strict=True))
        merged += len(rows) < len(cases)
    assert merged > 30


def test_a_template_that_ignores_tools_is_made_to_show_them_whole(template, cases):
    nested = {"type": "object", "properties": {"depth": {"enum": ["marker-enum"]}}}
    properties = {
        "items": {"type": ["string", "null"], "description": "marker-text"},
        "deep": nested,
        "any": True,
    }
    tool = Tool(name="t", description="marker-purpose", parameters={"properties": properties})
    case = cases[0].model_copy(update={"tools": (tool,)})
    assert all(
        f"marker-{word}" in template.prompt(case.prompt, case.tools) for word in ("purpose", "text", "enum")
    )

    reply = Message(role="assistant", calls=(Call(name="t", arguments={"items": "R&D <5, O'Neil, Åse"}),))
    assert (
        parse_reply(template.completion(case.prompt, case.tools, reply).removesuffix("<|im_end|>")) == reply
    )


def test_arguments_as_text_and_null_content_render_the_same(template, dialogues):
    dialogue = next(dialogue for dialogue in dialogues.values() if len(dialogue.turns[0].wanted) > 1)
    as_sent = [row | {"content": row["content"] or None} for row in message_rows(dialogue.messages)]
    texts = [
        template.tokenizer.apply_chat_template(
            rows, [tool_row(tool) for tool in dialogue.tools], tokenize=False
        )
        for rows in (as_sent, message_rows(dialogue.messages, for_templates=True))
    ]
    assert texts[0] == texts[1]


def test_a_template_that_shows_tools_is_left_alone(template, tmp_path):
    template.tokenizer.save_pretrained(tmp_path)
    again = ChatTemplate(StudentSettings(model=str(tmp_path)))
    assert again.tokenizer.chat_template == template.tokenizer.chat_template


@pytest.mark.parametrize("method", ["sft", "dpo", "grpo"])
def test_each_item_is_taken_or_rejected_for_its_length_or_the_budget(template, dialogues, pairs, method):
    data = TrainingData(list(dialogues.values()), pairs[::10])
    _, results = prepare_rows(
        data, template, TrainSettings(method=method, max_length=420, token_budget=3000), Random(0)
    )
    assert {result.reason for result in results if isinstance(result, Reject)} == {
        "too_long",
        "over_token_budget",
    }
    assert 3000 <= sum(getattr(result, "tokens", 0) for result in results) < 3000 + 4 * 420


def test_both_rewards_prefer_the_reference(pairs, trained, template):
    some = [pair for pair in pairs if pair.faults[0] == "missing_argument"][:5]
    for rewarder in (rewards.load_rewarder(DEFAULTS), rewards.load_rewarder(DEFAULTS, trained)):
        reward = rewards.as_trl_reward(rewarder, [pair.case for pair in some], template)
        for pair in some:
            texts = [render_reply(side) for side in (pair.chosen, pair.rejected.message)]
            good, bad = reward(
                completion_ids=list(map(template.token_ids, texts)),
                case_id=[pair.case.id] * 2,
                prompts=["", ""],
            )
            assert 1 >= good > bad >= 0


def test_a_student_that_never_calls_gets_no_exact_match_and_one_that_is_cut_off_gets_no_rate(
    cases, dialogues
):
    words = Message(role="assistant", content="Hello there.")
    tested = [case.model_copy(update={"split": "test"}) for case in cases[:40]]
    replies = [Reply(id="", case_id=case.id, message=words, source="student", author="m") for case in tested]
    grades = [grade(case, words) if case.action == "call" else None for case in tested]
    exam = compute_metrics(list(map(GradedAttempt, tested, replies, grades)), dialogues)
    assert (exam.exact_calls.share, exam.no_call.share) == (0, 1)
    exam = compute_metrics([GradedAttempt(case, None, None) for case in tested], dialogues)
    assert (exam.correct, exam.no_call, exam.cut_off) == (None, None, 40)


@pytest.fixture
def teach(tiny, dialogues, pairs, tmp_path):
    def teach(out="student", rewarder=None, build=None, rows=4, model=tiny["decoder"], **changes):
        student = StudentSettings(model=str(model), max_tokens=6, train=TrainSettings(**changes))
        shortest = partial(nsmallest, rows, key=lambda dialogue: len(dialogue.model_dump_json()))
        data = TrainingData(shortest(dialogues.values()), shortest(pairs))
        # Ranks get it by pickle, which refuses a lambda.
        build = (lambda: rewarder) if rewarder else build or partial(rewards.load_rewarder, DEFAULTS)
        return training.train_student(student, data, build, 0, tmp_path / out / "student")[0]

    return teach


@pytest.fixture(scope="module")
def llama(shipped, tmp_path_factory):
    """A small model whose template and tokenizer each add a BOS token, and whose turns do not end in EOS."""
    folder = tmp_path_factory.mktemp("llama")
    tokenizer = AutoTokenizer.from_pretrained(shipped("llama3"), pad_token="<pad>")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = LlamaConfig(vocab_size=len(tokenizer), bos_token_id=None, eos_token_id=None, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.mark.slow
class TestTraining:
    def test_dpo_moves_off_log_two(self, teach):
        assert teach(method="dpo", rows=2, epochs=4, learning_rate=5e-3).mean_loss < math.log(2) - 0.1

    def test_grpo_takes_its_rewards_from_the_rewarder_and_moves_the_weights(self, teach, tiny, tmp_path):
        by_length = SimpleNamespace(
            of_replies=lambda replies: [len(reply.content) / 100 for _, reply in replies]
        )

        assert 0 < teach(method="grpo", rewarder=by_length, batch_size=2, lora_rank=None).mean_reward < 1
        before, after = (
            load_file(folder / "model.safetensors")
            for folder in (tiny["decoder"], tmp_path / "student/student")
        )
        assert any((before[name] != after[name]).any() for name in before)

    def test_sft_resumes_to_the_same_merged_weights_and_saves_its_template(
        self, teach, tmp_path, monkeypatch
    ):
        settings = {"epochs": 3, "batch_size": 2, "accumulation": 2, "checkpoint_steps": 2}
        on_step_end = trainer._ProgressAndStopCallback.on_step_end
        whole = teach("whole", **settings)
        steps = []

        def crash_and_then_terminate(keeper, args, state, control, **_):
            steps.append(state.global_step)
            if steps == [1, 2, 3]:
                raise KeyboardInterrupt
            if steps == [1, 2, 3, 3]:
                signal.raise_signal(signal.SIGTERM)
            on_step_end(keeper, args, state, control)

        monkeypatch.setattr(trainer._ProgressAndStopCallback, "on_step_end", crash_and_then_terminate)
        for ending in (KeyboardInterrupt, SystemExit):
            with pytest.raises(ending):
                teach("stopped", **settings)
        assert teach("stopped", **settings) == whole
        assert steps[:5] == [1, 2, 3, 3, 4]
        first, second = (
            load_file(tmp_path / name / "student/model.safetensors") for name in ("whole", "stopped")
        )
        assert all((first[name] == second[name]).all() and "lora" not in name for name in first)
        assert "tool_call" in AutoTokenizer.from_pretrained(tmp_path / "whole/student").chat_template
        assert [path.name for path in (tmp_path / "stopped").iterdir()] == ["student"]

    def test_the_quicker_loss_for_cpus_is_trls_own(self, teach, monkeypatch):
        ours = teach("ours", epochs=2, accumulation=2).mean_loss
        monkeypatch.setattr(trainer, "_CpuSFTTrainer", trainer.SFTTrainer)
        assert teach("theirs", epochs=2, accumulation=2).mean_loss == pytest.approx(ours, abs=1e-3)

    def test_two_ranks_under_zero_3_give_the_student_that_one_does(self, teach, tmp_path):
        settings = {"epochs": 2, "learning_rate": 1e-3, "lora_rank": None, "zero_stage": 3}
        one, two = (teach(str(count), ranks=count, **settings) for count in (1, 2))
        assert (two.ranks, two.mean_loss) == (2, pytest.approx(one.mean_loss, abs=1e-3))
        single, shared = (load_file(tmp_path / count / "student/model.safetensors") for count in "12")
        assert single.keys() == shared.keys()
        assert max((single[name] - shared[name]).abs().mean() for name in single) < 1e-4

    def test_grpo_under_zero_3_takes_its_rewards_from_a_reward_model(self, teach, llama, trained):
        build = partial(rewards.load_rewarder, DEFAULTS, trained)
        settings = {"method": "grpo", "reward": "model", "generations": 2, "batch_size": 2, "zero_stage": 3}
        done = teach(model=llama, build=build, rows=2, ranks=2, **settings)
        assert (done.ranks, 0 < done.mean_reward < 1) == (2, True)

    @pytest.mark.parametrize("method", ["sft", "dpo", "grpo"])
    def test_one_rank_trains_among_several_gpus_on_the_tokens_of_its_template(
        self, teach, llama, two_visible_gpus, monkeypatch, method
    ):
        rows, embed = [], torch.nn.Embedding.forward

        def record(layer, tokens):
            rows.extend(tokens.tolist() if tokens.shape[1] > 1 else [])
            return embed(layer, tokens)

        monkeypatch.setattr(torch.nn.Embedding, "forward", record)
        assert teach(model=llama, method=method, rows=2, batch_size=2, generations=2).steps
        texts = AutoTokenizer.from_pretrained(llama).batch_decode(rows)
        assert {text.count("<bos>") for text in texts} == {1}
        if method != "grpo":
            assert all(
                text.replace("<pad>", "").endswith("<|eot_id|>") and "<eos>" not in text for text in texts
            )

    def test_on_its_own_it_is_promoted_only_if_it_is_no_worse(
        self, command, agent, tiny, tmp_path, monkeypatch
    ):
        file, accuracies = agent.with_name("test.jsonl"), iter([0.2, 0.3, 0.3, 0.1])
        monkeypatch.setattr(teaching, "evaluate_model", lambda *_: [])
        monkeypatch.setattr(
            teaching,
            "validation_metrics",
            lambda _: ValidationMetrics(accuracy=next(accuracies), calls=1, breaches=0),
        )
        settings = [
            f"student.model={tiny['decoder']}",
            "student.train.token_budget=1500",
            f"held_out.validation_file={file}",
        ]
        arguments = ["teach", file, "--out", "student", "--config", agent, "--set", *settings]
        status, shown, _ = command(*arguments)
        assert (
            status,
            "vllm serve student --enable-auto-tool-choice --tool-call-parser hermes " in shown,
        ) == (0, True)
        first = (tmp_path / "student/model.safetensors").read_bytes()

        status, _, error = command(*arguments, "seed=1")
        assert (status, "not promoted" in error) == (1, True)
        assert (tmp_path / "student/model.safetensors").read_bytes() == first
        assert (tmp_path / "student.training/candidate/model.safetensors").read_bytes() != first

    def test_nothing_to_learn_from_is_a_clear_error(self, teach):
        with pytest.raises(WorkError, match=r"4 too_long. Raise student.train.max_length"):
            teach(max_length=10)


def test_a_served_student_cannot_be_trained(command, examples):
    student = json.dumps({"base_url": "http://127.0.0.1:9/v1", "train": {}})
    status, _, error = command("run", examples / "smoke.yaml", "--out", "run", "--set", f"student={student}")
    assert (status, "run in process to be trained" in error) == (2, True)


def test_a_batch_that_the_ranks_cannot_share_is_refused_before_a_job_is_written(command, agent):
    arguments = [
        "teach",
        agent.with_name("test.jsonl"),
        "--out",
        "student",
        "--site",
        "multi-node",
        "--dry-run",
    ]
    status, _, error = command(*arguments, "--set", "student.train.batch_size=6")
    assert (status, "Use a multiple of 4" in error) == (2, True)
