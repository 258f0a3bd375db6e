"""What each rank runs: one of TRL's trainers, which on several ranks steps through DeepSpeed."""

import json
import math
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM, PrinterCallback, ProgressCallback, TrainerCallback, set_seed
from transformers.integrations.deepspeed import unset_hf_deepspeed_config
from trl.trainer.dpo_config import DPOConfig
from trl.trainer.dpo_trainer import DPOTrainer
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from loops.run.files import writing_folder
from loops.settings.student import StudentSettings, TrainSettings
from loops.student import serving
from loops.student.rendering import IGNORED, Renderer
from loops.student.rewards import Rewarder, as_trl_reward
from reward.model import ranks
from reward.model.engines import import_deepspeed, trained_weights
from reward.model.network import save_weights
from toolchat.errors import InputError, WorkError
from toolchat.models.hardware import has_bf16
from toolchat.progress import console
from toolchat.records import Case, Json
from toolchat.signals import deferring_term

WARM_UP_SHARE = 0.05
_WHOLE, _STEPS = "whole", "steps.json"
_REPORTS = 10
_BUCKET = 2 * 10**7
"""DeepSpeed's default is 2 GB, whatever the model's size."""


class _Bookkeeper(TrainerCallback):
    def __init__(self, is_asked_to_stop: Event) -> None:
        self._is_asked_to_stop = is_asked_to_stop

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if ranks.summed(self._is_asked_to_stop.is_set()):  # Ranks hear the signal at different steps.
            self._is_asked_to_stop.set()
            control.should_save = control.should_training_stop = True

    def on_log(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        step, loss = state.global_step, state.log_history[-1].get("loss")
        if loss is not None and not math.isfinite(loss):
            raise _diverged()
        if loss is not None and step % max(state.max_steps // _REPORTS, _REPORTS) == 0 and not ranks.rank():
            console.print(f"  step {step:,} of {state.max_steps:,}, loss {loss:.3f}")

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        ranks.summed(0)
        (Path(args.output_dir) / f"checkpoint-{state.global_step}" / _WHOLE).touch()


class _CpuSFTTrainer(SFTTrainer):
    """Without Triton, TRL projects every position onto the vocabulary. For prompts, that is half the time."""

    def compute_loss(
        self, model: Any, inputs: Any, *_: Any, num_items_in_batch: Any = None, **__: Any
    ) -> Any:
        targets = inputs.pop("labels")[:, 1:]
        needed = (targets != IGNORED).any(dim=0).nonzero().flatten()
        logits = model(**inputs, logits_to_keep=needed, use_cache=False).logits.float()
        summed = cross_entropy(logits.flatten(0, 1), targets[:, needed].flatten(), reduction="sum")
        # The count is over all ranks, whose gradients are then averaged.
        return (
            summed * ranks.world_size() / num_items_in_batch
            if num_items_in_batch
            else summed / (targets != IGNORED).sum()
        )


@dataclass(frozen=True)
class StudentTrainer:
    student: StudentSettings
    rows: Sequence[Json]
    cases: Sequence[Case]
    rewarder: Callable[[], Rewarder]
    seed: int
    work: Path
    out: Path

    @property
    def settings(self) -> TrainSettings:
        return self.student.train or TrainSettings()

    @property
    def _is_halved_on_cpu(self) -> bool:
        return self.student.bf16 and not torch.cuda.is_available() and has_bf16() and ranks.world_size() == 1

    def check_resumable(self) -> None:
        begun = {mark.parents[1] for mark in self.work.parent.glob(f"*/*/{_WHOLE}")}
        if others := begun - {self.work}:
            cause = "these checkpoints are split for another number of ranks"
            raise InputError(min(others), cause, "Resume on that many, or delete them to start afresh.")

    def steps(self) -> list[Json]:
        """What was logged at each, once the course is over."""
        return list(json.loads((self.work / _STEPS).read_bytes()))

    def __call__(self) -> None:
        set_seed(self.seed)
        renderer, whole = Renderer(self.student), (mark.parent for mark in self.work.glob(f"*/{_WHOLE}"))
        latest = max(whole, key=lambda each: int(each.name.rpartition("-")[2]), default=None)
        with redirect_stdout(sys.stderr):
            trainer = self._trainer(renderer)
            assert trainer.args.world_size == ranks.world_size(), "each rank would train a model of its own"
            trainer.remove_callback(PrinterCallback)
            trainer.remove_callback(ProgressCallback)
            with deferring_term() as is_asked_to_stop:
                trainer.add_callback(_Bookkeeper(is_asked_to_stop))
                trainer.train(resume_from_checkpoint=latest and str(latest))
        if model := self._whole(trainer):
            self._save(model.merge_and_unload() if self.settings.lora_rank else model, renderer)
            steps = [entry for entry in trainer.state.log_history if "loss" in entry]
            (self.work / _STEPS).write_text(json.dumps(steps))

    def _trainer(self, renderer: Renderer) -> Any:
        settings, options = self.settings, self._options()
        kind: Any
        parts: Json
        if settings.method == "sft":  # Its rows come with labels, on the assistant's tokens alone.
            kind, parts = (
                SFTTrainer if torch.cuda.is_available() else _CpuSFTTrainer,
                {"args": SFTConfig(max_length=None, **options)},
            )
        elif settings.method == "dpo":
            kind, parts = DPOTrainer, {"args": DPOConfig(max_length=None, **options)}
        else:
            options["per_device_train_batch_size"] *= settings.generations
            sampling = GRPOConfig(
                num_generations=settings.generations, max_completion_length=self.student.max_tokens, **options
            )
            kind, parts = (
                GRPOTrainer,
                {"args": sampling, "reward_funcs": as_trl_reward(self.rewarder(), self.cases)},
            )
        # After the arguments, so that under ZeRO-3 no rank ever holds all of it.
        model = self._load()
        return kind(
            model=model,
            train_dataset=Dataset.from_list(self.rows),
            processing_class=renderer.tokenizer,
            peft_config=self._adapters(),
            **parts,
        )

    def _options(self) -> Json:
        settings, on_gpu, count = self.settings, torch.cuda.is_available(), ranks.world_size()
        return {
            "output_dir": str(self.work),
            "num_train_epochs": settings.epochs,
            "learning_rate": settings.rate,
            "warmup_steps": WARM_UP_SHARE,
            "per_device_train_batch_size": settings.batch_size // (settings.accumulation * count),
            "gradient_accumulation_steps": settings.accumulation,
            "activation_checkpointing": settings.gradient_checkpointing,
            "use_cpu": not on_gpu,  # Left unsaid, each CPU rank would take itself for the only one.
            "deepspeed": self._deepspeed() if count > 1 else None,
            "bf16": on_gpu or self._is_halved_on_cpu,
            "dataloader_pin_memory": on_gpu,
            "seed": self.seed,
            "logging_steps": 1,
            "logging_nan_inf_filter": False,
            "save_steps": settings.checkpoint_steps,
            "save_total_limit": 2,
            "report_to": "none",
        }

    def _deepspeed(self) -> Json:
        import_deepspeed()
        from_the_trainer = (
            "train_micro_batch_size_per_gpu",
            "gradient_accumulation_steps",
            "gradient_clipping",
        )
        buckets = dict.fromkeys(("reduce_bucket_size", "allgather_bucket_size"), _BUCKET)
        return {
            **dict.fromkeys(from_the_trainer, "auto"),
            "bf16": {"enabled": "auto"},
            "zero_optimization": {"stage": self.settings.zero_stage, **buckets},
        }

    def _load(self) -> Any:
        """Weights that are trained stay in fp32, or small updates would be rounded away."""
        on_gpu, is_halved_on_cpu = torch.cuda.is_available(), self._is_halved_on_cpu
        return AutoModelForCausalLM.from_pretrained(
            self.student.source,
            dtype="bfloat16" if self.settings.lora_rank and (on_gpu or is_halved_on_cpu) else "float32",
            # In bf16 on a CPU, the fused kernel's backward pass is slow.
            attn_implementation="eager" if is_halved_on_cpu else None,
        )

    def _adapters(self) -> LoraConfig | None:
        if not (rank := self.settings.lora_rank):
            return None
        return LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM")

    def _whole(self, trainer: Any) -> Any:
        """On the first rank. DeepSpeed's shards are gathered into a model that knows nothing of it."""
        if ranks.world_size() == 1:
            return trainer.model
        weights = trained_weights(trainer.model)
        if ranks.rank():
            return None
        unset_hf_deepspeed_config()
        model, adapters = self._load(), self._adapters()
        model = get_peft_model(model, adapters) if adapters else model
        unplaced = model.load_state_dict(weights, strict=False).unexpected_keys
        assert not unplaced, f"{unplaced[0]} was trained, and would be lost"
        return model

    def _save(self, model: Any, renderer: Renderer) -> None:
        if not all(weights.isfinite().all() for weights in model.parameters()):
            raise _diverged()
        with writing_folder(self.out) as folder:
            model.config.use_cache = True
            save_weights(model, folder)
            renderer.tokenizer.save_pretrained(folder)
            serving.describe(folder, renderer.sample_call)


def _diverged() -> WorkError:
    return WorkError(
        "The student's loss is not finite, so it was not saved. Lower student.train.learning_rate."
    )
