"""One fixed batch of the writer's prompts through our engine, plain transformers and an Ollama server.

python -P benchmarks/generation.py [--model MODEL] [--ollama http://localhost:11434 --ollama-model NAME]
python -P benchmarks/generation.py --random-weights    # SmolLM3-3B's shape, with no download

All get the same tokens and decode greedily. Each runs in a process of its own, so that its memory is its own.
"""

import argparse
import json
import math
import multiprocessing
import resource
import sys
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
import torch
from onnx import TensorProto, helper
from transformers import AutoModelForCausalLM, SmolLM3Config

from toolchat.batching import batched
from toolchat.models.chat import ModelSettings
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.engine import int8
from toolchat.models.engine.conversions import outline_of
from toolchat.models.engine.engine import open_engine
from toolchat.models.engine.runner import Feed
from toolchat.models.engine.scheduler import Generation
from toolchat.models.engine.threads import Threads
from toolchat.models.engine.weights import choose_precision
from toolchat.models.hardware import device, on_gpu
from toolchat.records import Message

PROMPTS = Path(__file__).with_name("writer_prompts.jsonl")
"""The first requests that the default writer makes for the example catalogue."""
TEXT = Path(__file__).parents[1] / "README.md"
TEXT_TOKENS, WINDOW = 1536, 512
RANDOM_REPLY_TOKENS = 32
"""Random weights never end a reply."""


class Step(NamedTuple):
    tokens: int
    operations: int
    seconds: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--random-weights", action="store_true")
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--ollama", help="the address of a server that holds the same model")
    parser.add_argument("--ollama-model", default="smollm3")
    parser.add_argument("--skip-plain", action="store_true", help="it takes most of the time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        settings = ModelSettings(
            model=folder if options.random_weights else options.model,
            temperature=0,
            max_tokens=RANDOM_REPLY_TOKENS if options.random_weights else 64,
            batch_size=options.batch_size,
        )
        conversations = [json.loads(line)["messages"] for line in PROMPTS.read_text("utf-8").splitlines()]
        if options.random_weights:
            in_new_process(save_random_model, folder)
            texts, text, ends = [], [], []
            prompts = [hashed_tokens(json.dumps(messages)) for messages in conversations]
        else:
            template = ChatTemplate(settings)
            texts = [template.prompt([Message(**row) for row in messages]) for messages in conversations]
            prompts, ends = list(map(template.token_ids, texts)), template.end_tokens
            text = template.token_ids(TEXT.read_text("utf-8"))[:TEXT_TOKENS]
        report("batch", {"prompts": len(prompts), "prompt tokens": sum(map(len, prompts))})
        report("first start", in_new_process(start_engine, settings))
        ours = report("engine", in_new_process(run_engine, settings, prompts, ends, text))
        rivals = {}
        if options.ollama:
            rivals["ollama"] = report("ollama", run_ollama(options, settings, texts))
        if not options.skip_plain:
            rivals["plain"] = report("plain", in_new_process(run_plain, settings, prompts, ends, text))
    for name, rival in rivals.items():
        print(f"The engine is {rival['seconds'] / ours['seconds']:.2f} times as fast as {name}.")


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def report(name, figures):
    shown = (
        f"{key} {round(value, 2) if isinstance(value, float) else value}" for key, value in figures.items()
    )
    print(f"{name}: {', '.join(shown)}", flush=True)
    return figures


def save_random_model(folder):
    with device():
        AutoModelForCausalLM.from_config(SmolLM3Config(), dtype=torch.bfloat16).save_pretrained(folder)


def hashed_tokens(text):
    """Stands in for a tokenizer. The prompts keep their shared prefixes, and roughly their lengths."""
    return [zlib.crc32(text[at : at + 4].encode()) % 100_000 for at in range(0, len(text), 4)]


def start_engine(settings):
    """Returns the time from the process's start, imports included, to the first token."""
    engine = open_engine(settings)
    list(engine.generate({0: Generation([1, 2], choices=(3, 4))}, settings, []))
    return {"start seconds": time.time() - psutil.Process().create_time(), "peak GB": peak_memory()}


def run_engine(settings, prompts, ends, text):
    engine = open_engine(settings)
    figures = {"precision": choose_precision(settings)} | start_engine(settings)
    forward, steps = engine.runner.forward, []
    body, head = linear_weights(settings)

    def timed_forward(feeds):
        started, logits = time.perf_counter(), forward(feeds)
        if on_gpu():
            torch.cuda.synchronize()
        read, wanted = sum(len(feed.tokens) for feed in feeds), sum(feed.logits_wanted for feed in feeds)
        steps.append(Step(read, 2 * (read * body + wanted * head), time.perf_counter() - started))
        return logits

    engine.runner.forward = timed_forward
    generations = dict(enumerate(map(Generation, prompts)))
    ceiling, started = matrix_product_ceiling(), time.perf_counter()
    list(engine.generate(generations, settings, ends))
    seconds = time.perf_counter() - started
    ceiling = max(ceiling, matrix_product_ceiling())
    figures |= speed(seconds, prompts, sum(len(each.tokens) for each in generations.values()))
    figures |= {
        "tokens computed": sum(step.tokens for step in steps),
        "steps": len(steps),
        "ceiling GOP/s": ceiling / 1e9,
    }
    figures["share of ceiling"] = sum(step.operations for step in steps) / seconds / ceiling
    if reading := [step for step in steps if step.tokens > 4 * settings.batch_size]:
        rate = sum(step.operations for step in reading) / sum(step.seconds for step in reading)
        figures["share while reading prompts"] = rate / ceiling
    figures["peak GB"] = peak_memory()
    engine.runner.reserve(1, WINDOW)
    return figures | perplexity(text, lambda tokens: forward([Feed(0, 0, tokens, len(tokens))]))


@torch.inference_mode()
def run_plain(settings, prompts, ends, text):
    """Runs `generate` on padded batches of like lengths, in fp32 on a CPU and in bf16 on a GPU."""
    precision = "bfloat16" if on_gpu() else "float32"
    model = AutoModelForCausalLM.from_pretrained(settings.model, dtype=precision, device_map=device())
    model(torch.tensor([[1, 2]], device=device()))
    written, started = 0, time.perf_counter()
    for batch in batched(sorted(prompts, key=len), settings.batch_size):
        width = max(map(len, batch))
        tokens = torch.tensor([[0] * (width - len(row)) + row for row in batch], device=device())
        mask = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in batch], device=device())
        generated = model.generate(
            tokens,
            attention_mask=mask,
            do_sample=False,
            max_new_tokens=settings.max_tokens,
            eos_token_id=ends or None,
            pad_token_id=ends[0] if ends else 0,
        )
        written += sum(token not in ends for row in generated[:, width:].tolist() for token in row)
    figures = {"precision": precision} | speed(time.perf_counter() - started, prompts, written)
    figures["peak GB"] = peak_memory()
    return figures | perplexity(text, lambda tokens: model(torch.tensor([tokens], device=device())).logits[0])


def run_ollama(options, settings, texts):
    """Sends the rendered prompts in the order that suits its prefix cache, a batch in flight at a time."""

    def ask(text, max_tokens=settings.max_tokens):
        decoding = {"temperature": 0, "num_predict": max_tokens, "repeat_penalty": 1}
        body = {
            "model": options.ollama_model,
            "prompt": text,
            "raw": True,
            "stream": False,
            "options": decoding,
        }
        return httpx.post(f"{options.ollama}/api/generate", json=body, timeout=None).raise_for_status().json()

    ask("Hello", 1)
    started = time.perf_counter()
    with ThreadPoolExecutor(settings.batch_size) as threads:
        replies = list(threads.map(ask, sorted(texts)))
    seconds, written = time.perf_counter() - started, sum(reply["eval_count"] - 1 for reply in replies)
    httpx.post(f"{options.ollama}/api/generate", json={"model": options.ollama_model, "keep_alive": 0})
    return {"seconds": seconds, "tokens written": written, "written/s": written / seconds}


def speed(seconds, prompts, written):
    return {
        "seconds": seconds,
        "tokens written": written,
        "written/s": written / seconds,
        "all tokens/s": (sum(map(len, prompts)) + written) / seconds,
    }


def perplexity(text, logits_of):
    losses = [
        torch.nn.functional.cross_entropy(
            logits_of(window)[:-1].float().cpu(), torch.tensor(window[1:]), reduction="none"
        )
        for window in batched(text, WINDOW)
    ]
    return {"perplexity": math.exp(torch.cat(losses).mean())} if losses else {}


def peak_memory():
    if on_gpu():
        return torch.cuda.max_memory_allocated() / 1e9
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )


def linear_weights(settings):
    """Returns how many weights each token is multiplied with, and how many more give its logits."""
    outline = outline_of(settings.source)
    head = outline.get_output_embeddings().weight.numel()
    return sum(layer.weight.numel() for layer in int8.linear_layers(outline).values()) - head, head


def matrix_product_ceiling(rows=256, inputs=2048, outputs=11008):
    """Returns the most operations a second of a bare product, in int8 on a CPU and in bf16 on a GPU."""
    if on_gpu():
        rows = 4096
        x, weights = (
            torch.randn(size, inputs, dtype=torch.bfloat16, device="cuda") for size in (rows, outputs)
        )
        multiply = lambda: (x @ weights.T, torch.cuda.synchronize())  # noqa: E731
    else:
        multiply = int8_product(rows, inputs, outputs)
    times = []
    for _ in range(30):
        started = time.perf_counter()
        multiply()
        times.append(time.perf_counter() - started)
    return 2 * rows * inputs * outputs / min(times)


def int8_product(rows, inputs, outputs):
    """Returns a function that multiplies bytes by bytes, with nothing around it, on all threads."""
    threads, node = Threads(), helper.make_node("MatMulInteger", ["x", "weights"], ["y"])
    weights = torch.randint(-64, 64, (inputs, outputs), dtype=torch.int8).numpy()
    sessions = [
        int8.open_session([node], {"weights": weights[:, part]}, TensorProto.UINT8, {"y": TensorProto.INT32})
        for part in threads.split(outputs, 1)
    ]
    x = torch.randint(0, 255, (rows, inputs), dtype=torch.uint8).numpy()
    return lambda: threads.map(lambda session: session.run(None, {"x": x}), sessions)


if __name__ == "__main__":
    main()
