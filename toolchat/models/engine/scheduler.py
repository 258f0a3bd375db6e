"""Continuous batching: a sequence starts as soon as another ends, and reads only its prompt's new part."""

import os
import sys
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from random import Random

import torch
from llguidance import LLMatcher

from toolchat.models.engine.constraints import forbid_mismatches
from toolchat.models.engine.runner import Feed, Runner
from toolchat.models.engine.sampling import sample


@dataclass
class Generation:
    """A prompt, and the reply to it so far."""

    prompt: list[int]
    seed: int = 0
    new_matcher: Callable[[], LLMatcher | None] = lambda: None
    """Called when the generation starts, since a matcher takes megabytes."""
    choices: tuple[int, ...] = ()
    """If given, the reply is the likeliest of these tokens, and nothing is generated after it."""

    tokens: list[int] = field(default_factory=list)
    """Without the end token."""
    log_probs: list[float] = field(default_factory=list)
    """Of each token, the end token too, before any temperature or constraint."""
    choice_probabilities: tuple[float, ...] | None = None
    is_whole: bool = False


@dataclass
class _Row:
    """A generation that holds a slot."""

    key: int
    generation: Generation
    matcher: LLMatcher | None
    rng: Random
    unread: list[int]


@dataclass
class Scheduler:
    runner: Runner
    end_tokens: Collection[int]
    temperature: float
    max_tokens: int
    batch_size: int
    tokens_per_step: int
    """Long prompts are read in parts of this size, beside the rows that decode."""
    context_length: int = sys.maxsize
    _rows: dict[int, _Row] = field(default_factory=dict)
    """By slot, oldest first."""

    def run(
        self, generations: Mapping[int, Generation], may_start: Callable[[int], bool] = lambda _: True
    ) -> Iterator[int]:
        """Complete the generations, and yield each one's key as it ends. Start only what `may_start`."""
        if not generations:
            return
        length = max(len(each.prompt) + self._token_limit(each) for each in generations.values())
        slots = self.runner.reserve(min(self.batch_size, len(generations)), length)
        waiting = deque(self._in_order(generations))
        while True:
            feeds: list[Feed] = []
            for slot in self._rows:
                feeds.append(self._next_feed(slot, feeds))
            while waiting and len(self._rows) < slots and self._room(feeds) > 0 and may_start(waiting[0]):
                key = waiting.popleft()
                feeds.append(self._start(key, generations[key], feeds))
            if not feeds:
                return
            logits = self._forward(feeds)
            yield from self._advance([feed.slot for feed in feeds if feed.logits_wanted], logits)

    def _in_order(self, generations: Mapping[int, Generation]) -> list[int]:
        """Return the keys so that each prompt follows the one with which it shares most.

        Each slot's nearest prompt goes first, or another would overwrite the earlier turns of its episode."""
        keys = sorted(generations, key=lambda key: generations[key].prompt)
        prompts, kept = [generations[key].prompt for key in keys], dict[int, int]()
        for tokens in filter(None, self.runner.slot_tokens):
            at = bisect_left(prompts, tokens)
            neighbours = range(max(at - 1, 0), min(at + 1, len(keys)))
            shared, nearest = max((_shared_length(tokens, prompts[near]), keys[near]) for near in neighbours)
            kept[nearest] = max(shared, kept.get(nearest, 0))
        return sorted(keys, key=lambda key: -kept.get(key, 0))

    def _token_limit(self, generation: Generation) -> int:
        return 1 if generation.choices else min(self.max_tokens, self.context_length - len(generation.prompt))

    def _room(self, feeds: list[Feed]) -> int:
        return self.tokens_per_step - sum(len(feed.tokens) for feed in feeds)

    def _start(self, key: int, generation: Generation, feeds: list[Feed]) -> Feed:
        """Give the generation a free slot, with the longest prefix that any slot has already read."""
        held, prompt = self.runner.slot_tokens, generation.prompt
        # The last token is always read, for its logits.
        shared = [_shared_length(tokens, prompt[:-1]) for tokens in held]
        slot = max((slot for slot in range(len(held)) if slot not in self._rows), key=shared.__getitem__)
        source = slot if shared[slot] == max(shared) else shared.index(max(shared))
        start = shared[source] if self.runner.shares_prefixes else 0
        held[slot] = prompt[:start]
        self._rows[slot] = _Row(
            key, generation, generation.new_matcher(), Random(generation.seed), prompt[start:]
        )
        return self._next_feed(slot, feeds)._replace(prefix_from=None if source == slot else source)

    def _next_feed(self, slot: int, feeds: list[Feed]) -> Feed:
        """Take as many of the row's unread tokens as the step has room for, and at least one."""
        row, held, count = self._rows[slot], self.runner.slot_tokens[slot], max(self._room(feeds), 1)
        tokens, row.unread = row.unread[:count], row.unread[count:]
        feed = Feed(slot, len(held), tokens, logits_wanted=0 if row.unread else 1)
        held += tokens
        return feed

    def _forward(self, feeds: list[Feed]) -> torch.Tensor:
        try:
            return self.runner.forward(feeds)
        except BaseException:
            # The slots were promised these tokens, and a later call must not take them for read.
            for tokens in self.runner.slot_tokens:
                tokens.clear()
            raise

    def _advance(self, slots: list[int], logits: torch.Tensor) -> Iterator[int]:
        """Give each of these slots' rows its next token, and yield the keys of those that end."""
        rows = [self._rows[slot] for slot in slots]
        for slot, row, (token, log_prob) in zip(slots, rows, self._choose(rows, logits), strict=True):
            generation = row.generation
            generation.log_probs.append(log_prob)
            if token not in self.end_tokens:
                generation.tokens.append(token)
            if row.matcher:
                row.matcher.consume_token(token)
            generation.is_whole = token in self.end_tokens or bool(generation.choices)
            if row.matcher and row.matcher.is_stopped():
                generation.is_whole = not row.matcher.is_error()
            elif not generation.is_whole and len(generation.tokens) < self._token_limit(generation):
                row.unread = [token]
                continue
            del self._rows[slot]
            yield row.key

    @torch.inference_mode()
    def _choose(self, rows: list[_Row], logits: torch.Tensor) -> list[tuple[int, float]]:
        """Return each row's next token and its log-probability."""
        log_probs = logits.log_softmax(dim=-1, dtype=torch.float32)
        for row, scores in zip(rows, log_probs, strict=True):
            if row.matcher:
                forbid_mismatches(scores, row.matcher)
        tokens = sample(log_probs, self.temperature, [row.rng.random() for row in rows])
        for at, row in enumerate(rows):
            if choices := list(row.generation.choices):
                probabilities = log_probs[at, choices].softmax(dim=-1)
                row.generation.choice_probabilities = tuple(probabilities.tolist())
                tokens[at] = choices[int(probabilities.argmax())]
        chosen = log_probs.gather(1, tokens[:, None])[:, 0]
        return list(zip(tokens.tolist(), chosen.tolist(), strict=True))


def _shared_length(first: list[int], second: list[int]) -> int:
    return len(os.path.commonprefix([first, second]))  # noqa: RUF071
