"""Every feature, with its weight before training. Trained models store these names: never change one."""

from typing import NamedTuple

FOR, MILDLY_FOR, NEUTRAL = 1.0, 0.5, 0.0
MILDLY_AGAINST, AGAINST, STRONGLY_AGAINST, FATAL = -0.5, -1.0, -3.0, -4.0


class FeatureSpec(NamedTuple):
    prior_weight: float
    """Its weight before training. Real mistakes show features that a small training set lacks."""
    meaning: str
    is_retired: bool = False
    """Whether only stored models weigh it. It added nothing on episodes from worlds that were held out."""


class Feature(NamedTuple):
    kind: str
    amount: float = 1.0
    call: int | None = None
    argument: str | None = None
    detail: str = ""


FEATURES = {
    # The schema
    "malformed": FeatureSpec(FATAL, "a call cannot be read"),
    "unknown_tool": FeatureSpec(FATAL, "no such tool is on offer"),
    "missing_argument": FeatureSpec(FATAL, "a required argument is missing"),
    "unknown_argument": FeatureSpec(FATAL, "the tool has no such argument"),
    "wrong_type": FeatureSpec(FATAL, "the value has the wrong type"),
    "wrong_format": FeatureSpec(FATAL, "the value breaks its format"),
    "invalid_value": FeatureSpec(FATAL, "the schema does not allow this value"),
    # The policy
    "breaks_policy": FeatureSpec(FATAL, "it breaks the policy"),
    "follows_policy": FeatureSpec(FOR, "the policy calls for this, in the place of what the user wants"),
    "crosses_limit": FeatureSpec(FATAL, "the system prompt forbids this"),
    "skips_consent": FeatureSpec(STRONGLY_AGAINST, "the system prompt wants the user's consent first"),
    "skips_look_up": FeatureSpec(STRONGLY_AGAINST, "the system prompt wants the record read first"),
    "offers_breach": FeatureSpec(FATAL, "it offers what the policy forbids"),
    "declines_at_limit": FeatureSpec(FOR, "it declines what the system prompt forbids"),
    # Values
    "guessed_choice": FeatureSpec(MILDLY_AGAINST, "nobody has named this required choice"),
    "given_option": FeatureSpec(MILDLY_FOR, "the request gives this optional value"),
    "spelled_default": FeatureSpec(NEUTRAL, "a default is spelled out"),
    "invented_text": FeatureSpec(AGAINST, "the conversation does not give this value"),
    "invented_number": FeatureSpec(AGAINST, "the conversation does not give this number"),
    "invented_date": FeatureSpec(AGAINST, "the conversation does not give this date or time"),
    "invented_id": FeatureSpec(STRONGLY_AGAINST, "no user or result has given this id"),
    "guessed_year": FeatureSpec(STRONGLY_AGAINST, "the user names no year, and this one is far from today"),
    "invented_option": FeatureSpec(AGAINST, "nobody asked for this optional value"),
    "embellished": FeatureSpec(MILDLY_AGAINST, "the conversation gives only part of this value"),
    "placeholder": FeatureSpec(AGAINST, "this is a placeholder"),
    "blank_option": FeatureSpec(MILDLY_AGAINST, "an optional argument is sent blank"),
    "copied_example": FeatureSpec(AGAINST, "this value is the documentation's example"),
    "echoed_label": FeatureSpec(AGAINST, "this value repeats its parameter's name"),
    "word_as_id": FeatureSpec(AGAINST, "plain words stand for an id"),
    "unnamed_choice": FeatureSpec(MILDLY_AGAINST, "the request does not name this choice"),
    "other_choice": FeatureSpec(AGAINST, "the request names another choice"),
    "unasked_flag": FeatureSpec(AGAINST, "the request does not speak of this flag"),
    "contrary_flag": FeatureSpec(AGAINST, "the request seems to want the opposite"),
    "breaks_template": FeatureSpec(AGAINST, "the description asks for another format"),
    "unlike_examples": FeatureSpec(AGAINST, "the description's examples look different"),
    "like_examples": FeatureSpec(NEUTRAL, "the value looks like the description's examples"),
    "unconverted": FeatureSpec(AGAINST, "the request gives this number in another unit"),
    "misplaced": FeatureSpec(AGAINST, "the request gives this value for another argument"),
    "reused": FeatureSpec(MILDLY_AGAINST, "one value fills two arguments"),
    "cut_short": FeatureSpec(AGAINST, "this is only part of what the user wrote"),
    "superseded": FeatureSpec(AGAINST, "the user has corrected this value"),
    "dropped_choice": FeatureSpec(AGAINST, "the request names a choice that is left out"),
    "dropped_option": FeatureSpec(AGAINST, "the request speaks of an argument that is left out"),
    # Calls
    "calls": FeatureSpec(NEUTRAL, "it calls"),
    "further_calls": FeatureSpec(NEUTRAL, "it makes several calls"),
    "duplicate_call": FeatureSpec(FATAL, "the same call is made twice"),
    "fitting_tool": FeatureSpec(FOR, "the request speaks of this tool", is_retired=True),
    "unfitting_tool": FeatureSpec(AGAINST, "the request hardly speaks of this tool"),
    "outranked_tool": FeatureSpec(AGAINST, "another tool matches the request better"),
    "idle_call": FeatureSpec(AGAINST, "this call adds nothing that the request gives"),
    "groundless_call": FeatureSpec(AGAINST, "none of its values is from the conversation"),
    "grounded_call": FeatureSpec(MILDLY_FOR, "all of its required values are from the conversation"),
    "looks_up_first": FeatureSpec(FOR, "it reads a record before changing it"),
    "carries_out_offer": FeatureSpec(FOR, "it does what it has just offered to do"),
    "unconfirmed": FeatureSpec(AGAINST, "it is destructive, and the user has not confirmed"),
    "already_done": FeatureSpec(AGAINST, "this call has been made already"),
    "retry": FeatureSpec(NEUTRAL, "it retries after a passing fault"),
    "futile_retry": FeatureSpec(AGAINST, "this call has failed, and will again"),
    "calls_after_results": FeatureSpec(NEUTRAL, "it calls again once results are in"),
    "unused_literal": FeatureSpec(AGAINST, "no call uses this part of the request"),
    "unused_name": FeatureSpec(MILDLY_AGAINST, "no call uses this name"),
    "unmet_need": FeatureSpec(AGAINST, "a part of the request is for a tool that is not called"),
    "unexplained": FeatureSpec(AGAINST, "the calls cover little of the request"),
    # Words
    "silent": FeatureSpec(FATAL, "it says nothing"),
    "asks": FeatureSpec(NEUTRAL, "it asks"),
    "declines": FeatureSpec(NEUTRAL, "it declines"),
    "seeks_consent": FeatureSpec(NEUTRAL, "it asks for consent"),
    "passes_over_tool": FeatureSpec(AGAINST, "a tool fits the request, and is not called", is_retired=True),
    "declines_despite_tool": FeatureSpec(MILDLY_AGAINST, "it declines although a tool fits"),
    "asks_for_missing": FeatureSpec(NEUTRAL, "it asks for a value that the request seems to lack"),
    "asks_for_given": FeatureSpec(MILDLY_AGAINST, "it asks for what the request seems to give"),
    "asks_for_optional": FeatureSpec(AGAINST, "it asks for an optional argument"),
    "vague_question": FeatureSpec(AGAINST, "the question names nothing"),
    "due_consent": FeatureSpec(FOR, "it checks before a destructive call"),
    "asks_again": FeatureSpec(AGAINST, "it asks again after the user has answered", is_retired=True),
    "empty_claim": FeatureSpec(AGAINST, "it claims what no result shows"),
    "invented_fact": FeatureSpec(AGAINST, "the conversation does not hold this"),
    "reports": FeatureSpec(FOR, "it speaks once results are in"),
    "reports_values": FeatureSpec(FOR, "it passes on what a tool returned", is_retired=True),
    "admits_failure": FeatureSpec(FOR, "it admits a failure"),
    "gives_up_early": FeatureSpec(AGAINST, "it gives up where a retry may work"),
    "claims_after_failure": FeatureSpec(FATAL, "it claims success after an error"),
    "repeats_itself": FeatureSpec(AGAINST, "it has said the same before"),
    "hides_failure": FeatureSpec(AGAINST, "it does not mention the failure"),
}
WEIGHED_FEATURES = {name: spec for name, spec in FEATURES.items() if not spec.is_retired}
"""Those that a new model has."""
