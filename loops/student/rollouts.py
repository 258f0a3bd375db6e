"""GRPO's episodes, played by the model that is being trained, as TRL's `rollout_func`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from peft import PeftModel
from trl.models.utils import unwrap_model_for_generation

from loops.settings.student import StudentSettings
from loops.student.episode_tokens import EpisodeTokens
from loops.student.rewards import Rewarder
from reward.model import ranks
from synth.environment.simulation import Simulation
from synth.episodes.model_agent import Ask, answer_all
from synth.episodes.rollout import Episode, NoReply, Utterance
from synth.pausing import Pausing, run_in_step
from toolchat.identity import seed_from
from toolchat.models.chat import ModelSettings
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.engine.engine import Engine
from toolchat.models.engine.scheduler import Generation
from toolchat.records import Json


@dataclass
class _Policy:
    """The agent of one episode. It keeps the very tokens that it has read and sampled."""

    tokens: EpisodeTokens
    max_length: int
    seed: int

    def reply(self, episode: Episode) -> Pausing[Utterance]:
        tokens, template = self.tokens, self.tokens.template
        context = tokens.context_after(episode.messages)
        if tokens.prompt and len(tokens) + len(context) >= self.max_length:
            raise NoReply("cut_off")
        generation = Generation(
            [*tokens.prompt, *tokens.completion, *context], seed_from(self.seed, len(tokens))
        )
        yield [generation]
        if not generation.is_whole:  # It stays in the row, so that rambling is learnt to cost the reward.
            tokens.add_turn(context, generation.tokens)
            raise NoReply("cut_off")
        message = template.parse(template.decode(generation.tokens), episode.tools)
        tokens.add_turn(context, [*generation.tokens, template.end_token_of(message)])
        return Utterance(message)


@dataclass(frozen=True)
class Rollouts:
    student: StudentSettings
    template: ChatTemplate
    simulation: Simulation
    rewarder: Rewarder
    seed: int

    def __call__(self, task_ids: Sequence[str], trainer: Any) -> Json:
        """Play an episode for each id. TRL repeats an id for each of its group, whose user is the same."""
        assert self.student.train
        step, tasks = trainer.state.global_step, list(map(self.simulation.task, task_ids))
        policies = [
            _Policy(
                EpisodeTokens(self.template, task.tools),
                self.student.train.max_length,
                seed_from(self.seed, step, ranks.rank(), at),
            )
            for at, task in enumerate(tasks)
        ]
        plays = [
            self.simulation.play(task, policy, step) for task, policy in zip(tasks, policies, strict=True)
        ]
        sampling = self.student.model_copy(update={"temperature": trainer.temperature})
        with _engine_of(trainer) as engine:
            episodes = run_in_step(plays, partial(self._serve, engine, sampling))
        scores = [self.simulation.score(task, episode) for task, episode in zip(tasks, episodes, strict=True)]
        return {
            "prompt_ids": [policy.tokens.prompt for policy in policies],
            "completion_ids": [policy.tokens.completion for policy in policies],
            "env_mask": [policy.tokens.mask for policy in policies],
            "logprobs": None,
            "earned": self.rewarder.of_episodes(episodes, list(map(self.simulation.reward, scores))),
        }

    def _serve(self, engine: Engine, sampling: ModelSettings, jobs: list[Any]) -> list[Any]:
        """Complete the policy's generations, and ask the model that is the user's voice."""
        generations = {at: job for at, job in enumerate(jobs) if isinstance(job, Generation)}
        list(engine.generate(generations, sampling, self.template.end_tokens))
        answers = iter(answer_all([job for job in jobs if isinstance(job, Ask)]))
        return [next(answers) if isinstance(job, Ask) else job for job in jobs]


def episode_reward(earned: list[float], **_: Any) -> list[float]:
    """TRL's reward function. The rollout has worked each one out."""
    return earned


@contextmanager
def _engine_of(trainer: Any) -> Iterator[Engine]:
    """Yield an engine on the weights as they now are. A group shares its prompt, and a turn its earlier ones.

    Under ZeRO-3 they are gathered once for the whole rollout, since the ranks' episodes differ in length."""
    checkpointing = trainer.args.gradient_checkpointing_kwargs
    with unwrap_model_for_generation(
        trainer.model_wrapped, trainer.accelerator, gradient_checkpointing_kwargs=checkpointing
    ) as unwrapped:
        model: Any = unwrapped.get_base_model() if isinstance(unwrapped, PeftModel) else unwrapped
        attention = model.config._attn_implementation
        try:
            yield Engine(model.eval())
        finally:
            model.train().set_attn_implementation(attention)
