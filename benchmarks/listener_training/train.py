"""Trains the listener's adapter on the model-written sentences beside this file.

python benchmarks/listener_training/train.py --out synth/listening/adapter
"""

import argparse
import re
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
import yaml
from peft import LoraConfig, get_peft_model
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import get_linear_schedule_with_warmup

from reward.grading.consent.model import BASE_MODEL, BASE_REVISION
from reward.grading.consent.network import logits_of
from synth.listening.acts import ACTS, value_pair
from synth.listening.network import load_untrained
from toolchat.batching import batched

TABLES = yaml.safe_load(Path(__file__).with_name("sentences.yaml").read_bytes())
BATCH_SIZE = 16
LORA = LoraConfig(
    r=8,
    lora_alpha=16,
    target_modules=["query_proj", "key_proj", "value_proj", "dense"],
    layers_to_transform=list(range(4, 12)),
    layers_pattern="layer",
    modules_to_save=["classifier"],
)
OPENINGS = ["Sure, ", "Okay, ", "Thanks, ", "Alright, ", "Well, ", "However, ", "Now, ", "Also, "]
"""They leave what a sentence does as it is."""


class Example(NamedTuple):
    texts: tuple[str, ...]
    label: int
    """A sentence's act or, for a pair, whether the question asks for the value."""


def fill(template: str, rng: Random, field: str, other: str) -> str:
    deed, did = rng.choice(TABLES["deeds"])
    fixed = {"field": field, "other": other, "deed": deed, "did": did}
    drawn = {"thing": "things", "changed": "changes", "tool": "tools", "value": "values", "number": "numbers"}
    text = re.sub(
        r"\{(\w+)\}", lambda name: fixed.get(name[1]) or rng.choice(TABLES[drawn[name[1]]]), template
    )
    return text[0].upper() + text[1:].replace("{{", "{").replace("}}", "}")


def sentence_example(act: str, template: str, rng: Random) -> Example:
    text = fill(template, rng, *rng.sample(list(TABLES["fields"]), 2))
    if text.isascii() and len(text.split()) > 3 and rng.random() < 0.12:
        text = rng.choice(OPENINGS) + (text if text.startswith(("I ", "I'")) else text[0].lower() + text[1:])
    if rng.random() < 0.06:
        text = text.rstrip(".?!")
    return Example((text.lower() if rng.random() < 0.04 else text,), ACTS.index(act))


def value_example(rng: Random) -> Example:
    """Return a question and a label. A wrong label is often like the right one, or is named in passing."""
    field, other, wrong = rng.sample(list(TABLES["fields"]), 3)
    template = rng.choice([template for template in TABLES["acts"]["asks"] if "{field}" in template])
    question, asked = fill(template, rng, field, other), [field, *[other] * ("{other}" in template)]
    if rng.random() < 0.4:
        question, asked = rng.choice(TABLES["fields"][field]), [field]
    alike = [label for label in TABLES["fields"] if label not in asked and label.split()[-1] in field.split()]
    if alike and rng.random() < 0.4:
        wrong = rng.choice(alike)
    if rng.random() < 0.15:
        question = f"I have the {wrong}. {question}"
    is_asked = rng.random() < 0.5
    return Example(value_pair(question, rng.choice(asked) if is_asked else wrong), is_asked)


def compose_batches(rng: Random, repeats: int, pairs: int) -> list[list[Example]]:
    """Return batches of sentences and batches of pairs, each with rows of about one length."""
    templates = [(act, template) for act, listed in TABLES["acts"].items() for template in listed]
    batches = []
    for _ in range(repeats):
        for examples in (
            [sentence_example(act, template, rng) for act, template in templates],
            [value_example(rng) for _ in range(pairs // repeats)],
        ):
            examples.sort(key=lambda example: len("".join(example.texts)) + rng.randrange(30))
            batches += map(list, batched(examples, BATCH_SIZE))
    return rng.sample(batches, len(batches))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=10, help="of each sentence, filled in anew")
    parser.add_argument("--pairs", type=int, default=2_000)
    options = parser.parse_args()

    torch.manual_seed(options.seed)
    tokenizer, base = load_untrained()
    model = get_peft_model(base, LORA).eval()  # Dropout would double the time of a step on a CPU.
    batches = compose_batches(Random(options.seed), options.repeats, options.pairs)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=1.2e-3)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))

    losses = []
    for step, batch in enumerate(batches, 1):
        logits = logits_of([example.texts for example in batch], tokenizer, model)
        labels = torch.tensor([example.label for example in batch])
        if len(batch[0].texts) == 2:
            loss = binary_cross_entropy_with_logits(logits[:, -1], labels.float())
        else:
            loss = cross_entropy(logits[:, :-1], labels, label_smoothing=0.02)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 25 == 0:
            print(f"step {step} of {len(batches)}: loss {sum(losses[-25:]) / 25:.3f}", flush=True)

    config = model.peft_config["default"]
    config.base_model_name_or_path, config.revision = BASE_MODEL, BASE_REVISION
    model.half().save_pretrained(options.out, save_embedding_layers=False)
    (options.out / "README.md").unlink()


if __name__ == "__main__":
    main()
