"""A Projector in PyTorch's autograd. Only this module imports PyTorch."""

from typing import Any

import torch

from .errors import InputError
from .projector import Projector


class Projection(torch.autograd.Function):
    """`Projection.apply(x, A)` is `A(x)`. Its gradient is `A.T`, which has a gradient in turn."""

    @staticmethod
    def forward(array: torch.Tensor, projector: Projector) -> Any:
        return projector._applied(array.detach(), None)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.projector = inputs[1]

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return ctx.projector.T(gradients[0]), None

    @staticmethod
    def jvp(ctx: Any, *tangents: torch.Tensor) -> Any:
        return ctx.projector(tangents[0])

    @staticmethod
    def vmap(info: Any, in_dims: tuple[Any, ...], *inputs: Any) -> tuple[torch.Tensor, int]:
        array, projector = inputs
        return projector(array.movedim(in_dims[0], 0)), 0


def apply(projector: Projector, array: Any, out: Any) -> Any:
    if out is not None:
        if array.requires_grad and torch.is_grad_enabled():
            raise InputError("A gradient cannot pass through `out`.", "Leave `out` away.")
        return projector._applied(array.detach(), out)
    return Projection.apply(array, projector)  # type: ignore[no-untyped-call]
