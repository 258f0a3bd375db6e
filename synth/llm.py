"""Our chat client as a distilabel `LLM`. Unlike `OpenAILLM`, it takes tools and seeds, and keeps calls."""

from functools import cached_property
from pathlib import Path
from typing import Any

from reward.grading.rows import read_prompt, read_tools
from toolchat.excepthook import keeping_excepthook
from toolchat.formats.replies import render_reply
from toolchat.models.chat import ChatResult, Completion, ModelSettings, Request, whole_reply
from toolchat.models.client import ModelClient
from toolchat.models.spending import Usage
from toolchat.records import Json

with keeping_excepthook():
    from distilabel.models import LLM


class ToolhoneLLM(LLM):
    """Calls come back in the text, in `<tool_call>` tags. A reply that failed or was cut off is None."""

    settings: ModelSettings
    journal: str | None = None

    @property
    def model_name(self) -> str:
        return self.settings.model

    @cached_property
    def _client(self) -> ModelClient:
        return ModelClient()

    def unload(self) -> None:
        self._client.close()
        del self._client  # distilabel pickles its LLMs, and a client holds locks.
        super().unload()

    def generate(
        self, inputs: list[Any], num_generations: int = 1, tools: list[Json] | None = None, seed: int = 0
    ) -> list[Json]:
        offered = read_tools(tools or [])
        requests = [
            Request(messages=read_prompt(chat), tools=offered, seed=seed + number)
            for chat in inputs
            for number in range(num_generations)
        ]
        cache = Path(self.journal) if self.journal else None
        results = self._client.complete(self.settings, requests, cache)
        starts = range(0, len(results), num_generations)
        return [_output(results[start : start + num_generations]) for start in starts]


def _output(results: list[ChatResult]) -> Json:
    """Return one input's results in the shape that distilabel expects."""
    usages = [result.usage if isinstance(result, Completion) else Usage() for result in results]
    return {
        "generations": [reply and render_reply(reply) for reply in map(whole_reply, results)],
        "statistics": {
            "input_tokens": [usage.input_tokens for usage in usages],
            "output_tokens": [usage.output_tokens for usage in usages],
        },
    }
