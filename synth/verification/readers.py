"""The two multilingual models that read wording back: one for entailment, and one for its topic.

The first is the consent model without its adapter. It hears a "not", but confuses requests that are alike.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from retrieval.search.embedding import Embedder
from reward.grading.consent.model import fetch_consent_model
from toolchat.batching import batched
from toolchat.progress import track

Pair = tuple[str, str]
TOPIC_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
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


def similarities(pairs: Iterable[Pair]) -> dict[Pair, float]:
    """Return the cosine between the topics of each two texts."""
    if not (wanted := set(pairs)):
        return {}
    texts = sorted({text for pair in wanted for text in pair})
    vectors = dict(zip(texts, _embedder().embed_requests(texts), strict=True))
    return {(first, second): float(vectors[first] @ vectors[second]) for first, second in wanted}


def release_readers() -> None:
    _network.cache_clear()
    _embedder.cache_clear()


@cache
def _embedder() -> Embedder:
    return Embedder(TOPIC_MODEL)


@cache
def _network() -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForSequenceClassification, PreTrainedTokenizerFast

    from toolchat.models.hardware import device

    folder = fetch_consent_model()
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), pad_token="[PAD]")
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    return tokenizer, model.to(device()).eval()
