"""The consent model's network: a multilingual NLI model with our LoRA adapter."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from tokenizers import Tokenizer
from transformers import DebertaV2ForSequenceClassification
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from reward.grading.consent.claims import Claim
from toolchat.models.client import unload_chat_model

_POSITION_BUCKETS = 48


class _Projection(torch.nn.Module):
    """A linear layer that remembers what it makes of the relative positions, which never change."""

    def __init__(self, linear: torch.nn.Module, positions: torch.Tensor) -> None:
        super().__init__()
        self.linear, self._positions, self._projected = linear, positions, linear(positions)

    def forward(self, states: torch.Tensor) -> Any:
        return self._projected if torch.equal(states, self._positions) else self.linear(states)


def load_adapted(base: Path, adapter: Path) -> Callable[[Claim], list[float]]:
    """Return a function from a claim to the probabilities of its three labels."""
    unload_chat_model()
    with torch.random.fork_rng(devices=[]):  # New layers draw weights, which must not move a caller's seed.
        tokenizer, model = load_base(base)
        model = with_adapter(model, adapter)

    @torch.inference_mode()
    def probabilities(claim: Claim) -> list[float]:
        shares: list[float] = logits_of([claim], tokenizer, model)[0].softmax(dim=0).tolist()
        return shares

    return probabilities


def load_base(folder: Path) -> tuple[Tokenizer, Any]:
    """Return the tokenizer and the NLI model, whose labels are entailment, neutral and contradiction."""
    # The vocabulary is two thirds of the weights. It stays in half precision, mapped from its file.
    model: Any = DebertaV2ForSequenceClassification.from_pretrained(folder, dtype=torch.float16)
    embeddings = model.deberta.embeddings
    for module in (embeddings.LayerNorm, model.deberta.encoder, model.pooler, model.classifier):
        module.float()
    embeddings.word_embeddings.register_forward_hook(lambda _module, _ids, vectors: vectors.float())
    _coarsen_positions(model.deberta.encoder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.enable_padding()
    return tokenizer, model


def with_adapter(model: Any, adapter: Path) -> Any:
    """Return the model with an adapter merged into it, for inference."""
    model = PeftModel.from_pretrained(model, adapter, torch_device="cpu").merge_and_unload().eval()
    encoder = model.deberta.encoder
    with torch.no_grad():
        positions = encoder.get_rel_embedding()[None]
        for attention in (layer.attention.self for layer in encoder.layer):
            attention.query_proj = _Projection(attention.query_proj, positions)
            attention.key_proj = _Projection(attention.key_proj, positions)
    return model


def logits_of(inputs: Sequence[Sequence[str]], tokenizer: Tokenizer, model: Any) -> torch.Tensor:
    """Return the logits for each input, which is one text or a pair."""
    rows = tokenizer.encode_batch([tuple(texts) if texts[1:] else texts[0] for texts in inputs])
    ids, mask = torch.tensor([row.ids for row in rows]), torch.tensor([row.attention_mask for row in rows])
    logits: torch.Tensor = model(input_ids=ids, attention_mask=mask).logits
    return logits


def _coarsen_positions(encoder: Any) -> None:
    """Keep fewer relative positions. Each layer projects them all, which is most of a short text's cost."""
    reach, fine = encoder.max_relative_positions, encoder.position_buckets
    distances = torch.arange(1 - reach, reach)
    old_rows = make_log_bucket_position(distances, fine, reach).long() + fine
    new_rows = make_log_bucket_position(distances, _POSITION_BUCKETS, reach).long() + _POSITION_BUCKETS
    members = torch.nn.functional.one_hot(new_rows, 2 * _POSITION_BUCKETS).T.float()
    shares = members / members.sum(dim=1, keepdim=True).clamp(min=1)
    merged = shares @ encoder.rel_embeddings.weight.detach()[old_rows]
    encoder.rel_embeddings = torch.nn.Embedding.from_pretrained(merged)
    encoder.position_buckets = _POSITION_BUCKETS
    for layer in encoder.layer:
        layer.attention.self.position_buckets = layer.attention.self.pos_ebd_size = _POSITION_BUCKETS
