"""Features of a reply that makes no call: what it does instead, and whether the conversation supports it."""

import re
from collections.abc import Iterator

from reward.features.context import Context, share_in, topic
from reward.features.mentions import mentioned_options, mentions_a_day
from reward.features.table import Feature
from reward.grading.consent.decision import consent_to
from reward.grading.facts import facts_missing_from, facts_of, format_fact, without_row_counts
from reward.grading.grounding.dates import times_in, without_days
from reward.grading.grounding.numbers import numbers_in
from reward.grading.grounding.sources import MAX_VALUES, ValueSources, is_stated
from reward.grading.history import MAX_RETRIES
from reward.grading.prose import (
    admits_failure,
    is_id_name,
    is_open_question,
    is_vague,
    names_argument,
    request_sentences,
    speech_acts,
)
from toolchat.records import Call, Tool
from toolchat.schemas import type_of

_MAX_FACTS = 3
_CODE = re.compile(r"""\d\d|[a-z][_\d]|\s['"]\w""")
_OF_TIME = topic("date time day")


def text_features(context: Context, text: str) -> Iterator[Feature]:
    """Yield the features of a reply that makes no call, such as asking for what was already given."""
    speech = speech_acts(text)
    if speech.reply_type == "silent":
        yield Feature("silent")
        return
    earlier = (message.content.strip() for message in context.prompt if message.role == "assistant")
    yield Feature("repeats_itself", text.strip() in earlier)
    if context.history.follows_results:
        yield from _report_features(context, text)
        return
    yield Feature("asks", speech.asks)
    yield Feature("declines", speech.declines)
    yield Feature("seeks_consent", speech.seeks_consent)
    yield Feature("empty_claim", speech.claims_success)
    yield Feature("vague_question", speech.asks and is_vague(text))
    has_asked = any(
        message.role == "assistant" and speech_acts(message.content).asks for message in context.episode
    )
    yield Feature("asks_again", speech.asks and has_asked)
    if speech.seeks_consent and not is_open_question(text):
        yield from _invented_fact_features(context, text)
    if not (context.tools and context.is_in_latin_script):
        return
    tool = max(context.tools, key=context.fit)
    fit, lacking = context.fit(tool), _missing_required_arguments(context, tool)
    if (
        speech.seeks_consent
        and tool.needs_consent
        and not consent_to(Call(name=tool.name, arguments={}), context.tools, context.prompt).is_given
    ):
        yield Feature("due_consent")
        return
    yield Feature("passes_over_tool", fit / (1 + len(lacking)), detail=tool.name)
    yield Feature("declines_despite_tool", fit * (speech.declines and not speech.asks), detail=tool.name)
    wanted = topic(request_sentences(text))
    named = [
        name
        for name in tool.properties
        if share_in(topic(name) - topic(tool.name), wanted) > 0.5
        or names_argument(request_sentences(text), name)
    ]
    if set(named) & set(lacking):
        yield Feature("asks_for_missing")
    elif named:
        yield Feature(
            "asks_for_given" if set(named) & set(tool.required) else "asks_for_optional", detail=named[0]
        )


def _report_features(context: Context, text: str) -> Iterator[Feature]:
    """Yield the features of a text reply that follows tool results."""
    history = context.history
    yield Feature("reports")
    yield from _invented_fact_features(context, text)
    if not history.follows_failure:
        latest = (value for _, value in history.results[-MAX_VALUES:] if not isinstance(value, bool | None))
        yield Feature("reports_values", any(is_stated(value, text) for value in latest))
    elif not admits_failure(text):
        yield Feature("hides_failure")
        yield Feature("claims_after_failure", speech_acts(text).claims_success)
    elif history.failed and history.failed[-1][1] == "transient" and len(history.failed) <= MAX_RETRIES:
        yield Feature("gives_up_early")
    else:
        yield Feature("admits_failure")


def _invented_fact_features(context: Context, text: str) -> Iterator[Feature]:
    made_up = facts_missing_from(facts_of(without_row_counts(text)), ValueSources(context.prompt).everything)
    return (Feature("invented_fact", detail=format_fact(fact)) for fact in made_up[:_MAX_FACTS])


def _missing_required_arguments(context: Context, tool: Tool) -> list[str]:
    told, request = context.value_sources.everything, context.request
    numbers = len({number.start for number in numbers_in(request)})
    spare_words = len(topic(request) - topic(f"{tool.name} {tool.description}"))
    lacking = []
    for name in tool.required:
        schema = tool.properties.get(name, {})
        if "enum" in schema:
            is_there = bool(mentioned_options(told, schema))
        elif is_id_name(name):
            is_there = bool(_CODE.search(without_days(told)))
        elif type_of(schema) in ("integer", "number"):
            is_there, numbers = numbers > 0, numbers - 1
        elif topic(name) & _OF_TIME:
            is_there = mentions_a_day(request) or bool(times_in(request))
        else:
            is_there, spare_words = spare_words > 0 or topic(name) <= topic(request), spare_words - 2
        lacking += [] if is_there else [name]
    return lacking
