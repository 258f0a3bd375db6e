"""The multilingual entailment model that reads wording back: the consent model, without its adapter."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from reward.grading.consent.model import fetch_consent_model
from toolchat.batching import batched
from toolchat.progress import track

Pair = tuple[str, str]
_BATCH, _MAX_TOKENS = 64, 256


def log_odds_of_entailment(pairs: Iterable[Pair]) -> dict[Pair, float]:
    """Return how far each premise entails its hypothesis."""
    import torch

    odds: dict[Pair, float] = {}
    by_length = sorted(set(pairs), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
    for batch in track(list(batched(by_length, _BATCH)), "reading back"):
        tokenizer, model = _network()
        inputs = tokenizer(
            *map(list, zip(*batch, strict=True)),
            padding=True,
            truncation=True,
            max_length=_MAX_TOKENS,
            return_tensors="pt",
        )
        with torch.inference_mode():
            logits = model(**inputs.to(model.device)).logits
        odds |= zip(batch, (logits[:, 0] - logits[:, 1:].logsumexp(dim=1)).tolist(), strict=True)
    return odds


def release_reader() -> None:
    _network.cache_clear()


@cache
def _network() -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForSequenceClassification, PreTrainedTokenizerFast

    from toolchat.models.hardware import device

    folder = fetch_consent_model()
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), pad_token="[PAD]")
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    return tokenizer, model.to(device()).eval()
