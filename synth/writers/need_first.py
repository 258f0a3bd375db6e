"""Need first: a teacher plays the agent against a task's user, and the task's checks decide what is kept."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from synth.drafts import DialogueRejected, Draft
from synth.episodes.agenda import wishes_of
from synth.episodes.planned import USER_INFORMALITY
from synth.episodes.rollout import Episode, play
from synth.episodes.teacher import Ask, ModelAgent, WorldTools
from synth.episodes.user import User
from synth.execution.executor import Executor, PendingCall
from synth.lines import Lines
from synth.pausing import Pausing, run_in_step
from synth.perturbations.table import Perturber
from synth.prompts import few_shot_prompt
from synth.settings import WriterSettings
from synth.task import Task
from synth.tasks.scoring import score_episode
from synth.wording.context import system_message
from synth.wording.plain import plain_text
from synth.wording.slots import purpose_of
from synth.wording.spoken import Speech
from synth.wording.templates import says_value
from synth.world.world import World
from synth.writers.prompts import VOICE, wording_request, wordings_in
from synth.writers.whole import Style
from toolchat.identity import seed_from, seeded
from toolchat.models.chat import ModelSettings, Request, whole_reply
from toolchat.models.client import complete_all
from toolchat.records import Reject

_OWN_NEED = (
    "You write the one message that a person types to an app's assistant. They ask for help with something "
    "that none of the app's features covers. Reply with the message alone."
)
_OWN_NEED_EXAMPLE = (
    "The person is a gardener, and a frost is coming. The app's features: Order seeds; Renew a loan.",
    "What's the best way to keep young tomato plants warm overnight?",
)


@dataclass(frozen=True)
class NeedFirst:
    """The writer gives the user a voice, and reads the teacher's messages for them."""

    writer: WriterSettings
    teacher: ModelSettings
    world: World

    def write(
        self, tasks: Sequence[tuple[Task, Style]], system_prompt: str, executor: Executor, cache: Path | None
    ) -> list[Draft | Reject]:
        episodes = [self._played(task, style, system_prompt) for task, style in tasks]
        return run_in_step(episodes, partial(_serve, executor, cache))

    def _played(self, task: Task, style: Style, system_prompt: str) -> Pausing[Draft | Reject]:
        wishes = wishes_of(
            task, Speech(seeded(task.seed, "values"), task.today, style.language, USER_INFORMALITY)
        )
        episode = Episode(task, [system_message(system_prompt, task.today, task.context)])
        user = User(wishes, Perturber((), task.seed), seeded(task.seed, "user"), episode.calls)
        agent = ModelAgent(self.teacher, self.writer.model_copy(update={"temperature": 0}), user)
        try:
            yield from play(episode, user, partial(self._voice, style), agent, WorldTools(self.world, task))
            self._check(episode, user)
        except DialogueRejected as rejected:
            return rejected.as_reject(task.id)
        return episode.as_draft(
            writer=self.writer.model,
            label_source="teacher",
            language=style.language,
            teacher=self.teacher.model,
        )

    def _voice(self, style: Style, lines: Lines, episode: Episode) -> Pausing[str]:
        """Return the writer's words for the user's next message, which must hold each of its values."""
        task, earlier = episode.task, episode.messages[-1]
        assert task.situation
        person, seed = (
            f"{task.situation.persona}, and {task.situation.event}",
            seed_from(task.id, len(episode.messages)),
        )
        if task.action == "answer" and earlier.role == "system":
            features = "; ".join(map(purpose_of, task.tools))
            cue = f"The person is {person}. The app's features: {features}. Write in {style.language}."
            [result] = yield [
                Ask(
                    self.writer,
                    Request(messages=few_shot_prompt(cue, _OWN_NEED, [_OWN_NEED_EXAMPLE]), seed=seed),
                )
            ]
            versions = [reply.content] if (reply := whole_reply(result)) else []
        else:
            context = (
                f"The customer is {person}." if earlier.role == "system" else f"Assistant: {earlier.content}"
            )
            brief = f"{context}\nReword: {plain_text(lines, is_quoting=True)}"
            [result] = yield [
                Ask(self.writer, wording_request(VOICE, brief, style.tone, style.language, seed))
            ]
            versions = wordings_in(result, VOICE)
        slots = [slot for line in lines for slot in line.slots if slot.text]
        # A small model may spread one message over its versions.
        for text in (*versions, " ".join(versions)):
            if text.strip() and all(says_value(text, slot) for slot in slots):
                return text.strip()
        raise DialogueRejected("writer_failed", f"no wording has the user's values: {versions}")

    def _check(self, episode: Episode, user: User) -> None:
        """Raise `DialogueRejected` unless the teacher has done the task, with no turn to spare."""
        task = episode.task
        if failure := score_episode(task, self.world, episode.messages).first_failure:
            raise DialogueRejected("failed_task", failure)
        if task.action == "answer" and episode.calls:
            raise DialogueRejected("failed_task", "it calls a tool, where none is needed")
        if user.complaints:
            raise DialogueRejected("needless_turn", user.complaints[0])
        planned_failures = [
            step.tool
            for need in task.needs
            for step in (*need.steps, need.mistaken)
            if step and step.status != 200
        ]
        made = [call for call, _ in episode.calls]
        for at, (call, has_failed) in enumerate(episode.calls):
            if (has_failed and call.name not in planned_failures) or call in made[:at]:
                raise DialogueRejected("needless_turn", f"a call to {call.name} fails, or repeats another")


def _serve(executor: Executor, cache: Path | None, jobs: list[Any]) -> list[Any]:
    """Return each job's result. The calls are one batch, and so are each model's requests."""
    results: dict[int, Any] = {}
    calls = [at for at, job in enumerate(jobs) if isinstance(job, PendingCall)]
    results |= zip(calls, executor.run([jobs[at] for at in calls]), strict=True)
    by_model = defaultdict(list)
    for at, job in enumerate(jobs):
        if isinstance(job, Ask):
            by_model[job.model.model_dump_json()].append(at)
    for positions in by_model.values():
        requests = [jobs[at].request for at in positions]
        results |= zip(positions, complete_all(jobs[positions[0]].model, requests, cache), strict=True)
    return [results[at] for at in range(len(jobs))]
