"""A Hub backbone with a scalar head. A decoder reads a context once, however many replies follow it."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSequenceClassification, DynamicCache
from transformers.cache_utils import DynamicLayer

from reward.model.encoding import Encoded
from toolchat.models.client import unload_chat_model

BATCH_TOKENS = {"cpu": 2048, "cuda": 32768}
MAX_SHARED_REPLY_TOKENS = 2048
"""Attention is quadratic, so beyond this a context is read again."""


def load_backbone(source: str | Path) -> Any:
    """Load a model with a one-output head. A new head is initialised from torch's seed."""
    unload_chat_model()
    return AutoModelForSequenceClassification.from_pretrained(
        source, num_labels=1, ignore_mismatched_sizes=True, dtype=torch.float32
    )


def save_weights(model: Any, folder: Path) -> None:
    """Save a model with normal file permissions, as safetensors would let only the owner read it."""
    model.save_pretrained(folder)
    for weights in folder.glob("*.safetensors"):
        shutil.copymode(folder / "config.json", weights)


def is_decoder(backbone: Any) -> bool:
    """Whether the backbone is a decoder. Transformers names only a decoder's head `score`."""
    return hasattr(backbone, "score")


def head_of(backbone: Any) -> torch.nn.Linear:
    """Return the backbone's output layer, which is its last linear one."""
    return [module for module in backbone.modules() if isinstance(module, torch.nn.Linear)][-1]


class Network(torch.nn.Module):
    def __init__(self, backbone: Any) -> None:
        super().__init__()
        self.backbone = backbone
        # ALiBi, a sliding window or a recurrent layer would count the replies that the mask hides.
        config = backbone.config
        is_rotary = (
            is_decoder(backbone)
            and hasattr(config, "rope_parameters")
            and not getattr(config, "alibi", False)
        )
        layers = DynamicCache(config=config).layers if is_rotary else []
        self.shares_contexts = bool(layers) and all(type(layer) is DynamicLayer for layer in layers)

    def forward(self, rows: Sequence[Encoded]) -> torch.Tensor:
        """Return one reward for each row."""
        rewards: torch.Tensor = (
            self._decoder_logits(rows) if is_decoder(self.backbone) else self._encoder_logits(rows)
        )
        # A reranker starts out saying how well the tools suit the request, which tells against not calling.
        return rewards[:, 0].float() * rewards.new_tensor([1 if row.calls else -1 for row in rows])

    def batches(self, rows: Sequence[Encoded]) -> Iterator[list[Encoded]]:
        """Yield batches of rows of similar length, so that little of a batch is padding."""

        def length_of(pack: list[int]) -> int:
            return len(rows[pack[0]].context) + sum(len(rows[at].reply) for at in pack)

        limit = BATCH_TOKENS[self.backbone.device.type]
        batches: list[list[list[int]]] = []
        for pack in sorted(self.packs(rows), key=length_of):
            if not batches or (len(batches[-1]) + 1) * length_of(pack) > limit:
                batches.append([])
            batches[-1].append(pack)
        return ([rows[at] for pack in batch for at in pack] for batch in batches)

    def packs(self, rows: Sequence[Encoded]) -> list[list[int]]:
        """Group the rows' positions into sequences. Replies to one context share one, where they can."""
        if not self.shares_contexts:
            return [[at] for at in range(len(rows))]
        by_context: dict[tuple[int, ...], list[list[int]]] = defaultdict(lambda: [[]])
        for at, row in enumerate(rows):
            packs = by_context[row.context]
            if sum(len(rows[member].reply) for member in packs[-1]) > MAX_SHARED_REPLY_TOKENS:
                packs.append([])
            packs[-1].append(at)
        return [pack for packs in by_context.values() for pack in packs]

    def _encoder_logits(self, rows: Sequence[Encoded]) -> Any:
        parts = self._pad_to_tensor([[0] * len(row.context) + [1] * len(row.reply) for row in rows], -1)
        tokens = self._pad_to_tensor(
            [row.context + row.reply for row in rows], self.backbone.config.pad_token_id or 0
        )
        has_types = getattr(self.backbone.config, "type_vocab_size", 0) > 1
        types = {"token_type_ids": parts.clamp(min=0)} if has_types else {}
        return self.backbone(input_ids=tokens, attention_mask=(parts >= 0).long(), **types).logits

    def _decoder_logits(self, rows: Sequence[Encoded]) -> Any:
        """Return each row's logit, packing replies behind their shared context in one sequence."""
        sequences, positions, branches, ends = [], [], [], {}
        for number, pack in enumerate(self.packs(rows)):
            start = len(tokens := list(rows[pack[0]].context))
            position, branch = list(range(start)), [0] * start
            for at in pack:
                tokens += rows[at].reply
                position += range(start, rows[at].length)
                branch += [at + 1] * len(rows[at].reply)
                ends[at] = number, len(tokens) - 1
            sequences.append(tokens)
            positions.append(position)
            branches.append(branch)
        # Padding comes last, so with no replies to keep apart, the model's own causal mask is enough.
        layout = {}
        if len(sequences) < len(rows):
            layout = {
                "attention_mask": self._attention_mask(branches),
                "position_ids": self._pad_to_tensor(positions, 0),
            }
        states = self.backbone.base_model(
            input_ids=self._pad_to_tensor(sequences, 0), use_cache=False, **layout
        )[0]
        numbers, lasts = zip(*(ends[at] for at in range(len(rows))), strict=True)
        return self.backbone.score(states[list(numbers), list(lasts)])

    def _attention_mask(self, branches: Sequence[Sequence[int]]) -> torch.Tensor:
        """Return a causal mask in which each packed reply sees only the context and itself."""
        branch = self._pad_to_tensor(branches, -1)
        is_seen = ((branch[:, None, :] == 0) | (branch[:, None, :] == branch[:, :, None])).tril()
        dtype = self.backbone.dtype
        return torch.where(is_seen, 0, torch.finfo(dtype).min).to(dtype)[:, None]

    def _pad_to_tensor(self, rows: Sequence[Sequence[int]], padding: int) -> torch.Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=padding).to(self.backbone.device)
