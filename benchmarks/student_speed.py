"""The student's training by each method, beside a plain transformers loop on the same rows.

python -P benchmarks/student_speed.py RUN/data/dialogues.jsonl [--model MODEL | --random-weights qwen3-0.6b]

Each runs in a process of its own, so that its memory is its own.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.resources import files
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from random import Random

import torch
from peft import LoraConfig, get_peft_model
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoModelForCausalLM, DataCollatorForSeq2Seq, PreTrainedTokenizerFast, Qwen3Config

from loops.run.config_file import load_config
from loops.settings.student import StudentSettings, TrainSettings
from loops.student.rewards import load_rewarder
from loops.student.training import train_student
from loops.student.training_data import TrainingData, prepare_rows
from reward.faults.table import inject_faults
from reward.grading.settings import GradingSettings
from synth.wording.negatives import Negatives
from toolchat.batching import batched
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.hardware import device, on_gpu
from toolchat.records import Pair, Reply
from toolhone.api.inputs import read_labelled_dialogues

CONFIG = Path(__file__).with_name("transfer.yaml")
SHAPES = {
    "small": {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "vocab_size": 4096},
    "qwen3-0.6b": {"hidden_size": 1024, "intermediate_size": 3072, "num_hidden_layers": 28},
}
REPLY_TOKENS = 32
"""Random weights never end a reply."""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dialogues", type=Path)
    parser.add_argument("--model", default=StudentSettings().model)
    parser.add_argument("--random-weights", choices=SHAPES)
    parser.add_argument("--tokens", type=int, default=300_000, help="for each method")
    options = parser.parse_args()
    dialogues = read_labelled_dialogues(options.dialogues, "train", [], load_config(CONFIG, []))
    data = TrainingData(dialogues, [pair for each in dialogues for pair in pairs_of(each.cases()[0])])
    print("Device:", torch.cuda.get_device_name() if on_gpu() else "CPU")
    with tempfile.TemporaryDirectory() as name:
        shape = SHAPES.get(options.random_weights)
        model = build_model(shape, options.dialogues, Path(name, "model")) if shape else options.model
        for work, method in [(run_plain, "sft"), *((run_toolhone, each) for each in ("sft", "dpo", "grpo"))]:
            train = TrainSettings(method=method, token_budget=options.tokens)
            student = StudentSettings(model=model, max_tokens=REPLY_TOKENS, train=train)
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                print(process.submit(work, student, data, Path(name, method)).result(), flush=True)


def pairs_of(case):
    for fault, wrong in islice(inject_faults(case, Negatives(), 0), 1):
        reply = Reply(id=case.id, case_id=case.id, message=wrong, source="injected", author="")
        yield Pair(id=case.id, case=case, chosen=case.reference, rejected=reply, gap=1, faults=(fault.name,))


def build_model(shape, dialogues, folder):
    """Saves a model of Qwen3's kind, with its chat template and a tokenizer fitted to the dialogues."""
    words = ByteLevelBPETokenizer()
    words.train([str(dialogues)], 4000, special_tokens=["<|im_start|>", "<|im_end|>"])
    words.save(str(folder.with_suffix(".json")))
    PreTrainedTokenizerFast(
        tokenizer_file=str(folder.with_suffix(".json")),
        eos_token="<|im_end|>",
        pad_token="<|im_start|>",
        chat_template=(files("trl") / "chat_templates/qwen3.jinja").read_text(encoding="utf-8"),
    ).save_pretrained(folder)
    config = Qwen3Config(num_attention_heads=16, num_key_value_heads=8, tie_word_embeddings=True, **shape)
    with device():
        AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    return str(folder)


def run_toolhone(student, data, work):
    """Timed with tokenizing, loading and saving."""
    started = time.perf_counter()
    facts, _ = train_student(student, data, partial(load_rewarder, GradingSettings()), 0, work / "student")
    return line(f"toolhone, {facts.method}", facts.tokens, started, facts.mean_loss)


def run_plain(student, data, work):
    """The same adapters, rows, batch size and precision, timed likewise."""
    started, settings = time.perf_counter(), student.train
    template = ChatTemplate(student, for_training=True)
    rows, _ = prepare_rows(data, template, settings, Random(0))
    precision = "bfloat16" if on_gpu() else "float32"
    model = AutoModelForCausalLM.from_pretrained(student.model, dtype=precision, device_map=device())
    rank = settings.lora_rank
    model = get_peft_model(model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear"))
    optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], settings.rate)
    collate, losses = DataCollatorForSeq2Seq(template.tokenizer), []
    for batch in batched(rows, settings.batch_size):
        with torch.autocast(device().type, torch.bfloat16, enabled=on_gpu()):
            loss = model(**collate(batch).to(device())).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    model.merge_and_unload().save_pretrained(work / "plain")
    tokens = sum(len(row["input_ids"]) for row in rows)
    return line("plain, sft", tokens, started, sum(losses) / len(losses))


def line(name, tokens, started, loss):
    seconds = time.perf_counter() - started
    own = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak = torch.cuda.max_memory_allocated() if on_gpu() else own
    speed = f"{tokens:,} tokens in {seconds:.0f} s, {tokens / seconds:,.0f} tokens/s"
    return f"{name}: {speed}, {peak / 2**30:.1f} GB, mean loss {loss:.3f}"


if __name__ == "__main__":
    main()
