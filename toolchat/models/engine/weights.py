"""Choose a model's precision, check that it fits in memory, and load it."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.utils.hub import cached_file

from toolchat.errors import InputError
from toolchat.identity import content_id
from toolchat.models.chat import ModelSettings
from toolchat.models.engine import int8
from toolchat.models.engine.threads import Threads
from toolchat.models.hardware import device, has_bf16, memory_size, on_gpu
from toolchat.models.memory import release_memory
from toolchat.progress import track

Precision = Literal["int8", "bfloat16", "float32"]

_INT8_FROM_PARAMETERS = 1e9
_LAYERS_PER_MAPPING = 64
"""Weights that have been read stay in memory as long as their file is mapped, so it is mapped afresh."""
_WORKING_MEMORY = 1e9
"""The least that activations, cached keys and values, and the libraries take beside the weights."""


def choose_precision(settings: ModelSettings) -> Precision:
    if on_gpu():
        return "bfloat16" if has_bf16() else "float32"
    if settings.int8:
        return "int8"
    if settings.bf16 and has_bf16():
        return "bfloat16"
    if settings.int8 is None and outline_of(settings.source).num_parameters() >= _INT8_FROM_PARAMETERS:
        return "int8"
    return "float32"


def check_fits(settings: ModelSettings, place: str) -> None:
    """Raise `InputError` unless the model can be loaded on this machine. No weights are downloaded."""
    try:
        outline = outline_of(settings.source)
    except (ValueError, ImportError) as error:
        cause = f"transformers cannot run {settings.model} as a language model: {error!s:.150}"
        raise InputError(place, cause, "Serve it elsewhere, and set base_url.") from error
    precision = choose_precision(settings)
    needed, size = (_weight_bytes(outline, precision) + _WORKING_MEMORY) / 1e9, memory_size() / 1e9
    if needed > size:
        owner = "the GPU" if on_gpu() else "this machine"
        cause = f"{settings.model} needs {needed:.1f} GB of memory in {precision}, and {owner} has {size:.1f}"
        remedy = "name a smaller model, or serve it elsewhere and set base_url."
        may_shrink = precision != "int8" and not on_gpu()
        raise InputError(place, cause, f"Set int8: true, {remedy}" if may_shrink else remedy.capitalize())


def fingerprint(source: str) -> str:
    """Return an id that changes when a model's files do. A Hub model's folder is named for its commit."""
    folder = Path(str(cached_file(source, "config.json"))).parent.resolve()
    files = sorted(filter(Path.is_file, folder.iterdir())) if Path(source).is_dir() else []
    return content_id(
        str(folder), [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    )


def load_model(source: str, precision: Precision) -> Any:
    """Return the model on this machine's device."""
    return AutoModelForCausalLM.from_pretrained(source, dtype=precision, device_map=device())


def load_in_int8(source: str, threads: Threads) -> Any:
    """Return the model with its linear layers in int8. They are converted once, and kept on disk."""
    # In their stored type the weights are only mapped, so those that int8 replaces are never read.
    model = AutoModelForCausalLM.from_pretrained(source, dtype="auto")
    name = str(Path(source).resolve()) if Path(source).is_dir() else source
    folder = cached_assets_path("toolhone", "int8", content_id(name))
    with FileLock(folder / "lock"):
        converted = folder / content_id(int8.VERSION, fingerprint(source))
        if not converted.exists():
            _convert_in_place_of_older(source, list(int8.linear_layers(model)), converted)
        int8.replace_linear_layers(model, converted, threads)
    _widen_all_but_embeddings(model)
    release_memory()
    return model


def outline_of(source: str) -> Any:
    """Return the model without weights, from its config alone."""
    config = AutoConfig.from_pretrained(source, trust_remote_code=False)
    with torch.device("meta"):
        return AutoModelForCausalLM.from_config(config, trust_remote_code=False)


def _weight_bytes(outline: Any, precision: Precision) -> int:
    if precision != "int8":
        return int(outline.num_parameters() * getattr(torch, precision).itemsize)
    quantized = [layer.weight for layer in int8.linear_layers(outline).values()]
    not_widened = {id(weight) for weight in (*quantized, outline.get_input_embeddings().weight)}
    widened = [weight for weight in outline.parameters() if id(weight) not in not_widened]
    return sum(weight.numel() for weight in quantized) + 4 * sum(weight.numel() for weight in widened)


def _convert_in_place_of_older(source: str, names: Sequence[str], converted: Path) -> None:
    """Write the int8 weights whole or not at all, and delete this model's earlier conversions."""
    for older in filter(Path.is_dir, converted.parent.iterdir()):
        shutil.rmtree(older)
    partial = converted.with_suffix(".partial")
    partial.mkdir()
    for number, name in enumerate(track(names, "converting to int8")):
        if number % _LAYERS_PER_MAPPING == 0:
            model: Any = AutoModelForCausalLM.from_pretrained(source, dtype="auto")
            release_memory()
        int8.convert(name, model.get_submodule(name), partial)
    partial.rename(converted)


def _widen_all_but_embeddings(model: Any) -> None:
    """Have what is not in int8 compute in fp32. The embeddings stay on disk, as only a few rows are read."""
    embeddings = model.get_input_embeddings()
    table, embeddings.weight = embeddings.weight, None
    model.float()
    embeddings.weight = table
    embeddings.register_forward_hook(lambda _module, _tokens, vectors: vectors.float())
