"""What an embedder compares to judge a reply. Trained models store these names: never change one."""

import re
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import chain, islice, pairwise
from typing import NamedTuple

from retrieval.search.subqueries import split_needs
from reward.features.context import Context, description_of, topic
from reward.features.prose_rules import sentences_about, sentences_of
from reward.features.values import is_given
from reward.grading.prose import reply_type, request_sentences, speech_acts
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Message, Tool
from toolchat.schemas import leaves, typed_leaves
from toolchat.text.words import gist, spaced

_MAX_TOOLS, _MAX_CALLS, _MAX_VALUES, _MAX_EARLIER = 12, 8, 40, 3
_LIKELIEST = 2
_VALUE_CHARACTERS, _DESCRIPTION_WORDS = 60, 32


class ComparisonSpec(NamedTuple):
    prior_weight: float
    centre: float
    """The cosine at which it counts neither for nor against a reply."""
    meaning: str
    """What is wrong where it counts against one."""
    takes_best: bool = False
    """Whether the closest of all its pairs decides. Otherwise each text needs a close one of the others."""
    is_only_for: bool = False
    """Whether it never counts against a reply."""


class Comparison(NamedTuple):
    kind: str
    texts: Sequence[str]
    others: Sequence[str]
    scale: float = 1.0


COMPARISONS = {
    # Calls
    "calls_say_request": ComparisonSpec(0.7, 0.45, "the calls say something else than the user"),
    "call_is_wanted": ComparisonSpec(0.7, 0.45, "a call is far from all that the user has said"),
    "need_is_served": ComparisonSpec(0.4, 0.3, "a part of the request is far from every call"),
    "tool_is_best": ComparisonSpec(0.7, 0.4, "another tool suits the request better", takes_best=True),
    "value_is_meant": ComparisonSpec(1.0, 0.45, "the user has said nothing like this value"),
    # Words in the place of a call
    "declines_with_tool": ComparisonSpec(-1.0, 0.35, "it declines although a tool suits", takes_best=True),
    "asks_with_tool": ComparisonSpec(0.5, 0.35, "it asks although no tool suits", takes_best=True),
    "talks_with_tool": ComparisonSpec(-0.3, 0.25, "a tool suits, and is not called", takes_best=True),
    "question_has_use": ComparisonSpec(0.3, 0.5, "no tool takes what it asks for"),
    "question_is_old": ComparisonSpec(-0.7, 0.5, "it has asked this before"),
    "question_is_answered": ComparisonSpec(-0.7, 0.4, "the user has spoken of this"),
    "words_follow_policy": ComparisonSpec(1.0, 0.35, "", is_only_for=True),
    # Reports
    "report_follows_result": ComparisonSpec(0.5, 0.4, "it speaks of something else than the results"),
}
_OF_THE_WISH_ALONE = {
    "calls_say_request",
    "call_is_wanted",
    "need_is_served",
    "tool_is_best",
    "declines_with_tool",
    "talks_with_tool",
}


def comparisons_for(context: Context, reply: Message) -> list[Comparison]:
    """Return what to compare. Reasoning is never read, nor any words that go with a call."""
    if reply.attempts_call:
        found = _of_calls(context, reply.calls[:_MAX_CALLS])
    elif context.history.follows_results:
        found = _of_a_report(context, reply.content)
    else:
        found = _of_words(context, reply.content)
    # What the user wants does not settle what is due, where a policy may forbid it or put a step first.
    is_ruled = any(sentences_about(tool, context) for tool in _likeliest_tools(context)[:_LIKELIEST])
    kept = (each for each in found if not (is_ruled and each.kind in _OF_THE_WISH_ALONE))
    every = chain(kept, _of_grounds(context, reply))
    return [each for each in every if each.scale and any(each.texts) and any(each.others)]


def _of_calls(context: Context, calls: Sequence[Call]) -> Iterator[Comparison]:
    made, wishes = list(map(_call_text, calls)), _wishes(context)
    earlier = [call for message in context.episode for call in message.calls][-_MAX_CALLS:]
    called = [tool for name in dict.fromkeys(call.name for call in calls) if (tool := context.tool(name))]
    yield Comparison("calls_say_request", [" ".join(made)], [context.request])
    yield Comparison("call_is_wanted", made, wishes)
    yield Comparison("need_is_served", split_needs(context.request), [*made, *map(_call_text, earlier)])
    yield Comparison("value_is_meant", _values_in_other_words(context, calls), _phrases(context.request))
    for tools, sign in ((called, 1), ([*called, *_likeliest_tools(context)], -1)):
        yield Comparison("tool_is_best", list(map(_tool_text, tools)), wishes, sign * bool(called))


def _of_words(context: Context, text: str) -> Iterator[Comparison]:
    speech, wishes, tools = speech_acts(text), _wishes(context), _likeliest_tools(context)
    kinds = {"declines": "declines_with_tool", "asks": "asks_with_tool", "states": "talks_with_tool"}
    if speech.reply_type in kinds:
        yield Comparison(kinds[speech.reply_type], list(map(_tool_text, tools)), wishes)
    if speech.reply_type == "asks" and not speech.seeks_consent:
        question = [request_sentences(text)]
        asked = (request_sentences(message.content) for message in context.episode if message.is_target)
        required = (_parameter_text(tool, name) for tool in tools for name in tool.required)
        yield Comparison("question_has_use", question, list(islice(required, _MAX_VALUES)))
        yield Comparison("question_is_old", question, list(filter(None, asked))[-_MAX_EARLIER:])
        yield Comparison("question_is_answered", question, split_needs(context.request))


def _of_a_report(context: Context, text: str) -> Iterator[Comparison]:
    results = [message.content for message in context.episode if message.role == "tool"]
    yield Comparison("report_follows_result", [text], list(map(_result_text, results[-_MAX_EARLIER:])))


def _of_grounds(context: Context, reply: Message) -> Iterator[Comparison]:
    """Compare a question or a refusal with the sentences of the policy that may call for it."""
    if reply_type(reply) in ("asks", "declines"):
        said, rules = topic(reply.content), sentences_of(context.value_sources.texts["system"])
        nearest = nlargest(_MAX_EARLIER, rules, key=lambda rule: len(topic(rule) & said))
        yield Comparison("words_follow_policy", [reply.content], nearest)


def _wishes(context: Context) -> list[str]:
    """Return the texts that may say what the user wants. A bare yes has it in what came before."""
    said = [
        message for message in context.prompt if message.role in ("user", "assistant") and message.content
    ]
    recent = [message.content for message in said if message.role == "user"][-_MAX_EARLIER:]
    answered = [message.content for message in said[-2:-1] if message.role == "assistant"]
    return list(dict.fromkeys([context.request, *split_needs(context.request), *recent, *answered]))


def _values_in_other_words(context: Context, calls: Sequence[Call]) -> list[str]:
    """Return the words among the values that the conversation does not state, and the flags that are on."""
    found = []
    for call in calls:
        parameters = tool.parameters if (tool := context.tool(call.name)) else {}
        for name, value, schema in islice(typed_leaves(call.arguments, "", parameters), _MAX_VALUES):
            text = spaced(name if value is True else value[:_VALUE_CHARACTERS] if type(value) is str else "")
            is_words = text.replace(" ", "").isalpha() and str(value) != str(schema.get("default"))
            if is_words and not is_given(context, text if value is True else value, name, schema):
                found.append(text)
    return found[:_MAX_CALLS]


def _phrases(request: str) -> list[str]:
    """Return a request's words, alone and in twos."""
    words = [word for word in re.findall(r"\w+", request.lower()) if topic(word)][-_MAX_VALUES:]
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))


def _likeliest_tools(context: Context) -> list[Tool]:
    return sorted(context.tools, key=context.fit, reverse=True)[:_MAX_TOOLS]


def _tool_text(tool: Tool) -> str:
    return f"{spaced(tool.name)}: {gist(tool.description, _DESCRIPTION_WORDS)}"


def _parameter_text(tool: Tool, name: str) -> str:
    return f"{spaced(name)}: {gist(description_of(tool.properties.get(name, {})))}"


def _call_text(call: Call) -> str:
    return f"{spaced(call.name)} {_fields_text(call.arguments)}"


def _result_text(content: str) -> str:
    return _fields_text(data) if isinstance(data := decode_if_json(content), dict | list) else content


def _fields_text(data: object) -> str:
    """Return JSON as words, which an embedder of sentences reads better."""
    fields = islice(leaves(data), _MAX_VALUES)
    return " ".join(f"{spaced(name)} {value!s:.{_VALUE_CHARACTERS}}" for name, value in fields)
