from random import Random

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from toolchat.models.engine import packing
from toolchat.models.engine.engine import Engine
from toolchat.models.engine.sampling import sample
from toolchat.models.engine.scheduler import Generation, Scheduler

pytestmark = pytest.mark.slow

VOCABULARY, END = 24, (0, 1, 2)
SIZES = {
    "vocab_size": VOCABULARY,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
    "pad_token_id": 0,
    "bos_token_id": 0,
    "eos_token_id": 0,
}
MIXED = ["sliding_attention", "full_attention"]
PACKED = {
    "llama": {},
    "smollm3": {"no_rope_layer_interval": 2},
    "mistral": {"sliding_window": 5, "head_dim": 8},
    "gemma3_text": {"sliding_window": 5, "head_dim": 16, "layer_types": MIXED},
    "qwen3": {"head_dim": 16},
    "mixtral": {"num_local_experts": 2, "head_dim": 8},
    "phimoe": {"num_local_experts": 2, "sliding_window": 5},
    "gemma4_text": {
        "sliding_window": 5,
        "head_dim": 8,
        "global_head_dim": 16,
        "layer_types": MIXED,
        "hidden_size_per_layer_input": 0,
    },
    "granitemoehybrid": {
        "layer_types": ["attention"] * 2,
        "num_local_experts": 0,
        "position_embedding_type": "rope",
        "mamba_n_heads": 4,
    },
}
SEQUENTIAL = {
    "diffllama": {},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "gpt_oss": {"num_local_experts": 4, "head_dim": 8, "sliding_window": 5},
}


def random_model(family):
    torch.manual_seed(0)
    config = AutoConfig.for_model(family, **SIZES, **(PACKED | SEQUENTIAL)[family])
    return AutoModelForCausalLM.from_config(config).eval()


def branching_prompts(count, seed=0):
    """Prompts that share prefixes of any length with each other, or are the same."""
    rng, prompts = Random(seed), [[3]]
    for _ in range(count - 1):
        parent = rng.choice(prompts)
        stem = parent[: rng.choice([len(parent), rng.randint(0, len(parent))])]
        prompts.append(stem + rng.choices(range(3, VOCABULARY), k=rng.choice([0, 1, 9])) or [4])
    return prompts


def generate(runner, prompts, temperature=0, batch_size=4, tokens_per_step=7, **options):
    generations = {at: Generation(prompt, seed=len(prompt), **options) for at, prompt in enumerate(prompts)}
    ended = list(Scheduler(runner, END, temperature, 6, batch_size, tokens_per_step).run(generations))
    assert sorted(ended) == list(generations)
    return list(generations.values())


@torch.inference_mode()
def assert_greedy(model, generation):
    """Checks a reply against one plain forward pass over all of it."""
    logits = model(torch.tensor([generation.prompt + generation.tokens]), use_cache=False).logits[0]
    best = logits[len(generation.prompt) - 1 :][: len(generation.log_probs)].log_softmax(-1).max(-1)
    assert generation.log_probs == pytest.approx(best.values.tolist(), abs=1e-3)
    assert generation.tokens == best.indices.tolist()[: len(generation.tokens)]
    assert generation.is_whole == (best.indices[-1] in END)


def record_feeds(runner):
    steps, forward = [], runner.forward
    runner.forward = lambda feeds: steps.append(feeds) or forward(feeds)
    return steps


@pytest.mark.parametrize("family", PACKED | SEQUENTIAL)
def test_replies_are_those_of_plain_transformers(family):
    runner, plain = Engine(random_model(family)).runner, random_model(family)
    assert runner.shares_prefixes == (family in PACKED)
    for seed in (0, 1):  # The second batch meets the slots as the first left them.
        for generation in generate(runner, branching_prompts(14, seed)):
            assert_greedy(plain, generation)


def test_an_episodes_earlier_turns_are_not_read_again_when_it_outgrows_its_slot():
    runner, plain, rng = Engine(random_model("llama")).runner, random_model("llama"), Random(0)
    prompts = [rng.choices(range(3, VOCABULARY), k=200) for _ in range(3)]
    generate(runner, prompts, tokens_per_step=256)
    steps = record_feeds(runner)
    longer = [[5], *([*prompt, *[4] * 100] for prompt in prompts)]
    for generation in generate(runner, longer, tokens_per_step=256):
        assert_greedy(plain, generation)
    assert sum(len(feed.tokens) for feeds in steps for feed in feeds) <= 1 + 3 * 100 + 4 * 6


@pytest.mark.parametrize("family", ["llama", "gemma3_text"])
def test_rows_that_decode_as_one_group_as_on_a_gpu_get_the_same_replies(family, monkeypatch):
    monkeypatch.setattr(packing, "is_grouped_on", lambda _: True)
    runner, plain = Engine(random_model(family)).runner, random_model(family)
    for generation in generate(runner, branching_prompts(30)):
        assert_greedy(plain, generation)


def test_weights_in_fp32_decode_as_one_group_under_autocast_as_in_a_gpus_rollouts(monkeypatch):
    monkeypatch.setattr(packing, "is_grouped_on", lambda _: True)
    with torch.autocast("cpu", torch.bfloat16):
        generations = generate(Engine(random_model("llama")).runner, branching_prompts(5))
    assert all(each.tokens for each in generations)


def test_a_sampled_reply_does_not_depend_on_its_batch():
    runner, prompts = Engine(random_model("llama")).runner, branching_prompts(20)
    together, alone = (
        [each.tokens for each in generate(runner, prompts, temperature=2, batch_size=size)] for size in (8, 1)
    )
    assert together == alone != [each.tokens for each in generate(runner, prompts)]


def test_each_shared_prefix_is_read_once_and_the_batch_refills():
    runner = Engine(random_model("llama")).runner
    steps = record_feeds(runner)
    prompts = [[5] * 40 + [group] * 20 + [last] for last in range(3, 9) for group in (6, 7)]
    generations = [Generation(prompt, choices=(9,) * (at % 3 == 0)) for at, prompt in enumerate(prompts)]
    list(Scheduler(runner, END, 0, 6, 4, 256).run(dict(enumerate(generations))))
    decoded = sum(len(each.log_probs) - 1 for each in generations)
    assert sum(len(feed.tokens) for feeds in steps for feed in feeds) == 40 + 2 * 20 + 12 + decoded
    assert len({len(each.log_probs) for each in generations}) > 1
    last_start = max(at for at, feeds in enumerate(steps) if any(feed.end == 61 for feed in feeds))
    assert {len(feeds) for feeds in steps[: last_start + 1]} == {4}


def test_a_later_turn_reads_only_what_is_new():
    runner = Engine(random_model("llama")).runner
    generate(runner, [[5] * 30])
    steps = record_feeds(runner)
    generate(runner, [[5] * 29 + [6, 7]])
    assert steps[0][0].tokens == [6, 7]


def test_an_interrupted_step_leaves_no_false_prefix():
    runner = Engine(random_model("llama")).runner
    generate(runner, [[6] * 9])
    forward, runner.forward = runner.forward, lambda _: 1 / 0
    with pytest.raises(ZeroDivisionError):
        generate(runner, [[5] * 9])
    runner.forward = forward
    assert_greedy(random_model("llama"), *generate(runner, [[5] * 9]))


def test_a_choice_costs_one_forward_pass():
    runner, prompt = Engine(random_model("llama")).runner, [5, 6, 7]
    steps = record_feeds(runner)
    [generation] = generate(runner, [prompt], choices=(9, 10))
    expected = random_model("llama")(torch.tensor([prompt])).logits[0, -1, [9, 10]].softmax(-1)
    assert generation.choice_probabilities == pytest.approx(expected.tolist(), abs=1e-4)
    assert (len(steps), generation.tokens, generation.is_whole) == (1, [9 + expected.argmax()], True)


def test_fewer_rows_run_when_their_keys_and_values_would_not_fit(monkeypatch):
    monkeypatch.setattr(packing, "_CPU_CACHE_BYTES", 2 * 256 * 256)
    runner = Engine(random_model("llama")).runner
    steps = record_feeds(runner)
    generate(runner, branching_prompts(8))
    assert max(map(len, steps)) == 2


def test_a_reply_is_cut_off_where_the_models_context_ends():
    runner, generation = Engine(random_model("llama")).runner, Generation([5] * 8)
    list(Scheduler(runner, (), 0, 6, 1, 7, context_length=10).run({0: generation}))
    assert (len(generation.tokens), generation.is_whole) == (2, False)


def test_nothing_starts_once_the_budget_is_spent():
    runner, started = Engine(random_model("llama")).runner, []
    generations = dict(enumerate(map(Generation, branching_prompts(8))))
    ended = Scheduler(runner, END, 0, 6, 2, 7).run(
        generations, lambda key: len(started) < 3 and not started.append(key)
    )
    assert sorted(ended) == sorted(started)
    assert len(started) == 3


def test_tokens_are_sampled_by_their_odds_and_unlikely_ones_never():
    logits = torch.tensor([0.01, 0.6, 0.02, 0.3, 0.0]).log().expand(900, -1)
    tokens = sample(logits, 1, [at / 900 for at in range(900)])
    assert tokens.bincount(minlength=5).tolist() == pytest.approx([0, 600, 0, 300, 0], abs=1)


def test_sampling_stays_on_the_logits_device():
    assert sample(torch.empty(32, 150_000, device="meta"), 0.7, [0.5] * 32).device.type == "meta"
