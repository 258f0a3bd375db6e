"""Tokenize a reply and its context within a length limit. Only the context is cut, by priority."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from reward.features.context import Context
from reward.model.view import REPLY, Passage, conversation_passages, reply_passages, tool_passages
from toolchat.records import Message

MIN_CONTEXT_TOKENS = 16
REPLY_SHARE = 0.25
"""The share of the limit that a decoder reserves for the reply, so that replies share one context."""
_RESERVED_SHARE, _SMALL_ROOM = 0.25, 64
_USUAL_CHARACTERS_PER_TOKEN, MAX_CHARACTERS_PER_TOKEN = 4, 40

TokenIds = tuple[int, ...]
Text = TypeVar("Text", str, TokenIds)


class Encoded(NamedTuple):
    context: TokenIds
    reply: TokenIds
    calls: bool
    lost: int
    """The number of tokens that did not fit."""

    @property
    def sequences(self) -> list[TokenIds]:
        return [self.context + self.reply]

    @property
    def length(self) -> int:
        return len(self.context) + len(self.reply)


def both_ends(text: Text, size: int) -> Text:
    """Cut the middle out of a longer text. What a message wants is as often at its end as at its start."""
    return text if len(text) <= size else text[: size - size // 2] + text[len(text) - size // 2 :]


class Encoder:
    def __init__(self, tokenizer: Any, max_length: int, *, is_decoder: bool) -> None:
        self.tokenizer, self.max_length, self.is_decoder = tokenizer, max_length, is_decoder
        self._tokens = lru_cache(maxsize=2**14)(self._tokenize)
        self._max_characters = MAX_CHARACTERS_PER_TOKEN * max_length
        sample = tokenizer("a", "b")
        ids, parts = tuple(sample.input_ids), sample.sequence_ids()
        ends = [len(parts) - parts[::-1].index(part) for part in (0, 1)]
        self._opening, self._middle = ids[: parts.index(0)], ids[ends[0] : parts.index(1)]
        self._closing = (tokenizer.eos_token_id,) if is_decoder else ids[ends[1] :]
        self._room = max_length - len(self._opening + self._middle + self._closing)

    def encode(self, context: Context, reply: Message) -> Encoded | None:
        """Return the tokens of a reply and its context, or None if the reply leaves no room for context."""
        own = reply_passages(context, reply)
        needed = sum(len(self._tokens(passage.text)) for passage in own if passage.priority == REPLY)
        if self._room - needed < MIN_CONTEXT_TOKENS:
            # Or a policy could hide a wrong call from the network by talking at length beside it.
            is_padded = reply.calls and reply.content
            return self.encode(context, reply.model_copy(update={"content": ""})) if is_padded else None
        if self.is_decoder:
            reserved = max(needed, int(REPLY_SHARE * self._room))
            [first], lost = self._truncate(
                [[*tool_passages(context), *conversation_passages(context)]], self._room - reserved
            )
            [second], lost_beside = self._truncate([own], self._room - len(first))
            lost += lost_beside
        else:
            (first, second), lost = self._truncate(
                [conversation_passages(context), own + tool_passages(context, reply)], self._room
            )
        return Encoded(
            self._opening + first + self._middle, second + self._closing, reply.attempts_call, lost
        )

    def _truncate(self, parts: Sequence[Sequence[Passage]], room: int) -> tuple[list[TokenIds], int]:
        """Cut passages by priority to fit `room` tokens. Return each part's tokens, and the count cut."""
        passages = [passage for part in parts for passage in part]
        tokens = [self._tokens(passage.text) for passage in passages]
        order, sizes = sorted(range(len(passages)), key=lambda at: passages[at].priority), [0] * len(passages)
        # At first, one long message may not crowd out all else. Then it gets what is left.
        for reserved_share in (_RESERVED_SHARE, 0):
            for at in order:
                is_capped = passages[at].priority != REPLY and room > _SMALL_ROOM
                more = min(len(tokens[at]) - sizes[at], room - int(reserved_share * room) * is_capped)
                sizes[at], room = sizes[at] + more, room - more
        pieces = map(both_ends, tokens, sizes)
        untokenized = sum(max(len(passage.text) - self._max_characters, 0) for passage in passages)
        lost = sum(map(len, tokens)) - sum(sizes) + untokenized // _USUAL_CHARACTERS_PER_TOKEN
        return [tuple(token for _ in part for token in next(pieces)) for part in parts], lost

    def _tokenize(self, text: str) -> TokenIds:
        """Return a text's token ids. A literal `[SEP]` in it is plain text, not a special token."""
        text = both_ends(text, self._max_characters)
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return tuple(self.tokenizer(f"{text}\n", **options).input_ids)
