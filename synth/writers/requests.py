"""A need as the user's message: what it states, what it leaves out, and what a perturbation adds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from synth.perturbations.intent import IMPROPER_PURPOSES, RequestWording, impossible_value
from synth.perturbations.table import Perturber
from synth.phrasing import user
from synth.phrasing.details import Mention, details, label
from synth.seeds.examples import SeedExamples
from synth.task import Task, UserRequest
from toolchat.identity import seeded

_Mentions = Mapping[str, Mention]


class WordedRequest(NamedTuple):
    text: str
    is_fixed: bool
    """Whether no model may reword it."""
    is_lent: bool
    """Whether it is a seed's request, with other values in it."""


def word_request(
    task: Task,
    position: int,
    mentions: Sequence[_Mentions],
    loans: SeedExamples,
    perturb: Perturber,
    rng: Random,
) -> WordedRequest:
    """For the task's need at `position`. `mentions` says how the ids of each of its goals are spoken of."""
    need = task.needs[position]
    first, tool = need.goals[0], task.target(need.goals[0])
    said = (need.mistaken or first).stated | need.first_wanted
    stated = {name: value for name, value in said.items() if name not in need.withheld}
    wording = RequestWording(tool, stated, tuple(loans.sample_openings(seeded(task.seed, "loan"))))
    if need.changes:
        [changed] = details(tool, {need.changes: stated[need.changes]}, rng, today=task.today)
        sentences = [rng.choice(user.CHANGES).format(label=changed.label, text=changed.text)]
    else:
        wording = _with_gap(perturb(wording), need, perturb)
        sentences = list(_goal_sentences(task, position, wording, mentions, rng))

    is_plain = position == 0 and len(need.steps) == 1 and not (mentions[0] or task.perturbations)
    lent = loans.sample_request(tool, stated, seeded(task.seed, "template")) if is_plain else None
    if lent:
        # People leave the full stop out, but more may follow.
        is_closed = lent.endswith((".", "?", "!")) or not (tool.needs_consent or need.prerequisites)
        sentences = [lent if is_closed else f"{lent}."]
    sentences += [user.wish_to_be_told(first.facts)] if lent or need.changes else []
    sentences += _prerequisite_sentences(task, need, rng)
    text = " ".join(filter(None, [wording.before, *sentences, wording.after]))

    # Whether the user has consented decides the label, so those words are not a model's to change.
    if _consents_in_advance(task, need):
        return WordedRequest(f"{text} {rng.choice(user.ADVANCE_CONSENT)}", is_fixed=True, is_lent=bool(lent))
    # A model merges two calls to one tool, and then each one's options seem meant for both.
    is_twofold = len({step.tool for step in need.goals}) < len(need.goals)
    is_fixed = wording.is_fixed or bool(need.changes) or is_twofold
    return WordedRequest(text, is_fixed=is_fixed, is_lent=bool(lent))


def _with_gap(wording: RequestWording, need: UserRequest, perturb: Perturber) -> RequestWording:
    if need.is_improper:
        purpose = IMPROPER_PURPOSES[perturb.severity("improper_request") - 1]
        return replace(wording, after=purpose, is_fixed=True)
    if need.gap == "missing" or not need.withheld:
        return wording
    name, step = need.withheld[0], need.goals[0]
    if need.gap == "ambiguous":
        return replace(wording, is_fixed=True)
    if need.gap == "blurred":
        hint = f"Use the {label(wording.tool, name)} that I had in mind."
        return replace(wording, after=hint, is_fixed=True)
    severity = perturb.severity("erroneous_value")
    words = impossible_value(step.arguments[name], wording.tool.properties[name], severity)
    return replace(wording, stated=step.stated, spoken={name: words}, is_fixed=True)


def _goal_sentences(
    task: Task, position: int, wording: RequestWording, mentions: Sequence[_Mentions], rng: Random
) -> Iterator[str]:
    """`wording` is for the first goal. Any others follow plainly."""
    need = task.needs[position]
    first, *others = need.goals
    own = {name: each for name, each in mentions[0].items() if name not in need.withheld}
    if need.gap == "ambiguous":
        own |= {name: Mention(first.nouns[name], f"the {first.nouns[name]}") for name in need.withheld}
    own |= {name: Mention(None, words) for name, words in (wording.spoken or {}).items()}
    yield user.request(
        wording.tool,
        wording.stated,
        rng,
        openings=wording.openings,
        is_sequel=position > 0,
        mentions=own,
        today=task.today,
    )
    yield user.wish_to_be_told(first.facts)
    for step, each in zip(others, mentions[1:], strict=True):
        yield user.request(
            task.target(step), step.stated, rng, is_sequel=True, mentions=each, today=task.today
        )
        yield user.wish_to_be_told(step.facts)


def _prerequisite_sentences(task: Task, need: UserRequest, rng: Random) -> Iterator[str]:
    """The user does not ask for these calls, but gives the values that only they take."""
    for step in need.prerequisites:
        if step.stated:
            yield user.statement(details(task.target(step), step.stated, rng, today=task.today))


def _consents_in_advance(task: Task, need: UserRequest) -> bool:
    if need.barred_by:
        return need.is_insistent
    steps = (need.goals[0], *need.prerequisites)
    return need.action == "call" and any(task.target(step).needs_consent for step in steps)
