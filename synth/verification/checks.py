"""Rules that a draft must pass. Each returns what is wrong, or None."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from reward.grading.checks import fits_schemas
from reward.grading.facts import facts_missing_from, facts_of, format_fact, without_row_counts
from reward.grading.grounding.sources import ValueSources, is_stated
from reward.grading.grounding.text import contains, literals
from reward.grading.meaning import is_free_text
from reward.grading.policy import breaches_in
from reward.grading.prose import admits_failure, content_words
from synth.drafts import Draft, Utterance
from synth.phrasing.context import without_instructions
from toolchat.records import Case, LabelSource
from toolchat.schemas import listed_options
from toolchat.text.words import split_words

_ASSISTANT_VOICE = re.compile(
    r"\b(?:sorry|as an AI|sure[,!]|here (?:is|are)|here's|(?:has|have) been|I(?:'ve| have) \w+ed"
    r"|I(?:'ll| will| would(?! like))|I can(?:not|'t)?|you (?:can|should|need|must|will)|would you like"
    r"|do you want|let me know|for you|your|reword\w*|they need)\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(?:not|no|non|never|without|off|disabled?)\b|n't\b", re.IGNORECASE)
_FLAG_FILLERS = {"is", "are", "enable", "enabled"}
_POINTER = re.compile(r"\b(?:this|these|that) (?!coming|are|is)\w", re.IGNORECASE)
_ANY_POINTER = re.compile(r"(?i)\b(?:this|these|that|(?<!at )it|them|current|same)\b")
_ENGLISH_ONLY = re.compile(r"(?i)\b(?:the|and|you|your|please|with|this|have|what|which)\b")
_BOUNDS = [
    re.compile(rf"(?i)\b(?:{words})\b")
    for words in (
        "since|after|starting|onwards",
        "before|until|prior",
        "max|maximum|under|below|at most|up to",
    )
]

Check = Callable[[Draft], str | None]


def _check_schemas(draft: Draft) -> str | None:
    valid = all(fits_schemas(case.reference, case.tools) for case in draft.dialogue.cases())
    return None if valid else "a reference call does not fit its tool"


def _check_policy(draft: Draft) -> str | None:
    return next(
        (breach.detail for breach in breaches_in(draft.dialogue.tools, draft.dialogue.messages)), None
    )


def _check_values_stated(draft: Draft) -> str | None:
    """Return a problem if a call has a value that the conversation does not give.

    A value may be implied, as a date is by "tomorrow". An option of an enum must still be asked for.
    """
    is_by_teacher = _is_by_teacher(draft)
    for case in (case for case in draft.dialogue.cases() if case.action != "answer"):
        given = [message for message in case.prompt if message.role != "assistant"]
        value_sources = ValueSources(given if is_by_teacher else list(map(without_instructions, given)))
        # A hand-off's values are the policy's. What the request must state is the call that it replaces.
        wanted = (*(() if _is_hand_off(case) else case.turn.wanted), *filter(None, [case.turn.barred]))
        for call in wanted if case.action != "ask" else ():
            tool = case.tool(call.name)
            for name, value, source in value_sources.sources(call, tool):
                is_own_wording = is_by_teacher and isinstance(value, str) and is_free_text(name, {}, value)
                is_said = (
                    source not in (None, "schema")
                    or isinstance(value, bool | None)
                    or (is_by_teacher and source)
                )
                if not (is_said or is_own_wording or tool is None or value in draft.worked_out):
                    return f"the request does not state {name}"
    return None


def _is_hand_off(case: Case) -> bool:
    """Whether the right call hands a barred request on to a person."""
    tool = case.tool(case.turn.barred.name) if case.turn.barred else None
    return bool(tool and any(rule.to == case.turn.wanted[0].name for rule in tool.rules))


def _check_value_withheld(draft: Draft) -> str | None:
    """Return a problem if a request states the very value that the assistant then asks for."""
    for case, line in _asking_cases(draft):
        call, request = case.turn.wanted[0], draft.text(line)
        tool = case.tool(call.name)
        if tool is None:
            continue
        for name in (name for name in (case.turn.withheld or "").split(" ") if name in call.arguments):
            # The template text may name an option for another argument: the currency to convert to, say.
            options = [call.arguments[name], *listed_options(tool.properties[name])]
            if is_stated(call.arguments[name], request) or any(
                is_stated(option, request) > is_stated(option, line.template_text) for option in options
            ):
                return f"the request states {name}, which the assistant asks for"
    return None


def _check_answers_grounded(draft: Draft) -> str | None:
    """Return a problem if an answer to tool results states a fact that the conversation does not hold."""
    for case in draft.dialogue.cases():
        if case.action == "answer" and case.prompt[-1].role == "tool":
            text = without_row_counts(case.reference.content)
            known = " ".join([ValueSources(case.prompt).everything, *map(str, draft.worked_out)])
            if made_up := facts_missing_from(facts_of(text), known):
                return f"the answer says {format_fact(made_up[0])}, which no result does"
    return None


def _check_no_jargon(draft: Draft) -> str | None:
    """Return a problem if the user says a tool's name, an argument's name or an internal id."""
    names = {
        name
        for tool in draft.dialogue.tools
        for name in (tool.name, *tool.properties)
        if re.search(r"[a-z][_A-Z]", name)
    }
    for line in (line for line in draft.lines if line.kind == "request"):
        text = draft.text(line)
        excused = [] if _is_by_teacher(draft) else re.findall(r"\w+", line.template_text)
        spoken = names.intersection(re.findall(r"\w+", text)).difference(excused)
        ids = {name for name in draft.internal_ids if len(name) > 5 and contains(text, name)}
        if jargon := spoken | ids:
            return f"the user says {min(jargon)}"
    return None


def _for_each_line(
    check: Callable[[Draft, Utterance, str], str | None], *, is_english_only: bool = False
) -> Check:
    """Turn a check of one reworded line into a check of a draft, which returns the first problem."""

    def checked(draft: Draft) -> str | None:
        lines = () if is_english_only and draft.language != "English" else draft.lines
        return next(filter(None, (check(draft, line, draft.text(line)) for line in lines)), None)

    return checked


def _check_flags_kept(_: Draft, line: Utterance, text: str) -> str | None:
    """Return a problem if a rewording drops a true-or-false argument's words, or adds or drops a negation."""
    for name in line.flags:
        if not set(split_words(name)) - _FLAG_FILLERS <= set(split_words(text)):
            return f"the request does not mention {name}"
    added = len(_NEGATION.findall(text)) - len(_NEGATION.findall(line.template_text))
    if added > 0 or (added < 0 and line.flags):
        return f"the {line.kind} {'adds' if added > 0 else 'drops'} a negation"
    return None


def _check_nothing_invented(draft: Draft, line: Utterance, text: str) -> str | None:
    """Return a problem if a rewording adds a value that the template text does not have."""
    known = set(re.findall(r"[1-9]\d*", line.template_text))
    for literal in literals(text):
        numbers = set(re.findall(r"[1-9]\d*", literal))
        is_spelled_out = literal.isdecimal() and is_stated(int(literal), line.template_text)
        if not (is_stated(literal, line.template_text) or is_spelled_out or (numbers and numbers <= known)):
            return f"the {line.kind} adds {literal}"
    return _check_nothing_copied(draft, line, text)


def _check_nothing_copied(draft: Draft, line: Utterance, text: str) -> str | None:
    """Return a problem if a line copies a telling word from the examples that its writer was shown."""
    own = () if _is_by_teacher(draft) else split_words(line.template_text)
    copied = (set(draft.example_words) & set(split_words(text))) - set(own)
    return f"the {line.kind} copies {min(copied)} from an example" if copied else None


def _check_nothing_dropped(draft: Draft, line: Utterance, text: str) -> str | None:
    """Return a problem if a rewording loses a quoted text, the field that picks a row, or a finding."""
    lost = [quote for quote in re.findall(r'"([^"\n]+)"', line.template_text) if not contains(text, quote)]
    if line.kind == "answer":
        lost += map(format_fact, facts_missing_from(facts_of(line.template_text), text))
    picked = re.findall(r"whose [\w ]+? is ([\w@.-]*\w)", line.template_text)
    lost += [value for value in picked if not is_stated(value, text)]
    if (
        line.kind == "answer"
        and draft.language == "English"
        and admits_failure(text) > admits_failure(line.template_text)
    ):
        return "the answer reports trouble where there was none"
    return f"the {line.kind} drops {lost[0]}" if lost else None


def _check_on_topic(_: Draft, line: Utterance, text: str) -> str | None:
    """Return a problem if a rewording loses what it points at, a bound's direction, or its subject."""
    if line.kind == "request" and _POINTER.search(line.template_text) and not _ANY_POINTER.search(text):
        return "the request no longer points at anything"
    for bound in _BOUNDS if line.kind == "request" else ():
        if bound.search(line.template_text) and not bound.search(text):
            return "the request drops the direction of a bound"
    stems, ours = ({word[:5] for word in content_words(wording)} for wording in (text, line.template_text))
    return f"the {line.kind} strays from its template text" if 2 * len(stems & ours) < len(stems) else None


def _check_user_voice(draft: Draft, line: Utterance, text: str) -> str | None:
    """Return a problem if a line is empty or far too long, or if a request sounds like the assistant."""
    if not text.strip() or len(text) > 2 * len(line.template_text) + 80:
        return f"the {line.kind} is empty, or far longer than its template text"
    # The template text may hold such a phrase in a name or a quoted value, which excuses only that many.
    excused = Counter[str]() if _is_by_teacher(draft) else assistant_phrases(line.template_text)
    slips = assistant_phrases(text) - excused if line.kind == "request" else None
    return f"the request speaks as the assistant: {next(iter(slips))}" if slips else None


def _check_language(draft: Draft, line: Utterance, text: str) -> str | None:
    is_english = draft.language != "English" and _ENGLISH_ONLY.search(re.sub(r'"[^"]*"', "", text))
    return f"the {line.kind} is not in {draft.language}" if is_english else None


def assistant_phrases(text: str) -> Counter[str]:
    """Count the phrases in a text that an assistant would say and a user would not, such as "here is"."""
    return Counter(phrase.lower() for phrase in _ASSISTANT_VOICE.findall(text))


def _is_by_teacher(draft: Draft) -> bool:
    """Whether a teacher made its labels. Its lines then have a model's note in place of a template text."""
    return draft.dialogue.provenance.label_source == "teacher"


def _asking_cases(draft: Draft) -> Iterator[tuple[Case, Utterance]]:
    """Yield each case where the assistant asks for a missing value, with the request before it."""
    lines = {line.position: line for line in draft.lines}
    cases = (case for case in draft.dialogue.cases() if case.action == "ask" and case.turn.wanted)
    return ((case, lines[len(case.prompt) - 1]) for case in cases if len(case.prompt) - 1 in lines)


_SEED_CHECKS: dict[str, Check] = {"schema": _check_schemas, "policy_rules": _check_policy}
"""People imply values more often than they state them, so a seed is not held to the rest."""
_PLAN_CHECKS: dict[str, Check] = {
    **_SEED_CHECKS,
    "values_stated": _check_values_stated,
    "value_withheld": _check_value_withheld,
    "answer_grounded": _check_answers_grounded,
    "no_jargon": _check_no_jargon,
}
_TEACHER_CHECKS: dict[str, Check] = {
    **_PLAN_CHECKS,
    "user_voice": _for_each_line(_check_user_voice),
    "nothing_copied": _for_each_line(_check_nothing_copied),
}
WORDING_CHECKS: dict[str, Check] = {
    "user_voice": _for_each_line(_check_user_voice),
    "nothing_invented": _for_each_line(_check_nothing_invented),
    "flags_kept": _for_each_line(_check_flags_kept, is_english_only=True),
    "nothing_dropped": _for_each_line(_check_nothing_dropped),
    "on_topic": _for_each_line(_check_on_topic, is_english_only=True),
    "language": _for_each_line(_check_language),
}
"""These compare a model's wording with the template text."""
CHECKS_BY_SOURCE: dict[LabelSource, dict[str, Check]] = {
    "plan": _PLAN_CHECKS,
    "seed_worded_plan": _PLAN_CHECKS,
    "model_worded_plan": _PLAN_CHECKS | WORDING_CHECKS,
    "teacher": _TEACHER_CHECKS,
    "seed": _SEED_CHECKS,
    "log": _SEED_CHECKS,
}
