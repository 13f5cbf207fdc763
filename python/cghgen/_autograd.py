"""Propagation as an operation of PyTorch. This is imported only once a tensor has been seen."""

# PyTorch's own signatures take Any, and it may be missing where this is checked.
# ruff: noqa: ANN401
# mypy: allow-subclassing-any, allow-untyped-calls, no-warn-return-any

import inspect
from collections.abc import Callable
from typing import Any

import torch

from ._arrays import Array

# It takes a field and a sign: 1 for the way there, and -1 for the way back, which is the adjoint.
Carry = Callable[[object, int], Array]


class Propagation(torch.autograd.Function):
    """It is linear, so each derivative is a propagation too, and can be differentiated again."""

    @staticmethod
    def forward(*inputs: Any) -> torch.Tensor:
        field, carry, sign = inputs
        return torch.as_tensor(carry(field, sign), device=field.device)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        _, ctx.carry, ctx.sign = inputs

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> Any:
        return Propagation.apply(gradients[0], ctx.carry, -ctx.sign), None, None

    @staticmethod
    def jvp(ctx: Any, *tangents: torch.Tensor) -> Any:
        return Propagation.apply(tangents[0], ctx.carry, ctx.sign)

    @staticmethod
    def vmap(info: Any, in_dims: Any, *inputs: Any) -> Any:
        field, carry, sign = inputs
        return Propagation.apply(field.movedim(in_dims[0], 0), carry, sign), 0


# PyTorch would work the signature out again in every call, which takes as long as our own work.
vars(Propagation.forward)["__signature__"] = inspect.signature(Propagation.forward)


def differentiably(carry: Carry, field: torch.Tensor) -> torch.Tensor:
    # PyTorch makes the field complex, so that it also gives a real field a real gradient.
    return Propagation.apply(field.to(torch.promote_types(field.dtype, torch.complex64)), carry, 1)
