"""8-bit linear layers with a scale for each word piece.

ONNX Runtime's own share one scale over a batch, so a user's message would be read by what others had sent.
"""

from copy import deepcopy
from typing import Any

import torch
from onnx import TensorProto
from torch import Tensor, nn

_MOST_INPUT = 127
_MOST_WEIGHT = 63  # so that pairs of products do not overflow on processors without VNNI


class _IntegerProduct(torch.autograd.Function):
    """Of inputs from -1 to 1, and weights with a scale for each column."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
        return inputs @ weights.float() * scales

    @staticmethod
    def symbolic(graph: Any, inputs: Any, weights: Any, scales: Any) -> Any:
        step = graph.op("Constant", value_t=torch.tensor(1 / _MOST_INPUT))
        zero = graph.op("Constant", value_t=torch.tensor(_MOST_INPUT + 1, dtype=torch.uint8))
        product = graph.op("MatMulInteger", graph.op("QuantizeLinear", inputs, step, zero), weights, zero)
        return graph.op(
            "Mul", graph.op("Cast", product, to_i=TensorProto.FLOAT), graph.op("Mul", step, scales)
        )


class _Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weights, self.bias = linear.weight.detach().T, linear.bias
        self.scales = weights.abs().amax(0).clamp(1e-9) / _MOST_WEIGHT
        self.weights = (weights / self.scales).round().to(torch.int8).contiguous()

    def forward(self, inputs: Tensor) -> Tensor:
        most = inputs.abs().amax(-1, keepdim=True) + 1e-9
        found = most * _IntegerProduct.apply(inputs / most, self.weights, self.scales)
        return found if self.bias is None else found + self.bias


def quantised(module: nn.Module) -> nn.Module:
    found = deepcopy(module)
    for name, part in list(found.named_modules()):
        if isinstance(part, nn.Linear):
            found.set_submodule(name, _Linear(part))
    return found
