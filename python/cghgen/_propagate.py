"""Carries a field through free space."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _gpu, _values
from ._arrays import Array, as_lent, describe, is_tensor, result_like
from ._job import Job, Options
from ._library import CFreeSpace, lib
from ._values import Length, Lengths

if TYPE_CHECKING:
    from typing_extensions import Unpack

Padding = Literal["auto", "none", "full"]


class _TensorLike(Protocol):
    """Tells a type checker a PyTorch tensor, whether or not PyTorch is there."""

    def resolve_conj(self) -> object: ...


_Tensor = TypeVar("_Tensor", bound=_TensorLike)


@overload
def propagate(
    field: _Tensor,
    distance: Length,
    *,
    pitch: Lengths,
    wavelength: Length,
    padding: Padding = ...,
    band_limit: bool = ...,
    **options: Unpack[Options],
) -> _Tensor: ...


@overload
def propagate(
    field: ArrayLike,
    distance: Length,
    *,
    pitch: Lengths,
    wavelength: Length,
    padding: Padding = ...,
    band_limit: bool = ...,
    **options: Unpack[Options],
) -> Array: ...


def propagate(
    field: Any,
    distance: Length,
    *,
    pitch: Lengths,
    wavelength: Length,
    padding: Padding = "auto",
    band_limit: bool = True,
    **options: Unpack[Options],
) -> Any:
    """The field after it has travelled a distance, by the angular spectrum.

    field: Real or complex, of the shape (..., height, width). The result is complex, with the same
        shape and precision. A PyTorch tensor gives a tensor, through which gradients flow.
        PyTorch's and CuPy's arrays on the GPU stay there.
    distance: Along the light's way. The opposite distance is the adjoint.
    pitch: The distance between samples, or one each for x and y.
    padding: Room for the light to spread. "full" doubles each axis. With "none", light that leaves
        one edge enters at the other.
    band_limit: Drops the light that would travel past the padding.

    The other keywords are those in `Options`.
    """
    metres = _values.length("distance", distance)
    rest = (
        _values.pitches(pitch),
        _values.positive_length("wavelength", wavelength),
        _values.text("padding", padding),
        not band_limit,
    )

    def carry(values: object, sign: int) -> Array:
        array = _gpu.packed(as_lent("field", values))
        if not is_tensor(array) and (array.dtype.kind != "c" or not array.dtype.isnative):
            array = array.astype(np.result_type(array.dtype, np.complex64))
        space = CFreeSpace(ctypes.sizeof(CFreeSpace), sign * metres, *rest)
        result = result_like(array)
        Job(options).run(lib.cgh_propagate, describe("field", array), space, result.c)
        return result.array()

    if not is_tensor(field):
        return carry(field, 1)
    from ._autograd import differentiably

    return differentiably(carry, field)
