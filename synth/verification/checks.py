"""Rules that a draft must pass. Each returns what is wrong, or None."""

import re
from collections.abc import Callable, Iterator

from reward.grading.checks import fits_schemas
from reward.grading.facts import facts_missing_from, facts_of, format_fact, without_row_counts
from reward.grading.grounding.numbers import states_number
from reward.grading.grounding.sources import ValueSources, is_stated
from reward.grading.grounding.text import contains
from reward.grading.grounding.units import CENT, argument_unit, units_in
from reward.grading.meaning import is_free_text
from reward.grading.policy import breaches_in
from synth.drafts import Draft
from synth.lines import Slot
from synth.verification.meaning import MEANING_CHECK
from synth.verification.wording import added_by, identifiers_of
from synth.wording.context import without_instructions
from synth.wording.plain import plain_text
from synth.wording.templates import says_value
from toolchat.records import Case, LabelSource
from toolchat.schemas import leaves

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
        known = [*draft.worked_out, *_values_conveyed(draft, len(case.prompt))]
        for call in wanted if case.action != "ask" else ():
            tool = case.tool(call.name)
            for name, value, source in value_sources.sources(call, tool):
                is_own_wording = is_by_teacher and isinstance(value, str) and is_free_text(name, {}, value)
                is_said = (
                    source not in (None, "schema")
                    or isinstance(value, bool | None)
                    or (is_by_teacher and source)
                )
                if not (is_said or is_own_wording or tool is None or value in known):
                    return f"the request does not state {name}"
    return None


def _is_hand_off(case: Case) -> bool:
    """Whether the right call hands a barred request on to a person."""
    tool = case.tool(case.turn.barred.name) if case.turn.barred else None
    return bool(tool and any(rule.to == case.turn.wanted[0].name for rule in tool.rules))


def _check_value_withheld(draft: Draft) -> str | None:
    """Return a problem if the user has already said the very value that the assistant asks for."""
    for case in (case for case in draft.dialogue.cases() if case.action == "ask" and case.turn.wanted):
        at, arguments = len(case.prompt) - 1, case.turn.wanted[0].arguments
        # Its draft may have that value for another argument: the currency to convert to, say.
        said, meant = case.prompt[-1].content, plain_text(draft.meant.get(at, ()))
        for name in (name for name in (case.turn.withheld or "").split(" ") if name in arguments and meant):
            is_telling = isinstance(arguments[name], str) and len(arguments[name]) > 2
            if is_telling and is_stated(arguments[name], said) > is_stated(arguments[name], meant):
                return f"the user states {name}, which the assistant asks for"
    return None


def _check_answers_grounded(draft: Draft) -> str | None:
    """Return a problem if the assistant states a figure that the conversation does not hold."""
    for case in (case for case in draft.dialogue.cases() if not case.reference.calls):
        everything = ValueSources(case.prompt).everything
        slots = [slot for line in draft.meant.get(len(case.prompt), ()) for slot in line.slots]
        is_report = case.action == "answer" and case.prompt[-1].role == "tool"
        if is_report or (slots and not _is_by_teacher(draft)):
            known = " ".join(
                [everything, *map(str, draft.worked_out), *(f"{slot.text} {slot.meaning}" for slot in slots)]
            )
            if made_up := facts_missing_from(facts_of(without_row_counts(case.reference.content)), known):
                return f"the assistant says {format_fact(made_up[0])}, which no result does"
            if cents := _cents_taken_for_a_price(case, " ".join(slot.text for slot in slots)):
                return f"the assistant says {cents}, which is in cents"
    return None


def _cents_taken_for_a_price(case: Case, meant: str) -> int | None:
    """Return an amount that a call has given in cents, and that a reply adds without that unit."""
    said = case.reference.content
    amounts = (
        value
        for message in case.prompt
        for call in message.calls
        if (tool := case.tool(call.name))
        for name, value in call.arguments.items()
        if type(value) is int and argument_unit(name, tool.properties.get(name, {})) == CENT
    )
    added = (amount for amount in amounts if states_number(said, amount) and not states_number(meant, amount))
    return None if CENT in units_in(said) else next(added, None)


def _check_no_jargon(draft: Draft) -> str | None:
    """Return a problem if the user says a tool's name, an argument's name or an internal id."""
    names = identifiers_of(draft.dialogue.tools)
    for text, meant in _user_messages(draft):
        spoken = names.intersection(re.findall(r"\w+", text)).difference(re.findall(r"\w+", meant))
        ids = {
            name
            for name in draft.internal_ids
            if len(name) > 5 and contains(text, name) > contains(meant, name)
        }
        if jargon := spoken | ids:
            return f"the user says {min(jargon)}"
    return None


def _check_nothing_invented(draft: Draft) -> str | None:
    """Return a problem if the user gives a figure, a name or an option that their lines do not have."""
    dialogue = draft.dialogue
    tools = {tool.name: tool for tool in dialogue.tools}
    is_read_already = MEANING_CHECK in dialogue.provenance.checks
    for at in (at for at in draft.meant if dialogue.messages[at].role == "user" and not is_read_already):
        lines, earlier = (
            draft.meant[at],
            [without_instructions(message) for message in dialogue.messages[:at]],
        )
        values = " ".join(str(slot.value) for line in lines for slot in line.slots)
        known = " ".join([plain_text(lines), values, lines[0].purpose, ValueSources(earlier).everything])
        if added := added_by(
            dialogue.messages[at].content, known, tools.get(lines[0].tool), dialogue.provenance.language
        ):
            return f"the user adds {added}"
    return None


def _user_messages(draft: Draft) -> Iterator[tuple[str, str]]:
    """Yield the text of each of the user's messages, with its draft."""
    for at, lines in draft.meant.items():
        if (message := draft.dialogue.messages[at]).role == "user":
            yield message.content, plain_text(lines)


def _values_conveyed(draft: Draft, end: int) -> list[object]:
    """Return the values that the user has given before a position, in words that rules may not recognise.

    Such words are the program's own, as "half past six" is, or else a model reads them back."""

    def is_conveyed(slot: Slot, text: str) -> bool:
        return says_value(text, slot) or draft.dialogue.provenance.label_source == "model_worded_plan"

    messages = draft.dialogue.messages
    said = ((at, lines) for at, lines in draft.meant.items() if at < end and messages[at].role == "user")
    slots = (
        slot
        for at, lines in said
        for line in lines
        for slot in line.slots
        if is_conveyed(slot, messages[at].content)
    )
    return [leaf for slot in slots for _, leaf in leaves(slot.value)]


def _is_by_teacher(draft: Draft) -> bool:
    return draft.dialogue.provenance.label_source == "teacher"


_SEED_CHECKS: dict[str, Check] = {"schema": _check_schemas, "policy_rules": _check_policy}
"""People imply values more often than they state them, so a seed is not held to the rest."""
_PLAN_CHECKS: dict[str, Check] = {
    **_SEED_CHECKS,
    "values_stated": _check_values_stated,
    "value_withheld": _check_value_withheld,
    "answer_grounded": _check_answers_grounded,
    "no_jargon": _check_no_jargon,
}
CHECKS_BY_SOURCE: dict[LabelSource, dict[str, Check]] = {
    "plan": _PLAN_CHECKS,
    "seed_worded_plan": _PLAN_CHECKS,
    "model_worded_plan": _PLAN_CHECKS | {"nothing_invented": _check_nothing_invented},
    "teacher": _PLAN_CHECKS,
    "seed": _SEED_CHECKS,
    "log": _SEED_CHECKS,
}
