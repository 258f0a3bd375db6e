"""A backbone from the Hub with one output. A decoder reads a context once, however many replies follow it."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSequenceClassification, DynamicCache
from transformers.cache_utils import DynamicLayer

from reward.model.encoding import Encoded
from toolchat.models.client import unload_chat_model

MAX_SHARED_REPLY_TOKENS = 2048
"""Attention is quadratic, so beyond this a context is read again."""


def load_backbone(source: str | Path) -> Any:
    """A head that it lacks starts from torch's seed."""
    unload_chat_model()
    return AutoModelForSequenceClassification.from_pretrained(
        source, num_labels=1, ignore_mismatched_sizes=True, dtype=torch.float32
    )


def save_weights(model: Any, folder: Path) -> None:
    """safetensors writes for the owner alone, which would lock out a team or a serving container."""
    model.save_pretrained(folder)
    for weights in folder.glob("*.safetensors"):
        shutil.copymode(folder / "config.json", weights)


def is_decoder(backbone: Any) -> bool:
    """Transformers gives every decoder's head this name, and no encoder's."""
    return hasattr(backbone, "score")


def head_of(backbone: Any) -> torch.nn.Linear:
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
        """One reward for each row."""
        rewards: torch.Tensor = self._decode(rows) if is_decoder(self.backbone) else self._encode(rows)
        # A reranker starts out saying how well the tools suit the request, which tells against not calling.
        return rewards[:, 0].float() * rewards.new_tensor([1 if row.calls else -1 for row in rows])

    def packs(self, rows: Sequence[Encoded]) -> list[list[int]]:
        """The positions of the rows that are read as one sequence."""
        if not self.shares_contexts:
            return [[at] for at in range(len(rows))]
        by_context: dict[tuple[int, ...], list[list[int]]] = defaultdict(lambda: [[]])
        for at, row in enumerate(rows):
            packs = by_context[row.context]
            if sum(len(rows[each].reply) for each in packs[-1]) > MAX_SHARED_REPLY_TOKENS:
                packs.append([])
            packs[-1].append(at)
        return [pack for packs in by_context.values() for pack in packs]

    def _encode(self, rows: Sequence[Encoded]) -> Any:
        parts = self._padded([[0] * len(row.context) + [1] * len(row.reply) for row in rows], -1)
        tokens = self._padded(
            [row.context + row.reply for row in rows], self.backbone.config.pad_token_id or 0
        )
        has_types = getattr(self.backbone.config, "type_vocab_size", 0) > 1
        types = {"token_type_ids": parts.clamp(min=0)} if has_types else {}
        return self.backbone(input_ids=tokens, attention_mask=(parts >= 0).long(), **types).logits

    def _decode(self, rows: Sequence[Encoded]) -> Any:
        """A sequence is a context and then its replies. Each reply sees the context and itself alone."""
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
            layout = {"attention_mask": self._mask(branches), "position_ids": self._padded(positions, 0)}
        states = self.backbone.base_model(input_ids=self._padded(sequences, 0), use_cache=False, **layout)[0]
        numbers, lasts = zip(*(ends[at] for at in range(len(rows))), strict=True)
        return self.backbone.score(states[list(numbers), list(lasts)])

    def _mask(self, branches: Sequence[Sequence[int]]) -> torch.Tensor:
        branch = self._padded(branches, -1)
        is_seen = ((branch[:, None, :] == 0) | (branch[:, None, :] == branch[:, :, None])).tril()
        dtype = self.backbone.dtype
        return torch.where(is_seen, 0, torch.finfo(dtype).min).to(dtype)[:, None]

    def _padded(self, rows: Sequence[Sequence[int]], padding: int) -> torch.Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=padding).to(self.backbone.device)
