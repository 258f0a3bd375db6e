"""Every kind of question: how its subjects are found, how one is asked, and how its answer is applied."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from synth.pausing import run_in_step
from synth.world.questions import hours, policy, records, statuses
from synth.world.questions.answers import Answer, Interview, Subject
from synth.world.spec import WorldSpec
from toolchat.identity import content_id
from toolchat.models.chat import ChatResult, ModelSettings, Request
from toolchat.models.client import complete_all
from toolchat.progress import progress_bar
from toolchat.records import Json

_INTERVIEWS: dict[str, Callable[[Json], Interview]] = {
    "sentence": policy.interview_about_sentence,
    "tool": statuses.interview_about_statuses,
    "entity": records.interview_about_entity,
    "hours": hours.interview_about_hours,
}
_MAX_TOKENS = 480
"""For a few records. The writer's own limit is for one line of a dialogue."""


def subjects_of(world: WorldSpec, *, with_values: bool = True) -> dict[str, Subject]:
    """Return what a model can be asked about a draft, by the id that its answer will have."""
    subjects = [*policy.policy_subjects(world)]
    if with_values:
        subjects += [
            *statuses.status_subjects(world),
            *records.entity_subjects(world),
            *hours.hours_subjects(world),
        ]
    return {content_id(subject.kind, subject.facts): subject for subject in subjects}


def ask(subjects: Mapping[str, Subject], model: ModelSettings, cache: Path | None) -> Iterator[Answer]:
    """Hold all the interviews in step, so that each round of questions is one batch."""
    interviews = [
        _INTERVIEWS[subject.kind](subject.facts | subject.background) for subject in subjects.values()
    ]
    with progress_bar("subjects", len(interviews)) as advance:
        outcomes = run_in_step(interviews, lambda asked: _complete(asked, model, cache), on_end=advance)
    for (key, subject), learnt in zip(subjects.items(), outcomes, strict=True):
        yield Answer(id=key, subject=f"{subject.kind} {subject.name}", model=model.model, learnt=learnt)


def apply_answers(
    draft: WorldSpec, subjects: Mapping[str, Subject], answers: Mapping[str, Answer]
) -> WorldSpec:
    """Return a draft with each answer that is still about it."""
    world = replace(draft, entities=dict(draft.entities), behaviours=dict(draft.behaviours))
    sentences = {sentence.text: sentence for sentence in draft.settings.policy}
    for key, (kind, name, facts, _) in subjects.items():
        if not (answer := answers.get(key)):
            continue
        if kind == "entity":
            world.entities[name] = records.with_entity_answer(world.entities[name], answer.learnt)
        elif kind == "hours":
            world.entities[name] = hours.with_hours_answer(world.entities[name], answer.learnt)
        elif kind == "tool":
            world.behaviours[name] = statuses.with_status_answer(world.behaviours[name], facts, answer.learnt)
        else:
            sentences[name] = policy.with_sentence_answer(sentences[name], answer.learnt)
    world.settings = draft.settings.model_copy(update={"policy": list(sentences.values())})
    return world


def _complete(requests: Sequence[Request], model: ModelSettings, cache: Path | None) -> list[ChatResult]:
    """Return each result. Examples are sampled, and the questions that have one right answer are not."""
    results: dict[int, ChatResult] = {}
    for is_sampled in (False, True):
        changes = {"max_tokens": max(model.max_tokens, _MAX_TOKENS)} | (
            {} if is_sampled else {"temperature": 0}
        )
        chosen = [at for at, request in enumerate(requests) if bool(request.seed) == is_sampled]
        replies = complete_all(model.model_copy(update=changes), [requests[at] for at in chosen], cache)
        results |= zip(chosen, replies, strict=True)
    return [results[at] for at in range(len(requests))]
