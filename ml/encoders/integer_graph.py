"""A transformer's layers in 8-bit integers, on ONNX Runtime.

Every token has a scale of its own. With one for a whole batch, as the runtime's quantiser gives,
vectors lose five times as much cosine, and depend on which texts are encoded together.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Vectors, revision_of
from ml.encoders.kept_graphs import kept_graph

# Its official builds otherwise report to Microsoft. It reads this as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402

RUNTIME = "com.microsoft"
# Seven bits: processors without VNNI add pairs of products in 16 bits, which eight would overflow.
_LARGEST_WEIGHT = 63
# GELU is never below this, so nearly all of a byte can go to its positive values.
_LEAST_GELU, _GELU_ZERO = -0.171, 32

# One pool of working memory for all sessions. Each would otherwise keep its own largest batch's.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg({"arena_extend_strategy": 1}),  # It grows by only what is asked for.
)


def equal_lengths(texts: Sequence[Sized], most_tokens: int) -> list[list[int]]:
    """The rows in batches, the longest first. A batch has one length, so none is padded."""
    by_length = defaultdict(list)
    for row, tokens in enumerate(texts):
        by_length[len(tokens)].append(row)
    batches = []
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(1, most_tokens // length)
        batches += [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches


def session(convert: Callable[[], bytes], made_from: Sequence[str | Path] | None) -> Any:
    """An ONNX Runtime session, which threads can share.

    Its graph is kept on disk by `made_from`: revisions, settings, and the modules that build it.
    It is kept as built, since the runtime fits it to the processor, and workers may share a disk.
    """
    graph: Path | bytes
    if made_from is None:
        graph = convert()
    else:
        parts = [*made_from, Path(__file__), onnxruntime.__version__]
        key = revision_of(*(one.read_bytes() if isinstance(one, Path) else one for one in parts))
        graph = kept_graph(key, convert)
    options = onnxruntime.SessionOptions()
    # A batch for each core is faster than each batch on all cores.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.use_env_allocators", "1")
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        # The fused operator takes three times as long as its parts.
        disabled_optimizers=["SkipLayerNormFusion"],
    )


class IntegerGraph:
    """An ONNX model in the making. A method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, Vectors], epsilon: float) -> None:
        self.weights, self._epsilon = weights, epsilon
        self._nodes: list[tuple[str, Sequence[str], Sequence[str], dict[str, Any]]] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def finished(self, inputs: Mapping[str, type], outputs: Sequence[str]) -> bytes:
        # Imported here since a worker that finds its graphs on disk does without.
        from onnx import helper, numpy_helper

        nodes = [helper.make_node(kind, ins, outs, **more) for kind, ins, outs, more in self._nodes]
        constants = [numpy_helper.from_array(one, name) for name, one in self._constants.items()]
        taken, given = (
            [
                helper.make_tensor_value_info(
                    name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None
                )
                for name, kind in kinds.items()
            ]
            for kinds in (inputs, dict.fromkeys(outputs, np.float32))
        )
        model = helper.make_model(
            helper.make_graph(nodes, "layers", taken, given, constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)],
            ir_version=9,
        )
        return bytes(model.SerializeToString())

    def after_attention(self, state: str, attended: str, name: str) -> str:
        """The rest of the layer with this name."""
        added = self.dense(attended, f"{name}.attention.output.dense")
        state = self.normalised(self.node("Add", state, added), f"{name}.attention.output")
        inner = self.node("Gelu", self.dense(state, f"{name}.intermediate.dense"), domain=RUNTIME)
        added = self.dense(inner, f"{name}.output.dense", after_gelu=True)
        return self.normalised(self.node("Add", state, added), f"{name}.output")

    def separately(self, state: str, *names: str) -> list[str]:
        """The results of several linear layers for one input."""
        whole = self._whole(state, after_gelu=False)
        return [self._product(*whole, name) for name in names]

    def dense(self, state: str, name: str, *, after_gelu: bool = False) -> str:
        return self._product(*self._whole(state, after_gelu), name)

    def _whole(self, state: str, after_gelu: bool) -> tuple[str, str, NDArray[np.uint8]]:
        """The state in bytes, what one step is worth in each token, and the byte for zero."""
        node, zero = self.node, np.array(_GELU_ZERO if after_gelu else 128, np.uint8)
        if after_gelu:
            least = np.array(-_LEAST_GELU * (255 - _GELU_ZERO) / _GELU_ZERO, np.float32)
            largest = node("Max", node("ReduceMax", state, axes=[-1]), least)
        else:
            largest = node("ReduceMax", node("Abs", state), axes=[-1])
        steps = node("Div", largest, (255 - zero).astype(np.float32))
        # The operator takes a step for each row of a table, which saves dividing first.
        in_a_row = node("Reshape", steps, np.array([-1]))
        zeros = node("Expand", zero, node("Shape", in_a_row))
        whole = node("QuantizeLinear", node("Flatten", state, axis=-1), in_a_row, zeros, axis=0)
        return node("Reshape", whole, node("Shape", state)), steps, zero

    def _product(self, whole: str, steps: str, zero: NDArray[np.uint8], name: str) -> str:
        weight = self.weights[f"{name}.weight"].T
        weight_steps = np.abs(weight).max(axis=0) / _LARGEST_WEIGHT
        factors = whole, np.round(weight / weight_steps).astype(np.int8)
        scales = np.array(1, np.float32), weight_steps
        product = self.node("MatMulIntegerToFloat", *factors, *scales, zero, domain=RUNTIME)
        return self.node("Add", self.node("Mul", product, steps), self.weights[f"{name}.bias"])

    def normalised(self, state: str, name: str) -> str:
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.node("LayerNormalization", state, scale, bias, epsilon=self._epsilon)

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        result = f"node{len(self._nodes)}"
        self._nodes.append((operator, names, [result], attributes))
        return result

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = values
        return name
