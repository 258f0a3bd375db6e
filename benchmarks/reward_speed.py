"""Training beside TRL's RewardTrainer, and a decoder's scoring with and without a shared prompt.

python -P benchmarks/reward_speed.py [--pairs 600] [--random-weights small|qwen3-0.6b]

It uses a GPU if there is one. With --random-weights, the backbone is built from a config.
"""

import argparse
import json
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

import torch
from datasets import Dataset
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerFast, Qwen3Config
from trl import RewardConfig, RewardTrainer

from retrieval.catalogue.reading import read_catalogue
from reward.faults.table import inject_faults
from reward.features.context import Context
from reward.model import training
from reward.model.evaluation import evaluate, score_pairs
from reward.model.network import load_backbone
from reward.model.scorer import RewardModel
from reward.model.settings import RewardSettings
from reward.model.trainer import RATE
from reward.preferences import Preference
from reward.reading import RewardData
from synth.drafts import Draft
from synth.sampling_weights import SamplingWeights
from synth.seeds.examples import SeedExamples
from synth.task import Task, UserRequest
from synth.tasks.arguments import SamplingError
from synth.tasks.calls import draft_call
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.walking import Walk
from synth.wording.context import context_of
from synth.wording.negatives import Negatives
from synth.world.building import world_of_tools
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.formats.openai import tool_row
from toolchat.formats.replies import render_reply
from toolchat.models.hardware import has_bf16, on_gpu
from toolchat.records import Tool

ENCODER, DECODER = RewardSettings().backbone, "HuggingFaceTB/SmolLM2-135M-Instruct"
SHAPES = {
    "small": {"hidden_size": 256, "intermediate_size": 768, "num_hidden_layers": 4, "head_dim": 16},
    "qwen3-0.6b": {"hidden_size": 1024, "intermediate_size": 3072, "num_hidden_layers": 28, "head_dim": 128},
}
BATCH, PAIRS_PER_CASE, CANDIDATES, MAX_LENGTH = 16, 3, 8, 512
ON_GPU = on_gpu()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=600)
    parser.add_argument("--random-weights", choices=SHAPES)
    options = parser.parse_args()
    tools = list(read_catalogue([Path(__file__).parents[1] / "examples/catalogue.yaml"]).tools)
    Random(0).shuffle(tools)
    train, test = (
        make_pairs(tools[12:], 2 * options.pairs, PAIRS_PER_CASE),
        make_pairs(tools[:12], 600, PAIRS_PER_CASE),
    )
    print("Device:", torch.cuda.get_device_name() if ON_GPU else "CPU", "with bf16" * has_bf16())
    with tempfile.TemporaryDirectory() as name:
        backbone, decoder = ENCODER, DECODER
        if options.random_weights:
            backbone = decoder = build_model(SHAPES[options.random_weights], train, Path(name, "model"))
        # TRL drops a pair that is too long, so both get only those that are not.
        tokenizer = AutoTokenizer.from_pretrained(backbone)
        train, test = (
            [each for each in some if length_of(each, tokenizer) < MAX_LENGTH] for some in (train, test)
        )
        for work in (train_with_toolhone, train_with_trl):
            print(in_own_process(work, backbone, train[: options.pairs], test[:300], Path(name)))
        print(in_own_process(score_candidates, decoder, make_pairs(tools, 100, CANDIDATES, offered=8)))


def make_pairs(tools: list[Tool], count: int, per_case: int, offered: int = 3) -> list[Preference]:
    """As the loop makes them, but with distractors drawn at random, so that no embedder is needed."""
    rng, pairs, world = Random(0), [], world_of_tools(tools)
    catalogue = PlannerCatalogue(world, world.tools, (), SamplingWeights())
    while len(pairs) < count:
        tool, *_ = offer = rng.sample(tools, offered)
        rng.shuffle(offer)
        walk = Walk(catalogue, world.start(), 0, SeedExamples(), rng)
        try:
            step = walk.execute(draft_call(walk, tool)).step
        except SamplingError:
            continue
        need = UserRequest(action="call", steps=(step,), offered=tuple(each.name for each in offer))
        plan = Task(
            id=str(rng.random()),
            number=0,
            round=1,
            split="train",
            tools=tuple(offer),
            targets=(tool,),
            needs=(need,),
            context=context_of([step]),
        )
        [draft] = write_dialogues([plan], WriterContext())
        for case in draft.dialogue.cases()[:1] if isinstance(draft, Draft) else ():
            context, wrong = Context(case.tools, case.prompt), list(inject_faults(case, Negatives(), 0))
            pairs += [
                Preference(
                    f"{case.id}-{at}", context, case.reference, reply, case.id, fault.name, "call", "injected"
                )
                for at, (fault, reply) in enumerate(rng.sample(wrong, min(per_case, len(wrong))))
            ]
    return pairs


def as_text(pair: Preference) -> dict[str, str]:
    """Tools as JSON, as chat templates give them."""
    lines = [json.dumps(tool_row(tool)["function"]) for tool in pair.context.tools]
    lines += [f"{message.role}: {render_reply(message)}" for message in pair.context.prompt]
    prompt = "\n".join([*lines, "assistant: "])
    return {"chosen": prompt + render_reply(pair.chosen), "rejected": prompt + render_reply(pair.rejected)}


def length_of(pair: Preference, tokenizer: Any) -> int:
    return max(map(len, tokenizer(list(as_text(pair).values()), verbose=False).input_ids))


def build_model(shape: dict[str, int], pairs: list[Preference], folder: Path) -> str:
    words = ByteLevelBPETokenizer()
    words.train_from_iterator(
        (as_text(pair)["chosen"] for pair in pairs), 4000, special_tokens=["<end>"], show_progress=False
    )
    words.save(str(folder.with_suffix(".json")))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder.with_suffix(".json")), eos_token="<end>", pad_token="<end>"
    )
    config = Qwen3Config(
        vocab_size=len(tokenizer), num_attention_heads=16, num_key_value_heads=8, pad_token_id=0, **shape
    )
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def in_own_process(work: Callable[..., str], *arguments: Any) -> str:
    """So that each has its own peak of memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_memory() -> str:
    peak = (
        torch.cuda.max_memory_allocated()
        if ON_GPU
        else 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    )
    return f"{peak / 2**30:.1f} GB"


def line(name: str, pairs: int, tokens: int, seconds: float, accuracy: float) -> str:
    speed = (
        f"{pairs / seconds:.1f} pairs/s, {tokens / seconds:,.0f} tokens/s, {tokens / pairs:.0f} tokens a pair"
    )
    return f"{name}: {speed}, {peak_memory()}, accuracy {accuracy:.1%}"


def train_with_toolhone(backbone: str, pairs: list[Preference], test: list[Preference], work: Path) -> str:
    """Timed with loading, checks, tokenizing and calibration. Only the network's pairs count."""
    started = time.perf_counter()
    settings = RewardSettings(backbone=backbone, max_length=MAX_LENGTH, batch_size=BATCH)
    done = training.train(RewardData(pairs), settings, 0, work)
    seconds = time.perf_counter() - started
    scorers = evaluate(test, score_pairs(done.model, test)).scorers
    text = line(
        "toolhone",
        done.facts.network_pairs,
        done.facts.tokens,
        seconds,
        scorers["reward_model"].overall.accuracy,
    )
    return f"{text} (the network alone {scorers['network'].overall.accuracy:.1%})"


def train_with_trl(backbone: str, pairs: list[Preference], test: list[Preference], work: Path) -> str:
    started, tokenizer = time.perf_counter(), AutoTokenizer.from_pretrained(backbone)
    tokenizer.eos_token = tokenizer.eos_token or tokenizer.sep_token
    config = RewardConfig(
        str(work / "trl"),
        per_device_train_batch_size=BATCH,
        learning_rate=RATE,
        num_train_epochs=1,
        max_length=MAX_LENGTH + 2,
        activation_checkpointing=False,
        bf16=has_bf16(),
        use_cpu=not ON_GPU,
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
    )
    rows = Dataset.from_list(list(map(as_text, pairs)))
    trainer = RewardTrainer(load_backbone(backbone), config, train_dataset=rows, processing_class=tokenizer)
    trainer.train()
    seconds, model = time.perf_counter() - started, trainer.model.eval()

    @torch.inference_mode()
    def wins(pair: Preference) -> bool:
        texts = [text + tokenizer.eos_token for text in as_text(pair).values()]
        tokens = tokenizer(texts, padding=True, return_tensors="pt").to(model.device)
        chosen, rejected = model(input_ids=tokens.input_ids, attention_mask=tokens.attention_mask).logits[
            :, 0
        ]
        return bool(chosen > rejected)

    tokens = sum(len(row["chosen_ids"]) + len(row["rejected_ids"]) for row in trainer.train_dataset)
    return line("TRL", len(trainer.train_dataset), tokens, seconds, fmean(map(wins, test)))


def score_candidates(decoder: str, pairs: list[Preference]) -> str:
    model, groups = RewardModel.from_backbone(decoder, 1024), {}
    for pair in pairs:
        groups.setdefault(pair.context, []).append(pair.rejected)
    model.score([next(iter(groups.items()))])
    gains, gaps, speeds = [], [], []
    for context, replies in (each for each in groups.items() if len(each[1]) == CANDIDATES):
        started = time.perf_counter()
        [together] = model.score([(context, replies)])
        middle = time.perf_counter()
        alone = [model.score([(context, [reply])])[0][0] for reply in replies]
        gains.append((time.perf_counter() - middle) / (middle - started))
        gaps += [abs(one.score - other.score) for one, other in zip(together, alone, strict=True)]
        speeds.append(
            sum(model.encoder.encode(context, each).length for each in replies) / (middle - started)
        )
    return (
        f"{CANDIDATES} candidates together: {median(gains):.1f} times as fast as one by one, "
        f"{median(speeds):,.0f} tokens/s, {peak_memory()}; scores differ by at most {max(gaps):.0e}"
    )


if __name__ == "__main__":
    main()
