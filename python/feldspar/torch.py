"""A Projector in PyTorch's autograd. Only this module imports PyTorch."""

from typing import Any

import torch

from .errors import InputError
from .projector import Projector


class Projection(torch.autograd.Function):
    """`Projection.apply(x, A)` is `A(x)`. Its gradient is `A.T`, which has a gradient in turn."""

    @staticmethod
    def forward(ctx: Any, array: torch.Tensor, projector: Projector) -> Any:
        ctx.projector = projector
        return projector._applied(array.detach(), None)

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return ctx.projector.T(gradients[0]), None


def apply(projector: Projector, array: Any, out: Any) -> Any:
    if not torch.is_grad_enabled():
        return projector._applied(array.detach(), out)
    if out is not None:
        raise InputError("A gradient cannot pass through `out`.", "Leave `out` away.")
    return Projection.apply(array, projector)  # type: ignore[no-untyped-call]
