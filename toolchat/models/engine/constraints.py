"""Keep a reply within a JSON schema, through llguidance."""

from collections.abc import Sequence
from typing import Any

import torch
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer

from toolchat.records import Json

_JSON_STYLE: Any = {
    # With free whitespace, a small model can write nothing else until its tokens run out.
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
    "coerce_one_of": True,
    "lenient": True,
}


class SchemaCompiler:
    def __init__(self, tokenizer: Any, vocabulary_size: int, end_tokens: Sequence[int]) -> None:
        self._tokenizer = from_tokenizer(tokenizer, max(vocabulary_size, len(tokenizer)), list(end_tokens))

    def compile(self, schema: Json) -> LLMatcher | None:
        """Return a matcher for one reply, or None if llguidance cannot follow this schema."""
        grammar = LLMatcher.grammar_from_json_schema(schema, overrides=_JSON_STYLE)
        matcher = LLMatcher(self._tokenizer, grammar, log_level=0)
        return None if matcher.is_error() else matcher


def forbid_mismatches(logits: torch.Tensor, matcher: LLMatcher) -> None:
    """Set the logit of each token that the matcher would refuse to minus infinity."""
    allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
    logits.masked_fill_(allowed[: len(logits)].to(logits.device) == 0, -torch.inf)
