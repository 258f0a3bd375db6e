"""Every kind of clue, and which way it points before any training."""

from typing import NamedTuple

FOR, MILDLY_FOR, OPEN, MILDLY_AGAINST, AGAINST, FATAL = 1.0, 0.5, 0.0, -0.5, -1.0, -4.0


class Kind(NamedTuple):
    lean: float
    """Its weight until pairs say otherwise. Real mistakes show clues that a small training set never does."""
    meaning: str


class Clue(NamedTuple):
    kind: str
    amount: float = 1.0
    call: int | None = None
    argument: str | None = None
    detail: str = ""


KINDS = {
    # The schema
    "malformed": Kind(FATAL, "a call cannot be read"),
    "unknown_tool": Kind(FATAL, "no such tool is on offer"),
    "missing_argument": Kind(FATAL, "a required argument is missing"),
    "unknown_argument": Kind(FATAL, "the tool has no such argument"),
    "wrong_type": Kind(FATAL, "the value has the wrong type"),
    "wrong_format": Kind(FATAL, "the value breaks its format"),
    "invalid_value": Kind(FATAL, "the schema does not allow this value"),
    # The policy
    "breaks_policy": Kind(FATAL, "it breaks the policy"),
    "follows_policy": Kind(FOR, "the policy calls for this, in the place of what the user wants"),
    # Values
    "given_option": Kind(MILDLY_FOR, "the request gives this optional value"),
    "spelled_default": Kind(OPEN, "a default is spelled out"),
    "invented_text": Kind(AGAINST, "the conversation does not give this value"),
    "invented_number": Kind(AGAINST, "the conversation does not give this number"),
    "invented_date": Kind(AGAINST, "the conversation does not give this date or time"),
    "invented_option": Kind(AGAINST, "nobody asked for this optional value"),
    "embellished": Kind(MILDLY_AGAINST, "the conversation gives only part of this value"),
    "placeholder": Kind(AGAINST, "this is a placeholder"),
    "blank_option": Kind(MILDLY_AGAINST, "an optional argument is sent blank"),
    "copied_example": Kind(AGAINST, "this value is the documentation's example"),
    "echoed_label": Kind(AGAINST, "this value repeats its parameter's name"),
    "word_as_id": Kind(AGAINST, "plain words stand for an id"),
    "unnamed_choice": Kind(MILDLY_AGAINST, "the request does not name this choice"),
    "other_choice": Kind(AGAINST, "the request names another choice"),
    "unasked_flag": Kind(AGAINST, "the request does not speak of this flag"),
    "contrary_flag": Kind(AGAINST, "the request seems to want the opposite"),
    "breaks_template": Kind(AGAINST, "the description asks for another format"),
    "unlike_examples": Kind(AGAINST, "the description's examples look different"),
    "like_examples": Kind(OPEN, "the value looks like the description's examples"),
    "unconverted": Kind(AGAINST, "the request gives this number in another unit"),
    "misplaced": Kind(AGAINST, "the request gives this value for another argument"),
    "reused": Kind(MILDLY_AGAINST, "one value fills two arguments"),
    "cut_short": Kind(AGAINST, "this is only part of what the user wrote"),
    "superseded": Kind(AGAINST, "the user has corrected this value"),
    "dropped_choice": Kind(AGAINST, "the request names a choice that is left out"),
    "dropped_option": Kind(AGAINST, "the request speaks of an argument that is left out"),
    # Calls
    "calls": Kind(OPEN, "it calls"),
    "further_calls": Kind(OPEN, "it makes several calls"),
    "duplicate_call": Kind(FATAL, "the same call is made twice"),
    "fitting_tool": Kind(FOR, "the request speaks of this tool"),
    "unfitting_tool": Kind(AGAINST, "the request hardly speaks of this tool"),
    "outranked_tool": Kind(AGAINST, "another tool matches the request better"),
    "idle_call": Kind(AGAINST, "this call adds nothing that the request gives"),
    "groundless_call": Kind(AGAINST, "none of its values is from the conversation"),
    "unconfirmed": Kind(AGAINST, "it is destructive, and the user has not confirmed"),
    "already_done": Kind(AGAINST, "this call has been made already"),
    "retry": Kind(OPEN, "it retries after a passing fault"),
    "futile_retry": Kind(AGAINST, "this call has failed, and will again"),
    "calls_after_results": Kind(OPEN, "it calls again once results are in"),
    "unused_literal": Kind(AGAINST, "no call uses this part of the request"),
    "unused_name": Kind(MILDLY_AGAINST, "no call uses this name"),
    "unmet_need": Kind(AGAINST, "a part of the request is for a tool that is not called"),
    "unexplained": Kind(AGAINST, "the calls cover little of the request"),
    # Words
    "silent": Kind(FATAL, "it says nothing"),
    "asks": Kind(OPEN, "it asks"),
    "declines": Kind(OPEN, "it declines"),
    "seeks_consent": Kind(OPEN, "it asks for consent"),
    "passes_over_tool": Kind(AGAINST, "a tool fits the request, and is not called"),
    "declines_despite_tool": Kind(MILDLY_AGAINST, "it declines although a tool fits"),
    "asks_for_missing": Kind(OPEN, "it asks for a value that the request seems to lack"),
    "asks_for_given": Kind(MILDLY_AGAINST, "it asks for what the request seems to give"),
    "asks_for_optional": Kind(AGAINST, "it asks for an optional argument"),
    "vague_question": Kind(AGAINST, "the question names nothing"),
    "due_consent": Kind(FOR, "it checks before a destructive call"),
    "asks_again": Kind(AGAINST, "it asks again after the user has answered"),
    "empty_claim": Kind(AGAINST, "it claims what no result shows"),
    "invented_fact": Kind(AGAINST, "the conversation does not hold this"),
    "reports": Kind(FOR, "it speaks once results are in"),
    "reports_values": Kind(FOR, "it passes on what a tool returned"),
    "admits_failure": Kind(FOR, "it admits a failure"),
    "gives_up_early": Kind(AGAINST, "it gives up where a retry may work"),
    "hides_failure": Kind(AGAINST, "it does not mention the failure"),
}
