"""A task played by its own solution, in the plain writer's words. Other writers start from that draft."""

from synth.drafts import PLAIN_WRITER, Draft
from synth.episodes.agenda import Wish, wishes_of
from synth.episodes.drafting import as_draft, check_finished
from synth.episodes.rollout import Episode, play
from synth.episodes.solution import Solution
from synth.episodes.user import AgendaUser
from synth.lines import Lines
from synth.pausing import Pausing, run_in_step
from synth.perturbations.table import Perturber
from synth.task import Task
from synth.wording.context import system_message
from synth.wording.plain import plain_text
from synth.wording.spoken import ENGLISH, Speech
from toolchat.identity import seeded

_USER_INFORMALITY, _ASSISTANT_INFORMALITY = 0.65, 0.2


def play_solution(task: Task, system_prompt: str, perturb: Perturber, language: str = ENGLISH) -> Draft:
    """Return the dialogue in which the task's user meets an agent that does everything right."""
    episode, wishes = new_episode(task, system_prompt), users_wishes(task, task.seed, language)
    user = AgendaUser(wishes, perturb, seeded(task.seed, "user"), _plain_voice, episode.calls)
    agent = solution_agent(wishes, perturb)
    run_in_step([play(episode, user, agent, agent)], list)
    check_finished(episode)
    return as_draft(task, episode, writer=PLAIN_WRITER, label_source="plan")


def new_episode(task: Task, system_prompt: str) -> Episode:
    return Episode(task.tools, [system_message(system_prompt, task.today, task.context)])


def users_wishes(task: Task, seed: str, language: str) -> list[Wish]:
    """Return a task's requests, with their values as the user of this seed says them."""
    return wishes_of(task, Speech(seeded(seed, "values"), task.today, language, _USER_INFORMALITY))


def solution_agent(wishes: list[Wish], perturb: Perturber, first: int = 0) -> Solution:
    task, language = wishes[0].task, wishes[0].speech.language
    speech = Speech(seeded(task.seed, "agent"), task.today, language, _ASSISTANT_INFORMALITY)
    return Solution(wishes, speech, perturb, first)


def _plain_voice(lines: Lines, _: Episode) -> Pausing[str]:
    yield from ()
    return plain_text(lines)
