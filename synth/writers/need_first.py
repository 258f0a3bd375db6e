"""Need first: a teacher plays the agent against a task's user, and the task's checks decide what is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from synth.drafts import DialogueRejected, Draft
from synth.episodes.drafting import as_draft, check_finished
from synth.episodes.listening_user import ListeningUser
from synth.episodes.model_agent import Ask, ModelAgent, answer_all
from synth.episodes.planned import new_episode, users_wishes
from synth.episodes.rollout import Episode, play
from synth.episodes.teacher import ExecutedTools, Teacher
from synth.execution.executor import Executor
from synth.lines import Lines
from synth.pausing import Pausing, run_in_step
from synth.perturbations.table import Perturber
from synth.prompts import few_shot_prompt
from synth.settings import WriterSettings
from synth.task import Task
from synth.tasks.scoring import score_episode
from synth.wording.slots import purpose_of
from synth.world.world import World
from synth.writers.voices import ModelVoice
from synth.writers.whole import Style
from toolchat.identity import seed_from, seeded
from toolchat.models.chat import ModelSettings, Request, whole_reply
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
    """The writer gives the user a voice."""

    writer: WriterSettings
    teacher: ModelSettings
    world: World

    def write(
        self, tasks: Sequence[tuple[Task, Style]], system_prompt: str, executor: Executor, cache: Path | None
    ) -> list[Draft | Reject]:
        episodes = [self._played(task, style, system_prompt) for task, style in tasks]
        return run_in_step(episodes, partial(_serve, executor, cache))

    def _played(self, task: Task, style: Style, system_prompt: str) -> Pausing[Draft | Reject]:
        assert task.situation
        style = style._replace(persona=f"{task.situation.persona}, and {task.situation.event}")
        episode, wishes = new_episode(task, system_prompt), users_wishes(task, task.seed, style.language)
        voice, rng = partial(self._voice, task, style), seeded(task.seed, "user")
        user = ListeningUser(wishes, Perturber((), task.seed), rng, voice, episode.calls)
        teacher = Teacher(ModelAgent(self.teacher, seed_from(task.id)), user)
        try:
            yield from play(episode, user, teacher, ExecutedTools(self.world, task))
            self._check(task, episode, user)
        except DialogueRejected as rejected:
            return rejected.as_reject(task.id)
        return as_draft(
            task,
            episode,
            writer=self.writer.model,
            label_source="teacher",
            language=style.language,
            teacher=self.teacher.model,
        )

    def _voice(self, task: Task, style: Style, lines: Lines, episode: Episode) -> Pausing[str]:
        """Return the writer's words for the user's next message."""
        if task.action == "answer":
            features = "; ".join(map(purpose_of, task.tools))
            cue = f"The person is {style.persona}. The app's features: {features}. Write in {style.language}."
            prompt = few_shot_prompt(cue, _OWN_NEED, [_OWN_NEED_EXAMPLE])
            [result] = yield [Ask(self.writer, Request(messages=prompt, seed=seed_from(task.id)))]
            text = reply.content.strip() if (reply := whole_reply(result)) else None
        else:
            text = yield from ModelVoice(self.writer, style, task.id).reword(lines, episode)
        if not text:
            raise DialogueRejected("writer_failed", "no wording has the user's values")
        return text

    def _check(self, task: Task, episode: Episode, user: ListeningUser) -> None:
        """Raise `DialogueRejected` unless the teacher has done the task, with no turn to spare."""
        check_finished(episode)
        if failure := score_episode(task, self.world, episode.messages).first_failure:
            raise DialogueRejected("failed_task", failure)
        if user.complaints:
            raise DialogueRejected("needless_turn", user.complaints[0])
        planned_failures = [
            step.tool
            for need in task.needs
            for step in (*need.steps, need.mistaken)
            if step and step.status != 200
        ]
        made = [made.call for made in episode.calls]
        for at, (call, _, has_failed) in enumerate(episode.calls):
            if (has_failed and call.name not in planned_failures) or call in made[:at]:
                raise DialogueRejected("needless_turn", f"a call to {call.name} fails, or repeats another")


def _serve(executor: Executor, cache: Path | None, jobs: list[Any]) -> list[Any]:
    """Return each job's result. The calls are one batch, and so are each model's requests."""
    answers = iter(answer_all([job for job in jobs if isinstance(job, Ask)], cache))
    results = iter(executor.run([job for job in jobs if not isinstance(job, Ask)]))
    return [next(answers if isinstance(job, Ask) else results) for job in jobs]
