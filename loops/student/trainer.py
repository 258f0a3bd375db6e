"""What each rank runs: one of TRL's trainers, which on several ranks steps through DeepSpeed."""

import json
import math
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from threading import Event
from typing import Any

from datasets import Dataset
from peft import LoraConfig, get_peft_model
from peft.helpers import disable_input_dtype_casting
from torch.nn.functional import cross_entropy
from transformers import PrinterCallback, ProgressCallback, TrainerCallback, set_seed
from transformers.integrations.deepspeed import unset_hf_deepspeed_config
from trl.trainer.dpo_config import DPOConfig
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from loops.run.files import writing_folder
from loops.settings.student import StudentSettings, TrainSettings
from loops.student import serving
from loops.student.labels import IGNORED
from loops.student.rewards import Rewarder, as_trl_reward
from loops.student.rollouts import Rollouts, episode_reward
from reward.model import ranks
from reward.model.engines import import_deepspeed, trained_weights
from reward.model.network import save_weights
from synth.environment.simulation import Simulation, load_classifiers
from toolchat.errors import InputError, WorkError
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.hardware import has_bf16, on_gpu
from toolchat.models.trainers import (
    EpisodeGRPOTrainer,
    MaskingPreferenceCollator,
    RenderedGRPOTrainer,
    TokenizedDPOTrainer,
    load_for_training,
    use_one_gpu,
)
from toolchat.progress import console, progress_bar
from toolchat.records import Case, Json
from toolchat.signals import deferring_term

WARM_UP_SHARE = 0.05
_COMPLETE_MARKER, _STEPS = "whole", "steps.json"
_REPORTS = 10
_BUCKET = 2 * 10**7
"""DeepSpeed's default is 2 GB, whatever the model's size."""


class _ProgressAndStopCallback(TrainerCallback):
    """Shows progress, stops on a non-finite loss, and saves a checkpoint on SIGTERM."""

    def __init__(self, is_asked_to_stop: Event, bars: ExitStack) -> None:
        self._is_asked_to_stop, self._bars = is_asked_to_stop, bars
        self._advance: Callable[[], None] = lambda: None

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if not ranks.rank():
            bar = progress_bar("training the student", state.max_steps, done=state.global_step)
            self._advance = self._bars.enter_context(bar)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """Save and stop on every rank, once any rank has been asked to stop."""
        self._advance()
        if ranks.all_reduce_sum(self._is_asked_to_stop.is_set()):  # Ranks get it at different steps.
            self._is_asked_to_stop.set()
            control.should_save = control.should_training_stop = True

    def on_log(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """Raise if the loss is not finite, and print it about ten times in a run."""
        step, loss = state.global_step, state.log_history[-1].get("loss")
        if loss is not None and not math.isfinite(loss):
            raise _divergence_error()
        least_steps = 1 if "reward" in state.log_history[-1] else _REPORTS  # A step that samples is slow.
        every = max(state.max_steps // _REPORTS, least_steps)
        if loss is not None and step % every == 0 and not ranks.rank():
            rewards = [entry["reward"] for entry in state.log_history[-every:] if "reward" in entry]
            figure = f"reward {fmean(rewards):.3f}" if rewards else f"loss {loss:.3f}"
            console.print(f"  step {step:,} of {state.max_steps:,}, {figure}")

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """Mark the checkpoint as complete, once every rank has written its part."""
        ranks.all_reduce_sum(0)
        (Path(args.output_dir) / f"checkpoint-{state.global_step}" / _COMPLETE_MARKER).touch()


class _CpuSFTTrainer(SFTTrainer):
    """Computes logits only where there is a label. Without Triton, TRL spends half its time on the rest."""

    def compute_loss(
        self, model: Any, inputs: Any, *_: Any, num_items_in_batch: Any = None, **__: Any
    ) -> Any:
        targets = inputs.pop("labels")[:, 1:]
        needed = (targets != IGNORED).any(dim=0).nonzero().flatten()
        # Under autocast, an adapter would copy each input to fp32, only for it to be copied back.
        with disable_input_dtype_casting(model, active=self.args.bf16):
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
    simulation: Simulation | None
    rewarder: Callable[[], Rewarder]
    seed: int
    work: Path
    out: Path

    @property
    def settings(self) -> TrainSettings:
        return self.student.train or TrainSettings()

    @property
    def _uses_cpu_bf16(self) -> bool:
        return self.student.bf16 and not on_gpu() and has_bf16() and ranks.world_size() == 1

    def check_resumable(self) -> None:
        """Raise if there are checkpoints from a different number of ranks."""
        started = {marker.parents[1] for marker in self.work.parent.glob(f"*/*/{_COMPLETE_MARKER}")}
        if others := started - {self.work}:
            cause = "these checkpoints are split for another number of ranks"
            raise InputError(min(others), cause, "Resume on that many, or delete them to start afresh.")

    def logged_steps(self) -> list[Json]:
        return list(json.loads((self.work / _STEPS).read_bytes()))

    def __call__(self) -> None:
        """Train on this rank, from the latest complete checkpoint. The first rank saves the model."""
        set_seed(self.seed)
        template = ChatTemplate(self.student, for_training=True)
        checkpoints = (marker.parent for marker in self.work.glob(f"*/{_COMPLETE_MARKER}"))
        latest = max(checkpoints, key=lambda folder: int(folder.name.rpartition("-")[2]), default=None)
        with redirect_stdout(sys.stderr):
            trainer = self._build_trainer(template)
            assert trainer.args.world_size == ranks.world_size(), "each rank would train a model of its own"
            trainer.remove_callback(PrinterCallback)
            trainer.remove_callback(ProgressCallback)
            with deferring_term() as is_asked_to_stop, ExitStack() as bars:
                trainer.add_callback(_ProgressAndStopCallback(is_asked_to_stop, bars))
                trainer.train(resume_from_checkpoint=latest and str(latest))
        if model := self._gather_model(trainer):
            self._save(model.merge_and_unload() if self.settings.lora_rank else model, template)
            steps = [entry for entry in trainer.state.log_history if "loss" in entry]
            (self.work / _STEPS).write_text(json.dumps(steps))

    def _build_trainer(self, template: ChatTemplate) -> Any:
        settings, options = self.settings, self._training_arguments()
        trainer_class: Any
        arguments: Json
        if settings.method == "sft":  # Its rows come with labels, on the assistant's tokens alone.
            trainer_class = SFTTrainer if on_gpu() else _CpuSFTTrainer
            arguments = {"args": SFTConfig(max_length=None, **options)}
        elif settings.method == "dpo":
            trainer_class = TokenizedDPOTrainer
            arguments = {
                "args": DPOConfig(max_length=None, remove_unused_columns=False, **options),
                "data_collator": MaskingPreferenceCollator(template.end_tokens[0]),
            }
        else:
            trainer_class = EpisodeGRPOTrainer if self.simulation else RenderedGRPOTrainer
            arguments = self._grpo_arguments(template, options)
        use_one_gpu(arguments["args"])
        # The arguments come first, so that under ZeRO-3 the model is sharded as it loads.
        model = self._load_base_model()
        model.generation_config.eos_token_id = template.end_tokens
        return trainer_class(
            model=model,
            train_dataset=Dataset.from_list(self.rows),
            processing_class=template.tokenizer,
            peft_config=self._lora_config(),
            **arguments,
        )

    def _grpo_arguments(self, template: ChatTemplate, options: Json) -> Json:
        # Every other network is loaded before the arguments exist, or ZeRO-3 would shard it too.
        rewarder, generations = self.rewarder(), self.settings.generations
        arguments: Json
        if self.simulation:
            load_classifiers()
            os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")
            rollouts = Rollouts(self.student, template, self.simulation, rewarder, self.seed)
            arguments = {"rollout_func": rollouts, "reward_funcs": episode_reward}
            # An episode is as long as a dialogue, so a micro-batch holds as many of them as under SFT.
            options["gradient_accumulation_steps"] *= generations
        else:
            arguments = {"reward_funcs": as_trl_reward(rewarder, self.cases, template)}
            options["per_device_train_batch_size"] *= generations
        sampling = GRPOConfig(
            num_generations=generations, max_completion_length=self.student.max_tokens, **options
        )
        return arguments | {"args": sampling}

    def _training_arguments(self) -> Json:
        settings, count = self.settings, ranks.world_size()
        return {
            "output_dir": str(self.work),
            "num_train_epochs": settings.epochs,
            "learning_rate": settings.rate,
            # A warm-up starts from a rate of 0, at which a lone step would learn nothing.
            "warmup_steps": WARM_UP_SHARE if len(self.rows) * settings.epochs > settings.batch_size else 0,
            "per_device_train_batch_size": settings.batch_size // (settings.accumulation * count),
            "gradient_accumulation_steps": settings.accumulation,
            "activation_checkpointing": settings.gradient_checkpointing,
            "use_cpu": not on_gpu(),  # Without it, each CPU rank would act as the only one.
            "deepspeed": self._deepspeed_config() if count > 1 else None,
            "bf16": on_gpu() or self._uses_cpu_bf16,
            "dataloader_pin_memory": on_gpu(),
            "seed": self.seed,
            "logging_steps": 1,
            "logging_nan_inf_filter": False,
            "save_steps": settings.checkpoint_steps,
            "save_total_limit": 2,
            "report_to": "none",
        }

    def _deepspeed_config(self) -> Json:
        import_deepspeed()
        automatic = ("train_micro_batch_size_per_gpu", "gradient_accumulation_steps", "gradient_clipping")
        buckets = dict.fromkeys(("reduce_bucket_size", "allgather_bucket_size"), _BUCKET)
        return {
            **dict.fromkeys(automatic, "auto"),
            "bf16": {"enabled": "auto"},
            "zero_optimization": {"stage": self.settings.zero_stage, **buckets},
        }

    def _load_base_model(self) -> Any:
        has_adapters = bool(self.settings.lora_rank)
        return load_for_training(
            self.student.source, has_adapters=has_adapters, uses_cpu_bf16=self._uses_cpu_bf16
        )

    def _lora_config(self) -> LoraConfig | None:
        if not (rank := self.settings.lora_rank):
            return None
        return LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM")

    def _gather_model(self, trainer: Any) -> Any:
        """Return the trained model, gathered from DeepSpeed's shards. Only the first rank gets it."""
        if ranks.world_size() == 1:
            return trainer.model
        weights = trained_weights(trainer.model)
        if ranks.rank():
            return None
        unset_hf_deepspeed_config()
        model, adapters = self._load_base_model(), self._lora_config()
        model = get_peft_model(model, adapters) if adapters else model
        unexpected = model.load_state_dict(weights, strict=False).unexpected_keys
        assert not unexpected, f"{unexpected[0]} was trained, and would be lost"
        return model

    def _save(self, model: Any, template: ChatTemplate) -> None:
        """Write the weights, tokenizer and serving files to `out`, unless a weight is not finite."""
        if not all(weights.isfinite().all() for weights in model.parameters()):
            raise _divergence_error()
        with writing_folder(self.out) as folder:
            model.config.use_cache = True
            model.generation_config.eos_token_id = template.end_tokens
            save_weights(model, folder)
            template.tokenizer.save_pretrained(folder)
            serving.write_serving_files(folder, template)


def _divergence_error() -> WorkError:
    return WorkError(
        "The student's loss is not finite, so it was not saved. Lower student.train.learning_rate."
    )
