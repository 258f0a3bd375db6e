"""Plans in words. The phrasing writer drafts every line, and a language model may then reword some."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from synth.drafts import DialogueRejected, Draft, with_provenance
from synth.episodes.forward import Forward
from synth.execution.executor import Executor, PendingCall, open_executor
from synth.execution.real import RealResult
from synth.seeds.examples import SeedExamples
from synth.settings import ExecutionSettings, WriterSettings
from synth.task import Task
from synth.writers.rewording import reword
from synth.writers.scripts import Script
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Reject


@dataclass(frozen=True)
class Studio:
    """All that writing draws on. With the defaults, no model is used."""

    system_prompt: str = ""
    writer: WriterSettings | None = None
    execution: ExecutionSettings = field(default_factory=ExecutionSettings)
    loans: SeedExamples = field(default_factory=SeedExamples)
    forward: Forward | None = None
    cache: Path | None = None
    privacy: ImportScrubber = field(default_factory=ImportScrubber)


def write_dialogues(plans: Sequence[Task], studio: Studio) -> list[Draft | Reject]:
    """One result for each plan, in order."""
    writer = studio.writer
    forward = {at: plan for at, plan in enumerate(plans) if plan.situation and studio.forward}
    backward = {at: plan for at, plan in enumerate(plans) if at not in forward}
    to_model = [at for at, plan in backward.items() if writer and _goes_to_model(plan, writer.share)]

    scripts = {at: Script(plan, studio.system_prompt, studio.loans) for at, plan in backward.items()}
    with open_executor(studio.execution, studio.cache, studio.privacy) as executor:
        results = _play_all(scripts, executor)
        if studio.forward:
            results |= zip(
                forward,
                studio.forward.write(list(forward.values()), studio.system_prompt, executor, studio.cache),
                strict=True,
            )
    if writer:
        drafts = {at: draft for at in to_model if isinstance(draft := results[at], Draft)}
        reworded = reword(
            [(plans[at], draft) for at, draft in drafts.items()],
            writer,
            studio.loans,
            studio.cache,
            studio.system_prompt,
        )
        results |= zip(drafts, reworded, strict=True)
    for at, script in scripts.items():
        if isinstance(draft := results[at], Draft):
            dialogue = script.perturb(draft.dialogue)
            results[at] = draft.model_copy(
                update={"dialogue": with_provenance(dialogue, perturbations=tuple(script.perturb.applied))}
            )
    return [results[at] for at in range(len(plans))]


def _play_all(scripts: dict[int, Script], executor: Executor) -> dict[int, Draft | Reject]:
    """In step, so that a model that plays the tools gets every dialogue's call in one batch."""
    finished: dict[int, Draft | Reject] = {}
    playing = {at: script.play() for at, script in scripts.items()}
    answers: dict[int, list[RealResult] | None] = dict.fromkeys(playing)
    while answers:
        waiting: dict[int, list[PendingCall]] = {}
        for at, answer in answers.items():
            try:
                waiting[at] = next(playing[at]) if answer is None else playing[at].send(answer)
            except StopIteration as end:
                finished[at] = end.value
            except DialogueRejected as unfit:
                finished[at] = unfit.as_reject(scripts[at].task.id)
        results = iter(executor.run([job for jobs in waiting.values() for job in jobs]))
        answers = {at: [next(results) for _ in jobs] for at, jobs in waiting.items()}
    return finished


def _goes_to_model(plan: Task, share: float) -> bool:
    """Evenly spread, so that the share is exact, and in twos, so that twins have one writer."""
    couple = plan.number // 2
    return int((couple + 1) * share) > int(couple * share)
