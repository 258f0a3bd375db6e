"""Run a model's linear layers in int8, on ONNX Runtime's kernels for x86 and Arm.

Weights have a scale for each output channel, and activations one for each token. A few activations are
hundreds of times larger than the rest, and would leave those no precision. So both sides are first rotated
by the same Hadamard matrix, which spreads the outliers and leaves the product as it was.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import GraphProto, TensorProto, helper, numpy_helper
from scipy.linalg import hadamard

from toolchat.progress import track

VERSION = 1
"""Raise it when the converted files change, so that older ones are converted again."""
_GRAPH, _WEIGHTS = "layers.onnx", "weights.bin"
_ROTATED_TOGETHER = 64
_MAX_WEIGHT = 64
"""A CPU without VNNI adds two products in 16 bits, which larger weights would overflow."""
_CHANNELS_AT_ONCE = 4096
_PAGE = 16384


def linear_layers(model: torch.nn.Module) -> dict[str, torch.nn.Linear]:
    """Return the layers that run in int8, by name. A subclass, such as a router, may compute otherwise."""
    return {name: layer for name, layer in model.named_modules() if type(layer) is torch.nn.Linear}


def convert(model: torch.nn.Module, folder: Path) -> None:
    """Write the model's linear layers to `folder`, as one graph whose `layer` input selects among them.

    A graph for each layer would start a thread pool for each.
    """
    layers = list(linear_layers(model).values())
    with (folder / _WEIGHTS).open("wb") as file:
        graph = _select_among([_layer_graph(layer, file) for layer in track(layers, "converting to int8")])
    graph.input.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, [None, None]))
    graph.input.append(helper.make_tensor_value_info("layer", TensorProto.INT64, []))
    operators = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    onnx.save(helper.make_model(graph, ir_version=10, opset_imports=operators), folder / _GRAPH)


def replace_linear_layers(model: torch.nn.Module, folder: Path) -> None:
    """Swap the model's linear layers for those that `convert` wrote to `folder`."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # Threads that spin between layers would take the cores from attention.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(folder / _GRAPH, options, providers=["CPUExecutionProvider"])
    for number, (name, layer) in enumerate(linear_layers(model).items()):
        model.set_submodule(name, Int8Linear(session, number, layer))


class Int8Linear(torch.nn.Module):
    def __init__(self, session: onnxruntime.InferenceSession, number: int, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._session, self._number = session, np.array(number)
        self.in_features, self.out_features, self.bias = layer.in_features, layer.out_features, layer.bias
        self.weight = torch.empty(0)
        """Some models read its dtype or device."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        rows = x.reshape(-1, self.in_features).float().numpy()
        [product] = self._session.run(None, {"x": rows, "layer": self._number})
        output = torch.from_numpy(product).view(*x.shape[:-1], self.out_features)
        return output if self.bias is None else output.add_(self.bias)


def _block_size(width: int) -> int:
    return math.gcd(width, _ROTATED_TOGETHER)


def _rotation(size: int) -> torch.Tensor:
    return torch.tensor(hadamard(size) / math.sqrt(size), dtype=torch.float32)


def _quantize(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the rotated weights in int8, as inputs by outputs, and each output's scale."""
    block = _block_size(weight.shape[1])
    parts, scales = [], []
    for channels in weight.split(_CHANNELS_AT_ONCE):
        rotated = (channels.float().reshape(-1, block) @ _rotation(block)).view(channels.shape)
        scale = rotated.abs().amax(dim=1).clamp(min=1e-20) / _MAX_WEIGHT
        parts.append(rotated.div_(scale[:, None]).round_().to(torch.int8).T.contiguous())
        scales.append(scale)
    return torch.cat(parts, dim=1), torch.cat(scales)


def _append_tensor(file: BinaryIO, name: str, weights: torch.Tensor) -> TensorProto:
    """Write int8 weights at the file's next page, and return the graph's reference to them."""
    offset = file.seek(math.ceil(file.tell() / _PAGE) * _PAGE)
    file.write(weights.numpy().data)
    tensor = TensorProto(
        name=name, dims=weights.shape, data_type=TensorProto.INT8, data_location=TensorProto.EXTERNAL
    )
    for key, value in {"location": _WEIGHTS, "offset": offset, "length": weights.numel()}.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def _select_among(layers: Sequence[GraphProto], first: int = 0) -> GraphProto:
    """Return a graph that runs the one that `layer` names, by bisection. They are numbered from `first`."""
    if len(layers) == 1:
        return layers[0]
    half = len(layers) // 2
    middle = first + half
    lower, upper = _select_among(layers[:half], first), _select_among(layers[half:], middle)
    nodes = [
        helper.make_node("Constant", [], [f"middle{middle}"], value_int=middle),
        helper.make_node("Less", ["layer", f"middle{middle}"], [f"is_lower{middle}"]),
        helper.make_node("If", [f"is_lower{middle}"], [f"y{middle}"], then_branch=lower, else_branch=upper),
    ]
    output = helper.make_tensor_value_info(f"y{middle}", TensorProto.FLOAT, [None, None])
    return helper.make_graph(nodes, f"select{middle}", [], [output])


def _layer_graph(layer: torch.nn.Linear, file: BinaryIO) -> GraphProto:
    """Return a graph that rotates each token, scales it to ±1, multiplies in int8, and scales back.

    It holds its own weights, since ONNX Runtime does not pack those of a distant outer graph for its kernels.
    """
    weights, scales = _quantize(layer.weight.detach())
    block = _block_size(layer.in_features)
    constants = {
        "scales": scales.numpy(),
        "rotation": _rotation(block).numpy(),
        "in_blocks": np.array([-1, block]),
        "in_rows": np.array([-1, layer.in_features]),
        "last_axis": np.array([-1]),
        "smallest": np.array(1e-20, np.float32),
        "step": np.array(1 / 127, np.float32),
        "zero": np.array(128, np.uint8),
    }
    # ONNX Runtime frees the weights that it has packed by their name, so each needs its own.
    stored = _append_tensor(file, f"weights{file.tell()}", weights)
    node = helper.make_node
    nodes = [
        node("Reshape", ["x", "in_blocks"], ["blocks"]),
        node("MatMul", ["blocks", "rotation"], ["rotated_blocks"]),
        node("Reshape", ["rotated_blocks", "in_rows"], ["rotated"]),
        node("Abs", ["rotated"], ["magnitudes"]),
        node("ReduceMax", ["magnitudes", "last_axis"], ["largest"]),
        node("Max", ["largest", "smallest"], ["scale"]),
        node("Div", ["rotated", "scale"], ["scaled"]),
        node("QuantizeLinear", ["scaled", "step", "zero"], ["quantized"]),
        node(
            "MatMulIntegerToFloat",
            ["quantized", stored.name, "step", "scales", "zero"],
            ["product"],
            domain="com.microsoft",
        ),
        node("Mul", ["product", "scale"], ["y"]),
    ]
    tensors = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    output = helper.make_tensor_value_info("y", TensorProto.FLOAT, [None, None])
    return helper.make_graph(nodes, "layer", [], [output], [*tensors, stored])
