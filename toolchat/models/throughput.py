"""How fast a model reads and writes, measured with a few requests."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from toolchat.models.chat import ModelSettings, Request
from toolchat.models.client import ModelClient
from toolchat.models.spending import Usage
from toolchat.records import Message

_PROMPTS_IN_PROCESS, _MOST_AT_ONCE, _REPLY_TOKENS = 3, 16, 24


class Throughput(NamedTuple):
    seconds_per_input_token: float
    seconds_per_output_token: float

    def seconds_for(self, usage: Usage) -> float:
        return (
            usage.input_tokens * self.seconds_per_input_token
            + usage.output_tokens * self.seconds_per_output_token
        )


def measure_throughput(model: ModelSettings, prompts: Sequence[Request]) -> Throughput:
    """Time a batch of long prompts with one-token replies, and then one of short prompts with longer ones."""
    is_served = bool(model.base_url or model.distilabel)
    at_once = min(model.concurrency if is_served else model.batch_size, _MOST_AT_ONCE)
    stories = [
        Request(messages=(Message(role="user", content=f"Count on from {start}, in words."),))
        for start in range(at_once + 1)
    ]
    with ModelClient() as client:

        def timed(requests: Sequence[Request], max_tokens: int) -> tuple[float, Usage]:
            limited = model.model_copy(update={"max_tokens": max_tokens, "cut_off_limit": None})
            started = time.monotonic()
            results = client.complete(limited, requests)
            return time.monotonic() - started, sum((result.usage for result in results), Usage())

        timed([stories.pop()], 1)  # This loads the model, or connects to it.
        seconds, read = timed(prompts[: at_once if is_served else _PROMPTS_IN_PROCESS], 1)
        reading = seconds / max(read.input_tokens, 1)
        seconds, written = timed(stories, _REPLY_TOKENS)
    writing = max(seconds - reading * written.input_tokens, 0) / max(written.output_tokens, 1)
    return Throughput(reading, writing)
