"""The tools and prompt that replies answer, with cached analyses that all those replies share."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from retrieval.catalogue.policy import with_rules
from retrieval.search.lexical import terms
from retrieval.search.subqueries import split_needs
from reward.grading.checks import tool_named
from reward.grading.grounding.sources import ValueSources
from reward.grading.history import CallHistory, history_of
from toolchat.records import Json, Message, Rule, Tool

MAX_REQUEST_CHARACTERS = 4000
"""Features are taken from the last this many characters of a request."""

_STOP_WORDS = frozenset(
    terms(
        """get find retrieve fetch provide give show tell know need want like would could please help can use
        using information info details data given specific specified based function api tool also let look
        looking thank hi hello hey make new list able return"""
    )
)
_WEIGHTS = {"name": 1.0, "purpose": 0.6, "interface": 0.3}


@lru_cache(maxsize=8192)
def topic(text: str) -> frozenset[str]:
    """Return the stems of a text's content words, without stop words."""
    return frozenset(term for term in terms(text[:MAX_REQUEST_CHARACTERS]) if term.isalpha()) - _STOP_WORDS


def share_in(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 0


def description_of(schema: Json) -> str:
    return str(schema.get("description", ""))


@dataclass(frozen=True, eq=False)
class Context:
    tools: Sequence[Tool]
    prompt: Sequence[Message]

    def tool(self, name: str) -> Tool | None:
        return tool_named(name, self.tools)

    def under(self, policy: Sequence[Rule]) -> "Context":
        """Return this context with the policy's rules attached to its tools."""
        tools = with_rules(self.tools, policy)
        return self if tools == tuple(self.tools) else Context(tools, self.prompt)

    @cached_property
    def value_sources(self) -> ValueSources:
        """The texts that values may come from. The assistant's own earlier words do not count."""
        return ValueSources([message for message in self.prompt if message.role != "assistant"])

    @cached_property
    def history(self) -> CallHistory:
        return history_of(self.prompt)

    @cached_property
    def episode(self) -> Sequence[Message]:
        """The messages of the current request: those after the assistant last reported results."""
        prompt = self.prompt
        reports = [
            at
            for at in range(1, len(prompt) - 1)
            if prompt[at - 1].role == "tool" and prompt[at].role == "assistant" and not prompt[at].calls
        ]
        return prompt[max(reports, default=-1) + 1 :]

    @cached_property
    def request(self) -> str:
        """The user's messages in the current request, as one text."""
        said = "\n".join(message.content for message in self.episode if message.role == "user")
        return said[-MAX_REQUEST_CHARACTERS:]

    @cached_property
    def needs(self) -> list[frozenset[str]]:
        """The topic terms of each separate thing that the request asks for."""
        return list(filter(None, map(topic, split_needs(self.request))))

    @cached_property
    def is_in_latin_script(self) -> bool:
        """Whether the request is mostly in Latin letters, so its words can be compared with the tools'."""
        letters = re.findall(r"[^\W\d_]", self.request)
        return 2 * sum(map(str.isascii, letters)) > len(letters)

    @cached_property
    def vocabulary(self) -> dict[str, dict[str, float]]:
        """For each tool, the weight of each stem in its name, description and parameters."""
        return {tool.name: _term_weights(tool) for tool in self.tools}

    @cached_property
    def _rarity(self) -> dict[str, float]:
        """Each stem's weight, which falls with the number of tools that have it."""
        counts = Counter(term for words in self.vocabulary.values() for term in words)
        return {term: 1 / math.sqrt(count) for term, count in counts.items()}

    def match(self, tool: Tool, need: frozenset[str]) -> float:
        """Return how well a tool's documentation matches these terms. Rare terms count for more."""
        words = self.vocabulary[tool.name]
        return math.fsum(words[term] * self._rarity[term] for term in need & words.keys())

    def fit(self, tool: Tool) -> float:
        """Return, from 0 to 1, how well the request's words match this tool."""
        asked, words = topic(self.request), self.vocabulary[tool.name]
        overlap = math.fsum(words[term] for term in asked & words.keys())
        return (share_in(topic(tool.name), asked) + 1 - math.exp(-overlap / 2)) / 2


def _term_weights(tool: Tool) -> dict[str, float]:
    fields = (
        f"{name} {description_of(schema)[:200]} {schema.get('enum', '')}"
        for name, schema in tool.properties.items()
    )
    texts = {"interface": " ".join(fields), "purpose": tool.description, "name": tool.name}
    return {term: _WEIGHTS[part] for part, text in texts.items() for term in topic(text)}
