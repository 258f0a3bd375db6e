"""The requests, tokens, money and time of each step of a run, scaled up from a preview of it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from random import Random

from loops.run.config import Config
from loops.run.round import Round
from loops.run.tables import TOOLS
from loops.stages import describe, phrase, verify, world, write
from loops.stages.stage import AnyStage
from reward.faults.table import inject_faults
from reward.features.context import Context
from reward.grading import rules
from synth.wording.negatives import Negatives
from synth.world.folder import read_answers
from synth.world.questions.table import ask, subjects_of
from toolchat.formats.prompts import with_tools_as_text
from toolchat.formats.replies import render_reply
from toolchat.models.chat import Request, estimate_tokens
from toolchat.models.client import ModelClient
from toolchat.models.spending import Usage
from toolchat.models.throughput import measure_throughput
from toolchat.records import Case, Record

_JUDGED_SHARE = 0.5
"""Of the students' replies, those that are taken to be left to the judge, who sees each in both orders."""
_TRAINING_PASSES = 2.5
"""Training on a token takes about this many times as long as reading it."""
_TIMED_CASES = 24


class StepForecast(Record):
    step: str
    model: str = ""
    usage: Usage = Usage()
    seconds: float


@dataclass(frozen=True)
class Sample:
    """Dialogues that were planned and worded without a model."""

    dialogues: int
    cases: list[Case]
    seconds: float


def planned_dialogues(config: Config) -> int:
    return config.rounds * config.dialogues + _held_out_dialogues(config)


def prompt_text(case: Case) -> str:
    return "\n".join(row["content"] for row in with_tools_as_text(case.prompt, case.tools))


def forecast_run(config: Config, preview: Round, sample: Sample) -> list[StepForecast]:
    """Return each step's forecast. Every model is timed here, on a few requests."""
    if not sample.cases:
        return []
    cases = Random(config.seed).sample(sample.cases, min(_TIMED_CASES, len(sample.cases)))
    prompts = [Request(messages=case.prompt, tools=case.tools) for case in cases]
    throughput = cache(lambda key: measure_throughput(config.roles[key], prompts))
    demands = [
        *_world_questions(config, preview),
        *_wording(config, preview),
        *_replies(config, sample),
    ]
    steps = [
        StepForecast(
            step=step,
            model=config.roles[key].model,
            usage=usage.at(config.roles[key].price),
            seconds=throughput(key).seconds_for(usage),
        )
        for step, key, usage in demands
        if usage.requests and key in config.roles
    ]
    if config.student and config.student.train:
        tokens = Usage(input_tokens=round(_TRAINING_PASSES * _training_tokens(config, sample)))
        steps.append(
            StepForecast(step="training the student", seconds=throughput("student").seconds_for(tokens))
        )
    return [*steps, *_work_without_language_models(config, preview, sample, cases)]


_Demand = tuple[str, str, Usage]
"""A step, the config key of its model, and what it asks of that model."""


def _world_questions(config: Config, preview: Round) -> Iterator[_Demand]:
    """Ask one open question of each kind, and take the others of its kind to be as long."""
    if not (writer := config.roles.get("writer")) or not config.writer:
        return
    known = read_answers(preview.folder.world)
    subjects = subjects_of(describe.world_draft(preview.setup), with_values=config.writer.values)
    unanswered = [(key, subject) for key, subject in subjects.items() if key not in known]
    total = _usage_of(describe.STAGE, preview.setup).get(writer.model, Usage())
    with ModelClient() as client:
        for kind in dict.fromkeys(subject.kind for _, subject in unanswered):
            of_kind, client.usage = [pair for pair in unanswered if pair[1].kind == kind], Usage()
            list(ask(dict([of_kind[len(of_kind) // 2]]), writer, None))
            total += client.usage.times(len(of_kind))
    yield "the world", "writer", total


def _wording(config: Config, preview: Round) -> Iterator[_Demand]:
    factor, writer = planned_dialogues(config) / preview.config.dialogues, config.writer
    metrics = phrase.STAGE.read_metrics(preview)
    if writer and metrics and (lines := sum(metrics.wordings.values())):
        # A phrasebook grows with the tools, and not with the dialogues.
        wanted = min((len(list(preview.setup[TOOLS])) + 1) * writer.wordings, lines * factor)
        used = _usage_of(phrase.STAGE, preview).get(writer.model, Usage())
        yield "the phrasebook", "writer", used.times(max(wanted / lines, 1))
    for step, stage in (("writing", write.STAGE), ("verifying", verify.STAGE)):
        for model, used in _usage_of(stage, preview).items():
            key = next(key for key, role in config.roles.items() if role.model == model)
            share = writer.share if writer and key != "execution.model" else 1
            yield step, key, used.times(factor * share)


def _replies(config: Config, sample: Sample) -> Iterator[_Demand]:
    """Take a reply to be as long as the reference, and an episode as long as its dialogue."""
    dialogue = Usage(
        requests=len(sample.cases),
        input_tokens=sum(estimate_tokens(prompt_text(case)) for case in sample.cases),
        output_tokens=sum(estimate_tokens(render_reply(case.reference)) for case in sample.cases),
    )

    def of(dialogues: float) -> Usage:
        return dialogue.times(dialogues / sample.dialogues)

    training, held_out, answered = config.rounds * config.dialogues, _held_out_dialogues(config), 0.0
    keys = ["student", *(f"extra_students.{at}" for at in range(len(config.extra_students)))]
    for key, role in zip(keys, [config.student, *config.extra_students], strict=True):
        if role:
            count = (training * role.share + held_out * role.share_of("test")) * role.samples
            answered += count
            yield "students' replies", key, of(count)
    student, played = config.student, 0.0
    if student and student.train:
        exams = config.rounds * held_out * student.share_of("test")
        answered += exams
        yield "exams", "student", of(exams)
        if config.probes_with_episodes or student.train.episodes:
            played += (config.rounds + 1) * config.held_out.test_dialogues * student.share_of("test")
        if student.train.episodes:
            played += config.rounds * (student.train.tasks or config.dialogues) * student.train.generations
    if student and config.probes_with_episodes:
        tasks = min(config.evolve.probe_tasks or config.dialogues * student.share, config.dialogues)
        played += config.rounds * tasks * config.evolve.episodes
    yield "episodes", "student", of(played)
    yield "the users' words", "environment.voice", of(played / 2)  # A user speaks before half of the turns.
    yield "judging", "judge", of(answered * _JUDGED_SHARE * 2)
    if (exploring := config.experience) and config.reward:
        tries = config.rounds * exploring.tools * exploring.trials * exploring.tries
        yield (
            "exploring",
            "teacher" if config.teacher else "student",
            dialogue.times(tries / dialogue.requests),
        )


def _training_tokens(config: Config, sample: Sample) -> float:
    """Return the tokens that the student trains on. A dialogue is as long as the prompt of its last turn."""
    assert config.student and config.student.train
    train, last_turns = config.student.train, {case.dialogue_id: case for case in sample.cases}
    tokens = sum(estimate_tokens(prompt_text(case)) for case in last_turns.values()) / sample.dialogues
    copies = {"sft": 1, "dpo": 2 * config.pairs.per_case, "grpo": train.generations}[train.method]
    rows = 1 if train.method == "sft" or train.episodes else len(sample.cases) / sample.dialogues
    epoch = tokens * copies * rows * config.dialogues
    return config.rounds * train.epochs * min(epoch, train.token_budget or epoch)


def _work_without_language_models(
    config: Config, preview: Round, sample: Sample, cases: Sequence[Case]
) -> Iterator[StepForecast]:
    samples = planned_dialogues(config) / sample.dialogues
    negatives = Negatives(world.world_of(preview), world.phrasebook_of(preview))
    started = time.monotonic()
    wrong = [[reply for _, reply in inject_faults(case, negatives, config.seed)] for case in cases]
    for case, replies in zip(cases, wrong, strict=True):
        list(map(partial(rules.grade, case, settings=rules.BY_RULE_ALONE), replies))
    grading = (time.monotonic() - started) * len(sample.cases) / len(cases)
    yield StepForecast(step="planning and grading", seconds=samples * (sample.seconds + grading))
    if reward := config.reward:
        from reward.model.scorer import RewardModel

        model = RewardModel.from_backbone(reward.backbone, reward.max_length)
        groups = [
            (Context(case.tools, case.prompt), [case.reference, *replies[: config.pairs.per_case]])
            for case, replies in zip(cases, wrong, strict=True)
        ]
        model.score(groups[:1])  # This loads the models behind its checks.
        started = time.monotonic()
        model.score(groups[1:])
        scoring = (time.monotonic() - started) / max(len(groups) - 1, 1) * len(sample.cases) * samples
        yield StepForecast(step="the reward model", seconds=scoring * _TRAINING_PASSES * reward.epochs)


def _held_out_dialogues(config: Config) -> int:
    return config.held_out.validation_dialogues + config.held_out.test_dialogues


def _usage_of(stage: AnyStage, round: Round) -> dict[str, Usage]:
    return next((marker.usage for marker in stage.folder(round).markers()), {})
