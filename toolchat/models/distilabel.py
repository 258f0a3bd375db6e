"""Any distilabel `LLM` as a chat model."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from itertools import takewhile
from typing import Any

from pydantic import ValidationError

from toolchat.errors import InputError
from toolchat.excepthook import keeping_excepthook
from toolchat.formats.prompts import with_tools_as_text
from toolchat.formats.replies import parse_reply
from toolchat.models.chat import (
    ChatResult,
    Completion,
    DistilabelSettings,
    ModelSettings,
    Request,
    RequestFailure,
    estimate_tokens,
)
from toolchat.models.spending import Usage


def build_llm(settings: DistilabelSettings, place: str = "distilabel") -> Any:
    """Return the configured distilabel `LLM`, not yet loaded. Raise `InputError` for wrong settings."""
    module, _, name = settings.llm.rpartition(".")
    with keeping_excepthook():
        from distilabel.models import LLM

    try:
        kind = getattr(import_module(module or "distilabel.models"), name)
        if not (isinstance(kind, type) and issubclass(kind, LLM)):
            raise AttributeError(name)
        return kind(**settings.init)
    except (ImportError, AttributeError) as error:
        remedy = "Name a class of distilabel.models, or give a subclass's dotted path."
        raise InputError(place, f"{settings.llm} is not a distilabel LLM ({error})", remedy) from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{settings.llm} refuses {'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise InputError(place, cause, "Correct `init`.") from None


class DistilabelModel:
    """A distilabel `LLM` as a `ChatModel`.

    Its interface has no tools, seeds or finish reasons. So tools go as text, and the limit shows a cut."""

    def __init__(self, settings: ModelSettings) -> None:
        assert settings.distilabel
        self.settings, self.options = settings, settings.distilabel.generate
        self.llm = build_llm(settings.distilabel)
        self.llm.load()

    def complete(
        self, requests: Sequence[Request], may_start: Callable[[int], bool]
    ) -> Iterator[tuple[int, ChatResult]]:
        waiting = range(len(requests))
        while batch := list(takewhile(may_start, waiting[: self.settings.batch_size])):
            waiting = waiting[len(batch) :]
            yield from zip(batch, self._generate([requests[position] for position in batch]), strict=True)

    def close(self) -> None:
        self.llm.unload()

    def _generate(self, requests: Sequence[Request]) -> list[ChatResult]:
        """Return the results for one batch. If the batch raises, each request is tried alone."""
        chats = [with_tools_as_text(request.messages, request.tools) for request in requests]
        try:
            outputs = self.llm.generate_outputs(
                inputs=chats, **self.llm.get_generation_kwargs() | self.options
            )
        except Exception as error:  # Each LLM has errors of its own, and one bad row fails its whole batch.
            if len(requests) == 1:
                reason = f"{type(self.llm).__name__} raised {type(error).__name__}"
                return [RequestFailure(reason=reason, blame="unknown")]
            return [result for request in requests for result in self._generate([request])]
        return [self._as_result(*exchange) for exchange in zip(requests, chats, outputs, strict=True)]

    def _as_result(self, request: Request, chat: Any, output: Any) -> ChatResult:
        """Convert one of distilabel's outputs into a completion with its usage, or a failure."""
        if not isinstance(text := next(iter(output["generations"]), None), str):
            return RequestFailure(reason="the LLM gave no text", blame="unknown")
        counted = {
            name: sum(counts)
            for name, counts in (output.get("statistics") or {}).items()
            if isinstance(counts, list)
        }
        usage = Usage(
            requests=1,
            input_tokens=counted.get("input_tokens") or estimate_tokens(json.dumps(chat)),
            output_tokens=counted.get("output_tokens") or estimate_tokens(text),
        )
        is_cut_off = usage.output_tokens >= self._token_limit
        return Completion(message=parse_reply(text, request.tools), cut_off=is_cut_off, usage=usage)

    @cached_property
    def _token_limit(self) -> float:
        """Return the most tokens that a reply may have. Most LLMs have a default, of only 128."""
        defaults = {parameter.name: parameter.default for parameter in self.llm.generate_parameters}
        options = defaults | self.llm.get_generation_kwargs() | self.options
        limits = (options.get(name) for name in ("max_new_tokens", "max_tokens"))
        return next((limit for limit in limits if isinstance(limit, int)), math.inf)
