"""A loaded model and its cached keys and values, of which a process holds one copy."""

import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any
from weakref import WeakValueDictionary

import torch

from toolchat.errors import WorkError
from toolchat.models.chat import ModelSettings
from toolchat.models.engine.conversions import fingerprint
from toolchat.models.engine.packing import PackedRunner, can_pack
from toolchat.models.engine.runner import Runner, SequentialRunner
from toolchat.models.engine.scheduler import Generation, Scheduler
from toolchat.models.engine.threads import Threads
from toolchat.models.engine.weights import Precision, choose_precision, load_in_int8, load_model

_TOKENS_PER_STEP = {"cpu": 256, "cuda": 4096}
"""Enough to keep the matrix products at full speed."""

_LOADED: WeakValueDictionary[tuple[str, Precision], "Engine"] = WeakValueDictionary()
_LOADING = threading.Lock()


class Engine:
    def __init__(self, model: Any, threads: Threads | None = None) -> None:
        self._on_own_threads = threads.instead_of_torchs if threads else nullcontext
        with self._on_own_threads():
            self.runner: Runner = PackedRunner(model, threads) if can_pack(model) else SequentialRunner(model)
        config = model.config.get_text_config()
        self.vocabulary_size: int = config.vocab_size
        self.context_length = _context_length(config)
        self._tokens_per_step = _TOKENS_PER_STEP[model.device.type]
        self._lock = threading.RLock()

    def generate(
        self,
        generations: Mapping[int, Generation],
        settings: ModelSettings,
        end_tokens: Collection[int],
        may_start: Callable[[int], bool] = lambda _: True,
    ) -> Iterator[int]:
        """Complete the generations, and yield each one's key as it ends. Threads take turns."""
        scheduler = Scheduler(
            self.runner,
            end_tokens,
            settings.temperature,
            settings.max_tokens,
            settings.batch_size,
            self._tokens_per_step,
            self.context_length,
        )
        with self._lock, self._on_own_threads(), _explaining_a_full_gpu(settings):
            yield from scheduler.run(generations, may_start)


def open_engine(settings: ModelSettings) -> Engine:
    """Return the engine for these weights. It is loaded unless something in this process still holds it."""
    precision = choose_precision(settings)
    key = fingerprint(settings.source), precision
    with _LOADING, _explaining_a_full_gpu(settings):
        if not (engine := _LOADED.get(key)):
            if precision == "int8":
                threads = Threads()
                engine = Engine(load_in_int8(settings.source, threads), threads)
            else:
                engine = Engine(load_model(settings.source, precision))
            _LOADED[key] = engine
        return engine


def _context_length(config: Any) -> int:
    """Return the most tokens that a prompt and its reply may have together."""
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        # Past this it changes its frequencies, for the whole batch, and every cached key would be wrong.
        return int(rope["original_max_position_embeddings"])
    return getattr(config, "max_position_embeddings", None) or sys.maxsize


@contextmanager
def _explaining_a_full_gpu(settings: ModelSettings) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        remedy = "End what else uses it, or lower batch_size or max_tokens, and the same command resumes."
        raise WorkError(f"The GPU ran out of memory for {settings.model}. {remedy}") from error
