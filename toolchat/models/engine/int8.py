"""Run a model's linear layers in int8, on ONNX Runtime's kernels for x86 and Arm.

Weights have a scale for each output channel, and activations one for each token. A few activations are
hundreds of times larger than the rest, and would leave those no precision. So both sides are first rotated
by the same Hadamard matrix, which spreads the outliers and leaves the product as it was.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file, save_file
from scipy.linalg import hadamard

from toolchat.models.engine.threads import Threads
from toolchat.progress import track

VERSION = 1
"""Raise it when the converted files change, so that older ones are converted again."""
_ROTATED_TOGETHER = 64
_MAX_WEIGHT = 64
"""A CPU without VNNI adds two products in 16 bits, which larger weights would overflow."""
_ACTIVATION_GRID: dict[str, NDArray[Any]] = {
    "step": np.array(1 / 127, np.float32),
    "zero": np.array(128, np.uint8),
}
"""From -1 to 1, in unsigned bytes."""
_CHANNELS_CONVERTED_AT_ONCE = 4096
_MIN_CHANNELS_FOR_A_THREAD, _MIN_TOKENS_FOR_A_THREAD = 256, 16


def linear_layers(model: torch.nn.Module) -> dict[str, torch.nn.Linear]:
    """Return the layers that run in int8, by name. A subclass, such as a router, may compute otherwise."""
    return {name: layer for name, layer in model.named_modules() if type(layer) is torch.nn.Linear}


def convert(name: str, layer: torch.nn.Linear, folder: Path) -> None:
    """Write a linear layer's int8 weights and their scales to `folder`."""
    save_file(_quantize_weights(layer.weight.detach()), folder / f"{name}.safetensors")


def replace_linear_layers(model: torch.nn.Module, folder: Path, threads: Threads) -> None:
    """Swap the model's linear layers for those that `convert` wrote to `folder`."""
    onnxruntime.disable_telemetry_events()
    for name, layer in track(linear_layers(model).items(), "loading"):
        model.set_submodule(name, Int8Linear(load_file(folder / f"{name}.safetensors"), layer.bias, threads))


class Int8Linear(torch.nn.Module):
    """A linear layer whose output channels are divided among the threads."""

    def __init__(
        self, converted: Mapping[str, NDArray[Any]], bias: torch.Tensor | None, threads: Threads
    ) -> None:
        super().__init__()
        weights, scales = converted["weights"], converted["scales"]
        self.in_features, self.out_features = weights.shape
        self.bias, self._threads = bias, threads
        self.weight = torch.empty(0)
        """Some models read its dtype or device."""
        self._quantizer = _activation_quantizer(self.in_features)
        self._parts = threads.map(
            lambda channels: (channels, _multiplier(weights[:, channels], scales[channels])),
            threads.split(self.out_features, _MIN_CHANNELS_FOR_A_THREAD),
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        rows = x.reshape(-1, self.in_features).float().numpy()
        quantized, scales = np.empty(rows.shape, np.uint8), np.empty((len(rows), 1), np.float32)
        output = torch.empty(len(rows), self.out_features)
        products = output.numpy()

        def quantize(tokens: slice) -> None:
            quantized[tokens], scales[tokens] = self._quantizer.run(None, {"x": rows[tokens]})

        def multiply(part: tuple[slice, onnxruntime.InferenceSession]) -> None:
            channels, multiplier = part
            np.multiply(multiplier.run(None, {"x": quantized})[0], scales, out=products[:, channels])

        if len(rows):
            self._threads.map(quantize, self._threads.split(len(rows), _MIN_TOKENS_FOR_A_THREAD))
            self._threads.map(multiply, self._parts)
        output = output.view(*x.shape[:-1], self.out_features)
        return output if self.bias is None else output.add_(self.bias)


def _rotation(width: int) -> torch.Tensor:
    """Return the orthogonal matrix that is applied to each block of a vector of this width."""
    size = math.gcd(width, _ROTATED_TOGETHER)
    return torch.tensor(hadamard(size) / math.sqrt(size), dtype=torch.float32)


def _quantize_weights(weight: torch.Tensor) -> dict[str, NDArray[Any]]:
    """Return the rotated `weights` in int8, as inputs by outputs, and each output's scale."""
    rotation = _rotation(weight.shape[1])
    parts, scales = [], []
    for channels in weight.split(_CHANNELS_CONVERTED_AT_ONCE):
        rotated = (channels.float().reshape(-1, len(rotation)) @ rotation).view(channels.shape)
        scale = rotated.abs().amax(dim=1).clamp(min=1e-20) / _MAX_WEIGHT
        parts.append(rotated.div_(scale[:, None]).round_().to(torch.int8).T.contiguous())
        scales.append(scale)
    return {"weights": torch.cat(parts, dim=1).numpy(), "scales": torch.cat(scales).numpy()}


@cache
def _activation_quantizer(width: int) -> onnxruntime.InferenceSession:
    """Return a session that rotates each token's activations, and gives them as bytes with their scale."""
    rotation = _rotation(width).numpy()
    constants: dict[str, NDArray[Any]] = {
        "rotation": rotation,
        "in_blocks": np.array([-1, len(rotation)]),
        "in_rows": np.array([-1, width]),
        "last_axis": np.array([-1]),
        "smallest": np.array(1e-20, np.float32),
    }
    nodes = [
        helper.make_node("Reshape", ["x", "in_blocks"], ["blocks"]),
        helper.make_node("MatMul", ["blocks", "rotation"], ["rotated_blocks"]),
        helper.make_node("Reshape", ["rotated_blocks", "in_rows"], ["rotated"]),
        helper.make_node("Abs", ["rotated"], ["magnitudes"]),
        helper.make_node("ReduceMax", ["magnitudes", "last_axis"], ["largest"]),
        helper.make_node("Max", ["largest", "smallest"], ["scale"]),
        helper.make_node("Div", ["rotated", "scale"], ["scaled"]),
        helper.make_node("QuantizeLinear", ["scaled", "step", "zero"], ["quantized"]),
    ]
    outputs = {"quantized": TensorProto.UINT8, "scale": TensorProto.FLOAT}
    return open_session(nodes, constants | _ACTIVATION_GRID, TensorProto.FLOAT, outputs)


def _multiplier(weights: NDArray[Any], scales: NDArray[Any]) -> onnxruntime.InferenceSession:
    """Return a session that multiplies quantized activations with these weights."""
    inputs = ["x", "weights", "step", "scales", "zero"]
    node = helper.make_node("MatMulIntegerToFloat", inputs, ["product"], domain="com.microsoft")
    constants = {"weights": weights, "scales": scales} | _ACTIVATION_GRID
    return open_session([node], constants, TensorProto.UINT8, {"product": TensorProto.FLOAT})


def open_session(
    nodes: Sequence[NodeProto],
    constants: Mapping[str, NDArray[Any]],
    input_type: int,
    outputs: Mapping[str, int],
) -> onnxruntime.InferenceSession:
    """Return a single-threaded session that computes the nodes from the matrix `x`."""
    graph = helper.make_graph(
        nodes,
        "layer",
        [helper.make_tensor_value_info("x", input_type, [None, None])],
        [helper.make_tensor_value_info(name, kind, [None, None]) for name, kind in outputs.items()],
        [_initializer(name, value) for name, value in constants.items()],
    )
    operators = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_cpu_mem_arena = False  # Each of hundreds of sessions would hold on to its largest output.
    if "weights" in constants:  # In the graph itself, they would be copied several times, and kept twice.
        weights = onnxruntime.OrtValue.ortvalue_from_numpy(np.ascontiguousarray(constants["weights"]))
        options.add_external_initializers(["weights"], [weights])
    model = helper.make_model(graph, ir_version=10, opset_imports=operators)
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )


def _initializer(name: str, value: NDArray[Any]) -> TensorProto:
    """Return a constant of a graph. The `weights` are only described, and given to the session apart."""
    if name != "weights":
        return numpy_helper.from_array(value, name)
    kind = helper.np_dtype_to_tensor_dtype(value.dtype)
    tensor = TensorProto(name=name, dims=value.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=name)
    return tensor
