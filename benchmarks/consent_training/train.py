"""Trains the consent model's adapter on the model-written text beside this file.

    python benchmarks/consent_training/train.py --out reward/grading/consent/adapter

No public data set is read, and the text avoids the domains of those that the model is measured on.
"""

import argparse
from pathlib import Path
from random import Random

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from recipes import Example, compose_examples
from transformers import get_linear_schedule_with_warmup

from reward.grading.consent.model import BASE_MODEL, BASE_REVISION, fetch_consent_model
from reward.grading.consent.network import load_base, logits_of

BATCH_SIZE = 16
BATCHES_SORTED_TOGETHER = 40
LORA = LoraConfig(
    r=8,
    lora_alpha=16,
    target_modules=["query_proj", "key_proj", "value_proj", "dense"],
    layers_to_transform=list(range(4, 12)),
    layers_pattern="layer",
)


def batches_of(examples: list[Example], rng: Random) -> list[list[Example]]:
    """Return random batches whose rows have similar lengths, so that little is padding."""
    examples, size, batches = rng.sample(examples, len(examples)), BATCH_SIZE * BATCHES_SORTED_TOGETHER, []
    for start in range(0, len(examples), size):
        block = sorted(
            examples[start : start + size], key=lambda example: len("".join(example.claim).encode())
        )
        batches += [block[at : at + BATCH_SIZE] for at in range(0, len(block), BATCH_SIZE)]
    return rng.sample(batches, len(batches))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--start", type=Path, help="an adapter to go on from")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--examples", type=int, default=9_000)
    parser.add_argument("--learning-rate", type=float, default=7e-4)
    options = parser.parse_args()

    rng = Random(options.seed)
    torch.manual_seed(options.seed)
    tokenizer, base = load_base(fetch_consent_model())
    model = (
        PeftModel.from_pretrained(base, options.start, is_trainable=True)
        if options.start
        else get_peft_model(base, LORA)
    )
    model.eval()  # Dropout would double the time of a step on a CPU.
    batches = batches_of(compose_examples(options.examples, rng), rng)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=options.learning_rate)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))

    losses = []
    for step, batch in enumerate(batches, 1):
        logits = logits_of([example.claim for example in batch], tokenizer, model)
        labels = torch.tensor([example.label for example in batch])
        loss = torch.nn.functional.cross_entropy(logits, labels, label_smoothing=0.01)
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
