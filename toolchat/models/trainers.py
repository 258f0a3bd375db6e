"""TRL's trainers, made to learn from exactly the tokens that a `ChatTemplate` gives, on one device a rank."""

from typing import Any

from transformers import TrainingArguments
from trl.trainer.dpo_trainer import DPOTrainer
from trl.trainer.grpo_trainer import GRPOTrainer


class TokenizedDPOTrainer(DPOTrainer):
    """Takes `prompt_ids`, `chosen_ids` and `rejected_ids`. TRL would give text a second BOS and end."""

    def _prepare_dataset(self, dataset: Any, *_: Any, **__: Any) -> Any:
        return dataset


class RenderedGRPOTrainer(GRPOTrainer):
    """Takes prompts that a template has rendered. TRL would add a second BOS token to them."""

    def _tokenize_prompts(self, prompts: list[Any]) -> Any:
        tokenizer: Any = self.processing_class
        return tokenizer(prompts, add_special_tokens=False).input_ids, None, {}


def use_one_gpu(arguments: TrainingArguments) -> None:
    """Keep a rank on one GPU. Left to itself, a lone rank takes all by `DataParallel`, which TRL refuses."""
    arguments._n_gpu = min(arguments.n_gpu, 1)
