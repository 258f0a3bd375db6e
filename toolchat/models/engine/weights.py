"""Choose a model's precision, check that it fits in memory, and load it."""

from typing import Any, Literal

import torch
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.quantizers.auto import AutoHfQuantizer

from toolchat.errors import InputError
from toolchat.models.chat import ModelSettings
from toolchat.models.engine import int8
from toolchat.models.engine.conversions import converted_weights, map_model, outline_of
from toolchat.models.engine.threads import Threads
from toolchat.models.hardware import device, has_bf16, memory_size, on_gpu
from toolchat.models.memory import release_memory

Precision = Literal["int8", "bfloat16", "float32"]

_INT8_FROM_PARAMETERS = 1e9
_WORKING_MEMORY = 1e9
"""The least that activations, cached keys and values, and the libraries take beside the weights."""


def choose_precision(settings: ModelSettings) -> Precision:
    if on_gpu():
        return "bfloat16" if has_bf16() else "float32"
    if settings.int8:
        return "int8"
    if settings.bf16 and has_bf16():
        return "bfloat16"
    return "int8" if settings.int8 is None and _gains_from_int8(outline_of(settings.source)) else "float32"


def check_loadable(settings: ModelSettings, place: str, *, runs_here: bool = True) -> None:
    """Raise `InputError` unless transformers can run the model, in this machine's memory if it `runs_here`.

    No weights are downloaded."""
    try:
        outline = outline_of(settings.source)
        if (quantization := _quantization_of(outline.config)) and runs_here:
            AutoHfQuantizer.from_config(quantization, pre_quantized=True).validate_environment(
                device_map=None
            )
    except (ValueError, ImportError, RuntimeError) as error:
        cause = f"transformers cannot run {settings.model} here: {error!s:.150}"
        raise InputError(place, cause, "Name another model, or serve it and set base_url.") from error
    if quantization and settings.int8:
        raise InputError(place, f"{settings.model} is quantized already", "Leave int8 out.")
    if quantization or not runs_here:
        return
    precision = choose_precision(settings)
    needed, size = (_weight_bytes(outline, precision) + _WORKING_MEMORY) / 1e9, memory_size() / 1e9
    if needed > size:
        owner = "the GPU" if on_gpu() else "this machine"
        cause = f"{settings.model} needs {needed:.1f} GB of memory in {precision}, and {owner} has {size:.1f}"
        remedy = "name a smaller model, or serve it elsewhere and set base_url."
        may_shrink = precision != "int8" and not on_gpu()
        raise InputError(place, cause, f"Set int8: true, {remedy}" if may_shrink else remedy.capitalize())


def load_model(source: str, precision: Precision) -> Any:
    """Return the model on this machine's device. One that is stored quantized keeps its own types."""
    dtype = "auto" if on_gpu() and _quantization_of(AutoConfig.from_pretrained(source)) else precision
    return AutoModelForCausalLM.from_pretrained(source, dtype=dtype, device_map=device())


def load_in_int8(source: str, threads: Threads) -> Any:
    """Return the model with its linear layers in int8. They are converted once, and kept on disk."""
    with converted_weights(source) as folder:
        release_memory()
        model = map_model(source)
        int8.replace_linear_layers(model, folder, threads)
    _widen_all_but_embeddings(model)
    release_memory()
    return model


def _quantization_of(config: Any) -> Any:
    return getattr(config, "quantization_config", None)


def _gains_from_int8(outline: Any) -> bool:
    """Whether the model is large, and mostly linear layers. The experts of a mixture are not."""
    parameters, in_int8 = outline.num_parameters(), _weights_in_int8(outline)
    is_quantized = _quantization_of(outline.config)
    return bool(parameters >= _INT8_FROM_PARAMETERS and in_int8 > parameters / 2 and not is_quantized)


def _weights_in_int8(outline: Any) -> int:
    return sum(layer.weight.numel() for layer in int8.linear_layers(outline).values())


def _weight_bytes(outline: Any, precision: Precision) -> int:
    if precision != "int8":
        return int(outline.num_parameters() * getattr(torch, precision).itemsize)
    quantized = [layer.weight for layer in int8.linear_layers(outline).values()]
    not_widened = {id(weight) for weight in (*quantized, outline.get_input_embeddings().weight)}
    widened = [weight for weight in outline.parameters() if id(weight) not in not_widened]
    return _weights_in_int8(outline) + 4 * sum(weight.numel() for weight in widened)


def _widen_all_but_embeddings(model: Any) -> None:
    """Have what is not in int8 compute in fp32. The embeddings stay on disk, as only a few rows are read."""
    embeddings = model.get_input_embeddings()
    table, embeddings.weight = embeddings.weight, None
    model.float()
    embeddings.weight = table
    embeddings.register_forward_hook(lambda _module, _tokens, vectors: vectors.float())
