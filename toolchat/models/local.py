"""A model in this process, through transformers."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from statistics import fmean
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, DynamicCache, LogitsProcessor
from transformers.cache_utils import DynamicLayer

from toolchat.formats.prompts import abridge
from toolchat.models.chat import ChatResult, Completion, ModelSettings, Request, RequestFailure
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.hardware import device, has_bf16, on_gpu
from toolchat.models.spending import Usage

MIN_P = 0.1
"""Tokens less than a tenth as likely as the best are never sampled: small models garble ids there."""


class _SeededSampler(LogitsProcessor):
    """Gumbel noise from one generator per row, so that a reply does not depend on its batch."""

    def __init__(self, seeds: Sequence[int], temperature: float) -> None:
        self.generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        self.temperature = temperature

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        """Return scores whose greedy choice is a sample at the temperature."""
        probabilities = (scores.float() / self.temperature).softmax(dim=-1)
        unlikely = probabilities < MIN_P * probabilities.amax(dim=-1, keepdim=True)
        noise = [
            torch.empty(scores.shape[1]).exponential_(generator=generator) for generator in self.generators
        ]
        return probabilities.masked_fill(unlikely, 0) / torch.stack(noise).to(scores.device)


class _LogProbRecorder(LogitsProcessor):
    """Records the log-probability of each chosen token. Keeping every step's logits would take gigabytes."""

    def __init__(self) -> None:
        self._chosen: list[torch.Tensor] = []
        self._last: torch.Tensor | None = None

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        """Note this step's distribution, and return the scores unchanged."""
        self._record_last_token(input_ids)
        self._last = scores.float().log_softmax(dim=-1)
        return scores

    def log_probs(self, generated: torch.Tensor) -> list[list[float]]:
        self._record_last_token(generated)
        return list(torch.cat(self._chosen, dim=1).tolist())

    def _record_last_token(self, tokens: torch.Tensor) -> None:
        if self._last is not None:
            self._chosen.append(self._last.gather(1, tokens[:, -1:]))


class LocalModel:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.template = ChatTemplate(settings)
        self.tokenizer, self.end_tokens = self.template.tokenizer, self.template.end_tokens
        on_cpu = "bfloat16" if settings.bf16 and has_bf16() else "float32"
        model: Any = AutoModelForCausalLM.from_pretrained(
            settings.source, dtype="auto" if on_gpu() else on_cpu
        )
        self.model = model.to(device())

    def complete(
        self, requests: Sequence[Request], may_start: Callable[[int], bool]
    ) -> Iterator[tuple[int, ChatResult]]:
        prompts = {}
        for position, request in enumerate(requests):
            prompt = self._tokenize_prompt(request)
            if isinstance(prompt, RequestFailure):
                yield position, prompt
            else:
                prompts[position] = prompt
        by_length = sorted(prompts, key=lambda position: len(prompts[position]))
        while batch := list(takewhile(may_start, by_length[: self.settings.batch_size])):
            del by_length[: len(batch)]
            replies = self._generate(
                [prompts[position] for position in batch], [requests[position].seed for position in batch]
            )
            for position, (tokens, log_probs) in zip(batch, replies, strict=True):
                yield (
                    position,
                    self._as_completion(tokens, log_probs, len(prompts[position]), requests[position]),
                )

    def close(self) -> None:
        del self.model

    def _tokenize_prompt(self, request: Request) -> list[int] | RequestFailure:
        """Return the prompt's tokens, with the tools abridged if it is too long, or why it fails."""
        for tools in (request.tools, [abridge(tool) for tool in request.tools]):
            try:
                text = self.template.prompt(request.messages, tools)
            except TemplateError as error:
                return RequestFailure(reason=f"the chat template refused the prompt: {error}")
            tokens = self.template.token_ids(text)
            if len(tokens) <= self.settings.max_prompt_tokens:
                return tokens
        return RequestFailure(reason=f"the prompt has {len(tokens)} tokens, more than max_prompt_tokens")

    @torch.inference_mode()
    def _generate(self, prompts: list[list[int]], seeds: list[int]) -> list[tuple[list[int], list[float]]]:
        """Generate for one batch, and return each reply's tokens and their log-probabilities."""
        shared, cache = self._prefill_shared_prefix(prompts)
        width, pad = max(map(len, prompts)), self.end_tokens[0]
        # Padding sits between the shared opening and the rest. Positions follow the mask, so it is unseen.
        tokens = [row[:shared] + [pad] * (width - len(row)) + row[shared:] for row in prompts]
        mask = [[1] * shared + [0] * (width - len(row)) + [1] * (len(row) - shared) for row in prompts]
        temperature, recorder = self.settings.temperature, _LogProbRecorder()
        generated = self.model.generate(
            torch.tensor(tokens, device=self.model.device),
            attention_mask=torch.tensor(mask, device=self.model.device),
            cache=cache,
            do_sample=False,
            logits_processor=[recorder, *([_SeededSampler(seeds, temperature)] if temperature else [])],
            max_new_tokens=self.settings.max_tokens,
            eos_token_id=self.end_tokens,
            pad_token_id=pad,
        )
        return list(zip(generated[:, width:].tolist(), recorder.log_probs(generated), strict=True))

    def _prefill_shared_prefix(self, prompts: list[list[int]]) -> tuple[int, DynamicCache | None]:
        """Compute the prompts' common prefix once, and return its length and its KV cache.

        A writer's instructions and examples are most of each prompt."""
        shared = len(os.path.commonprefix([row[:-1] for row in prompts]))  # noqa: RUF071
        cache = DynamicCache(config=self.model.config)
        # A sliding window or a recurrent layer would count the padding that follows.
        if not shared or any(type(layer) is not DynamicLayer for layer in cache.layers):
            return 0, None
        opening = torch.tensor([prompts[0][:shared]], device=self.model.device)
        self.model.base_model(opening, cache=cache, use_cache=True)
        cache.batch_repeat_interleave(len(prompts))
        return shared, cache

    def _as_completion(
        self, tokens: list[int], log_probs: list[float], prompt_length: int, request: Request
    ) -> Completion:
        end = next((position for position, token in enumerate(tokens) if token in self.end_tokens), None)
        message = self.template.parse(self.tokenizer.decode(tokens[:end]), request.tools)
        usage = Usage(requests=1, input_tokens=prompt_length, output_tokens=len(tokens[:end]))
        log_prob = round(fmean(log_probs[: usage.output_tokens + 1]), 4) if request.wants_log_prob else None
        return Completion(message=message, cut_off=end is None, log_prob=log_prob, usage=usage)
