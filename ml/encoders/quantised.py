"""A BERT with mean pooling in 8-bit integers, on ONNX Runtime.

Every token has a scale of its own. With one for a whole batch, as the runtime's quantiser gives,
vectors lose five times as much cosine, and depend on which texts are encoded together.
"""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from ml.encoders.base import Vectors, unit_rows

# Its official builds otherwise report to Microsoft. It reads this as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402

_RUNTIME = "com.microsoft"
# Seven bits: processors without VNNI add pairs of products in 16 bits, which eight would overflow.
_LARGEST_WEIGHT = 63
# GELU is never below this, so nearly all of a byte can go to its positive values.
_LEAST_GELU, _GELU_ZERO = -0.171, 32
_BATCH_TOKENS = 512


class QuantisedBert:
    """Threads can share it."""

    def __init__(self, weights: Mapping[str, Vectors], heads: int, epsilon: float) -> None:
        """`weights` is a BertModel's state dictionary."""
        self._words = weights["embeddings.word_embeddings.weight"]
        self._places = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        options = onnxruntime.SessionOptions()
        # A batch for each core is faster than each batch on all cores.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            _Graph(weights, heads, epsilon).serialised(),
            options,
            providers=["CPUExecutionProvider"],
            # The fused operator takes three times as long as its parts.
            disabled_optimizers=["SkipLayerNormFusion"],
        )

    def encode(self, token_ids: Sequence[Sequence[int]], threads: int) -> Vectors:
        """A unit row per text. Only texts of one length share a batch, so none is padded."""
        by_length = defaultdict(list)
        for row, ids in enumerate(token_ids):
            by_length[len(ids)].append(row)
        batches = []
        for length, rows in sorted(by_length.items(), reverse=True):
            size = max(1, _BATCH_TOKENS // length)
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        vectors = np.zeros((len(token_ids), self._words.shape[1]), np.float32)

        def run(rows: list[int]) -> None:
            ids = np.array([token_ids[row] for row in rows])
            tokens = self._words[ids] + self._places[: ids.shape[1]]
            vectors[rows] = self._session.run(None, {"tokens": tokens})[0].mean(axis=1)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run, batches))
        return unit_rows(vectors)


class _Graph:
    """BERT's layers as an ONNX model. A method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, Vectors], heads: int, epsilon: float) -> None:
        self._weights, self._heads, self._epsilon = weights, heads, epsilon
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialised(self) -> bytes:
        state = self._normalised("tokens", "embeddings")
        layer = 0
        while f"encoder.layer.{layer}.output.dense.weight" in self._weights:
            state = self._layer(state, f"encoder.layer.{layer}")
            layer += 1
        shape: list[str | int] = [
            "texts",
            "tokens",
            len(self._weights["embeddings.LayerNorm.weight"]),
        ]
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
            for name in ("tokens", state)
        )
        model = helper.make_model(
            helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
            ir_version=9,
        )
        return bytes(model.SerializeToString())

    def _layer(self, state: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        self._nodes.append(helper.make_node("Split", [self._dense(state, *parts)], parts, axis=-1))
        attended = self._node("MultiHeadAttention", *parts, num_heads=self._heads, domain=_RUNTIME)
        added = self._dense(attended, f"{name}.attention.output.dense")
        state = self._normalised(self._node("Add", state, added), f"{name}.attention.output")
        inner = self._node(
            "Gelu", self._dense(state, f"{name}.intermediate.dense"), domain=_RUNTIME
        )
        added = self._dense(inner, f"{name}.output.dense", after_gelu=True)
        return self._normalised(self._node("Add", state, added), f"{name}.output")

    def _dense(self, state: str, *names: str, after_gelu: bool = False) -> str:
        """The named linear layers, side by side."""
        weight = np.vstack([self._weights[f"{name}.weight"] for name in names]).T
        bias = np.hstack([self._weights[f"{name}.bias"] for name in names])
        weight_steps = np.abs(weight).max(axis=0) / _LARGEST_WEIGHT
        whole_weights = np.round(weight / weight_steps).astype(np.int8)

        zero = _GELU_ZERO if after_gelu else 128
        step, offset = np.array(1 / (255 - zero), np.float32), np.array(zero, np.uint8)
        if after_gelu:
            least = np.array(-_LEAST_GELU / (zero * step), np.float32)
            largest = self._node("Max", self._node("ReduceMax", state, axes=[-1]), least)
        else:
            largest = self._node("ReduceMax", self._node("Abs", state), axes=[-1])
        whole = self._node("QuantizeLinear", self._node("Div", state, largest), step, offset)
        product = self._node(
            "MatMulIntegerToFloat",
            whole,
            whole_weights,
            step,
            weight_steps,
            offset,
            domain=_RUNTIME,
        )
        return self._node("Add", self._node("Mul", product, largest), bias)

    def _normalised(self, state: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._node("LayerNormalization", state, scale, bias, epsilon=self._epsilon)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        result = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, values: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(values, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)
