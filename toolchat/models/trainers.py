"""TRL's trainers, made to learn from exactly the tokens that a `ChatTemplate` gives, on one device a rank."""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, AutoModelForCausalLM, TrainingArguments
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask
from trl.trainer import utils as trl_utils
from trl.trainer.dpo_trainer import DataCollatorForPreference, DPOTrainer
from trl.trainer.grpo_trainer import GRPOTrainer

from toolchat.models.hardware import on_gpu

_SDPA_IN_FP32 = "sdpa_in_fp32"

# Without Triton, TRL computes logits for the prompt's tokens too. This makes it skip them on a CPU as well.
# Its kernels call the original function, and so still run without Triton.
vars(trl_utils)["_use_triton"] = lambda _device: True


class MaskingPreferenceCollator(DataCollatorForPreference):
    """Leaves out of the loss the tokens at which a row's `chosen_mask` or `rejected_mask` is 0."""

    def torch_call(self, examples: list[dict[str, Any]]) -> dict[str, Any]:
        batch = super().torch_call(examples)
        sides = ((example, side) for side in ("chosen", "rejected") for example in examples)
        for row, (example, side) in zip(batch["completion_mask"], sides, strict=True):
            start, mask = len(example["prompt_ids"]), example.get(f"{side}_mask", [])
            row[start : start + len(mask)] = torch.tensor(mask)
        return batch


class TokenizedDPOTrainer(DPOTrainer):
    """Takes `prompt_ids`, `chosen_ids` and `rejected_ids`. TRL would give text a second BOS and end."""

    def _prepare_dataset(self, dataset: Any, *_: Any, **__: Any) -> Any:
        return dataset


class RenderedGRPOTrainer(GRPOTrainer):
    """Takes prompts that a template has rendered. TRL would add a second BOS token to them."""

    def _tokenize_prompts(self, prompts: list[Any]) -> Any:
        tokenizer: Any = self.processing_class
        return tokenizer(prompts, add_special_tokens=False).input_ids, None, {}


class EpisodeGRPOTrainer(GRPOTrainer):
    """Skips padding, and each episode that earned its group's mean. Neither has a gradient."""

    def _compute_loss(self, model: Any, inputs: Any) -> Any:
        rows = inputs["advantages"].nonzero().flatten()
        is_idle = not len(rows)  # The other ranks still wait for this one's backward pass.
        rows = rows.new_zeros(1) if is_idle else rows
        prompt = 1 if is_idle else int(inputs["prompt_mask"][rows].sum(dim=1).max())
        completion = 1 if is_idle else int(inputs["completion_mask"][rows].sum(dim=1).max())

        def trimmed(name: str, value: Any) -> Any:
            if not (isinstance(value, torch.Tensor) and value.dim()):
                return value
            if value.dim() == 1:
                return value[rows]
            return value[rows, -prompt:] if name.startswith("prompt") else value[rows, :completion]

        kept = {name: trimmed(name, value) for name, value in inputs.items()}
        return super()._compute_loss(model, kept)  # type: ignore[no-untyped-call]


def _attention_in_fp32(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *others: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    """In bf16, some CPUs' fused kernel has a slow backward pass, and plain attention takes gigabytes."""
    with torch.autocast("cpu", enabled=False):
        output, _ = sdpa_attention_forward(
            module, query.float(), key.float(), value.float(), *others, **options
        )
    return output.to(query.dtype), None


AttentionInterface.register(_SDPA_IN_FP32, _attention_in_fp32)
AttentionMaskInterface.register(_SDPA_IN_FP32, sdpa_mask)


def load_for_training(source: str, *, has_adapters: bool, uses_cpu_bf16: bool, **options: Any) -> Any:
    """Load a language model's weights. Those that will be trained stay in fp32, to keep small updates."""
    return AutoModelForCausalLM.from_pretrained(
        source,
        dtype="bfloat16" if has_adapters and (on_gpu() or uses_cpu_bf16) else "float32",
        attn_implementation=_SDPA_IN_FP32 if uses_cpu_bf16 else None,
        **options,
    )


def use_one_gpu(arguments: TrainingArguments) -> None:
    """Keep a rank on one GPU. Left to itself, a lone rank takes all by `DataParallel`, which TRL refuses."""
    arguments._n_gpu = min(arguments.n_gpu, 1)
