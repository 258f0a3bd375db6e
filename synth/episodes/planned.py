"""A task played by its own solution, in the plain writer's words. Other writers start from that draft."""

from synth.drafts import PLAIN_WRITER, Draft
from synth.episodes.agenda import wishes_of
from synth.episodes.rollout import Episode, play
from synth.episodes.solution import Solution
from synth.episodes.user import User
from synth.lines import Lines
from synth.pausing import Pausing, run_in_step
from synth.perturbations.table import Perturber
from synth.task import Task
from synth.wording.context import system_message
from synth.wording.plain import plain_text
from synth.wording.spoken import ENGLISH, Speech
from toolchat.identity import seeded

USER_INFORMALITY, _ASSISTANT_INFORMALITY = 0.65, 0.2


def play_solution(task: Task, system_prompt: str, perturb: Perturber, language: str = ENGLISH) -> Draft:
    """Return the dialogue in which the task's user meets an agent that does everything right."""
    wishes = wishes_of(task, Speech(seeded(task.seed, "values"), task.today, language, USER_INFORMALITY))
    episode = Episode(task, [system_message(system_prompt, task.today, task.context)])
    user = User(wishes, perturb, seeded(task.seed, "user"), episode.calls)
    speech = Speech(seeded(task.seed, "agent"), task.today, language, _ASSISTANT_INFORMALITY)
    agent = Solution(wishes, speech, perturb)
    [played] = run_in_step([play(episode, user, _plain_voice, agent, agent)], list)
    return played.as_draft(writer=PLAIN_WRITER, label_source="plan")


def _plain_voice(lines: Lines, _: Episode) -> Pausing[str]:
    yield from ()
    return plain_text(lines)
