"""The listener's network: the consent model's base, with an adapter and a head of its own."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from reward.grading.consent.model import fetch_consent_model
from reward.grading.consent.network import load_base, logits_of, with_adapter
from synth.listening.acts import ACTS

ADAPTER = Path(__file__).with_name("adapter")


def load_untrained() -> tuple[Tokenizer, Any]:
    """Return the tokenizer, and the base model with a new head."""
    tokenizer, model = load_base(fetch_consent_model())
    model.classifier = torch.nn.Linear(model.classifier.in_features, len(ACTS) + 1)
    return tokenizer, model


def load_trained() -> Callable[[Sequence[Sequence[str]]], list[list[float]]]:
    """Return a function from sentences, or pairs of them, to the logits of each."""
    with torch.random.fork_rng(devices=[]):  # New layers draw weights, which must not move a caller's seed.
        tokenizer, base = load_untrained()
        model = with_adapter(base, ADAPTER)

    @torch.inference_mode()
    def logits(inputs: Sequence[Sequence[str]]) -> list[list[float]]:
        found: list[list[float]] = logits_of(inputs, tokenizer, model).tolist()
        return found

    return logits
