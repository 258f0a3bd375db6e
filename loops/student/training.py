"""The student learns through TRL and PEFT, and is saved whole, with the template that it learnt."""

import math
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean
from threading import Event
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM, PrinterCallback, ProgressCallback, TrainerCallback, set_seed
from trl.trainer.dpo_config import DPOConfig
from trl.trainer.dpo_trainer import DPOTrainer
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from loops.files import writing_folder
from loops.student.lessons import Lesson, Material, prepare
from loops.student.rendering import IGNORED, Renderer
from loops.student.rewards import Rewarder, for_trl
from loops.student.settings import StudentSettings, Teaching
from toolchat.errors import WorkError
from toolchat.identity import content_id, seeded
from toolchat.progress import console
from toolchat.records import Json, Record, Reject
from toolchat.signals import deferring_term

WARM_UP_SHARE = 0.05
_WHOLE = "whole"
_REPORTS = 10


class TeachingFacts(Record):
    method: str
    rows: int
    tokens: int
    steps: int
    mean_loss: float
    mean_reward: float | None


class _Bookkeeper(TrainerCallback):
    def __init__(self, is_asked_to_stop: Event) -> None:
        self._is_asked_to_stop = is_asked_to_stop

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._is_asked_to_stop.is_set():
            control.should_save = control.should_training_stop = True

    def on_log(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        step, loss = state.global_step, state.log_history[-1].get("loss")
        if loss is not None and not math.isfinite(loss):
            raise _diverged()
        if loss is not None and step % max(state.max_steps // _REPORTS, _REPORTS) == 0:
            console.print(f"  step {step:,} of {state.max_steps:,}, loss {loss:.3f}")

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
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
        return summed / (num_items_in_batch or (targets != IGNORED).sum())


def teach(
    student: StudentSettings, material: Material, rewarder: Callable[[], Rewarder], seed: int, out: Path
) -> tuple[TeachingFacts, list[Lesson | Reject]]:
    """Or resume. Checkpoints lie beside `out` until it is written."""
    settings, renderer = student.train or Teaching(), Renderer(student)
    rows, results = prepare(material, renderer, settings, seeded(seed, "lessons"))
    if len(rows) < (settings.batch_size if settings.method == "grpo" else 1):
        reasons = Counter(each.reason for each in results if isinstance(each, Reject))
        dropped = "".join(f", {count:,} {reason}" for reason, count in reasons.items())
        remedy = "Raise student.train.max_length or token_budget."
        raise WorkError(f"The student has too few rows to learn from: {len(rows)}{dropped}. {remedy}")

    set_seed(seed)
    checkpoints = out.with_name("checkpoints")
    work = checkpoints / content_id(student.model_dump(exclude=student.TRANSPORT), seed, rows)
    whole = (mark.parent for mark in work.glob(f"*/{_WHOLE}"))
    latest = max(whole, key=lambda each: int(each.name.rpartition("-")[2]), default=None)
    with redirect_stdout(sys.stderr):
        trainer = _trainer(
            student,
            _options(student, settings, seed, work),
            lambda: for_trl(rewarder(), material.cases),
            model=_load(student, settings),
            train_dataset=Dataset.from_list(rows),
            processing_class=renderer.tokenizer,
            peft_config=_adapters(settings.lora_rank),
        )
        trainer.remove_callback(PrinterCallback)
        trainer.remove_callback(ProgressCallback)
        with deferring_term() as is_asked_to_stop:
            trainer.add_callback(_Bookkeeper(is_asked_to_stop))
            trainer.train(resume_from_checkpoint=latest and str(latest))
    model = trainer.model.merge_and_unload() if settings.lora_rank else trainer.model
    if not all(weights.isfinite().all() for weights in model.parameters()):
        raise _diverged()
    with writing_folder(out) as folder:
        model.config.use_cache = True
        model.save_pretrained(folder)
        renderer.tokenizer.save_pretrained(folder)
    shutil.rmtree(checkpoints, ignore_errors=True)

    steps = [entry for entry in trainer.state.log_history if "loss" in entry]
    facts = TeachingFacts(
        method=settings.method,
        rows=len(rows),
        tokens=settings.epochs * sum(each.tokens for each in results if isinstance(each, Lesson)),
        steps=len(steps),
        mean_loss=round(fmean(entry["loss"] for entry in steps), 4),
        mean_reward=round(fmean(entry["reward"] for entry in steps), 4) if "reward" in steps[0] else None,
    )
    return facts, results


def _trainer(student: StudentSettings, options: Json, reward: Callable[[], Any], **parts: Any) -> Any:
    settings = student.train or Teaching()
    if settings.method == "sft":  # Its rows come with labels, on the assistant's tokens alone.
        kind = _CpuSFTTrainer if options["use_cpu"] else SFTTrainer
        return kind(args=SFTConfig(max_length=None, **options), **parts)
    if settings.method == "dpo":
        return DPOTrainer(args=DPOConfig(max_length=None, **options), **parts)
    options["per_device_train_batch_size"] *= settings.generations
    config = GRPOConfig(
        num_generations=settings.generations, max_completion_length=student.max_tokens, **options
    )
    return GRPOTrainer(reward_funcs=reward(), args=config, **parts)


def _options(student: StudentSettings, settings: Teaching, seed: int, work: Path) -> Json:
    on_gpu = torch.cuda.is_available()
    return {
        "output_dir": str(work),
        "num_train_epochs": settings.epochs,
        "learning_rate": settings.rate,
        "warmup_steps": WARM_UP_SHARE,
        "per_device_train_batch_size": settings.batch_size // settings.accumulation,
        "gradient_accumulation_steps": settings.accumulation,
        "activation_checkpointing": settings.gradient_checkpointing,
        "use_cpu": not on_gpu,
        "bf16": on_gpu or student.bf16,
        "dataloader_pin_memory": on_gpu,
        "seed": seed,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "save_steps": settings.checkpoint_steps,
        "save_total_limit": 2,
        "report_to": "none",
    }


def _load(student: StudentSettings, settings: Teaching) -> Any:
    """Weights that are trained stay in fp32, or small updates would be rounded away."""
    on_gpu = torch.cuda.is_available()
    is_halved = settings.lora_rank and (on_gpu or student.bf16)
    # In bf16 on a CPU, the fused kernel's backward pass is slow.
    attention = "eager" if student.bf16 and not on_gpu else None
    return AutoModelForCausalLM.from_pretrained(
        student.source, dtype="bfloat16" if is_halved else "float32", attn_implementation=attention
    )


def _diverged() -> WorkError:
    return WorkError(
        "The student's loss is not finite, so it was not saved. Lower student.train.learning_rate."
    )


def _adapters(rank: int | None) -> LoraConfig | None:
    if not rank:
        return None
    return LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM")
