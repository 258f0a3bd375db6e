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
from synth.values.drawing import listed_options
from toolchat.records import Case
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


def _breaks_schema(draft: Draft) -> str | None:
    valid = all(fits_schemas(case.reference, case.tools) for case in draft.dialogue.cases())
    return None if valid else "a reference call does not fit its tool"


def _breaks_policy(draft: Draft) -> str | None:
    return next((each.detail for each in breaches_in(draft.dialogue.tools, draft.dialogue.messages)), None)


def _loses_value(draft: Draft) -> str | None:
    """A value may be implied, as a date is by "tomorrow". An option of an enum must still be asked for."""
    is_forward = draft.dialogue.provenance.teacher is not None
    for case in (case for case in draft.dialogue.cases() if case.action != "answer"):
        grounds = ValueSources(
            [
                each if is_forward else without_instructions(each)
                for each in case.prompt
                if each.role != "assistant"
            ]
        )
        # A hand-off's values are the policy's. What the request must state is the call that it replaces.
        wanted = (*(() if _hands_off(case) else case.turn.wanted), *filter(None, [case.turn.barred]))
        for call in wanted if case.action != "ask" else ():
            tool = case.tool(call.name)
            for name, value, source in grounds.sources(call, tool):
                is_own_wording = is_forward and isinstance(value, str) and is_free_text(name, {}, value)
                is_said = (
                    source not in (None, "schema")
                    or isinstance(value, bool | None)
                    or (is_forward and source)
                )
                if not (is_said or is_own_wording or tool is None):
                    return f"the request does not state {name}"
    return None


def _hands_off(case: Case) -> bool:
    tool = case.tool(case.turn.barred.name) if case.turn.barred else None
    return bool(tool and any(rule.to == case.turn.wanted[0].name for rule in tool.rules))


def _reveals_withheld(draft: Draft) -> str | None:
    for case, line in _asking_cases(draft):
        call, request = case.turn.wanted[0], draft.text(line)
        tool = case.tool(call.name)
        if tool is None:
            continue
        for name in (name for name in (case.turn.withheld or "").split(" ") if name in call.arguments):
            # The brief may name an option for another argument: the currency to convert to, say.
            options = [call.arguments[name], *listed_options(tool.properties[name])]
            if is_stated(call.arguments[name], request) or any(
                is_stated(each, request) > is_stated(each, line.brief) for each in options
            ):
                return f"the request states {name}, which the assistant asks for"
    return None


def _answer_is_unsupported(draft: Draft) -> str | None:
    for case in draft.dialogue.cases():
        if case.action == "answer" and case.prompt[-1].role == "tool":
            text = without_row_counts(case.reference.content)
            if made_up := facts_missing_from(facts_of(text), ValueSources(case.prompt).everything):
                return f"the answer says {format_fact(made_up[0])}, which no result does"
    return None


def _speaks_jargon(draft: Draft) -> str | None:
    names = {
        name
        for tool in draft.dialogue.tools
        for name in (tool.name, *tool.properties)
        if re.search(r"[a-z][_A-Z]", name)
    }
    for line in (line for line in draft.lines if line.kind == "request"):
        text = draft.text(line)
        excused = [] if draft.dialogue.provenance.teacher else re.findall(r"\w+", line.brief)
        spoken = names.intersection(re.findall(r"\w+", text)).difference(excused)
        ids = {each for each in draft.internal_ids if len(each) > 5 and contains(text, each)}
        if jargon := spoken | ids:
            return f"the user says {min(jargon)}"
    return None


def _for_each_line(
    check: Callable[[Draft, Utterance, str], str | None], *, is_english_only: bool = False
) -> Check:
    def checked(draft: Draft) -> str | None:
        lines = () if is_english_only and draft.language != "English" else draft.lines
        return next(filter(None, (check(draft, line, draft.text(line)) for line in lines)), None)

    return checked


def _changes_flag(_: Draft, line: Utterance, text: str) -> str | None:
    """A flag's value is never spelled out, so its words must stay, and so must any negation."""
    for name in line.flags:
        if not set(split_words(name)) - _FLAG_FILLERS <= set(split_words(text)):
            return f"the request does not mention {name}"
    added = len(_NEGATION.findall(text)) - len(_NEGATION.findall(line.brief))
    if added > 0 or (added < 0 and line.flags):
        return f"the {line.kind} {'adds' if added > 0 else 'drops'} a negation"
    return None


def _invents_value(draft: Draft, line: Utterance, text: str) -> str | None:
    known = set(re.findall(r"[1-9]\d*", line.brief))
    for literal in literals(text):
        numbers = set(re.findall(r"[1-9]\d*", literal))
        is_spelled_out = literal.isdecimal() and is_stated(int(literal), line.brief)
        if not (is_stated(literal, line.brief) or is_spelled_out or (numbers and numbers <= known)):
            return f"the {line.kind} adds {literal}"
    return _copies_example(draft, line, text)


def _copies_example(draft: Draft, line: Utterance, text: str) -> str | None:
    own = () if draft.dialogue.provenance.teacher else split_words(line.brief)
    copied = (set(draft.example_words) & set(split_words(text))) - set(own)
    return f"the {line.kind} copies {min(copied)} from an example" if copied else None


def _drops_detail(draft: Draft, line: Utterance, text: str) -> str | None:
    """Also what no argument holds: the field that picks a row, or a finding."""
    quoted = [each for each in re.findall(r'"([^"\n]+)"', line.brief) if not contains(text, each)]
    lost = [
        *quoted,
        *map(format_fact, facts_missing_from(facts_of(line.brief), text) if line.kind == "answer" else ()),
    ]
    picked = re.findall(r"whose [\w ]+? is ([\w@.-]*\w)", line.brief)
    lost += [each for each in picked if not is_stated(each, text)]
    if (
        line.kind == "answer"
        and draft.language == "English"
        and admits_failure(text) > admits_failure(line.brief)
    ):
        return "the answer reports trouble where there was none"
    return f"the {line.kind} drops {lost[0]}" if lost else None


def _strays(_: Draft, line: Utterance, text: str) -> str | None:
    """A rewording keeps what it points at, the direction of a bound, and most of what it speaks of."""
    if line.kind == "request" and _POINTER.search(line.brief) and not _ANY_POINTER.search(text):
        return "the request no longer points at anything"
    for bound in _BOUNDS if line.kind == "request" else ():
        if bound.search(line.brief) and not bound.search(text):
            return "the request drops the direction of a bound"
    stems, ours = ({word[:5] for word in content_words(each)} for each in (text, line.brief))
    return f"the {line.kind} strays from its brief" if 2 * len(stems & ours) < len(stems) else None


def _is_not_a_request(draft: Draft, line: Utterance, text: str) -> str | None:
    if not text.strip() or len(text) > 2 * len(line.brief) + 80:
        return f"the {line.kind} is empty, or far longer than its brief"
    # The brief may hold such a phrase in a name or a quoted value, which excuses only that many.
    excused = Counter[str]() if draft.dialogue.provenance.teacher else assistant_phrases(line.brief)
    slips = assistant_phrases(text) - excused if line.kind == "request" else None
    return f"the request speaks as the assistant: {next(iter(slips))}" if slips else None


def _stays_english(draft: Draft, line: Utterance, text: str) -> str | None:
    is_english = draft.language != "English" and _ENGLISH_ONLY.search(re.sub(r'"[^"]*"', "", text))
    return f"the {line.kind} is not in {draft.language}" if is_english else None


def assistant_phrases(text: str) -> Counter[str]:
    return Counter(phrase.lower() for phrase in _ASSISTANT_VOICE.findall(text))


def _asking_cases(draft: Draft) -> Iterator[tuple[Case, Utterance]]:
    lines = {line.position: line for line in draft.lines}
    cases = (case for case in draft.dialogue.cases() if case.action == "ask" and case.turn.wanted)
    return ((case, lines[len(case.prompt) - 1]) for case in cases if len(case.prompt) - 1 in lines)


SEED_CHECKS: dict[str, Check] = {"schema": _breaks_schema, "policy": _breaks_policy}
"""People imply values more often than they state them, so a seed is not held to the rest."""
PLAN_CHECKS: dict[str, Check] = {
    **SEED_CHECKS,
    "values_stated": _loses_value,
    "value_withheld": _reveals_withheld,
    "answer_grounded": _answer_is_unsupported,
    "no_jargon": _speaks_jargon,
}
FORWARD_CHECKS: dict[str, Check] = {
    **PLAN_CHECKS,
    "user_voice": _for_each_line(_is_not_a_request),
    "nothing_copied": _for_each_line(_copies_example),
}
WORDING_CHECKS: dict[str, Check] = {
    "user_voice": _for_each_line(_is_not_a_request),
    "nothing_invented": _for_each_line(_invents_value),
    "flags_kept": _for_each_line(_changes_flag, is_english_only=True),
    "nothing_dropped": _for_each_line(_drops_detail),
    "on_topic": _for_each_line(_strays, is_english_only=True),
    "language": _for_each_line(_stays_english),
}
"""These compare a model's wording with its brief."""
