"""Train a critic on its own sampled critiques, with TRL's GRPO."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean
from typing import Any

from datasets import Dataset
from peft import LoraConfig
from trl.trainer.grpo_config import GRPOConfig

from reward.critic.settings import CriticSettings
from reward.critic.tasks import critique_reward, critique_tasks
from reward.model.network import save_weights
from reward.preferences import Preference
from toolchat.errors import WorkError
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.hardware import has_bf16, on_gpu
from toolchat.models.trainers import RenderedGRPOTrainer, load_for_training, use_one_gpu
from toolchat.records import Record

_MAX_CHARACTERS_PER_TOKEN = 20


class CriticTraining(Record):
    tasks: int
    too_long: int
    rewards: list[float]
    """The mean reward of each step."""
    idle_share: float
    """The share of tasks whose critiques all got the same reward, and so gave no gradient."""


def train_critic(
    pairs: Sequence[Preference], settings: CriticSettings, seed: int, work: Path, out: Path
) -> CriticTraining:
    template = ChatTemplate(settings, "critic.model", for_training=True)
    tasks = [task for pair in pairs for task in critique_tasks(pair)]
    short_enough, limit = [], settings.max_prompt_tokens
    for task in tasks:
        prompt = template.prompt(task.messages)
        if len(template.token_ids(prompt[: _MAX_CHARACTERS_PER_TOKEN * limit])) <= limit:
            short_enough.append({"prompt": prompt, "answer": task.answer})
    if len(short_enough) < settings.tasks_per_step:
        raise WorkError(
            f"Only {len(short_enough)} of {len(tasks):,} tasks fit in critic.max_prompt_tokens. Raise it."
        )
    rank = settings.lora_rank
    config = GRPOConfig(
        output_dir=str(work / "logs"),
        max_steps=settings.steps,
        learning_rate=settings.learning_rate,
        num_generations=settings.generations,
        per_device_train_batch_size=settings.generations,
        gradient_accumulation_steps=settings.tasks_per_step,
        max_completion_length=settings.max_tokens,
        use_cpu=not on_gpu(),
        bf16=on_gpu() or (settings.bf16 and has_bf16()),
        seed=seed,
        logging_steps=1,
        save_strategy="no",
        report_to="tensorboard",
    )
    use_one_gpu(config)
    adapters = (
        LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM")
        if rank
        else None
    )

    def reward(completion_ids: Sequence[list[int]], answer: Sequence[str], **_: Any) -> list[float | None]:
        critiques = [template.parse(template.decode(tokens)).content for tokens in completion_ids]
        return critique_reward(critiques, answer)

    with redirect_stdout(sys.stderr):
        model: Any = load_for_training(
            settings.source,
            has_adapters=bool(rank),
            uses_cpu_bf16=bool(config.bf16) and not on_gpu(),
            device_map="auto" if on_gpu() else None,
        )
        model.generation_config.eos_token_id = template.end_tokens
        trainer: Any = RenderedGRPOTrainer(
            model,
            reward,
            config,
            Dataset.from_list(short_enough),
            processing_class=template.tokenizer,
            peft_config=adapters,
        )
        trainer.train()
    model = trainer.model.merge_and_unload() if adapters else trainer.model
    if not all(weights.isfinite().all() for weights in model.parameters()):
        raise WorkError(
            "The critic's weights are not finite, so it was not saved. Lower critic.learning_rate."
        )
    save_weights(model, out)
    template.tokenizer.save_pretrained(out)
    steps = [entry for entry in trainer.state.log_history if "reward" in entry]
    return CriticTraining(
        tasks=len(short_enough),
        too_long=len(tasks) - len(short_enough),
        rewards=[entry["reward"] for entry in steps],
        idle_share=fmean(entry["frac_reward_zero_std"] for entry in steps),
    )
