"""A candidate as tokens, within a length limit. Context is shortened by priority, and the reply never."""

from dataclasses import dataclass
from typing import Any

from reward.model.view import Candidate, Passage, conversation, other_tools, reply_text

MIN_CONTEXT_TOKENS = 16


@dataclass(frozen=True)
class Encoded:
    features: dict[str, list[int]]
    shortened: bool

    def __len__(self) -> int:
        return len(self.features["input_ids"])


class Encoder:
    def __init__(self, tokenizer: Any, max_length: int) -> None:
        self.tokenizer = tokenizer
        self.max_length = min(max_length, tokenizer.model_max_length)

    def encode(self, candidate: Candidate) -> Encoded | None:
        """None if the reply leaves no room for any context."""
        reply, talk, tools = reply_text(candidate), conversation(candidate), other_tools(candidate)
        room = (
            self.max_length - self.tokenizer.num_special_tokens_to_add(pair=True) - len(self._tokens(reply))
        )
        if room < MIN_CONTEXT_TOKENS:
            return None
        passages = [*talk, *tools]
        texts = self._fit(passages, room)
        first = "\n".join(filter(None, texts[: len(talk)]))
        second = "\n".join(filter(None, [reply, *texts[len(talk) :]]))
        features = self.tokenizer(
            first, second, truncation="only_first", max_length=self.max_length, split_special_tokens=True
        )
        return Encoded(dict(features), shortened=texts != [passage.text for passage in passages])

    def _fit(self, passages: list[Passage], room: int) -> list[str]:
        texts = [""] * len(passages)
        for at in sorted(range(len(passages)), key=lambda at: passages[at].priority):
            text = passages[at].text
            spans = self._tokens(text)
            if room > 0:
                texts[at] = text if len(spans) <= room else text[: spans[room - 1][1]]
            room -= len(spans)
        return texts

    def _tokens(self, text: str) -> list[tuple[int, int]]:
        """Where each token lies. A user's literal `[SEP]` is text like any other."""
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return list(self.tokenizer(f"{text}\n", return_offsets_mapping=True, **options).offset_mapping)
