"""Pack the tokens of many sequences into one row with no padding, and attend within each sequence.

Only attention tells sequences apart. So the model is transformers' own, with its attention function replaced.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import accumulate
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, DynamicCache
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from toolchat.models.engine.runner import Feed
from toolchat.models.engine.threads import Threads

_OWN_ATTENTION = {"diffllama", "doge"}
"""These attend twice in a layer, or learn a mask, and nothing in their configs says so."""
_CPU_CACHE_BYTES = 1.5e9
_GPU_CACHE_SHARE = 0.5
"""Of the memory that the weights leave free."""
_MIN_TOKENS_FOR_A_THREAD = 32
_MASK_ALIGNMENT = 16
"""A GPU's attention kernel copies a mask whose rows are not aligned in memory."""
_LENGTH_STEP = 256
"""Slots grow in steps, since growing copies what they hold."""


def can_pack(model: Any) -> bool:
    """Whether plain attention, over the whole sequence or a window, is the model's only view of the past."""
    config = model.config.get_text_config()
    layers = DynamicCache(config=model.config).layers
    return bool(
        model.is_backend_compatible()
        and model._supports_sdpa
        and all(type(layer) in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers)
        and not getattr(config, "attention_chunk_size", None)
        and config.model_type not in _OWN_ATTENTION
    )


class PackedRunner:
    shares_prefixes = True

    def __init__(self, model: Any, threads: Threads | None) -> None:
        """`threads` are those of a model in int8, whose keys and values are cached in 16 bits."""
        self._model, self._device, self._threads = model, model.device, threads
        model.set_attn_implementation("toolhone_packed")
        self._cache_type = torch.bfloat16 if threads else model.dtype
        self._caches: dict[torch.nn.Module, tuple[torch.Tensor, torch.Tensor]] = {}
        """Each attention layer's keys and values, by slot, head and position."""
        self._length, self._is_at_budget = 0, False
        self.slot_tokens: list[list[int]] = []
        self._windows = [
            getattr(layer, "sliding_window", None) for layer in DynamicCache(config=model.config).layers
        ]
        self._bytes_per_token = self._measure_bytes_per_token()

    def reserve(self, slots: int, length: int) -> int:
        """Return how many sequences fit. The slots keep what they hold, so an episode is not read again."""
        length = math.ceil(length / _LENGTH_STEP) * _LENGTH_STEP
        is_full = length == self._length and self._is_at_budget
        if is_full or (length <= self._length and slots <= len(self.slot_tokens)):
            return min(slots, len(self.slot_tokens))
        fitting = max(1, int(self._cache_budget() / (self._bytes_per_token * length)))
        count = min(max(slots, len(self.slot_tokens)), fitting)
        kept = [tokens[:length] for tokens in self.slot_tokens[:count]]
        self._length, self._is_at_budget = length, count == fitting
        self.slot_tokens = [*kept, *([] for _ in range(count - len(kept)))]
        for layer in list(self._caches):  # One at a time, so that the cache is never held twice.
            self._move(layer, kept)
        return min(slots, count)

    @torch.inference_mode()
    def _move(self, layer: torch.nn.Module, kept: Sequence[Sequence[int]]) -> None:
        """Allocate a layer's cache in the new size, and copy each slot's kept tokens into it."""
        old = self._caches.pop(layer)
        for source, target in zip(old, self._cache_of(layer, *(stored[0] for stored in old)), strict=True):
            for slot, tokens in enumerate(kept):
                target[slot, :, : len(tokens)] = source[slot, :, : len(tokens)]

    @torch.inference_mode()
    def forward(self, feeds: Sequence[Feed]) -> torch.Tensor:
        batch = _PackedBatch(feeds, self._device, self._cache_of, self._threads)
        output = self._model(
            batch.tokens[None],
            position_ids=batch.positions[None],
            use_cache=False,
            logits_to_keep=batch.logit_indices,
            packed_batch=batch,
            layer_windows=self._windows,
        )
        logits: torch.Tensor = output.logits[0]
        return logits

    def _cache_of(self, layer: torch.nn.Module, *new: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return a layer's cached keys and values. They are allocated in the shape of its first ones."""
        if layer not in self._caches:
            # A CPU reads only what was written, so the rest takes no memory. A GPU reads the padding too.
            allocate = torch.zeros if is_grouped_on(self._device) else torch.empty
            keys, values = (
                allocate(
                    (len(self.slot_tokens), states.shape[0], self._length, states.shape[2]),
                    dtype=self._cache_type,
                    device=self._device,
                )
                for states in new
            )
            self._caches[layer] = keys, values
        return self._caches[layer]

    def _cache_budget(self) -> float:
        if self._device.type == "cpu":
            return _CPU_CACHE_BYTES
        torch.cuda.empty_cache()
        return _GPU_CACHE_SHARE * (torch.cuda.mem_get_info(self._device)[0] + self._cached_bytes())

    def _cached_bytes(self) -> int:
        return sum(stored.nbytes for pair in self._caches.values() for stored in pair)

    def _measure_bytes_per_token(self) -> int:
        """Return what one token takes in the cache. Configs name the widths in too many ways to tell."""
        self._length, self.slot_tokens = 1, [[]]
        self.forward([Feed(0, 0, [0])])
        return self._cached_bytes()


class _PackedBatch:
    """The tokens of one forward pass, and where each sequence lies among them."""

    def __init__(
        self,
        feeds: Sequence[Feed],
        device: torch.device,
        cache_of: Callable[..., tuple[torch.Tensor, torch.Tensor]],
        threads: Threads | None,
    ) -> None:
        self._feeds, self._cache_of, self._threads = feeds, cache_of, threads
        ends = list(accumulate(len(feed.tokens) for feed in feeds))
        self._spans = [slice(end - len(feed.tokens), end) for feed, end in zip(feeds, ends, strict=True)]
        tensor = partial(torch.tensor, dtype=torch.long, device=device)
        self.tokens = tensor([token for feed in feeds for token in feed.tokens])
        self.positions = tensor([position for feed in feeds for position in range(feed.start, feed.end)])
        self.logit_indices = tensor(
            [at for feed, end in zip(feeds, ends, strict=True) for at in range(end - feed.logits_wanted, end)]
        )
        # A GPU needs few, large kernels, so there the leading rows that decode are handled as one group.
        self._grouped = _count_decoding(feeds) if is_grouped_on(device) else 0
        self._group_slots = tensor([feed.slot for feed in feeds[: self._grouped]])
        ungrouped = zip(feeds[self._grouped :], self._spans[self._grouped :], strict=True)
        self._parts = [part for feed, span in ungrouped for part in _in_parts(feed, span, threads)]
        self._mask = cache(partial(_causal_mask, self.positions))

    def attend(
        self,
        layer: torch.nn.Module,
        queries: torch.Tensor,
        keys: torch.Tensor,
        values: torch.Tensor,
        scale: float | None,
        window: int | None,
    ) -> torch.Tensor:
        """Cache the new keys and values, and return the attention's output by token and head."""
        caches = self._cache_of(layer, keys, values)
        for stored, states in zip(caches, (keys, values), strict=True):
            self._store(stored, states)
        sharing = len(queries) // len(keys)

        def attend_within(part: tuple[Feed, slice]) -> torch.Tensor:
            feed, span = part
            seen = [stored[feed.slot, None, :, : feed.end] for stored in caches]
            mask = self._mask(span.start, span.stop, 1, feed.end, window, sharing, queries.dtype)
            return _attention(queries[None, :, span], seen[0], seen[1], mask, scale)

        outputs = []
        if count := self._grouped:
            longest = max(feed.end for feed in self._feeds[:count])
            seen = [stored[self._group_slots, :, :longest] for stored in caches]
            group = queries[:, :count, None].transpose(0, 1)
            mask = self._mask(0, count, count, longest, window, sharing, queries.dtype)
            outputs.append(_attention(group, seen[0], seen[1], mask, scale))
        run_each = self._threads.map if self._threads else map
        outputs += run_each(attend_within, self._parts)
        return torch.cat(outputs)

    def _store(self, stored: torch.Tensor, states: torch.Tensor) -> None:
        """Write in the order of the feeds, since one may copy its prefix from what an earlier one writes."""
        if count := self._grouped:
            newest = states[:, :count].transpose(0, 1).to(stored.dtype)  # Under autocast, the types differ.
            stored[self._group_slots, :, self.positions[:count]] = newest
        for feed, span in zip(self._feeds[count:], self._spans[count:], strict=True):
            if feed.prefix_from is not None:
                stored[feed.slot, :, : feed.start] = stored[feed.prefix_from, :, : feed.start]
            stored[feed.slot, :, feed.start : feed.end] = states[:, span]


def is_grouped_on(device: torch.device) -> bool:
    return device.type != "cpu"


def _count_decoding(feeds: Sequence[Feed]) -> int:
    """Return how many of the first feeds add one token to what their own slot holds."""
    others = (at for at, feed in enumerate(feeds) if len(feed.tokens) > 1 or feed.prefix_from is not None)
    return next(others, len(feeds))


def _in_parts(feed: Feed, span: slice, threads: Threads | None) -> list[tuple[Feed, slice]]:
    """Divide a long feed, and its place in the batch, so that all threads can attend for it."""
    if not threads:
        return [(feed, span)]
    return [
        (
            Feed(feed.slot, feed.start + part.start, feed.tokens[part]),
            slice(span.start + part.start, span.start + part.stop),
        )
        for part in threads.split(len(feed.tokens), _MIN_TOKENS_FOR_A_THREAD)
    ]


def _causal_mask(
    positions: torch.Tensor,
    start: int,
    stop: int,
    sequences: int,
    keys: int,
    window: int | None,
    copies: int,
    dtype: torch.dtype,
) -> torch.Tensor:
    """Return what hides keys from the tokens from `start` to `stop`, with each sequence's rows repeated.

    It is in the form that the kernels add to the scores. Any other would be converted in every layer."""
    columns = torch.arange(math.ceil(keys / _MASK_ALIGNMENT) * _MASK_ALIGNMENT, device=positions.device)
    distances = positions[start:stop].view(sequences, 1, -1, 1) - columns
    is_visible = (distances >= 0) & (distances < (window or keys))
    return torch.where(is_visible, 0, -math.inf).to(dtype).repeat(1, 1, copies, 1)[..., :keys]


def _attention(
    queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, mask: torch.Tensor, scale: float | None
) -> torch.Tensor:
    """Return attention's output by token and head. The inputs are by sequence, head and token."""
    sequences, heads, length, width = queries.shape
    # Heads that share keys pose as further queries of one head, so that the keys are read once.
    output = scaled_dot_product_attention(
        queries.reshape(sequences, keys.shape[1], -1, width),
        keys.to(queries.dtype),
        values.to(queries.dtype),
        attn_mask=mask,
        scale=scale,
    )
    return output.reshape(sequences, heads, length, -1).transpose(1, 2).flatten(0, 1)


def _packed_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    packed_batch: _PackedBatch,
    layer_windows: Sequence[int | None],
    scaling: float | None = None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """Attend as transformers asks an attention function to."""
    # Some models name no window here, and leave it to the mask that transformers would make.
    window = options["sliding_window"] if "sliding_window" in options else layer_windows[module.layer_idx]
    return packed_batch.attend(module, query[0], key[0], value[0], scaling, window)[None], None


AttentionInterface.register("toolhone_packed", _packed_attention)
