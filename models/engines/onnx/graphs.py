"""A Llama-like network as ONNX graphs: one stage for all that lies between two attention steps.

Weights and activations are both rounded to int8, which is nearly twice as fast as float32 or 4-bit blocks.
One huge channel would erase the others in that rounding, so both are first turned by a Hadamard matrix, which
spreads it and leaves their product as it was (QuaRot; Ashkboos et al., 2024).
"""

import itertools
import math
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]

_TURNED_TOGETHER = 64
_LARGEST_WEIGHT = 80
"""Without VNNI, x86 adds two products in 16 bits. Weights up to 127 often overflow that, and these seldom."""
_CONTRIBUTED = ("MatMulIntegerToFloat", "QuickGelu")


class Graph:
    """Every value is a matrix with a row for each token, unless it is cut into heads."""

    def __init__(self, *inputs: str) -> None:
        self._inputs = inputs
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = map("v{}".format, itertools.count())

    def model(self, *outputs: str) -> onnx.ModelProto:
        ends = [
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
            for names in (self._inputs, outputs)
        ]
        graph = helper.make_graph(self._nodes, "stage", ends[0], ends[1], self._constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        domain, name = "com.microsoft" if kind in _CONTRIBUTED else None, next(self._names)
        self._nodes.append(helper.make_node(kind, inputs, [name], None, None, domain, **attributes))
        return name

    def constant(self, value: ArrayLike, dtype: type = np.float32) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value, dtype), next(self._names)))
        return self._constants[-1].name

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.constant(shape, np.int64))

    def norm(self, x: str, gain: Floats, epsilon: float) -> str:
        return self.op("SimplifiedLayerNormalization", x, self.constant(gain), epsilon=epsilon, axis=-1)

    def linears(self, x: str, *weights: Floats) -> list[str]:
        """The products of one input with several matrices. Each token and each output has its own scale."""
        width = weights[0].shape[1]
        turn = _hadamard(math.gcd(width, _TURNED_TOGETHER))
        turned = self.reshape(
            self.op("MatMul", self.reshape(x, -1, len(turn)), self.constant(turn)), -1, width
        )
        peak = self.op("ReduceMax", self.op("Abs", turned), self.constant([1], np.int64))
        peak = self.op("Add", peak, self.constant(1e-20))
        step, zero = self.constant(1 / 127), self.constant(128, np.uint8)
        rounded = self.op("QuantizeLinear", self.op("Div", turned, peak), step, zero)

        def product(weight: Floats) -> str:
            columns = (turn @ weight.reshape(len(weight), -1, len(turn)).transpose(1, 2, 0)).reshape(
                width, -1
            )
            steps = np.maximum(columns.max(axis=0), -columns.min(axis=0)) / _LARGEST_WEIGHT + 1e-20
            columns /= steps
            matrix = self.constant(np.rint(columns, out=columns), np.int8)
            unit = self.op("MatMulIntegerToFloat", rounded, matrix, step, self.constant(steps), zero)
            return self.op("Mul", unit, peak)

        return [product(weight) for weight in weights]

    def rotary(self, heads: str, size: int) -> str:
        """The input `sin` has the sign that each half needs."""
        swapped = self.op(
            "Gather", heads, self.constant(np.roll(np.arange(size), size // 2), np.int64), axis=2
        )
        return self.op("Add", self.op("Mul", heads, "cos"), self.op("Mul", swapped, "sin"))


def _hadamard(size: int) -> Floats:
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix / np.float32(math.sqrt(size))
